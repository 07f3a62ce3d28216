"""judge league, judge knockout, judge tournament"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from judge.cli.options import Lineup, plays_bots, read_changes
from judge.cli.output import FaultTally, number, print_json, print_table, progress_bar
from judge.errors import InputError
from judge.formats import FORMATS, Fixture, Format, read_format
from judge.formats.bracket import Bracket
from judge.matches.values import Result
from judge.work.journal import Journal
from judge.work.tournament import Tournament

restart_option = click.option(
    "--restart", is_flag=True, help="Do not go on from an interrupted run of this command."
)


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
    default="points",
    show_default=True,
    help="Wins and draws, or the total score.",
)
@restart_option
@plays_bots
def league(lineup: Lineup, legs: int, tables: bool, rank_by: str, restart: bool) -> None:
    """Play every bot against every other. Ties go to the bot named first.

    A game of more than two seats is played at tables, and its points are a rating.

    \b
    Example:
      judge league duragonball bots/*.js house:predictor --seed 1
    """
    _need_two(lineup)
    seats = lineup.game.seats
    if at_tables := tables or lineup.game.usual_seats > 2:
        legs *= seats[-1]
        if rank_by == "score":
            raise InputError("Tables are ranked by a rating, so --rank-by score is only for duels.")
    name, options = (
        ("tables", {"games": legs}) if at_tables else ("league", {"legs": legs, "rank_by": rank_by})
    )
    tournament = run(lineup, read_format(name, options, seats), not restart)
    report(lineup, tournament, {"matches": len(tournament.results), "moves": tournament.moves})


@click.command()
@click.option("--seeded", is_flag=True, help="Seed the bots in the order given, instead of drawing lots.")
@click.option("--best-of", type=int, multiple=True, help="Once per round, the final's last. [default: 3, 5]")
@click.option("--third-place/--no-third-place", default=True, help="Whether to play for third place.")
@restart_option
@plays_bots
def knockout(
    lineup: Lineup, seeded: bool, best_of: tuple[int, ...], third_place: bool, restart: bool
) -> None:
    """Play a knockout. Byes and level ties go to the bots named first.

    \b
    Example:
      judge knockout duragonball a.js b.py house:turtle house:predictor
    """
    _need_two(lineup)
    options = {"draw": "seeded" if seeded else "random", "third_place": third_place}
    format = read_format("knockout", options | ({"best_of": best_of} if best_of else {}), lineup.game.seats)
    played = run(lineup, format, not restart)
    report(lineup, played, _report_ties(lineup, played))


@click.command("tournament")
@click.option("--format", "name", required=True, help=f"One of: {', '.join(FORMATS)}.")
@click.option("--option", "options", multiple=True, metavar="KEY=VALUE", help="An option of the format.")
@restart_option
@plays_bots
def any_format(lineup: Lineup, name: str, options: tuple[str, ...], restart: bool) -> None:
    """Play any format, with the options that it has in a contest file. Ties go to the bot named first.

    \b
    Example:
      judge tournament duragonball house:turtle house:mirror house:random --format swiss --option rounds=3
    """
    format = read_format(name, read_changes(options, "--option"), lineup.game.seats)
    if format.takes_answers:
        raise InputError("Answer files are scored only by a server.")
    if format.seats_among(lineup.game.seats) > 1:
        _need_two(lineup)
    played = run(lineup, format, not restart)
    report(
        lineup,
        played,
        {"matches": len(played.results), "moves": played.moves, **_report_ties(lineup, played)},
    )


def _report_ties(lineup: Lineup, tournament: Tournament) -> dict[str, Any]:
    """Prints a bracket's ties, and returns them for the JSON."""
    if not isinstance(format := tournament.format, Bracket):
        return {}
    rounds: dict[int, list[dict[str, Any]]] = {}
    for tie in format.bracket(tournament.field, tournament.results):
        assert tie.winner is not None
        bots = [lineup.names[side] for side in tie.sides if side is not None]
        score, winner = list(map(number, tie.tally)), lineup.names[tie.winner]
        rounds.setdefault(tie.round, []).append(
            {"name": tie.name, "bots": bots, "score": score, "winner": winner, "decided_by": tie.decided_by}
        )
    if not lineup.as_json:
        rows = [
            (
                tie["name"],
                " v ".join(tie["bots"]),
                "{}-{}".format(*tie["score"]),
                tie["winner"],
                tie["decided_by"],
            )
            for ties in rounds.values()
            for tie in ties
        ]
        headings = ["Tie", "Bots", "Score", "Winner", "Decided by"]
        print_table(headings, rows, left=headings)
        click.echo()
    return {"rounds": list(rounds.values())}


def _need_two(lineup: Lineup) -> None:
    if len(lineup.names) < 2:
        raise InputError("It takes at least two bots.")


def run(
    lineup: Lineup, format: Format, resume: bool, note: Callable[[Fixture, Result], None] | None = None
) -> Tournament:
    """Plays with a progress bar, and then says on stderr which bots had faults."""
    game, programs = lineup.game, [source.digest() for source in lineup.sources]
    command = (
        game.name,
        game.rules_version,
        lineup.settings,
        programs,
        format,
        lineup.is_seeded and lineup.seed,
    )
    journal = Journal(Path(lineup.setup.root, "runs"), command, lineup.seed, resume)
    tournament = Tournament(game, lineup.settings, lineup.sources, format, journal.seed)
    faults = FaultTally(lineup.names)

    def take_note(fixture: Fixture, result: Result) -> None:
        if note:
            note(fixture, result)
        faults.note(fixture, result)

    for fixture, result in journal.earlier():
        tournament.record(fixture, result)
        take_note(fixture, result)
    if done := len(tournament.results):
        click.echo(f"Going on after {done:,} matches of an interrupted run. --restart would not.", err=True)
    with (
        lineup.executor() as executor,
        progress_bar("Matches", format.match_count(tournament.field), done) as count_one,
    ):
        for fixture, result in tournament.play(executor):
            journal.add(fixture, result)
            take_note(fixture, result)
            count_one()
    journal.finish()
    faults.tell()
    return tournament


def report(lineup: Lineup, tournament: Tournament, facts: dict[str, Any]) -> None:
    rows = tournament.format.standings(tournament.field, tournament.results)
    if lineup.as_json:
        standings = [{"rank": row.rank, "bot": lineup.names[row.player], **row.figures} for row in rows]
        print_json({"seed": tournament.seed, **facts, "standings": standings})
        return
    columns = tournament.format.columns
    print_table(
        ["Rank", "Bot", *(column.title for column in columns)],
        [
            (
                row.rank,
                lineup.names[row.player],
                *(each.text(row.figures, grouping="") for each in columns),
            )
            for row in rows
        ],
    )
    counts = f"{len(tournament.results):,} matches, {tournament.played_moves:,} moves"
    click.echo(f"\nSeed {tournament.seed}, {counts}.")
