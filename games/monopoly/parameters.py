"""A board's numbers by name: toll, upgrade, money1 to money4, price1 to price15."""

import math
from collections.abc import Mapping
from typing import Any, get_args

import msgspec

from games.monopoly.board import LANDS, SEATS, Rules, Scenario

RATES = ["toll", "upgrade"]
MONEY = [f"money{seat}" for seat in range(1, SEATS + 1)]
PRICES = [f"price{land}" for land in range(1, LANDS + 1)]
STARTS = [f"start{seat}" for seat in range(1, SEATS + 1)]
BALANCED = [*RATES, *MONEY, *PRICES]
GROUPS = {"rates": RATES, "money": MONEY, "prices": PRICES}
ALL = [*BALANCED, *STARTS, *Rules.__struct_fields__]


def _place(plain: dict[str, Any], name: str) -> tuple[dict[str, Any], str]:
    """The part of a board's JSON that holds a parameter, and the parameter's key there."""
    for names, part, key in (
        (MONEY, "players", "money"),
        (STARTS, "players", "location"),
        (PRICES, "lands", "price"),
    ):
        if name in names:
            return plain[part][names.index(name)], key
    return plain["rates" if name in RATES else "rules"], name


def values_of(board: Scenario) -> dict[str, Any]:
    plain = msgspec.to_builtins(board)
    values = {}
    for name in ALL:
        holder, key = _place(plain, name)
        values[name] = holder[key]
    return values


def choices_of(name: str) -> tuple[str, ...]:
    return get_args(Rules.__annotations__[name])


def changed(board: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """The board with changes. A group's name sets all of its members. Raises `msgspec.ValidationError`."""
    plain = msgspec.to_builtins(board)
    for name, value in changes.items():
        for member in GROUPS.get(name, [name]):
            holder, key = _place(plain, member)
            holder[key] = value
    return msgspec.convert(plain, Scenario)


def distance(before: Scenario, after: Scenario) -> float:
    old, new = values_of(before), values_of(after)
    return math.fsum(abs(math.log(new[name] / old[name])) for name in BALANCED if new[name] != old[name])
