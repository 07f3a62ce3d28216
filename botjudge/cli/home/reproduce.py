"""judge reproduce"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from textwrap import indent
from typing import Any, Literal

import click
import msgspec

from botjudge.cli.options import json_option, libraries_option, no_sandbox_option, playing_setup
from botjudge.cli.output import explain_fault, print_json, printable
from games import Game
from judge.errors import InputError
from judge.matches import replays
from judge.matches.bot_input import BotInput
from judge.matches.bots.admitting import Bot
from judge.matches.folders.bundles import read_path
from judge.matches.folders.game import FolderGame, game_of
from judge.matches.making_inputs import has_tester
from judge.workbench import reproduction, without_referee
from judge.workbench.lineup import cache_folder, read_bots
from judge.workbench.reproduction import Difference, Reproduction
from submissions import Workshop

_NEEDS_PART = (
    "This game gives its bots a driver, files or libraries. Download its part for bots from the contest's"
    " rule page, and add: --game {name}-for-bots.zip"
)


@click.command()
@click.argument("replay", type=click.Path(path_type=Path))
@click.argument("bot", required=False)
@click.option("--seat", type=int, help="From 1. [default: yours, in a replay from the site]")
@click.option(
    "--dump", metavar="MOVE", help="Print the input up to this move, or `all`, and compare nothing."
)
@click.option("--log", is_flag=True, help="Show the bot's log.")
@click.option(
    "--game",
    "game_paths",
    multiple=True,
    metavar="PATH",
    help="The game's part for bots. Or its whole folder or zip, whose referee is then run in the sandbox.",
)
@libraries_option
@no_sandbox_option
@json_option
def reproduce(
    replay: Path,
    bot: str | None,
    seat: int | None,
    dump: str | None,
    log: bool,
    game_paths: tuple[str, ...],
    libraries: str | None,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Feed BOT exactly what one seat of a replay received, and show the first move that differs.

    --dump prints a stateless bot's arguments as JSON, or all of a program's stdin up to that move.
    A replay that you downloaded as the bot's owner needs no referee.

    \b
    Example:
      judge reproduce match.replay house:predictor --seat 1
    """
    recorded = replays.unpack(replays.read_packed(replay))
    move = _move_in(dump) if dump is not None else None
    source = _InputSource(recorded, _seat_in(recorded, seat), no_sandbox, libraries)
    source.take_games([game_of(read_path(Path(path)), cache_folder()) for path in game_paths])
    if move:
        source.dump(move, bot)
        return
    if not bot:
        raise InputError("Name the BOT to run, or a move to --dump.")
    given, found = source.run(bot)
    is_same_program = given.source.digest() == recorded.match.programs[source.seat] and not given.params
    found.report = found.report.without_input()
    if as_json:
        print_json(msgspec.to_builtins({**msgspec.structs.asdict(found), "same_program": is_same_program}))
    else:
        _print_reproduction(found, is_same_program, log)


def _move_in(dump: str) -> int | Literal["all"]:
    if dump == "all":
        return "all"
    if not (dump.isascii() and dump.isdigit() and len(dump) < 10 and int(dump) > 0):
        raise InputError(f"--dump takes the number of a move, from 1, or `all`. It got {dump!r:.50}.")
    return int(dump)


def _seat_in(replay: replays.Replay, given: int | None) -> int:
    """The seat, from 0. A replay that was downloaded by one of its players knows which seat was theirs."""
    seats = range(len(replay.match.programs))
    own = [seat for seat in replay.reports if seat in seats] or seats
    if given is None and len(own) == 1:
        return own[0]
    if given is None or given - 1 not in seats:
        if len(replay.names) == len(seats):
            names = [f"{seat + 1} ({name})" for seat, name in enumerate(replay.names)]
        else:
            names = [str(seat + 1) for seat in seats]
        raise InputError(printable(f"Name the seat with --seat, one of: {', '.join(names)}."))
    return given - 1


