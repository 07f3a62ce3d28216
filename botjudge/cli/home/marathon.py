"""judge marathon"""

import re
from pathlib import Path
from typing import Any

import click

from botjudge.cli.home.best_scores import keep_bests, read_bests
from botjudge.cli.home.losses import loss_report, print_losses, watched_players
from botjudge.cli.home.tournaments import run
from botjudge.cli.options import keep_losses_option, plays_bots, restart_option
from botjudge.cli.output import print_csv, print_json, print_table
from judge.errors import InputError
from judge.formats import Field, Fixture, Results, read_format
from judge.formats.marathon import MAX_CASES, OnSeeds
from judge.matches.values import Result
from judge.text.spreadsheets import to_csv
from judge.text.words import number
from judge.workbench.lineup import Lineup

_SEEDS = re.compile(r"(-?\d{1,19})(?:(?:-|\.\.)(-?\d{1,19}))?")
_CASES_IN_TABLE = 30


def read_seeds(text: str) -> tuple[int, ...]:
    seeds: dict[int, None] = {}
    for part in text.replace(" ", "").split(","):
        found = _SEEDS.fullmatch(part)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (1, 0)
        if not -(2**63) <= first <= last < 2**63:
            raise InputError(
                f"--seeds takes 64-bit numbers and rising ranges, such as 1-10,25, not {part!r:.50}."
            )
        if len(seeds) + last - first >= MAX_CASES:
            raise InputError(f"There are too many seeds: the limit is {MAX_CASES:,}.")
        seeds |= dict.fromkeys(range(first, last + 1))
    if 0 in seeds:
        raise InputError("Seed 0 names no case. Start from 1.")
    return tuple(seeds)


@click.command()
@click.option("--seeds", default="1-10", show_default=True, help="Numbers and ranges, such as 1-100,205.")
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
    lineup: Lineup, seeds: str, best: Path | None, as_csv: bool, restart: bool, folder: Path | None
) -> None:
    """Run programs on many cases of a one-player game, and compare each with the best.

    \b
    Example:
      judge marathon snake new.py old.py house:spiral --seeds 1-20 --best best.json
    """
    read_format("marathon", {}, lineup.game.seats)
    format = OnSeeds(seeds=read_seeds(seeds), known=read_bests(best, lineup) if best else {})
    reports: dict[Fixture, dict[str, Any]] = {}

    def note(fixture: Fixture, result: Result) -> None:
        seat = result.seats[0]
        detail = seat.faults[0].detail if seat.faults else ""
        reports[fixture] = {"verdict": seat.verdict, "cpu_s": round(seat.cpu_s, 3), "detail": detail}
        losses.note(fixture, result)

    with loss_report(lineup, folder, players := watched_players(lineup)) as losses:
        tournament = run(lineup, format, not restart, note)
        field, results = tournament.field, tournament.results
        shares = format.shares(field, results)
        by_player = {each: _worst_first(each, format, field, results, shares[each]) for each in players}
        worst = losses.finish(by_player, lineup.bots, tournament.match_of)
    labels = dict(zip(format.seeds, format.ranked_cases(field), strict=True))
    if best:
        bests = format.bests(field, results)
        keep_bests(best, lineup, {seed: bests[label] for seed, label in labels.items() if label in bests})
    cases = [
        {
            "seed": seed,
            "bot": name,
            "score": number(results[Fixture((player,), label)].scores[0]),
            "relative": round(100 * max(shares[player][at] or 0, 0), 3),
            **(field.case_parameters(seed) if field.case_parameters else {}),
            **reports[Fixture((player,), label)],
        }
        for at, (seed, label) in enumerate(labels.items())
        for player, name in enumerate(lineup.names)
    ]
    rows = format.standings(field, results)
    standings = [{"rank": row.rank, "bot": lineup.names[row.player], **row.figures} for row in rows]
    breakdown = [
        part
        | {
            "scores": [
                {"bot": lineup.names[row.player], "scores": part["scores"][str(row.player)]} for row in rows
            ]
        }
        for part in format.details(field, results)
    ]
    if lineup.as_json:
        print_json({"standings": standings, "cases": cases, "breakdown": breakdown, "worst": worst})
    elif as_csv:
        print_csv(to_csv(list(cases[0]), [list(case.values()) for case in cases]))
    else:
        _print_tables(lineup.names, cases, standings, breakdown)
        print_losses(worst, (), folder)


def _worst_first(
    player: int, format: OnSeeds, field: Field, results: Results, shares: list[float | None]
) -> list[Fixture]:
    """By its share of the best. A bot that has every best, as one does alone, goes by its own scores."""
    sign = -1 if field.lower_is_better else 1
    own = {
        Fixture((player,), label): share or 0
        for label, share in zip(format.ranked_cases(field), shares, strict=True)
    }
    behind = [each for each in own if own[each] < 1] or own
    return sorted(behind, key=lambda each: (own[each], sign * results[each].scores[0]))


def _print_tables(
    names: list[str],
    cases: list[dict[str, Any]],
    standings: list[dict[str, Any]],
    breakdown: list[dict[str, Any]],
) -> None:
    by_seed = [cases[start : start + len(names)] for start in range(0, len(cases), len(names))]
    if len(by_seed) <= _CASES_IN_TABLE:
        cells = [
            [
                own[0]["seed"],
                *(
                    f"{each['score']:,} ({each['relative']:.1f})"
                    if each["score"] >= 0 or each["verdict"] == "ok"
                    else each["verdict"]
                    for each in own
                ),
            ]
            for own in by_seed
        ]
        print_table(["Seed", *names], cells, left=())
        click.echo()
    for part in breakdown:
        headings = [
            f"{part['parameter']} {group} ({count})"
            for group, count in zip(part["groups"], part["cases"], strict=True)
        ]
        print_table(
            ["Bot", *headings],
            [[each["bot"], *(f"{score:.1f}" for score in each["scores"])] for each in part["scores"]],
        )
        click.echo()
    rows = [
        [row["rank"], row["bot"], f"{row['score']:.3f}", row["bests"], row["invalid"]] for row in standings
    ]
    print_table(["Rank", "Bot", "Score", "Bests", "Invalid"], rows)
