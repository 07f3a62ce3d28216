"""A game, its settings and its bots, checked and ready to play without a server."""

import os
import secrets
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
import platformdirs

from games import Game, load_game
from judge.errors import InputError
from judge.matches import books
from judge.matches.books import Book
from judge.matches.books.files import book_at
from judge.matches.bots.admitting import Bot, read_bot
from judge.matches.folders.bundles import read_path
from judge.matches.folders.game import FolderGame, game_of, is_game_path
from judge.matches.folders.manifest import ONLY_FOR_BOTS
from judge.matches.values import RUNNABLE, Match
from judge.text.validation import game_settings
from judge.work.executor import Executor
from judge.work.factory import open_executor
from judge.work.worker import Setup
from judge.workbench.choosing import with_programs_chosen
from sandbox import Site
from sandbox.scratch import remove_abandoned
from sandbox.systems import has_sandbox
from submissions.languages import LANGUAGES

MAX_BOTS = 5000
_NO_SANDBOX_HERE = """This system has no sandbox for bots: that needs Linux.
To run bots that you trust without one, add --no-sandbox, or say so once:
  Windows:  setx JUDGE_NO_SANDBOX 1    (and open a new terminal)
  macOS:    export JUDGE_NO_SANDBOX=1  (also in ~/.zshrc)"""


@dataclass(frozen=True)
class Lineup:
    game: Game[Any]
    game_argument: str
    changes: Mapping[str, Any]  # to the settings, as they were given
    settings: dict[str, Any]
    bots: list[Bot]
    seed: int
    is_seeded: bool  # by the user
    jobs: int | None
    redis: str | None
    setup: Setup
    book: Book | None = None
    as_json: bool = False

    @cached_property
    def names(self) -> list[str]:
        return [bot.title for bot in self.bots]

    def executor(self) -> "closing[Executor[Any]]":
        return closing(open_executor(self.setup, self.jobs, self.redis))

    @cached_property
    def filler(self) -> Bot:
        """The house bot for empty seats."""
        return read_bot(self.game, f"house:{self.game.sparring_partner}")

    def command_for(self, match: Match, bots: Iterable[Bot]) -> str:
        """The command that plays a match again."""
        changes = {**self.changes, **{k: v for k, v in match.settings.items() if v != self.settings[k]}}
        words = [
            "judge",
            "play",
            self.game_argument,
            *(bot.as_typed for bot in bots),
            "--seed",
            str(match.seed),
        ]
        for key, value in changes.items():
            words += (
                "--set",
                f"{key}={value if isinstance(value, str) else msgspec.json.encode(value).decode()}",
            )
        if not self.setup.confined:
            words.append("--no-sandbox")
        return shlex.join(words)


def make_lineup(
    game_argument: str,
    arguments: Sequence[str],
    seed: int | None,
    changes: Mapping[str, Any],
    setup: Setup,
    jobs: int | None = None,
    redis: str | None = None,
) -> Lineup:
    """Checks a game, its settings and its bots. Without `arguments`, the usual house bots play."""
    game, settings, book = game_to_play(game_argument, changes)
    if not (arguments := arguments or [f"house:{name}" for name in game.usual_house_bots()]):
        raise InputError(f"{game.title} has no house bots, so name the bots to play.")
    bots = with_programs_chosen(game, settings, read_bots(game, arguments, redis), setup, redis)
    chosen = any_seed() if seed is None else seed
    is_seeded = seed is not None
    return Lineup(game, game_argument, changes, settings, bots, chosen, is_seeded, jobs, redis, setup, book)


def any_seed() -> int:
    """A seed for someone who has named none. It is short enough to type again."""
    return 1 + secrets.randbelow(999_999)


def game_to_play(argument: str, changes: Mapping[str, Any]) -> tuple[Game[Any], dict[str, Any], Book | None]:
    """A game with all its settings, and the opening book that those name."""
    game = open_game(argument)
    if isinstance(game, FolderGame) and game.manifest.is_part_for_bots:
        raise InputError(ONLY_FOR_BOTS)
    game = game.under(settings := game_settings(game, changes, Path()))
    book = None
    if named := books.named_book(game, settings):
        book = book_at(game, named, Path(), cache_folder())
        settings[books.SETTING] = book.title(Path(named.file).name)
    return game, settings, book


def read_bots(game: Game[Any], arguments: Sequence[str], redis: str | None = None) -> list[Bot]:
    """Reads the bots that the arguments name.

    This machine must have their languages, unless the bots go to other workers.
    """
    if len(arguments) > MAX_BOTS:
        raise InputError(f"There are too many bots: the limit is {MAX_BOTS:,}.")
    bots = [read_bot(game, each) for each in arguments]
    for bot in bots:
        if not redis and (language := LANGUAGES.get(bot.source.language)) and not language.version():
            raise InputError(
                f"{bot.argument}: this machine has no {language.title}. {language.how_to_install}"
            )
    return _told_apart(bots)


def _told_apart(bots: list[Bot]) -> list[Bot]:
    """Where different bots would have one name, each gets as much of its path as tells it from the others."""
    namesakes = defaultdict[str, set[str]](set)
    for bot in bots:
        namesakes[bot.title].add(bot.argument)
    return [
        bot._replace(name=_longer_name(bot, namesakes[bot.title])) if len(namesakes[bot.title]) > 1 else bot
        for bot in bots
    ]


def _longer_name(bot: Bot, arguments: set[str]) -> str:
    if bot.is_house_bot or bot.argument.startswith("cmd:"):
        return bot.argument
    own = Path(bot.argument).resolve().parts
    others = {Path(each).resolve().parts for each in arguments} - {own}
    length = next(size for size in count(1) if all(own[-size:] != each[-size:] for each in others))
    return "/".join(own[-length:])


def open_game(name: str) -> Game[Any]:
    """An installed game, or a game folder by its path."""
    return game_of(read_path(Path(name)), cache_folder()) if is_game_path(name) else load_game(name)


def allow_referee(game: Game[Any], setup: Setup) -> None:
    """Lets this process run a game folder's referee, in the sandbox. Any other game needs nothing."""
    if isinstance(game, FolderGame) and game.digest not in RUNNABLE:
        game.allow(setup.workshop())


def cache_folder() -> Path:
    chosen = os.environ.get("XDG_CACHE_HOME")  # on any system
    cache = Path(chosen, "judge") if chosen else platformdirs.user_cache_path("judge", appauthor=False)
    try:
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{cache} cannot be made ({error.strerror}). Set XDG_CACHE_HOME to a folder."
        ) from error
    return cache


def data_folder() -> Path:
    return Path(os.environ.get("JUDGE_DATA", "judge-data")).resolve()


def servers_libraries() -> str | None:
    return str(folder) if os.access(folder := data_folder() / "libraries", os.R_OK) else None


def local_setup(libraries: str | None = None, confined: bool = True, memory_mb: int | None = None) -> Setup:
    remove_abandoned(Site(cache := cache_folder()).scratch_root)
    return Setup(str(cache.resolve()), (str(data_folder()),), confined, libraries, memory_mb=memory_mb)


def setup_for_bots(confined: bool, libraries: str | None = None, memory_mb: int | None = None) -> Setup:
    if confined and not has_sandbox():
        raise InputError(_NO_SANDBOX_HERE)
    return local_setup(libraries, confined, memory_mb)
