"""What workers run, each from JSON to JSON. Only these import numba."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

from games.reversi.notation import read_position
from games.reversi.rules import Position, Shape, name_of, squares_in
from games.reversi.solver.engine import Engine, OutOfNodes

_ORDERING_DEPTH = 11
_GUESSING_DEPTH = 6
_VISITOR_NODES = 15_000_000


@lru_cache(maxsize=2)
def _engine(shape: Shape) -> Engine:
    return Engine(shape)


def _moves(position: Position) -> dict[str, Position]:
    return {name_of(square): position.after(square) for square in squares_in(position.legal())}


def work(request: dict[str, Any]) -> dict[str, Any]:
    """Answers one request, whose `step` is one of expand, bound, line, solve and analyse."""
    position = read_position(request["size"], request["board"], request.get("side", "X"))
    engine = _engine(position.shape)
    before = engine.nodes
    answer: dict[str, Any]
    match request["step"]:
        case "expand":
            depth = _ORDERING_DEPTH - 2 if len(position.shape.squares) > 36 else _ORDERING_DEPTH
            answer = {
                "estimates": {
                    name: -engine.estimate(after, depth) for name, after in _moves(position).items()
                }
            }
        case "bound":
            answer = {"bounds": engine.bounds(position, request["target"])}
        case "analyse":
            answer = _analyse(engine, position)
        case _:
            value = request["value"] if "value" in request else engine.value(position)
            answer = {"value": value, "line": engine.line(position, value)}
    return answer | {"nodes": engine.nodes - before}


def _analyse(engine: Engine, position: Position) -> dict[str, Any]:
    """Exact values for as many moves as the budget allows, a best one first; and guesses for all."""
    moves = _moves(position)
    guesses = {name: -engine.estimate(after, _GUESSING_DEPTH) for name, after in moves.items()}
    order = sorted(moves, key=lambda name: -guesses[name])
    exact = {}
    value = None
    engine.allow(_VISITOR_NODES if position.empty.bit_count() <= 26 else 0)
    with suppress(OutOfNodes):
        value = engine.value(position)
        best = next(name for name in order if engine.bounds(moves[name], 2 - value)[1] <= -value)
        exact[best] = value
        for name in order:
            exact[name] = -engine.value(moves[name])
    engine.allow(None)
    return {"value": value, "exact": exact, "guesses": guesses}
