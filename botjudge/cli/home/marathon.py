"""judge marathon: a tournament in the marathon format on chosen seeds, and a report on each of its cases."""

import re
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, cast

import click

from botjudge.cli.home.best_scores import keep_bests, read_bests
from botjudge.cli.home.losses import print_losses
from botjudge.cli.home.tournaments import print_standings, run
from botjudge.cli.options import keep_losses_option, plays_bots, restart_option
from botjudge.cli.output import print_csv, print_json, print_table
from judge.errors import InputError
from judge.formats import Fixture, format_for
from judge.formats.marathon import MAX_CASES, Marathon, OnSeeds
from judge.matches.values import Result
from judge.text.spreadsheets import to_csv
from judge.text.words import number
from judge.work.tournament import Tournament
from judge.workbench.lineup import Lineup

_SEEDS = re.compile(r"(-?\d{1,19})(?:(?:-|\.\.)(-?\d{1,19}))?")
_CASES_IN_TABLE = 30


def _read_range(text: str) -> tuple[int, int]:
    """The first and the last seed of a range, or of a single number."""
    if found := _SEEDS.fullmatch(text):
        first = int(found[1])
        last = int(found[2] or found[1])
        if -(2**63) <= first <= last < 2**63:
            return first, last
    raise InputError(f"--seeds takes 64-bit numbers and rising ranges, such as 1-10,25, not {text!r:.50}.")


def read_seeds(text: str) -> tuple[int, ...]:
    seeds: dict[int, None] = {}
    for part in text.replace(" ", "").split(","):
        first, last = _read_range(part)
        if len(seeds) + last - first >= MAX_CASES:
            raise InputError(f"There are too many seeds: the limit is {MAX_CASES:,}.")
        seeds |= dict.fromkeys(range(first, last + 1))
    return tuple(seeds)


@click.command()
@click.option("--seeds", help="Numbers and ranges, such as 0-99,205. [default: the game's first 10]")
@click.option(
    "--rank-by",
    type=click.Choice(["relative", "score"]),
    help="The share of the best score on each case, or the total score. [default: the game's, or relative]",
)
@click.option(
    "--best",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A JSON file of best-known scores for this game and settings, read and kept up to date.",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print a row of CSV for each bot and seed.")
@restart_option
@keep_losses_option
@plays_bots
def marathon(
    lineup: Lineup,
    seeds: str | None,
    rank_by: Literal["relative", "score"] | None,
    best: Path | None,
    as_csv: bool,
    restart: bool,
    folder: Path | None,
) -> None:
    """Run programs on many cases of a one-player game, and compare each with the best.

    \b
    Example:
      judge marathon snake new.py old.py house:spiral --seeds 1-20 --best best.json
    """
    # This refuses a game that cannot be played alone.
    own = cast(Marathon, format_for(lineup.game, Marathon.name, {}))
    format = OnSeeds(
        seeds=tuple(own.example_seeds) if seeds is None else read_seeds(seeds),
        known=read_bests(best, lineup) if best else {},
        rank_by=rank_by or own.rank_by,
    )
    verdicts: dict[Fixture, dict[str, Any]] = {}

    def note_verdict(fixture: Fixture, result: Result) -> None:
        (seat,) = result.seats
        detail = seat.faults[0].detail if seat.faults else ""
        verdicts[fixture] = {"verdict": seat.verdict, "cpu_s": round(seat.cpu_s, 3), "detail": detail}

    finished = run(lineup, format, restart, folder, note_verdict)
    played = finished.tournament
    if best:
        keep_bests(best, lineup, format.bests_by_seed(played.field, played.results))
    cases = _cases(lineup.names, format, played, verdicts)
    breakdown = _breakdown(lineup.names, played)
    if lineup.as_json:
        standings = finished.result.standings
        print_json({"standings": standings, "cases": cases, "breakdown": breakdown, "worst": finished.worst})
    elif as_csv:
        print_csv(to_csv(list(cases[0]), [list(case.values()) for case in cases]))
    else:
        if len(format.seeds) <= _CASES_IN_TABLE:
            _print_cases(lineup.names, cases)
        for part in breakdown:
            _print_breakdown(part)
        print_standings(finished)
        print_losses(finished.worst, played.fillers, folder)


def _cases(
    names: list[str], format: OnSeeds, played: Tournament, verdicts: dict[Fixture, dict[str, Any]]
) -> list[dict[str, Any]]:
    """A row for each seed and bot."""
    field = played.field
    earnings = format.earnings(field, played.results)
    rows = []
    for index, (seed, label) in enumerate(zip(format.seeds, format.ranked_cases(field), strict=True)):
        parameters = field.case_parameters(seed) if field.case_parameters else {}
        for player, name in enumerate(names):
            fixture = Fixture((player,), label)
            score = number(played.results[fixture].scores[0])
            relative = round(100 * earnings[player][index], 3)
            rows.append(
                {
                    "seed": seed,
                    "bot": name,
                    "score": score,
                    "relative": relative,
                    **parameters,
                    **verdicts[fixture],
                }
            )
    return rows


def _breakdown(names: list[str], played: Tournament) -> list[dict[str, Any]]:
    """The format's standings within groups of cases, with the bots named and in the order of their ranks."""
    ranked = [row.player for row in played.format.standings(played.field, played.results)]
    parts = []
    for part in played.format.details(played.field, played.results):
        scores = [{"bot": names[player], "scores": part["scores"][str(player)]} for player in ranked]
        parts.append(part | {"scores": scores})
    return parts


def _print_cases(names: list[str], cases: list[dict[str, Any]]) -> None:
    rows = [[seed, *map(_cell, own)] for seed, own in groupby(cases, key=lambda case: case["seed"])]
    print_table(["Seed", *names], rows, left=())
    click.echo()


def _cell(case: dict[str, Any]) -> str:
    if case["score"] < 0 and case["verdict"] != "ok":
        return str(case["verdict"])
    return f"{case['score']:,} ({case['relative']:.1f})"


def _print_breakdown(part: dict[str, Any]) -> None:
    headings = [
        f"{part['parameter']} {group} ({count})"
        for group, count in zip(part["groups"], part["cases"], strict=True)
    ]
    rows = [[each["bot"], *(f"{score:.1f}" for score in each["scores"])] for each in part["scores"]]
    print_table(["Bot", *headings], rows)
    click.echo()
