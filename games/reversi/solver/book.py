"""The first moves of 6x6, which take too long to solve during a game.

    python -m games.reversi.solver.book

writes book-6x6.json again, in about ten minutes. The book has every position of `FEWEST_EMPTIES` or more
empty squares that a player meets who follows it from the start, with either colour.
"""

import json
from functools import cache
from pathlib import Path

from games.reversi.rules import Position, Shape, squares_in
from games.reversi.solver.engine import Engine
from games.reversi.solver.symmetry import canonical

SHAPE = Shape(6, 6)
FEWEST_EMPTIES = 27
_FILE = Path(__file__).with_name(f"book-{SHAPE}.json")


def _key(position: Position) -> str:
    """The cells of the position's canonical form, in which X is the side to move."""
    return canonical(position)._replace(is_black=True).cells()


@cache
def _entries() -> dict[str, tuple[int, str]]:
    """For a position's key: its value, and the key of the position after a best move."""
    return {key: (value, after) for key, (value, after) in json.loads(_FILE.read_text()).items()}


def look_up(position: Position) -> tuple[int, int] | None:
    """A best square and the position's value, if the book has the position."""
    entry = _entries().get(_key(position))
    if not entry:
        return None
    value, after = entry
    square = next(each for each in squares_in(position.legal()) if _key(position.after(each)) == after)
    return square, value


def _replies(position: Position) -> list[Position]:
    return [position.after(square) for square in squares_in(position.legal())]


def _write() -> None:
    engine = Engine(SHAPE)
    start = Position.start(SHAPE)
    entries: dict[str, tuple[int, str]] = {}
    waiting = [start, *_replies(start)]
    while waiting:
        position = waiting.pop(0)
        if position.empty.bit_count() < FEWEST_EMPTIES or _key(position) in entries:
            continue
        value = engine.value(position)
        after = position.after(engine.best_square(position, value))
        entries[_key(position)] = (value, _key(after))
        waiting += _replies(after)
        print(f"{_key(position)} {value:+d}, after {engine.nodes:,} nodes", flush=True)
    lines = [f" {json.dumps(key)}: {json.dumps(entry)}" for key, entry in entries.items()]
    _FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    _write()
