"""How far a Quoridor pawn has to go."""

from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

Square: TypeAlias = tuple[int, int]  # its row and column


def steps_to_row(goal: int, size: int, walls: Iterable[Mapping[str, Any]]) -> dict[Square, int]:
    """The fewest steps to a row from each square that has a way there. Pawns are not in the way."""
    closed: set[tuple[Square, Square]] = set()
    for wall in walls:
        row, column = wall["row"], wall["column"]
        if wall["direction"] == "horizontal":
            closed |= {((row, each), (row + 1, each)) for each in (column, column + 1)}
        else:
            closed |= {((each, column), (each, column + 1)) for each in (row, row + 1)}
    steps = {(goal, column): 0 for column in range(size)}
    waiting = deque(steps)
    while waiting:
        square = waiting.popleft()
        row, column = square
        for beside in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if beside in steps or not (0 <= beside[0] < size and 0 <= beside[1] < size):
                continue
            if (square, beside) not in closed and (beside, square) not in closed:
                steps[beside] = steps[square] + 1
                waiting.append(beside)
    return steps
