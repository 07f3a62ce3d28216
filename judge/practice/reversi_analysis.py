"""Each move's value, for a visitor: from stored solves, and from a bounded search on a worker."""

from msgspec import Struct

from games.reversi.rules import Position, name_of, squares_in
from judge.errors import TooMany
from judge.labs.reversi import FUNCTION
from judge.labs.reversi.tree import key_of
from judge.store import Database, jobs, reversi

MAX_WAITING = 20
_KEPT_ANSWERS = 20_000


class MoveValue(Struct, frozen=True):
    move: str
    value: float
    proven: bool


class Analysis(Struct, frozen=True):
    value: int | None  # if it is proven
    moves: list[MoveValue]  # the best first


def _stored_bounds(db: Database, position: Position) -> tuple[int, int]:
    """The lower and the upper bound that stored solves give a position's value."""
    board, sign = key_of(position)
    cells = len(position.shape.squares)
    lower, upper = reversi.known_bounds(db, str(position.shape), board)
    if lower is None or upper is None:
        return -cells, cells
    return (lower, upper) if sign > 0 else (-upper, -lower)


def analyse(db: Database, position: Position) -> Analysis | None:
    """A position's analysis, or None while a worker has yet to answer. The side to move must have a move."""
    request = {
        "step": "analyse",
        "size": str(position.shape),
        "board": position._replace(is_black=True).cells(),
    }
    job = jobs.find(db, FUNCTION, request)
    if not job or job.status not in ("waiting", "done"):
        if len(jobs.waiting(db, FUNCTION)) >= MAX_WAITING:
            raise TooMany("The solver has many positions waiting. Please try again in a minute.")
        job = jobs.start(db, FUNCTION, request)
        if job.id % 100 == 0:
            jobs.drop_before(db, FUNCTION, job.id - _KEPT_ANSWERS)
    if job.is_waiting:
        return None
    lower, upper = _stored_bounds(db, position)
    value = lower if lower == upper else job.value["value"]
    moves = []
    for square in squares_in(position.legal()):
        name = name_of(square)
        rivals_lower, rivals_upper = _stored_bounds(db, position.after(square))
        at_least = -rivals_upper
        at_most = -rivals_lower if value is None else min(-rivals_lower, value)
        exact = job.value["exact"].get(name, at_least if at_least == at_most else None)
        guess = round(min(max(job.value["guesses"][name], at_least), at_most), 1)
        moves.append(MoveValue(name, guess if exact is None else exact, exact is not None))
    return Analysis(value, sorted(moves, key=lambda each: (-each.value, not each.proven)))
