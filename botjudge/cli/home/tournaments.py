"""judge league, judge knockout, judge tournament"""

from collections.abc import Callable
from pathlib import Path

import click
from msgspec.structs import asdict

from botjudge.cli.home.losses import loss_report, print_losses, watched_players
from botjudge.cli.options import keep_losses_option, plays_bots, read_changes, restart_option
from botjudge.cli.output import FaultTally, print_json, print_table, progress_bar
from botjudge.results import tournament_result
from judge.errors import InputError
from judge.formats import FORMATS, Fixture, Format, read_format
from judge.matches.values import Result
from judge.text.words import plural
from judge.work.journal import Journal
from judge.work.tournament import Tournament
from judge.workbench.circumstances import circumstances
from judge.workbench.comparison import score_lead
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
    default="points",
    show_default=True,
    help="Wins and draws, or the total score.",
)
@restart_option
@keep_losses_option
@plays_bots
def league(lineup: Lineup, legs: int, tables: bool, rank_by: str, restart: bool, folder: Path | None) -> None:
    """Play every bot against every other. Ties go to the bot named first.

    A game of more than two seats is played at tables, and its points are a rating.

    \b
    Example:
      judge league duragonball bots/*.js house:predictor --seed 1
    """
    seats = lineup.game.seats
    if at_tables := tables or lineup.game.usual_seats > 2:
        legs *= seats[-1]
        if rank_by == "score":
            raise InputError("Tables are ranked by a rating, so --rank-by score is only for duels.")
    name, options = (
        ("tables", {"games": legs}) if at_tables else ("league", {"legs": legs, "rank_by": rank_by})
    )
    _play_and_report(lineup, read_format(name, options, seats), not restart, folder)


@click.command()
@click.option("--seeded", is_flag=True, help="Seed the bots in the order given, instead of drawing lots.")
@click.option("--best-of", type=int, multiple=True, help="Once per round, the final's last. [default: 3, 5]")
@click.option("--third-place/--no-third-place", default=True, help="Whether to play for third place.")
@restart_option
@keep_losses_option
@plays_bots
def knockout(
    lineup: Lineup,
    seeded: bool,
    best_of: tuple[int, ...],
    third_place: bool,
    restart: bool,
    folder: Path | None,
) -> None:
    """Play a knockout. Byes and level ties go to the bots named first.

    \b
    Example:
      judge knockout duragonball a.js b.py house:turtle house:predictor
    """
    options = {"draw": "seeded" if seeded else "random", "third_place": third_place}
    format = read_format("knockout", options | ({"best_of": best_of} if best_of else {}), lineup.game.seats)
    _play_and_report(lineup, format, not restart, folder)


@click.command("tournament")
@click.option("--format", "name", required=True, help=f"One of: {', '.join(FORMATS)}.")
@click.option("--option", "options", multiple=True, metavar="KEY=VALUE", help="An option of the format.")
@restart_option
@keep_losses_option
@plays_bots
def any_format(
    lineup: Lineup, name: str, options: tuple[str, ...], restart: bool, folder: Path | None
) -> None:
    """Play any format, with the options that it has in a contest file. Ties go to the bot named first.

    \b
    Example:
      judge tournament duragonball house:turtle house:mirror house:random --format swiss --option rounds=3
    """
    format = read_format(name, read_changes(options, "--option"), lineup.game.seats)
    _play_and_report(lineup, format, not restart, folder)


def run(
    lineup: Lineup, format: Format, resume: bool, note: Callable[[Fixture, Result], None] | None = None
) -> Tournament:
    """Plays with a progress bar, and then says on stderr which bots had faults."""
    check_field(lineup, format)
    command = (format, circumstances(lineup, lineup.bots))
    journal = Journal(Path(lineup.setup.root, "runs"), command, lineup.seed, resume)
    tournament = Tournament(lineup.game, lineup.settings, lineup.bots, format, journal.seed)
    faults = FaultTally(lineup.names)

    def take_note(fixture: Fixture, result: Result) -> None:
        if note:
            note(fixture, result)
        faults.note(fixture, result)

    for fixture, result in journal.earlier():
        tournament.record(fixture, result)
        take_note(fixture, result)
    if done := len(tournament.results):
        click.echo(f"Resuming after {done:,} matches. Use --restart to start again.", err=True)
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


def _losses_of(player: int, played: Tournament) -> list[Fixture]:
    """The worst first. Alone, every case counts as one."""
    sign, found = -1 if played.game.lower_is_better else 1, []
    for fixture, score in played.results.items():
        if player in fixture.players and (
            score.ranks[seat := fixture.players.index(player)] > 1 or len(score.ranks) == 1
        ):
            found.append(
                (-score.ranks[seat], sign * score_lead(score.scores, seat), fixture.players, fixture.label)
            )
    return [Fixture(players, label) for _, _, players, label in sorted(found)]


def _play_and_report(lineup: Lineup, format: Format, resume: bool, folder: Path | None) -> None:
    with loss_report(lineup, folder, players := watched_players(lineup)) as losses:
        played = run(lineup, format, resume, losses.note)
        worst = losses.finish(
            {each: _losses_of(each, played) for each in players}, played.seating.bots, played.match_of
        )
    found = tournament_result(lineup, played)
    if lineup.as_json:
        print_json(
            {key: value for key, value in asdict(found).items() if key != "rounds" or value}
            | {"worst": worst}
        )
        return
    if ties := [tie for each in found.rounds for tie in each]:
        headings = ["Tie", "Bots", "Score", "Winner", "Decided by"]
        rows = [
            (
                tie["name"],
                " v ".join(tie["bots"]),
                "{}-{}".format(*tie["score"]),
                tie["winner"],
                tie["decided_by"],
            )
            for tie in ties
        ]
        print_table(headings, rows, left=headings)
        click.echo()
    print_table(
        ["Rank", "Bot", *(column.title for column in format.columns)],
        [
            (row["rank"], row["bot"], *(each.text(row, grouping="") for each in format.columns))
            for row in found.standings
        ],
    )
    matches, moves = plural(len(played.results), "match", "matches"), plural(played.played_moves, "move")
    click.echo(f"\nSeed {played.seed}, {matches}, {moves}.")
    print_losses(worst, played.fillers, folder)
