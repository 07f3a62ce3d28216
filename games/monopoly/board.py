"""All that a game starts from. Money is counted in ten-thousandths, so that no rounding decides a sale."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

SEATS, LANDS = 4, 15
CENTS = 10_000

NAMES = (
    *("Taipei", "Yilan", "Hualien", "Taitung", "Pingtung", "Kaohsiung", "Tainan", "Chiayi"),
    *("Yunlin", "Nantou", "Changhua", "Taichung", "Miaoli", "Hsinchu", "Taoyuan"),
)
PRICES = (70, 30, 20, 20, 20, 30, 30, 20, 20, 20, 20, 40, 20, 40, 30)

Rate: TypeAlias = Annotated[float, Meta(ge=0, le=100)]
Cash: TypeAlias = Annotated[int, Meta(ge=0, le=10_000_000)]
Price: TypeAlias = Annotated[int, Meta(ge=1, le=1_000_000)]
Square: TypeAlias = Annotated[int, Meta(ge=0, le=LANDS)]
DiceStep: TypeAlias = Annotated[int, Meta(ge=1, le=100)]
Rounds: TypeAlias = Annotated[int, Meta(ge=1, le=50_000)]
Name: TypeAlias = Annotated[str, Meta(min_length=1, max_length=100)]
Chance: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Amount: TypeAlias = Annotated[float, Meta(ge=0, le=1e9)]


class Rates(Struct, frozen=True):
    toll: Rate
    upgrade: Rate


class PlayerSetup(Struct, frozen=True):
    """The fields here and in `Land` have the names of the original's config.ini."""

    money: Cash
    location: Square
    status: Annotated[int, Meta(ge=0, le=1)] = 0  # 1 for bankrupt


class Land(Struct, frozen=True):
    name: Name
    price: Price
    owner: int | None = None  # a seat, from 0
    level: Annotated[int, Meta(ge=1, le=1000)] = 1
    upgradespent: Amount = 0
    earn: Amount = 0


class Rules(Struct, frozen=True):
    """What the original left fixed."""

    min_step: DiceStep = 1
    max_step: DiceStep = 4
    turn_order: Literal["fixed", "reversed", "rotating", "random"] = "fixed"  # random: drawn once a game
    buy_chance: Chance = 1.0
    upgrade_chance: Chance = 1.0
    sell_order: Literal["cheapest", "dearest", "nearest_start"] = "cheapest"
    max_rounds: Rounds = 10_000

    def __post_init__(self) -> None:
        if self.min_step > self.max_step:
            raise ValueError("min_step must not be above max_step.")


class Scenario(Struct, frozen=True):
    rates: Rates
    players: tuple[PlayerSetup, ...]  # in turn order
    lands: tuple[Land, ...]  # in board order
    rules: Rules = Rules()


DEFAULT = Scenario(
    Rates(0.1, 0.5),
    tuple(PlayerSetup(100, 4 * seat) for seat in range(SEATS)),
    tuple(map(Land, NAMES, PRICES)),
)


def cents(amount: float) -> int:
    return round(amount * CENTS)
