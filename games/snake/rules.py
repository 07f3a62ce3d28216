"""Where the moves leave the digits, and what that layout scores."""

from games.snake.answers import BadAnswer
from games.snake.cases import Case

STEPS = {"L": (0, -1), "R": (0, 1), "U": (-1, 0), "D": (1, 0)}


def path_of(size: int, moves: str) -> list[tuple[int, int]]:
    """The row and column of the head, from the centre on."""
    row = column = size // 2
    path = {(row, column): None}
    for number, letter in enumerate(moves, 1):
        if letter not in STEPS:
            raise BadAnswer(
                "bad_direction", f"move {number} is {letter!r}, which is none of L, R, U and D.", number
            )
        row, column = row + STEPS[letter][0], column + STEPS[letter][1]
        if not (0 <= row < size and 0 <= column < size):
            raise BadAnswer("out_of_bounds", f"move {number} ({letter}) leaves the board.", number)
        if (row, column) in path:
            raise BadAnswer(
                "self_collision", f"move {number} ({letter}) enters row {row}, column {column} again.", number
            )
        path[row, column] = None
    return list(path)


def score_of(case: Case, moves: str) -> int:
    """The score of legal moves. A digit earns itself to the power of one more than its equal neighbours."""
    layout = dict(zip(reversed(path_of(case.size, moves)), map(int, case.digits), strict=False))
    score = 0
    for (row, column), digit in layout.items():
        neighbours = [layout.get((row + down, column + right)) for down, right in STEPS.values()]
        score += digit ** (1 + neighbours.count(digit))
    return score
