"""Finds the installed games. Each is imported only when it is asked for."""

from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any

from games.game import Game


class UnknownGame(ValueError):
    pass


@cache
def _installed() -> EntryPoints:
    return entry_points(group="judge.games")


def game_names() -> list[str]:
    return sorted(_installed().names)


@cache
def load_game(name: str) -> Game[Any]:
    if name not in _installed().names:
        raise UnknownGame(f"There is no game called {name!r}. Installed games: {', '.join(game_names())}.")
    game = _installed()[name].load()
    if not isinstance(game, Game):
        raise UnknownGame(f"The entry point of the game {name!r} does not name a games.Game.")
    return game
