"""The geometry of the rank-history chart, which a template draws as SVG."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

WIDTH = 720
HEIGHT = 260
_LEFT = 44
_RIGHT = 44
_TOP = 14
_BOTTOM = 36
_MAX_TICKS = 7


class Series(NamedTuple):
    name: str
    points: list[tuple[float, float, str]]  # each with its tooltip


class RankChart(NamedTuple):
    series: list[Series]
    days: list[tuple[float, str]]
    ranks: list[tuple[float, int]]
    width: int = WIDTH
    height: int = HEIGHT


def rank_history(days: Sequence[tuple[str, Mapping[int, int]]], names: Mapping[int, str]) -> RankChart | None:
    """The chart. `days` has a label and everyone's rank for each day; `names` says whom to draw."""
    worst = max((ranks[each] for _, ranks in days for each in names if each in ranks), default=0)
    if len(days) < 2 or not worst:
        return None

    def x(index: int) -> float:
        return round(_LEFT + (WIDTH - _LEFT - _RIGHT) * index / (len(days) - 1), 1)

    def y(rank: int) -> float:
        return round(_TOP + (HEIGHT - _TOP - _BOTTOM) * (rank - 1) / max(worst - 1, 1), 1)

    series = [
        Series(
            name,
            [
                (x(at), y(ranks[id]), f"{name}, {label}: rank {ranks[id]}")
                for at, (label, ranks) in enumerate(days)
                if id in ranks
            ],
        )
        for id, name in names.items()
    ]
    day_ticks = range(len(days) - 1, -1, len(days) // -_MAX_TICKS)
    rank_ticks = range(1, worst + 1, -(-worst // _MAX_TICKS))
    return RankChart(
        series, [(x(at), days[at][0]) for at in day_ticks], [(y(rank), rank) for rank in rank_ticks]
    )
