"""What the guides of games on a grid share. A board is rows from the top, of seats and None."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any, TypeAlias

from games.openspiel.guide import Frame

Board: TypeAlias = list[list[int | None]]

_SIGNS = {None: ".", 0: "x", 1: "o"}
_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


def empty_board(rows: int, columns: int) -> Board:
    return [[None] * columns for _ in range(rows)]


def as_grid(board: Board) -> Frame:
    """A board as the `grid` and `seats` of a frame."""
    return {"grid": ["".join(_SIGNS[cell] for cell in row) for row in board], "seats": "xo"}


def letter(column: int) -> str:
    """A column's name: a to z, and then aa, ab and so on."""
    before, last = divmod(column, len(ascii_lowercase))
    return (letter(before - 1) if before else "") + ascii_lowercase[last]


def line_through(board: Board, cell: Sequence[int] | None, length: int) -> list[dict[str, Any]]:
    """The `lines` of a frame: each row of at least `length` equal pieces through a cell."""
    if cell is None:
        return []
    seat = board[cell[0]][cell[1]]

    def far_end(down: int, right: int) -> tuple[int, int]:
        row, column = cell
        while 0 <= row + down < len(board) and 0 <= column + right < len(board[0]):
            if board[row + down][column + right] != seat:
                break
            row += down
            column += right
        return row, column

    lines = []
    for down, right in _DIRECTIONS:
        start, end = far_end(-down, -right), far_end(down, right)
        if max(abs(end[0] - start[0]), abs(end[1] - start[1])) + 1 >= length:
            middles = [[row + 0.5, column + 0.5] for row, column in (start, end)]
            lines.append({"from": middles[0], "to": middles[1], "last": True})
    return lines
