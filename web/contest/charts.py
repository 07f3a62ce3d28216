"""The geometry of the charts of ranks and of ratings, which templates draw as SVG."""

import math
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


class RatedPoint(NamedTuple):
    place: float  # along the chart, such as a time
    rating: float
    margin: float
    title: str
    note: str
    is_marked: bool


class RatingChart(NamedTuple):
    line: list[tuple[float, float]]
    band: list[tuple[float, float]]  # the outline of the intervals
    marks: list[tuple[float, float, str]]  # each with its tooltip
    ticks: list[tuple[float, str]]
    levels: list[tuple[float, float]]
    width: int = WIDTH
    height: int = HEIGHT


def rating_history(points: Sequence[RatedPoint], labels: Sequence[tuple[float, str]]) -> RatingChart | None:
    """The chart of some ratings in order. Of `labels`, each at a place, those that have room are shown."""
    if not points:
        return None
    first = points[0].place
    length = points[-1].place - first
    levels = _round_levels(
        min(each.rating - each.margin for each in points), max(each.rating + each.margin for each in points)
    )

    def x(place: float) -> float:
        share = (place - first) / length if length else 0.5
        return round(_LEFT + 20 + (WIDTH - _LEFT - _RIGHT - 20) * share, 1)

    def y(rating: float) -> float:
        return round(_TOP + (HEIGHT - _TOP - _BOTTOM) * (levels[-1] - rating) / (levels[-1] - levels[0]), 1)

    ticks: list[tuple[float, str]] = []
    for place, text in reversed(labels):
        if not ticks or ticks[-1][0] - x(place) >= WIDTH / _MAX_TICKS:
            ticks.append((x(place), text))
    upper = [(x(each.place), y(each.rating + each.margin)) for each in points]
    lower = [(x(each.place), y(each.rating - each.margin)) for each in points]
    return RatingChart(
        line=[(x(each.place), y(each.rating)) for each in points],
        band=upper + lower[::-1],
        marks=[(x(each.place), y(each.rating), _tooltip(each)) for each in points if each.is_marked],
        ticks=ticks,
        levels=[(y(level), level) for level in levels],
    )


def _tooltip(point: RatedPoint) -> str:
    figure = f"{point.rating:,.0f} ± {point.margin:,.0f}" if point.margin else f"{point.rating:,.1f}"
    return f"{point.title}: {figure}. {point.note}".strip()


def _round_levels(low: float, high: float) -> list[float]:
    """A few round numbers, from at most `low` to above `high`."""
    rough = max(high - low, 0.1) / (_MAX_TICKS - 2)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= rough)
    return [round(each * step, 6) for each in range(math.floor(low / step), math.floor(high / step) + 2)]
