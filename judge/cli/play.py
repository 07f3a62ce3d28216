"""judge play"""

from pathlib import Path
from textwrap import indent

import click
import msgspec

from judge.cli.options import Lineup, plays_bots
from judge.cli.output import explain_fault, number, print_json, print_table, printable, write_file
from judge.errors import InputError
from judge.folders.game import FolderGame
from judge.formats import Fixture
from judge.matches.arena import Arena
from judge.matches.replays import unpack
from judge.matches.values import Match, Result
from judge.matches.watchdog import watching
from judge.work.machine import stay_on_core
from judge.work.runner import Runner


@click.command()
@click.option(
    "--replay", type=click.Path(dir_okay=False, path_type=Path), help="Write the replay to this file."
)
@click.option("--log", is_flag=True, help="Show the bots' logs, and put them in the replay.")
@plays_bots
def play(lineup: Lineup, replay: Path | None, log: bool) -> None:
    """Play one match, with the bots in seat order.

    A BOT is a source file, a folder, a zip, house:NAME or cmd:COMMAND.

    \b
    Example:
      judge play duragonball mybot.js house:predictor --seed 7 --set rounds=3
    """
    game = lineup.game
    if len(lineup.names) not in game.seats:
        wanted = f"{game.seats[0]} to {game.seats[-1]}" if len(game.seats) > 1 else game.seats[0]
        raise InputError(f"A match of {game.title} seats {wanted}, not {len(lineup.names)}.")
    if replay and not replay.absolute().parent.is_dir():
        raise InputError(f"{replay} cannot be written: there is no such folder.")
    result = _play(lineup)
    if replay:
        reports = dict(enumerate(result.seats)) if log else {}
        write_file(replay, unpack(result.replay).copy_for(lineup.names, reports).pack())
    if lineup.as_json:
        seats = [
            {"bot": name, "score": number(score), "rank": rank, **msgspec.structs.asdict(report)}
            for name, score, rank, report in zip(
                lineup.names, result.scores, result.ranks, result.seats, strict=True
            )
        ]
        print_json(msgspec.to_builtins({"seed": lineup.seed, "moves": result.moves, "seats": seats}))
    else:
        _print_result(lineup, result, log)


def _play(lineup: Lineup) -> Result:
    game, programs = lineup.game, tuple(source.digest() for source in lineup.sources)
    match = Match.of(game, lineup.settings, programs, lineup.seed)
    if lineup.redis:
        with lineup.executor() as executor:
            fixture = Fixture(tuple(range(len(programs))), "")
            return next(Runner(executor, lineup.sources, game).play([fixture], lambda _: match))[1]
    stay_on_core()
    with Arena(lineup.setup.workshop()) as arena, watching():
        for source in (*lineup.sources, *([game.rules] if isinstance(game, FolderGame) else [])):
            arena.workshop.keep(source)
        return arena.play_one(match)


def _print_result(lineup: Lineup, result: Result, log: bool) -> None:
    seats = list(zip(lineup.names, result.scores, result.ranks, result.seats, strict=True))
    print_table(
        ["Seat", "Bot", "Rank", lineup.game.score_unit.capitalize(), "CPU s", "Faults"],
        [
            (seat, name, rank, number(score), f"{report.cpu_s:.3f}", len(report.faults))
            for seat, (name, score, rank, report) in enumerate(seats, 1)
        ],
    )
    click.echo(f"\nSeed {lineup.seed}, {result.played_moves:,} moves.")
    for name, _, _, report in seats:
        # The first fault of each kind says it all.
        for fault in reversed({fault.verdict: fault for fault in reversed(report.faults)}.values()):
            click.echo(f"\n{explain_fault(name, fault, report.numbered_by)}")
        notes = "".join(f"[{report.numbered_by} {move}] {note}\n" for move, note in report.notes.items())
        if log and (report.log or notes):
            click.echo(printable(f"\nLog of {name}:\n{indent(report.log + notes, '  ')}"))
