"""Finds the installed games. Each is imported only when it is asked for."""

import importlib
import math
import traceback
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from importlib.util import find_spec
from pathlib import Path
from time import monotonic
from typing import Any

from games.game import Game, UnknownGame
from games.openspiel.catalogue import PREFIX, catalogue

_RETRY_S = 3.0
_failures: dict[str, tuple[str, float]] = {}


@cache
def _installed() -> EntryPoints:
    return entry_points(group="judge.games")


def game_names() -> list[str]:
    """The plug-ins, and after them OpenSpiel's games if that is installed."""
    library = [PREFIX + name for name in catalogue().games] if find_spec("pyspiel") else []
    return [*sorted(_installed().names), *library]


def is_known(name: str) -> bool:
    """Whether there is such a game, or else `load_game` has more to say of it than that there is none."""
    if name in _installed().names:
        return True
    return name.startswith(PREFIX) and name.removeprefix(PREFIX) in {
        *catalogue().games,
        *catalogue().left_out,
    }


def is_built_in(game: Game[Any]) -> bool:
    """Whether a game comes with judge, and is no plug-in of someone else's."""
    return Path(__file__).parent in game.folder.parents


def working_games(names: Iterable[str] | None = None) -> list[Game[Any]]:
    """The games that can be loaded. A broken plug-in is left out, and does not stop the others."""
    games = []
    for name in game_names() if names is None else names:
        with suppress(UnknownGame):
            games.append(load_game(name))
    return games


@cache
def load_game(name: str) -> Game[Any]:
    """An installed game. One that failed is looked for again after a while, since it may have been fixed."""
    reason, failed_at = _failures.get(name, ("", -math.inf))
    if monotonic() < failed_at + _RETRY_S:
        raise UnknownGame(reason)
    if reason or not is_known(name):
        importlib.invalidate_caches()
        _installed.cache_clear()
    try:
        return _import(name)
    except UnknownGame as error:
        if len(_failures) < 1000:
            _failures[name] = str(error), monotonic()
        raise


def no_such_game(name: str) -> UnknownGame:
    plugins = sorted(_installed().names)
    names = game_names()
    guesses = get_close_matches(name[:100], plugins, 1) or get_close_matches(
        PREFIX + name[:100].removeprefix(PREFIX), names, 1, 0.9
    )
    hint = f" Did you mean {guesses[0]!r}?" if guesses else ""
    installed = ", ".join(plugins)
    if names != plugins:
        installed += ", and those of OpenSpiel that `judge games` lists"
    return UnknownGame(f"There is no game called {name!r:.100}.{hint} Installed games: {installed}.")


def _import(name: str) -> Game[Any]:
    if not is_known(name):
        raise no_such_game(name)
    if name not in _installed().names:
        from games.openspiel.adapter import make_game

        return make_game(name)
    try:
        game = _installed()[name].load()
    except UnknownGame:  # it says for itself what is missing
        raise
    except (Exception, SystemExit) as error:  # a plug-in's own, so its author needs to see where
        where = "".join(traceback.format_exception(error, limit=-1)[1:]).rstrip()
        raise UnknownGame(f"The game {name!r} is installed, but cannot be loaded:\n{where}") from error
    if not isinstance(game, Game):
        raise UnknownGame(f"The entry point of the game {name!r} does not name a games.Game.")
    return game
