"""What a run found, as sections that a terminal, a file and a page each show in their own way."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import msgspec

from games.monopoly import parameters
from games.monopoly.board import SEATS, Scenario
from games.monopoly.summary import Spreads, Summary, anomalies
from judge.labs.monopoly.runs import Request

_SEATS = [f"Seat {seat}" for seat in range(1, SEATS + 1)]
_MEASURES = ["Win rate", "No-income rate", "Bankruptcies"]


class ReportChart(NamedTuple):
    title: str
    kind: Literal["bars", "lines"]
    labels: Sequence[object]
    series: dict[str, Sequence[float]]
    errors: Sequence[float] | None = None


class Section(NamedTuple):
    title: str
    remarks: Sequence[str] = ()
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    charts: Sequence[ReportChart] = ()


def sections(request: Request, result: Any) -> list[Section]:
    if request.kind == "sweep":
        return _sweep(request, msgspec.convert(result["results"], list[Summary]))
    return (
        _balance(request.board, result)
        if request.kind == "balance"
        else _simulation(request.board, msgspec.convert(result, Summary))
    )


def _spreads(spreads: Spreads) -> list[str]:
    return [f"{each:.4f}" for each in msgspec.structs.astuple(spreads)]


def _simulation(board: Scenario, found: Summary) -> list[Section]:
    names = [land.name for land in board.lands]
    seats = [
        (title, player.money, player.location, f"{rate:.2%}", f"{low:.2%} to {high:.2%}")
        for title, player, rate, (low, high) in zip(
            _SEATS, board.players, found.win_rate, found.win_rate_interval, strict=True
        )
    ]
    lands = [
        (
            land.name,
            land.price,
            f"{found.no_income_rate[at]:.1%}",
            f"{found.bankruptcies_per_game[at]:.3f}",
            f"{found.mean_level[at]:.2f}",
            f"{found.mean_upgrade_spent[at]:,.1f}",
            f"{found.mean_earned[at]:,.1f}",
        )
        for at, land in enumerate(board.lands)
    ]
    errors = [(high - low) / 2 for low, high in found.win_rate_interval]
    length = (
        f"A game takes {found.rounds_mean:.1f} rounds, give or take {found.rounds_sd:.1f}."
        f" The longest took {found.rounds_max:,}."
    )
    bins = [*range(0, 10 * len(found.rounds_histogram) - 10, 10), "600+"]
    return [
        Section(
            f"What {found.games:,} games show",
            anomalies(board, found) or ["No seat or land is out of line, as far as these games can tell."],
        ),
        Section(
            "Seats",
            (),
            ["Seat", "Cash", "Start", "Win rate", "95% interval"],
            seats,
            [ReportChart("Win rate", "bars", _SEATS, {"": found.win_rate}, errors)],
        ),
        Section(
            "Length",
            [length],
            charts=[ReportChart("Games by their rounds", "bars", bins, {"": found.rounds_histogram})],
        ),
        Section(
            "Lands",
            (),
            ["Land", "Price", "No income", "Bankruptcies", "Level", "Upgrades", "Earnings"],
            lands,
            [
                ReportChart("Share of games with no income", "bars", names, {"": found.no_income_rate}),
                ReportChart("Bankruptcies a game", "bars", names, {"": found.bankruptcies_per_game}),
                ReportChart(
                    "Earnings and upgrade spending",
                    "bars",
                    names,
                    {"Earned": found.mean_earned, "Spent": found.mean_upgrade_spent},
                ),
            ],
        ),
    ]


def _sweep(request: Request, found: list[Summary]) -> list[Section]:
    name = request.parameter
    values = request.values
    rows = [
        (
            value,
            *(f"{rate:.1%}" for rate in each.win_rate),
            *_spreads(each.spreads),
            f"{each.rounds_mean:.1f}",
            each.unfinished,
        )
        for value, each in zip(values, found, strict=True)
    ]
    spreads = zip(*(msgspec.structs.astuple(each.spreads) for each in found), strict=True)
    charts = [
        ReportChart(
            f"Win rate by {name}",
            "lines",
            values,
            dict(zip(_SEATS, zip(*(each.win_rate for each in found), strict=True), strict=True)),
        ),
        ReportChart(f"Spreads by {name}", "lines", values, dict(zip(_MEASURES, spreads, strict=True))),
        ReportChart(f"Rounds by {name}", "lines", values, {"": [each.rounds_mean for each in found]}),
    ]
    headings = [name, *_SEATS, *(f"{each} spread" for each in _MEASURES), "Rounds", "Unfinished"]
    return [
        Section(
            f"The effect of {name}",
            [f"{request.games:,} games for each value, on the same dice."],
            headings,
            rows,
            charts,
        )
    ]


def _balance(board: Scenario, result: Any) -> list[Section]:
    fair = msgspec.convert(result["board"], Scenario)
    limits = msgspec.convert(result["limits"], Spreads)
    before, after = (msgspec.convert(result[key], Summary) for key in ("before", "after"))
    verdict = (
        "The board is balanced"
        if result["balanced"]
        else "The limits could not be met. This is the best board found"
    )
    old = parameters.values_of(board)
    new = parameters.values_of(fair)
    titles = dict(zip(parameters.PRICES, (land.name for land in board.lands), strict=True))
    changes = [
        (f"{name} {titles.get(name, '')}".strip(), old[name], new[name])
        for name in parameters.BALANCED
        if old[name] != new[name]
    ]
    steps = [
        (number, f"{step['distance']:.2f}", *_spreads(Spreads(**step["spreads"])), len(step["changes"]))
        for number, step in enumerate(result["steps"])
    ]

    def compared(title: str, labels: Sequence[str], field: str) -> ReportChart:
        return ReportChart(
            title, "bars", labels, {"Before": getattr(before, field), "After": getattr(after, field)}
        )

    names = list(titles.values())
    return [
        Section(
            "Before and after",
            [
                f"{verdict}, at a distance of {result['distance']:.2f}.",
                f"The spreads after are from {after.games:,} fresh games.",
                *anomalies(fair, after),
            ],
            ["Spread", "Before", "After", "Limit"],
            list(zip(_MEASURES, *map(_spreads, (before.spreads, after.spreads, limits)), strict=True)),
            [
                compared("Win rate", _SEATS, "win_rate"),
                compared("Share of games with no income", names, "no_income_rate"),
                compared("Bankruptcies a game", names, "bankruptcies_per_game"),
            ],
        ),
        Section("Changes", () if changes else ["None."], ["Parameter", "Before", "After"], changes),
        Section("Steps", (), ["Step", "Distance", *_MEASURES, "Values changed"], steps),
    ]
