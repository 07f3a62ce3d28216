"""judge league, judge knockout and judge tournament, and the run of a tournament that all formats share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click
from msgspec.structs import asdict

from botjudge.cli.home.losses import loss_report, print_losses, watched_players
from botjudge.cli.options import export_option, keep_losses_option, plays_bots, read_changes, restart_option
from botjudge.cli.output import FaultTally, print_json, print_table, progress_bar
from botjudge.results import TournamentResult, tournament_result
from judge.errors import InputError
from judge.formats import FORMATS, Fixture, Format, format_for, read_format
from judge.matches.values import Result
from judge.text.words import plural
from judge.work.journal import Journal
from judge.work.tournament import Tournament
from judge.workbench.circumstances import circumstances
from judge.workbench.exporting import exporting, occasions_in
from judge.workbench.lineup import Lineup
from judge.workbench.running import check_field


@click.command()
@click.option(
    "--legs",
    type=click.IntRange(1, 1000),
    default=2,
    show_default=True,
    help="Matches per pair, or games per bot in each seat.",
)
@click.option("--tables", is_flag=True, help="Play at full tables, in a game that is usually a duel.")
@click.option(
    "--rank-by",
    type=click.Choice(["points", "score"]),
    help="Wins and draws, or the total score.  [default: points, unless the game says otherwise]",
)
@restart_option
@keep_losses_option
@export_option
@plays_bots
def league(
    lineup: Lineup,
    legs: int,
    tables: bool,
    rank_by: str | None,
    restart: bool,
    folder: Path | None,
    export: Path | None,
) -> None:
    """Play every bot against every other. Ties go to the bot named first.

    A game of more than two seats is played at tables, and its points are a rating.

    \b
    Example:
      judge league duragonball bots/*.js house:predictor --seed 1
    """
    seats = lineup.game.seats
    if tables or lineup.game.usual_seats > 2:
        if rank_by == "score":
            raise InputError("Tables are ranked by a rating, so --rank-by score is only for duels.")
        format = read_format("tables", {"games": legs * seats[-1]}, seats)
    else:
        options = {"legs": legs, "rank_by": rank_by} if rank_by else {"legs": legs}
        format = format_for(lineup.game, "league", options)
    _report(lineup, run(lineup, format, restart, folder, export=export), folder)


@click.command()
@click.option("--seeded", is_flag=True, help="Seed the bots in the order given, instead of drawing lots.")
@click.option("--best-of", type=int, multiple=True, help="Once per round, the final's last. [default: 3, 5]")
@click.option("--third-place/--no-third-place", default=True, help="Whether to play for third place.")
@restart_option
@keep_losses_option
@export_option
@plays_bots
def knockout(
    lineup: Lineup,
    seeded: bool,
    best_of: tuple[int, ...],
    third_place: bool,
    restart: bool,
    folder: Path | None,
    export: Path | None,
) -> None:
    """Play a knockout. Byes and level ties go to the bots named first.

    \b
    Example:
      judge knockout duragonball a.js b.py house:turtle house:predictor
    """
    options: dict[str, Any] = {"draw": "seeded" if seeded else "random", "third_place": third_place}
    if best_of:
        options["best_of"] = best_of
    format = read_format("knockout", options, lineup.game.seats)
    _report(lineup, run(lineup, format, restart, folder, export=export), folder)


@click.command("tournament")
@click.option("--format", "name", required=True, help=f"One of: {', '.join(FORMATS)}.")
@click.option("--option", "options", multiple=True, metavar="KEY=VALUE", help="An option of the format.")
@restart_option
@keep_losses_option
@export_option
@plays_bots
def any_format(
    lineup: Lineup,
    name: str,
    options: tuple[str, ...],
    restart: bool,
    folder: Path | None,
    export: Path | None,
) -> None:
    """Play any format, with the options that it has in a contest file. Ties go to the bot named first.

    In a gauntlet, the house bots that you name are the baselines, in that order.

    \b
    Example:
      judge tournament duragonball house:turtle house:mirror house:random --format swiss --option rounds=3
    """
    format = format_for(lineup.game, name, read_changes(options, "--option"))
    _report(lineup, run(lineup, format, restart, folder, export=export), folder)


class FinishedRun(NamedTuple):
    tournament: Tournament
    result: TournamentResult
    worst: list[dict[str, Any]]  # the few worst matches of each watched bot


def run(
    lineup: Lineup,
    format: Format,
    restart: bool,
    folder: Path | None,
    note: Callable[[Fixture, Result], None] | None = None,
    export: Path | None = None,
) -> FinishedRun:
    """Plays a format to its end, with a progress bar, and then says on stderr which bots had faults.

    An interrupted run is resumed, unless `restart` is given. The worst losses are kept in `folder`.
    `note` is told of every result, also of those from before an interruption. All matches go to `export`.
    """
    check_field(lineup, format)
    watched = watched_players(lineup)
    faults = FaultTally(lineup.names)
    with loss_report(lineup, folder, watched) as losses:

        def take_note(fixture: Fixture, result: Result) -> None:
            faults.note(fixture, result)
            losses.note(fixture, result)
            if note:
                note(fixture, result)

        played = _play(lineup, format, restart, take_note, export)
        faults.tell()
        setbacks = {player: format.setbacks(played.field, played.results, player) for player in watched}
        worst = losses.finish(setbacks, played.seating.bots, played.match_of)
    return FinishedRun(played, tournament_result(played, lists_matches=lineup.as_json), worst)


def _play(
    lineup: Lineup,
    format: Format,
    restart: bool,
    note: Callable[[Fixture, Result], None],
    export: Path | None,
) -> Tournament:
    # A run without an export keeps no replays, so one with an export cannot go on from it.
    command = (format, circumstances(lineup, lineup.bots), export is not None)
    journal = Journal(Path(lineup.setup.root, "runs"), command, lineup.seed, resume=not restart)
    tournament = Tournament(lineup.game, lineup.settings, lineup.bots, format, journal.seed, lineup.book)
    occasion_of = occasions_in(lineup.game.title, format)
    with exporting(lineup, export, tournament.seating.bots, occasion_of) as add_to_export:
        for fixture, result in journal.earlier():
            tournament.record(fixture, result)
            note(fixture, result)
            add_to_export(fixture, result)
        if done := len(tournament.results):
            click.echo(f"Resuming after {done:,} matches. Use --restart to start again.", err=True)
        with (
            lineup.executor() as executor,
            progress_bar("Matches", format.match_count(tournament.field), done) as count_one,
        ):
            for fixture, result in tournament.play(executor):
                journal.add(fixture, result, for_export=export is not None)
                note(fixture, result)
                add_to_export(fixture, result)
                count_one()
    journal.finish()
    return tournament


def print_standings(finished: FinishedRun) -> None:
    columns = finished.tournament.format.columns
    print_table(
        ["Rank", "Bot", *(column.title for column in columns)],
        [
            (row["rank"], row["bot"], *(column.text(row, grouping="") for column in columns))
            for row in finished.result.standings
        ],
    )


def _print_ties(rounds: list[list[dict[str, Any]]]) -> None:
    headings = ["Tie", "Bots", "Score", "Winner", "Decided by"]
    rows = [
        (
            tie["name"],
            " v ".join(tie["bots"]),
            "{}-{}".format(*tie["score"]),
            tie["winner"],
            tie["decided_by"],
        )
        for ties in rounds
        for tie in ties
    ]
    print_table(headings, rows, left=headings)
    click.echo()


def _report(lineup: Lineup, finished: FinishedRun, folder: Path | None) -> None:
    played, result, worst = finished
    if lineup.as_json:
        facts = asdict(result) | {"worst": worst}
        if not result.rounds:
            del facts["rounds"]
        print_json(facts)
        return
    if result.rounds:
        _print_ties(result.rounds)
    print_standings(finished)
    matches = plural(result.matches, "match", "matches")
    click.echo(f"\nSeed {result.seed}, {matches}, {plural(played.played_moves, 'move')}.")
    print_losses(worst, played.fillers, folder)
