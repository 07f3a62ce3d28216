"""Finds the installed games. Each is imported only when it is asked for."""

import importlib
import math
import traceback
from contextlib import suppress
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from time import monotonic
from typing import Any

from games.game import Game

_RETRY_S = 3.0
_failures: dict[str, tuple[str, float]] = {}


class UnknownGame(ValueError):
    pass


@cache
def _installed() -> EntryPoints:
    return entry_points(group="judge.games")


def game_names() -> list[str]:
    return sorted(_installed().names)


def working_games() -> list[Game[Any]]:
    """One broken plug-in must not take the others down with it."""
    games = []
    for name in game_names():
        with suppress(UnknownGame):
            games.append(load_game(name))
    return games


@cache
def load_game(name: str) -> Game[Any]:
    """An installed game. One that failed is looked for again after a while, since it may have been mended."""
    reason, failed_at = _failures.get(name, ("", -math.inf))
    if monotonic() < failed_at + _RETRY_S:
        raise UnknownGame(reason)
    if reason or name not in _installed().names:
        importlib.invalidate_caches()
        _installed.cache_clear()
    try:
        return _import(name)
    except UnknownGame as error:
        if len(_failures) < 1000:
            _failures[name] = str(error), monotonic()
        raise


def _import(name: str) -> Game[Any]:
    if name not in _installed().names:
        raise UnknownGame(
            f"There is no game called {name!r:.100}. Installed games: {', '.join(game_names())}."
        )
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