@dataclass
class _InputSource:
    """Chooses where a seat's input comes from: the referee, the replay, or another run of the tester."""

    replay: replays.Replay
    seat: int
    no_sandbox: bool
    libraries: str | None
    part: FolderGame | None = None  # has what the game gives its bots

    @cached_property
    def workshop(self) -> Workshop:
        return playing_setup(self.no_sandbox, self.libraries).workshop()

    def take_games(self, games: list[FolderGame]) -> None:
        match = self.replay.match
        fitting = [game for game in games if game.name == match.game]
        if games and not fitting:
            raise InputError(
                printable(f"The replay is of {match.game[:100]}, and --game is {games[0].name}.")
            )
        played = next((game for game in fitting if game.digest == match.referee), None)
        self.part = played.allow(self.workshop) if played else next(iter(fitting), None)

    @property
    def _has_tester(self) -> bool:
        return reproduction.has_referee(self.replay) and has_tester(self.replay.match)

    def _recorded(self, bot: str | None) -> BotInput:
        if self._has_tester and not self.replay.input_of(self.seat):
            given = read_bots(self.replay.match.played_game(), [bot])[0] if bot else None
            found = reproduction.input_from_tester(self.replay, self.seat, given, self.workshop)
        else:
            found = reproduction.recorded_input(self.replay, self.seat)
        if found.is_run_again:
            doubt = "" if found.is_exact else ", which may have differed from the first"
            click.echo(f"This is from another run of the match{doubt}.", err=True)
        return found

    def dump(self, move: int | Literal["all"], bot: str | None) -> None:
        match = self.replay.match
        needs_referee = not self.replay.input_of(self.seat)
        if needs_referee and reproduction.has_referee(self.replay) and not self._has_tester:
            is_stateless = match.played_game().is_stateless
            texts = reproduction.texts_from_referee(self.replay, self.seat)
            farewell = b""
            seed = match.bot_seed(self.seat)
        else:
            found = self._recorded(bot)
            is_stateless = found.form == "calls" and not match.settings.get("stateful")
            texts = [each.text for each in found.exchanges]
            farewell = found.farewell
            seed = found.bot_seed
        if move == "all":
            click.echo(b"".join(texts) + farewell, nl=False)
        else:
            click.echo(reproduction.stdin_up_to(texts, move, self.seat, is_stateless), nl=False)
        if not is_stateless:
            click.echo(f"Run it with JUDGE_SEED={seed}", err=True)

    def run(self, bot: str) -> tuple[Bot, Reproduction]:
        replay = self.replay
        is_among_others = self._has_tester and len(replay.match.programs) > 1
        if reproduction.has_referee(replay) and not is_among_others:
            (given,) = read_bots(replays.Replayer(replay).game, [bot])
            return given, reproduction.reproduce(replay, self.seat, given, self.workshop)
        recorded = self._recorded(None)
        game = without_referee.game_for(replay.match, recorded, self.part)
        given = self._bot_without_referee(game, bot, recorded)
        return given, reproduction.reproduce_from_input(
            replay, self.seat, recorded, game, given, self.workshop
        )

    def _bot_without_referee(self, game: Game[Any], bot: str, recorded: BotInput) -> Bot:
        lacking = [] if self.part else recorded.provided
        advice = printable(_NEEDS_PART.format(name=game.name))
        try:
            (given,) = read_bots(game, [bot])
        except InputError as error:  # the part for bots also says which file is the main one
            raise InputError(f"{error}\n{advice}" if lacking else str(error)) from error
        if given.source.language in lacking:
            raise InputError(advice)
        return given


def _print_reproduction(found: Reproduction, is_same_program: bool, log: bool) -> None:
    word = found.report.numbered_by
    if difference := found.first_difference:
        _print_difference(difference, word)
        if is_same_program:
            click.echo(
                "This is the very program that played, so it goes by the clock, or by a seed of its own."
            )
    elif found.moves == 1:
        click.echo(f"Its only {word} is as recorded.")
    else:
        click.echo(f"All {found.moves:,} of its {word}s are as recorded.")
    if found.report.faults:
        click.echo(f"\n{explain_fault('The bot', found.report.faults[-1], word)}")
    if log and found.report.log:
        click.echo(printable(f"\nIts log:\n{indent(found.report.log, '  ')}"))


def _print_difference(difference: Difference, word: str) -> None:
    recorded = json.dumps(difference.recorded, ensure_ascii=False)[:2000]
    now = json.dumps(difference.now, ensure_ascii=False)[:2000]
    if difference.line:
        click.echo(f"Line {difference.line} of its output differs.")
    else:
        click.echo(f"{word.capitalize()} {difference.move} differs.")
    click.echo(printable(f"  Recorded: {recorded}\n  Now:      {now}"))
    click.echo(f"See its input with --dump {difference.move}.")
