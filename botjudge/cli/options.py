"""What the commands that play without a server have in common."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, TypeAlias

import click

from botjudge.cli.addresses import game_of_contest, is_address, local_bot, local_game_file
from botjudge.cli.output import printable
from botjudge.cli.project import PROJECT_FILE, find_project
from games import Game
from judge.errors import InputError
from judge.matches.folders.bundles import read_path
from judge.matches.folders.game import FolderGame, game_of
from judge.matches.live_match import LOG_LIMIT
from judge.text.validation import game_settings, read_value
from judge.work.worker import Setup
from judge.workbench.lineup import (
    cache_folder,
    local_setup,
    make_lineup,
    open_game,
    servers_libraries,
    setup_for_bots,
)
from judge.workbench.option_check import check_options
from sandbox.systems import has_sandbox
from submissions.languages import add_languages

_LINUX_ONLY = """`judge {command}` needs the sandbox, which only Linux has. Run it in one of these:
  WSL2, on Windows: `wsl --install`, with the default NAT networking. Then install judge in there.
  Docker, on Windows or macOS: install judge in a Linux container.
`judge doctor` in there says whether its kernel will do.
Your own bots play here without either: see --no-sandbox in `judge play --help`."""

ACTOR = "the command line"  # in the audit log

_LOG_KB = 4000

Command: TypeAlias = Callable[..., None]


def _with_languages(context: click.Context, parameter: click.Parameter, given: Any) -> Any:
    """Adds the organizer's languages as the option is read, ahead of any bot or contest that names one."""
    if given:
        add_languages(given / "libraries" if parameter.name == "data" else Path(given))
    return given


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="JUDGE_DATA",
    default="judge-data",
    show_default=True,
    callback=_with_languages,
    help="The data folder, created on first use. Also JUDGE_DATA.",
)
set_option = click.option(
    "--set", "changes", multiple=True, metavar="KEY=VALUE", help="Change a setting of the game."
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), help="Matches at a time. [default: one per core]"
)
memory_option = click.option(
    "--memory",
    "memory_mb",
    type=click.IntRange(512, 2**24),
    envvar="JUDGE_MEMORY",
    metavar="MB",
    help="The memory to stay within. Also JUDGE_MEMORY. [default: the machine's, or its cgroup's]",
)
redis_option = click.option(
    "--redis", envvar="JUDGE_REDIS", metavar="URL", help="Use the workers on this Redis. Also JUDGE_REDIS."
)
no_sandbox_option = click.option(
    "--no-sandbox",
    is_flag=True,
    envvar="JUDGE_NO_SANDBOX",
    help="Run bots unconfined, as Windows and macOS must. Only for bots that you trust."
    " Also JUDGE_NO_SANDBOX=1.",
)
game_option = click.option(
    "--game",
    "game_paths",
    multiple=True,
    metavar="PATH_OR_URL",
    help="The game's folder, zip or contest, in the version that played. Its referee is run, in the sandbox.",
)
against_option = click.option(
    "--against", multiple=True, metavar="BOT", help="Play a field of these, instead of head to head."
)
by_option = click.option(
    "--by",
    type=click.Choice(["outcome", "score"]),
    default="outcome",
    show_default=True,
    help="What decides: who finishes ahead, or by how much.",
)
keep_losses_option = click.option(
    "--keep-losses",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the replays and logs of the worst losses in this folder, with an index page.",
)
export_option = click.option(
    "--export",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write all that is played to this file, in a format of the game, such as games.pgn for chess."
    " Of several matches, a .jsonl file gets the decisions.",
)
restart_option = click.option(
    "--restart", is_flag=True, help="Do not go on from an interrupted run of this command."
)
json_logs_option = click.option(
    "--json-logs", is_flag=True, help="Write the log as a line of JSON per event."
)
libraries_option = click.option(
    "--libraries",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    envvar="JUDGE_LIBRARIES",
    default=servers_libraries,
    callback=_with_languages,
    help="A folder of libraries and added languages. Also JUDGE_LIBRARIES. [default: the data folder's]",
)
log_kb_option = click.option(
    "--log-kb",
    type=click.IntRange(1, 16_000),
    metavar="KB",
    help=f"How much of a bot's log to keep. Implies --log. [default: {_LOG_KB}; a server keeps 16]",
)


