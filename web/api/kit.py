"""What an entrant takes home: judge itself, the game, its settings and its starters."""

from typing import Literal

from flask import Response, abort
from flask.typing import ResponseReturnValue

from games.registry import is_built_in
from judge.contests.contest import Contest
from judge.contests.stage_rules import stated_settings
from judge.contests.uploads import languages
from judge.matches import books
from judge.matches.bots.starters import starters_of, usual_language
from judge.matches.folders.game import FolderGame
from web.api import shapes
from web.api.routing import endpoint
from web.contest import installing
from web.core.context import contest_at, db, site
from web.replay import game_files
from web.replay.downloads import private_download


def _is_handed_out(contest: Contest) -> bool:
    game = contest.game
    if isinstance(game, FolderGame):
        return game_files.is_handed_out(game)
    return is_built_in(game) or game.name in site().shared_games


@endpoint("GET", "/contests/<slug>/kit")
def kit(slug: str) -> shapes.KitJson:
    """All that `judge new` needs to make a project, besides the rules."""
    contest = contest_at(slug)
    game = contest.game
    starters = starters_of(game, languages.allowed(db(), contest))
    settings = stated_settings(contest)
    if books.named_book(game, settings):
        del settings[books.SETTING]
    game_file: Literal["game.zip", "for-bots.zip"] | None = None
    if isinstance(game, FolderGame):
        game_file = "game.zip" if _is_handed_out(contest) else "for-bots.zip"
    return shapes.KitJson(
        game=game.name,
        game_file=game_file,
        plays_at_home=_is_handed_out(contest),
        seats=contest.seats,
        sparring_partner=game.sparring_partner if game.house_bots() else None,
        settings=settings,
        takes_answers=contest.format.takes_answers,
        starters={name: shapes.StarterJson(each.bot_name, each.text) for name, each in starters.items()},
        usual_language=usual_language(game, starters),
    )


@endpoint("GET", "/contests/<slug>/game.zip", answer=bytes)
def whole_game(slug: str) -> ResponseReturnValue:
    """A game folder with its referee, if the game is handed out."""
    return game_files.folder(contest_at(slug).game.address)


@endpoint("GET", "/requirements.txt", answer=bytes)
def requirements() -> Response:
    """For `pip install -r`: the present address of this server's own judge."""
    address = installing.own_wheel_address() or abort(404, "This server cannot hand out its judge.")
    return private_download(f"{address}\n".encode(), "requirements.txt", "application/octet-stream")
