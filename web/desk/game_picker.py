"""The games that a new contest can have, in the order in which the desk offers them."""

from typing import Any, NamedTuple

from games import Game, game_names
from games.registry import working_games
from judge.contests.setup.presets import Preset
from judge.plugins.packages import own_game_names
from judge.store import uploads
from web.core.context import db


class OfferedGame(NamedTuple):
    game: Game[Any]
    words: str  # what a search looks through. site.js does the same search as one types
    is_found: bool


def ordered_names() -> list[str]:
    """Our own games, then those of plug-ins, and last the families with names like `openspiel.NAME`."""
    own = own_game_names()
    return sorted(game_names(), key=lambda name: ("." in name, name not in own))


def _uploaded() -> list[Game[Any]]:
    """The uploaded games. They come first, since an organizer who has uploaded a game wants that one."""
    return list(filter(None, (uploads.find_game(db(), name) for name in uploads.game_names(db()))))


def shortlist(most: int = 12) -> list[Game[Any]]:
    """The first few games, for the desk's front page, which should not wait for a whole family of games to
    load.
    """
    return [*_uploaded(), *working_games([name for name in ordered_names() if "." not in name][:most])]


def offers(query: str, preset: Preset | None) -> list[OfferedGame]:
    """Every game that suits the preset, and whether it has all the words of `query`."""
    wanted = query.lower().split()
    found = []
    games = (*_uploaded(), *working_games(ordered_names()))
    for game in games:
        if preset and not preset.suits(game):
            continue
        words = f"{game.name} {game.title} {game.summary}".lower()
        found.append(OfferedGame(game, words, all(word in words for word in wanted)))
    return found
