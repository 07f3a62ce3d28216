"""What the commands that play without a server have in common."""

import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, TypeAlias

import click
import platformdirs

from games import Game, load_game
from judge.errors import InputError
from judge.folders.game import FolderGame, game_of, is_game_path, read_path
from judge.matches.bots import read_argument
from judge.text.validation import game_settings, read_value
from judge.work.executor import Executor
from judge.work.factory import open_executor
from judge.work.worker import Setup
from sandbox import Site
from sandbox.scratch import remove_abandoned
from sandbox.systems import has_sandbox
from submissions import Source
from submissions.languages import LANGUAGES, add_languages

MAX_BOTS = 5000
_NO_SANDBOX_HERE = """This system has no sandbox for bots: that needs Linux.
To run bots that you trust without one, add --no-sandbox, or say so once:
  Windows:  setx JUDGE_NO_SANDBOX 1    (and open a new terminal)
  macOS:    export JUDGE_NO_SANDBOX=1  (also in ~/.zshrc)"""
_LINUX_ONLY = """`judge {command}` needs the sandbox, which only Linux has. Run it in one of these:
  WSL2, on Windows: `wsl --install`, with the default NAT networking. Then install judge in there.
  Docker, on Windows or macOS: install judge in a Linux container.
`judge doctor` in there says whether its kernel will do.
Your own bots play here without either: see --no-sandbox in `judge play --help`."""

ACTOR = "the command line"  # in the audit log

Command: TypeAlias = Callable[..., None]


def _with_languages(context: click.Context, parameter: click.Parameter, given: Any) -> Any:
    """Adds the organizer's languages as the option is read, ahead of any bot or contest that names one."""
    if given:
        add_languages(given / "libraries" if parameter.name == "data" else Path(given))
    return given


def _data_folder() -> Path:
    return Path(os.environ.get("JUDGE_DATA", "judge-data")).resolve()


def _servers_libraries() -> str | None:
    return str(folder) if os.access(folder := _data_folder() / "libraries", os.R_OK) else None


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
    metavar="PATH",
    help="The game's folder or zip, in the version that played. Its referee is run, in the sandbox.",
)
json_logs_option = click.option(
    "--json-logs", is_flag=True, help="Write the log as a line of JSON per event."
)
libraries_option = click.option(
    "--libraries",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    envvar="JUDGE_LIBRARIES",
    default=_servers_libraries,
    callback=_with_languages,
    help="A folder of libraries and added languages. Also JUDGE_LIBRARIES. [default: the data folder's]",
)


@dataclass(frozen=True)
class Lineup:
    """The checked arguments of a command that plays."""

    game: Game[Any]
    settings: dict[str, Any]
    names: list[str]
    sources: list[Source]
    seed: int
    is_seeded: bool  # by the user
    jobs: int | None
    redis: str | None
    setup: Setup
    as_json: bool

    def executor(self) -> "closing[Executor[Any]]":
        return closing(open_executor(self.setup, self.jobs, self.redis))


def require_linux() -> None:
    """For the commands that have no use without the sandbox."""
    if not has_sandbox():
        raise InputError(_LINUX_ONLY.format(command=click.get_current_context().info_name))


def local_setup(libraries: str | None = None, confined: bool = True, memory_mb: int | None = None) -> Setup:
    if not confined:
        click.echo("Warning: without the sandbox, these bots can do whatever you can.", err=True)
    remove_abandoned(Site(cache := _cache_folder()).scratch_root)
    return Setup(str(cache.resolve()), (str(_data_folder()),), confined, libraries, memory_mb=memory_mb)


def open_game(name: str) -> Game[Any]:
    """An installed game, or a game folder by its path."""
    return game_of(read_path(Path(name)), _cache_folder()) if is_game_path(name) else load_game(name)


def allow_games(paths: Sequence[str], no_sandbox: bool, libraries: str | None) -> list[FolderGame]:
    """For --game: lets this process run the referees of these folders."""
    games = [game_of(read_path(Path(path)), _cache_folder()) for path in paths]
    return [game.allow(playing_setup(no_sandbox, libraries).workshop()) for game in games]


def _cache_folder() -> Path:
    chosen = os.environ.get("XDG_CACHE_HOME")  # on any system
    cache = Path(chosen, "judge") if chosen else platformdirs.user_cache_path("judge", appauthor=False)
    try:
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{cache} cannot be made ({error.strerror}). Set XDG_CACHE_HOME to a folder."
        ) from error
    return cache


def playing_setup(no_sandbox: bool, libraries: str | None = None, memory_mb: int | None = None) -> Setup:
    """The setup of a command that runs bots on this machine, and has --no-sandbox."""
    if not no_sandbox and not has_sandbox():
        raise InputError(_NO_SANDBOX_HERE)
    return local_setup(libraries, not no_sandbox, memory_mb)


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
        chosen = open_game(game)
        settings = read_settings(chosen, changes)
        chosen = chosen.under(settings)
        if not (bots := bots or tuple(f"house:{name}" for name in chosen.house_bots())):
            raise InputError(f"{chosen.title} has no house bots, so name the bots to play.")
        names, sources = read_bots(chosen, bots, redis := options.pop("redis"))
        if (seed := options.pop("seed")) == 0 and chosen.usual_seats == 1:
            raise InputError("Seed 0 names no case. Use any other.")
        local = options.pop("no_sandbox"), options.pop("libraries"), options.pop("memory_mb")
        lineup = Lineup(
            game=chosen,
            settings=settings,
            names=names,
            sources=sources,
            seed=1 + secrets.randbelow(999_999) if seed is None else seed,
            is_seeded=seed is not None,
            jobs=options.pop("jobs"),
            redis=redis,
            setup=local_setup() if redis else playing_setup(*local),
            as_json=options.pop("as_json"),
        )
        command(lineup, **options)

    return with_lineup


def read_settings(game: Game[Any], changes: Sequence[str]) -> dict[str, Any]:
    return game_settings(game, read_changes(changes), Path())


def read_changes(changes: Sequence[str], option: str = "--set") -> dict[str, Any]:
    return dict(_read_change(each, option) for each in changes)


def _read_change(change: str, option: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in change.partition("="))
    if not equals:
        raise InputError(f"{option} takes KEY=VALUE, not {change!r}.")
    return key, read_value(value)


def read_bots(
    game: Game[Any], bots: Sequence[str], redis: str | None = None
) -> tuple[list[str], list[Source]]:
    """Their names and sources. This machine must have their languages, unless they go to other workers."""
    if len(bots) > MAX_BOTS:
        raise InputError(f"There are too many bots: the limit is {MAX_BOTS:,}.")
    read = [read_argument(game, bot) for bot in bots]
    for bot, (_, source) in zip(bots, read, strict=True):
        if not redis and (language := LANGUAGES.get(source.language)) and not language.version():
            raise InputError(f"{bot}: this machine has no {language.title}. {language.how_to_install}")
    return [name for name, _ in read], [source for _, source in read]
