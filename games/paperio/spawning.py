"""Where bonuses come from: chance, or a list that was given."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct

from games.paperio.board import EVERYTHING, SIZE, WIDTH, cell_at, cells_in, centre
from games.paperio.rules import Bonus, World

MAX_BONUSES = 3
_TYPES = ("n", "s", "saw")
_DURATIONS = (10, 20, 30, 40, 50)

Coordinate = Annotated[int, Meta(ge=0, lt=SIZE)]
ChoiceT = TypeVar("ChoiceT")


class Spawn(Struct, frozen=True, forbid_unknown_fields=True):
    tick: Annotated[int, Meta(ge=1, le=1_000_000)]
    cell: tuple[Coordinate, Coordinate]
    type: Literal["n", "s", "saw"]
    duration: Annotated[int, Meta(ge=1, le=10_000)]


def as_listed(spawns: Sequence[Spawn]) -> Callable[[World], None]:
    by_tick = defaultdict(list)
    for each in spawns:
        by_tick[each.tick].append(Bonus(each.type, cell_at(*each.cell), each.duration))
    return lambda world: world.bonuses.extend(by_tick.get(world.tick, ()))


def by_chance(seed: int, one_in: int) -> Callable[[World], None]:
    draw = Random(seed).random  # the one method whose sequence Python promises to keep

    def pick(choices: Sequence[ChoiceT]) -> ChoiceT:
        return choices[int(draw() * len(choices))]

    def spawn(world: World) -> None:
        if draw() * one_in < 1 and len(world.bonuses) < MAX_BONUSES and (free := _free_cells(world)):
            world.bonuses.append(Bonus(pick(_TYPES), pick(free), pick(_DURATIONS)))

    return spawn


def _free_cells(world: World) -> list[int]:
    taken = {bonus.cell for bonus in world.bonuses}.union(*(player.trail for player in world.alive))

    def is_far(x: int, y: int) -> bool:
        return all(max(abs(x - player.x), abs(y - player.y)) > 2 * WIDTH for player in world.alive)

    return [cell for cell in cells_in(EVERYTHING) if cell not in taken and is_far(*centre(cell))]
