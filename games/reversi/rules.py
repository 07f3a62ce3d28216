"""The rules, on any board up to 8x8. A set of squares is an integer, with a1 as bit 0 and 8 bits to a row."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

_NOT_AT_A_SIDE = 0x7E7E7E7E7E7E7E7E  # a run of discs that crosses columns cannot include these
_AXES = ((1, _NOT_AT_A_SIDE), (7, _NOT_AT_A_SIDE), (9, _NOT_AT_A_SIDE), (8, -1))


class Shape(NamedTuple):
    columns: int
    rows: int

    def __str__(self) -> str:
        return f"{self.rows}x{self.columns}"

    @property
    def squares(self) -> list[int]:
        return [8 * row + column for row in range(self.rows) for column in range(self.columns)]


@cache
def mask_of(shape: Shape) -> int:
    return sum(1 << square for square in shape.squares)


def squares_in(squares: int) -> Iterator[int]:
    while squares:
        lowest = squares & -squares
        yield lowest.bit_length() - 1
        squares ^= lowest


def name_of(square: int) -> str:
    return f"{'abcdefgh'[square % 8]}{square // 8 + 1}"


SQUARES = {name_of(square): square for square in range(64)}


class Position(NamedTuple):
    shape: Shape
    own: int  # the discs of the side to move
    other: int
    is_black: bool = True

    @staticmethod
    def start(shape: Shape) -> "Position":
        corner = 8 * (shape.rows // 2 - 1) + shape.columns // 2 - 1
        return Position(shape, 0x102 << corner, 0x201 << corner)

    @property
    def empty(self) -> int:
        return mask_of(self.shape) ^ self.own ^ self.other

    @property
    def discs(self) -> tuple[int, int]:
        """Black's and White's."""
        return (self.own, self.other) if self.is_black else (self.other, self.own)

    def legal(self) -> int:
        found = 0
        for step, inside in _AXES:
            between = self.other & inside
            up, down = self.own << step & between, self.own >> step & between
            for _ in range(5):
                up |= up << step & between
                down |= down >> step & between
            found |= up << step | down >> step
        return found & self.empty

    def flips(self, square: int) -> int:
        found = 0
        for step, inside in _AXES:
            for way in (step, -step):
                run, at = 0, square + way
                while at >= 0 and (self.other & inside) >> at & 1:
                    run |= 1 << at
                    at += way
                if at >= 0 and self.own >> at & 1:
                    found |= run
        return found

    def after(self, square: int) -> "Position":
        flips = self.flips(square)
        return Position(self.shape, self.other ^ flips, self.own | flips | 1 << square, not self.is_black)

    def passed(self) -> "Position":
        return Position(self.shape, self.other, self.own, not self.is_black)

    def settled(self) -> "Position":
        """The position after any forced pass. With no legal move then, the game is over."""
        return self.passed() if not self.legal() and self.passed().legal() else self

    def final_value(self) -> int:
        """The lead of the side to move, with the empty squares going to the winner."""
        lead = self.own.bit_count() - self.other.bit_count()
        if lead > 0:
            return lead + self.empty.bit_count()
        if lead < 0:
            return lead - self.empty.bit_count()
        return 0

    def cells(self) -> str:
        """Row by row from a1: X for black, O for white, and - for an empty square."""
        black, white = self.discs
        signs = dict.fromkeys(squares_in(black), "X") | dict.fromkeys(squares_in(white), "O")
        return "".join(signs.get(square, "-") for square in self.shape.squares)