def keep_logs(is_wanted: bool, log_kb: int | None) -> bool:
    """For --log and --log-kb. Returns whether the logs are to be shown."""
    if not is_wanted and not log_kb:
        return False
    LOG_LIMIT.kept_bytes = (log_kb or _LOG_KB) << 10
    return True


def require_linux() -> None:
    """Refuses other systems, for the commands that have no use without the sandbox."""
    if not has_sandbox():
        raise InputError(_LINUX_ONLY.format(command=click.get_current_context().info_name))


def allow_games(paths: Sequence[str], no_sandbox: bool, libraries: str | None) -> list[FolderGame]:
    """For --game: lets this process run the referees of these folders."""
    return [game.allow(playing_setup(no_sandbox, libraries).workshop()) for game in read_games(paths)]


def read_games(arguments: Sequence[str]) -> list[FolderGame]:
    """For --game: the folders, the zips, and the uploaded games of the contests at these addresses."""
    paths = filter(None, map(local_game_file, arguments))
    return [game_of(read_path(path), cache_folder()) for path in paths]


def playing_setup(no_sandbox: bool, libraries: str | None = None, memory_mb: int | None = None) -> Setup:
    """The setup of a command that runs bots on this machine, and has --no-sandbox."""
    if no_sandbox:
        click.echo("Warning: without the sandbox, these bots can do whatever you can.", err=True)
    return setup_for_bots(not no_sandbox, libraries, memory_mb)


def plays_one_bot(command: Command) -> Command:
    return _plays(command, click.argument("bots", metavar="BOT", callback=lambda _, __, bot: (bot,)))


def plays_bots(command: Command) -> Command:
    return _plays(command, click.argument("bots", nargs=-1, required=True, metavar="BOT..."))


def plays_house_or_given_bots(command: Command) -> Command:
    return _plays(command, click.argument("bots", nargs=-1, metavar="[BOT]..."))


def plays_two_bots(command: Command) -> Command:
    return _plays(command, click.argument("bots", nargs=2, metavar="NEW OLD"))


def _plays(command: Command, bots_argument: Callable[[Command], Command]) -> Command:
    """Adds GAME, the bots and the common options. The command gets them as one `Lineup`."""

    @click.argument("game")
    @bots_argument
    @click.option(
        "--seed", type=click.IntRange(-(2**63), 2**63 - 1), help="The same seed plays the same games."
    )
    @set_option
    @jobs_option
    @memory_option
    @redis_option
    @libraries_option
    @no_sandbox_option
    @json_option
    @wraps(command)
    def with_lineup(game: str, bots: tuple[str, ...], changes: tuple[str, ...], **options: Any) -> None:
        no_sandbox, libraries, memory_mb = map(options.pop, ("no_sandbox", "libraries", "memory_mb"))
        seed, jobs, redis, as_json = map(options.pop, ("seed", "jobs", "redis", "as_json"))
        setup = local_setup(libraries) if redis else playing_setup(no_sandbox, libraries, memory_mb)
        game, of_the_contest = _game_of_a_contest(game)
        settings = of_the_contest | read_changes(changes)
        lineup = make_lineup(game, list(map(local_bot, bots)), seed, settings, setup, jobs, redis)
        check_options(lineup, lineup.bots)
        command(replace(lineup, as_json=as_json), **options)

    return with_lineup


def _game_of_a_contest(argument: str) -> tuple[str, dict[str, Any]]:
    """A GAME argument as it is played here, and the settings that its contest has changed.

    The contest is that at the argument's address, or that of the project, if this is its game.
    """
    if is_address(argument):
        game, settings = game_of_contest(argument)
        source = argument
    elif (project := find_project()) and project.is_for(argument):
        game = argument
        settings = project.keys.settings
        source = PROJECT_FILE
    else:
        return argument, {}
    usual = game_settings(open_game(game), {})
    changed = {key: value for key, value in settings.items() if usual.get(key) != value}
    if changed:
        click.echo(printable(f"These settings are from {source}: {', '.join(changed)}."), err=True)
    return game, changed


def read_settings(game: Game[Any], changes: Sequence[str]) -> dict[str, Any]:
    return game_settings(game, read_changes(changes), Path())


def read_changes(changes: Sequence[str], option: str = "--set") -> dict[str, Any]:
    return dict(_read_change(each, option) for each in changes)


def _read_change(change: str, option: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in change.partition("="))
    if not equals:
        raise InputError(f"{option} takes KEY=VALUE, not {change!r}.")
    return key, read_value(value)
