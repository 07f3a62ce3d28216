"""judge play"""

from pathlib import Path
from textwrap import indent

import click
import msgspec

from botjudge.cli.options import export_option, keep_logs, log_kb_option, plays_bots
from botjudge.cli.output import explain_fault, print_json, print_table, printable, write_file
from botjudge.results import match_result
from judge.errors import InputError
from judge.matches.bots.error_lines import note_on_name
from judge.matches.exports import export_text
from judge.matches.replays import unpack
from judge.matches.values import Result
from judge.text.words import number, plural
from judge.workbench.exporting import export_suffix, occasion_at_home
from judge.workbench.lineup import Lineup
from judge.workbench.running import play_match
from submissions.languages import is_source


@click.command()
@click.option(
    "--replay", type=click.Path(dir_okay=False, path_type=Path), help="Write the replay to this file."
)
@click.option("--log", is_flag=True, help="Show the bots' logs, and put them in the replay.")
@log_kb_option
@export_option
@plays_bots
def play(lineup: Lineup, replay: Path | None, log: bool, log_kb: int | None, export: Path | None) -> None:
    """Play one match, with the bots in seat order.

    A BOT is a source file, a folder, a zip, house:NAME or cmd:COMMAND. BOT@KEY=VALUE,KEY=VALUE gives it
    parameters: in its environment or, for a stateless think function, in the global PARAMS. In chess they set
    the engine's UCI options.

    \b
    Example:
      judge play duragonball mybot.js house:predictor --seed 7 --set rounds=3
    """
    for path in filter(None, (replay, export)):
        if not path.absolute().parent.is_dir():
            raise InputError(f"{path} cannot be written: there is no such folder.")
    suffix = export_suffix(lineup, export, is_one_match=True) if export else ""
    if replay and replay.exists() and is_source(replay.name):
        raise InputError(
            f"--replay would overwrite the source file {replay}. Give it a name such as match.replay."
        )
    log = keep_logs(log, log_kb)
    result = play_match(lineup, is_own_process=True)
    reports = dict(enumerate(result.seats))
    occasion = occasion_at_home(lineup.game.title, "match")
    if replay:
        inputs = {seat: report.input for seat, report in enumerate(result.seats)}
        copy = unpack(result.replay).copy_for(lineup.names, reports if log else {}, occasion)
        write_file(replay, copy.with_inputs(inputs).pack())
    if export:
        text = export_text(unpack(result.replay).copy_for(lineup.names, reports, occasion), suffix)
        write_file(export, text.encode())
    if lineup.as_json:
        seats = msgspec.to_builtins(match_result(lineup, result).seats)
        print_json({"seed": lineup.seed, "moves": result.moves, "seats": seats})
    else:
        _print_result(lineup, result, log)


def _print_result(lineup: Lineup, result: Result, log: bool) -> None:
    seats = list(zip(lineup.names, result.scores, result.ranks, result.seats, strict=True))
    print_table(
        ["Seat", "Bot", "Rank", lineup.game.score_unit.capitalize(), "CPU s", "Faults"],
        [
            (seat, name, rank, number(score), f"{report.cpu_s:.3f}", len(report.faults))
            for seat, (name, score, rank, report) in enumerate(seats, 1)
        ],
    )
    click.echo(f"\nSeed {lineup.seed}, {plural(result.played_moves, 'move')}.")
    for bot, (name, _, _, report) in zip(lineup.bots, seats, strict=True):
        # The first fault of each kind says it all.
        for fault in reversed({fault.verdict: fault for fault in reversed(report.faults)}.values()):
            note = note_on_name(fault.detail, bot.source, Path(bot.argument).name)
            click.echo(f"\n{explain_fault(name, fault, report.numbered_by)}{printable(indent(note, '  '))}")
        notes = "".join(f"[{report.numbered_by} {move}] {note}\n" for move, note in report.notes.items())
        if log and (report.log or notes):
            click.echo(printable(f"\nLog of {name}:\n{indent(report.log + notes, '  ')}"))
