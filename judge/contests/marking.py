"""The keys under `[marks]`: how a contest's results become marks."""

import math
import re
from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

from judge.contests.keys.declaring import Key, Reading
from judge.errors import Complaint

MAX_MARK = 100_000

_Marks: TypeAlias = Annotated[float, Meta(ge=0, le=MAX_MARK)]


def share_in(text: str) -> float | None:
    """The share that a text such as "25%" states, if it is from 0 to 100%."""
    found = re.fullmatch(r"(\d{1,3}(?:\.\d{1,3})?) ?%", text)
    return float(found[1]) / 100 if found and float(found[1]) <= 100 else None


def read_places(places: int | str, reading: Reading) -> int | str:
    is_valid = bool(share_in(places)) if isinstance(places, str) else 1 <= places <= 1_000_000
    if not is_valid:
        raise Complaint(f'must be a number or a share such as "25%", not {places!r:.50}.')
    return places


def count_of(places: int | str, size: int) -> int:
    """How many places that is in a field. A share is rounded up."""
    if isinstance(places, str):
        return math.ceil(round(size * (share_in(places) or 0), 9))
    return min(places, size)


def _read_cost(cost: float | str, reading: Reading) -> float | str:
    is_valid = share_in(cost) is not None if isinstance(cost, str) else 0 <= cost <= MAX_MARK
    if not is_valid:
        raise Complaint(f'must be a number of marks or a share such as "10%", not {cost!r:.50}.')
    return cost


class BaselineMarks(Struct, frozen=True, kw_only=True):
    name: Annotated[
        str,
        Key(
            "Baseline",
            "A house bot among the baselines, or the name of an uploaded one.",
            is_public=True,
            example="house:random",
        ),
    ]
    rate: Annotated[
        float,
        Meta(gt=0, le=100),
        Key("Percent of its games to win", "A draw is no win.", is_public=True),
    ] = 50
    marks: Annotated[_Marks, Key("Marks", is_public=True, example=3)]

    @property
    def title(self) -> str:
        """The baseline's name on the leaderboard."""
        return self.name.removeprefix("house:")


class RankMarks(Struct, frozen=True, kw_only=True):
    top: Annotated[
        int | str,
        Key("Among the first", "Such as 3, or 25%.", is_public=True, read=read_places, example="25%"),
    ]
    marks: Annotated[_Marks, Key("Marks", is_public=True, example=2)]


class Marking(Struct, frozen=True, kw_only=True):
    entered: Annotated[
        _Marks | None,
        Key("For a bot in play", "Any version that passes its trial earns these.", is_public=True, example=1),
    ] = None
    baselines: Annotated[
        tuple[BaselineMarks, ...],
        Meta(max_length=40),
        Key(
            "For beating a baseline",
            "All that a bot earns are added up.",
            is_public=True,
            item_label="Baseline to beat",
        ),
    ] = ()
    ranks: Annotated[
        tuple[RankMarks, ...],
        Meta(max_length=40),
        Key(
            "By rank", "A bot gets the best one that it reaches.", is_public=True, item_label="Rank to reach"
        ),
    ] = ()
    late_days: Annotated[
        Annotated[int, Meta(ge=1, le=365)] | None,
        Key(
            "Days for late uploads",
            "They earn no rank. Without it, none is taken.",
            is_public=True,
            example=3,
        ),
    ] = None
    late_cost: Annotated[
        float | str | None,
        Key(
            "Cost of each late day",
            "In marks, or as a share of what the upload earns, such as 10%.",
            is_public=True,
            read=_read_cost,
            example="10%",
        ),
    ] = None

    @property
    def most(self) -> float:
        by_rank = max((each.marks for each in self.ranks), default=0)
        return (self.entered or 0) + sum(each.marks for each in self.baselines) + by_rank

    def cost_of(self, days: int, earned: float) -> float:
        """What so many late days take from what was earned."""
        cost = self.late_cost or 0
        each_day = earned * (share_in(cost) or 0) if isinstance(cost, str) else cost
        return min(days * each_day, earned)
