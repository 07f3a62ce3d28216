"""Every position of the 4x4 game."""

from collections import Counter
from functools import cache

from msgspec import Struct

from games.reversi.rules import Position, Shape, squares_in
from games.reversi.solver.symmetry import canonical


class Census(Struct, frozen=True):
    """A position is a board with the side that really moves next. Lists are by depth, from the start."""

    positions: list[int]
    up_to_symmetry: list[int]
    finished: list[int]
    games: int
    black_wins: int
    white_wins: int
    draws: int


def _winner(blacks_lead: int) -> str:
    if not blacks_lead:
        return "draw"
    return "black" if blacks_lead > 0 else "white"


@cache
def census() -> Census:
    level = Counter([Position.start(Shape(4, 4))])  # each with the number of ways to reach it
    positions = []
    distinct = []
    finished = []
    outcomes = Counter[str]()
    while level:
        deeper: Counter[Position] = Counter()
        finished.append(0)
        for position, ways in level.items():
            legal = position.legal()
            for square in squares_in(legal):
                after = position.after(square).settled()
                deeper[after if after.legal() else Position(after.shape, *after.discs)] += ways
            if not legal:
                finished[-1] += 1
                outcomes[_winner(position.final_value())] += ways
        positions.append(len(level))
        distinct.append(len(set(map(canonical, level))))
        level = deeper
    return Census(
        positions,
        distinct,
        finished,
        outcomes.total(),
        outcomes["black"],
        outcomes["white"],
        outcomes["draw"],
    )
