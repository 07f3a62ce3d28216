"""The games that a new contest can have, in the order in which the desk offers them."""

from typing import Any, NamedTuple

from games import Game, game_names
from games.openspiel.catalogue import is_raw
from games.registry import working_games
from judge.contests.setup.presets import Preset
from judge.plugins.packages import own_game_names
from judge.store import uploads
from web.core.context import db
from web.desk.game_search import best_matches
from web.replay.pictures import pictures_of

_COVER = "cover.png"


class OfferedGame(NamedTuple):
    game: Game[Any]
    has_cover: bool
    is_raw: bool


class GameShelves(NamedTuple):
    """The games by kind. The uploaded ones are first, since an organizer who uploaded a game wants it."""

    uploaded: list[OfferedGame]
    ready: list[OfferedGame]  # the guided games, and then judge's own
    plugins: list[OfferedGame]
    raw: list[OfferedGame]

    def all_games(self) -> list[OfferedGame]:
        return [*self.uploaded, *self.ready, *self.plugins, *self.raw]


def ordered_names() -> list[str]:
    """Our own games, then those of plug-ins, and last the families with names like `openspiel.NAME`."""
    own = own_game_names()
    return sorted(game_names(), key=lambda name: ("." in name, name not in own))


def _uploaded() -> list[Game[Any]]:
    return list(filter(None, (uploads.find_game(db(), name) for name in uploads.game_names(db()))))


def shortlist(most: int = 12) -> list[Game[Any]]:
    """The first few games, for the desk's front page, which should not wait for a whole family of games to
    load.
    """
    return [*_uploaded(), *working_games([name for name in ordered_names() if "." not in name][:most])]


def shelves(preset: Preset | None) -> GameShelves:
    """Every game that suits the preset."""

    def offered(games: list[Game[Any]]) -> list[OfferedGame]:
        suitable = [game for game in games if preset is None or preset.suits(game)]
        return [OfferedGame(game, _COVER in pictures_of(game), is_raw(game)) for game in suitable]

    own_names = own_game_names()
    installed = working_games(ordered_names())
    guided = [game for game in installed if game.is_guided]
    own = [game for game in installed if game.name in own_names]
    others = [game for game in installed if not game.is_guided and game.name not in own_names]
    return GameShelves(
        uploaded=offered(_uploaded()),
        ready=offered([*sorted(guided, key=_by_title), *own]),
        plugins=offered([game for game in others if not is_raw(game)]),
        raw=offered(sorted(filter(is_raw, others), key=_by_title)),
    )


def _by_title(game: Game[Any]) -> str:
    return game.title.casefold()


def found_by(query: str, offers: list[OfferedGame]) -> list[OfferedGame]:
    """The offers that match a search, the best match first."""
    return [offers[place] for place in best_matches(query, [offer.game for offer in offers])]
