"""The stones on a Go board: their groups, what a new stone does, and who has which points."""

from functools import cache
from typing import NamedTuple, TypeAlias

from games.openspiel.guided.boards import Board, empty_board

Point: TypeAlias = tuple[int, int]  # the row from the top, and the column


class StoneGroup(NamedTuple):
    seat: int
    stones: set[Point]
    liberties: set[Point]


class Placement(NamedTuple):
    """What a new stone would do."""

    group: StoneGroup  # which it would be part of
    captured: set[Point]
    code: int  # of the board after it


@cache
def neighbours_on(size: int) -> dict[Point, list[Point]]:
    points = [(row, column) for row in range(size) for column in range(size)]
    steps = ((-1, 0), (1, 0), (0, -1), (0, 1))
    return {
        (row, column): [
            (row + down, column + right)
            for down, right in steps
            if 0 <= row + down < size and 0 <= column + right < size
        ]
        for row, column in points
    }


class Stones:
    def __init__(self, size: int) -> None:
        self.size = size
        self.neighbours = neighbours_on(size)
        self.board = empty_board(size, size)
        self.groups: dict[Point, StoneGroup] = {}  # by each of their stones
        self.code = 0  # a bit for each stone, so that equal boards have equal codes

    def placement_of(self, seat: int, point: Point) -> Placement:
        stones = {point}
        liberties: set[Point] = set()
        captured: set[Point] = set()
        for near in self.neighbours[point]:
            group = self.groups.get(near)
            if group is None:
                liberties.add(near)
            elif group.seat == seat:
                stones |= group.stones
                liberties |= group.liberties
            elif len(group.liberties) == 1:
                captured |= group.stones
        liberties.discard(point)
        code = self.code + self._bit(seat, point)
        for stone in captured:
            code -= self._bit(1 - seat, stone)
            if not stones.isdisjoint(self.neighbours[stone]):
                liberties.add(stone)
        return Placement(StoneGroup(seat, stones, liberties), captured, code)

    def place(self, seat: int, point: Point) -> Placement:
        placement = self.placement_of(seat, point)
        self.code = placement.code
        self.board[point[0]][point[1]] = seat
        self.groups.update(dict.fromkeys(placement.group.stones, placement.group))
        for group in self.groups_beside(point):
            group.liberties.discard(point)
        for row, column in placement.captured:
            self.board[row][column] = None
            del self.groups[row, column]
        for stone in placement.captured:
            for group in self.groups_beside(stone):
                group.liberties.add(stone)
        return placement

    def groups_beside(self, point: Point) -> list[StoneGroup]:
        return [self.groups[near] for near in self.neighbours[point] if near in self.groups]

    def is_eye(self, seat: int, point: Point) -> bool:
        return all(self.board[row][column] == seat for row, column in self.neighbours[point])

    def _bit(self, seat: int, point: Point) -> int:
        return 1 << (2 * (point[0] * self.size + point[1]) + seat)


def territories(board: Board) -> dict[Point, int]:
    """The empty points from which only one seat's stones can be reached, each with that seat."""
    neighbours = neighbours_on(len(board))
    unseen = {(row, column) for row, column in neighbours if board[row][column] is None}
    found: dict[Point, int] = {}
    while unseen:
        region = [unseen.pop()]
        seats = set()
        for point in region:  # the list grows
            for row, column in neighbours[point]:
                if (seat := board[row][column]) is not None:
                    seats.add(seat)
                elif (row, column) in unseen:
                    unseen.remove((row, column))
                    region.append((row, column))
        if len(seats) == 1:
            found |= dict.fromkeys(region, seats.pop())
    return found
