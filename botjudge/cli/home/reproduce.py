"""judge reproduce"""

import json
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from textwrap import indent
from typing import Any, Literal

import click
import msgspec

from botjudge.cli.addresses import local_bot, replay_from
from botjudge.cli.options import (
    json_option,
    keep_logs,
    libraries_option,
    log_kb_option,
    no_sandbox_option,
    playing_setup,
    read_games,
)
from botjudge.cli.output import explain_fault, print_json, printable
from games import Game
from judge.errors import InputError
from judge.matches import replays
from judge.matches.bot_input import BotInput
from judge.matches.bots.admitting import Bot, name_of_path
from judge.matches.bots.params import check_params
from judge.matches.folders.game import FolderGame
from judge.matches.making_inputs import has_tester
from judge.workbench import reproduction, without_referee
from judge.workbench.choosing import chosen_here
from judge.workbench.debugging import SeatInput, debug
from judge.workbench.lineup import read_bots
from judge.workbench.reproduction import Difference, Reproduction
from submissions import Workshop

_NEEDS_PART = (
    "This game gives its bots a driver, files or libraries. Download its part for bots from the contest's"
    " rule page, and add: --game {name}-for-bots.zip"
)


@click.command()
@click.argument("replay")
@click.argument("bot", required=False)
@click.option("--seat", type=int, help="From 1. [default: yours, in a replay from the site]")
@click.option(
    "--dump", metavar="MOVE", help="Print the input up to this move, or `all`, and compare nothing."
)
@click.option(
    "--debug",
    "stop_at",
    type=click.IntRange(1),
    metavar="MOVE",
    help="Stop BOT in a debugger at this move. It needs --no-sandbox.",
)
@click.option("--log", is_flag=True, help="Show the bot's log.")
@log_kb_option
@click.option(
    "--game",
    "game_paths",
    multiple=True,
    metavar="PATH_OR_URL",
    help="The game's part for bots, or its contest. Or its whole folder or zip, whose referee is then run in"
    " the sandbox.",
)
@libraries_option
@no_sandbox_option
@json_option
def reproduce(
    replay: str,
    bot: str | None,
    seat: int | None,
    dump: str | None,
    stop_at: int | None,
    log: bool,
    log_kb: int | None,
    game_paths: tuple[str, ...],
    libraries: str | None,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Feed BOT exactly what one seat of a replay received, and show the first move that differs.

    REPLAY is a file, or the address of a match or of an upload. The exit status is 1 if a move differs.
    --dump prints a stateless bot's arguments as JSON, or all of a program's stdin up to that move.
    A replay that you downloaded as the bot's owner needs no referee.

    \b
    Example:
      judge reproduce match.replay house:predictor --seat 1
    """
    if stop_at and (dump is not None or as_json):
        raise InputError("--debug talks to you, so it goes with neither --dump nor --json.")
    if stop_at and not no_sandbox:
        raise InputError("A debugger cannot reach into the sandbox. If you trust this bot, add --no-sandbox.")
    recorded = replay_from(replay)
    bot = local_bot(bot) if bot else None
    move = _move_in(dump) if dump is not None else None
    source = _InputSource(recorded, _seat_in(recorded, seat, bot), no_sandbox, libraries)
    source.take_games(read_games(game_paths))
    if move:
        _print_input(source.seat_input(bot), move, as_json)
        return
    if not bot:
        raise InputError("Name the BOT to run, or a move to --dump.")
    if stop_at:
        source.debug(bot, stop_at)
        return
    log = keep_logs(log, log_kb)
    given, found = source.run(bot)
    is_same_program = given.source.digest() == recorded.match.programs[source.seat] and not given.params
    found.report = found.report.without_input()
    if as_json:
        print_json(msgspec.to_builtins({**msgspec.structs.asdict(found), "same_program": is_same_program}))
    else:
        _print_reproduction(found, is_same_program, log)
    if found.first_difference:
        raise SystemExit(1)


def _move_in(dump: str) -> int | Literal["all"]:
    if dump == "all":
        return "all"
    if not (dump.isascii() and dump.isdigit() and len(dump) < 10 and int(dump) > 0):
        raise InputError(f"--dump takes the number of a move, from 1, or `all`. It got {dump!r:.50}.")
    return int(dump)


def _seat_in(replay: replays.Replay, given: int | None, bot: str | None) -> int:
    """The seat, from 0. Left out, it is that of whoever downloaded the replay, or of the bot's name."""
    seats = range(len(replay.match.programs))
    own = [seat for seat in replay.reports if seat in seats] or seats
    if len(own) > 1 and bot:
        name = bot.removeprefix("house:") if bot.startswith("house:") else name_of_path(Path(bot))
        own = [seat for seat, each in enumerate(replay.names) if each == name and seat in own]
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

    def seat_input(self, bot: str | None) -> SeatInput:
        needs_referee = not self.replay.input_of(self.seat)
        if needs_referee and reproduction.has_referee(self.replay) and not self._has_tester:
            return reproduction.input_from_referee(self.replay, self.seat)
        return reproduction.input_as_recorded(self.replay.match, self._recorded(bot))

    def debug(self, bot: str, move: int) -> None:
        match = self.replay.match
        read = self.seat_input(bot)
        if reproduction.has_referee(self.replay):
            game = match.played_game()
            given = chosen_here(game, match.settings, read_bots(game, [bot])[0], self.workshop)
        else:
            recorded = self._recorded(None)
            game = without_referee.game_for(match, recorded, self.part)
            given = self._bot_without_referee(game, bot, recorded)
        given = given._replace(params=check_params(match.params_of(self.seat) | given.params))
        debug(game, match, given, read, move, self.workshop, partial(click.echo, err=True))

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


def _print_input(given: SeatInput, move: int | Literal["all"], as_json: bool) -> None:
    texts = [*given.texts, given.farewell] if move == "all" else given.up_to(move)
    if as_json:
        print_json({"input": b"".join(texts).decode(errors="replace"), "seed": given.seed})
        return
    click.echo(b"".join(texts), nl=False)
    if not given.is_stateless:
        click.echo(f"Run it with JUDGE_SEED={given.seed}", err=True)
        if given.is_calls:
            click.echo("A file that only defines think reads no input. Feed it with --debug MOVE.", err=True)


def _print_reproduction(found: Reproduction, is_same_program: bool, log: bool) -> None:
    word = found.report.numbered_by
    if difference := found.first_difference:
        _print_difference(difference, word)
        if difference.is_unchecked:
            click.echo("Only the game's referee could tell whether that answer is legal, and it is not here.")
        elif is_same_program:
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
    click.echo(f"See its input with --dump {difference.move}, or stop there with --debug {difference.move}.")
