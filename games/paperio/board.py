"""The board. A cell is a number, and a set of cells is an integer with those bits set.

Rows are one bit wider than the board, so that a shift to the side cannot wrap into the next row.
"""

from collections.abc import Iterable, Iterator

SIZE = 31  # cells to a side
WIDTH = 30  # of a cell, in units
HALF = WIDTH // 2
ROW = SIZE + 1

DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
REVERSE = {"left": "right", "right": "left", "up": "down", "down": "up"}


def cell_at(x: int, y: int) -> int:
    return y * ROW + x


def coordinates(cell: int) -> tuple[int, int]:
    return cell % ROW, cell // ROW


def centre(cell: int) -> tuple[int, int]:
    return cell % ROW * WIDTH + HALF, cell // ROW * WIDTH + HALF


def set_of(cells: Iterable[int]) -> int:
    found = 0
    for cell in cells:
        found |= 1 << cell
    return found


def cells_in(cells: int) -> Iterator[int]:
    while cells:
        lowest = cells & -cells
        yield lowest.bit_length() - 1
        cells ^= lowest


def block(columns: range, rows: range) -> int:
    row = set_of(columns)
    return sum(row << y * ROW for y in rows)


EVERYTHING = block(range(SIZE), range(SIZE))
EDGE = EVERYTHING ^ block(range(1, SIZE - 1), range(1, SIZE - 1))


def grown(cells: int) -> int:
    """The cells with their 8 neighbours."""
    cells |= cells << 1 | cells >> 1
    return (cells | cells << ROW | cells >> ROW) & EVERYTHING
