"""A game's files, who may see them, and the frame that the game's viewer runs in."""

from contextlib import suppress
from typing import Any

import msgspec
from flask import Blueprint, Response, abort, request, send_file
from flask.typing import ResponseReturnValue

from games import Game, UnknownGame, game_names, load_game
from games.openspiel.catalogue import PREFIX
from judge.contests.contest import listed
from judge.contests.setup import game_downloads
from judge.contests.visibility import sees_contest
from judge.matches.bots.starters import starters_of
from judge.matches.folders.game import FolderGame
from judge.plugins.packages import own_game_names, plugin_package
from judge.store import Database, uploads
from judge.store.users import User
from web.core.context import db, is_for_projector, visitor
from web.replay.downloads import private_download
from web.replay.pages import page_data, page_version
from web.replay.pictures import PICTURE_POLICY, data_urls, picture_type, pictures_of
from web.replay.viewer_frame import FRAME_HEADERS, frame_page, viewer_script, viewer_style

routes = Blueprint("game_files", __name__)

_NO_GAME = "There is no such game."


def _game_at(address: str) -> Game[Any]:
    """An uploaded or an installed game, or the stand-in of one that a contest has."""
    name, _, referee = address.partition("@")
    if not (is_for_projector() or sees_game(db(), name, visitor())):
        abort(404, _NO_GAME)
    if uploaded := uploads.find_game(db(), name, referee):
        return uploaded
    with suppress(UnknownGame):
        if address in game_names():
            return load_game(address)
    found = (each.game for each in listed(db()) if each.config.game == address)
    return next(found, None) or abort(404, _NO_GAME)


def _if_changed(response: Response) -> ResponseReturnValue:
    response.add_etag()
    return response.make_conditional(request)


@routes.get("/viewer-frame")
def frame() -> ResponseReturnValue:
    return _if_changed(Response(frame_page(), headers=FRAME_HEADERS))


@routes.get("/games/<name>/viewer.js")
def script(name: str) -> ResponseReturnValue:
    """A viewer's script as plain text, which no page of the site can run."""
    return _if_changed(Response(viewer_script(_game_at(name)), mimetype="text/plain"))


@routes.get("/games/<name>/viewer.css")
def style(name: str) -> ResponseReturnValue:
    return _if_changed(Response(viewer_style(_game_at(name)), mimetype="text/css"))


@routes.get("/games/<name>/pictures.json")
def all_pictures(name: str) -> ResponseReturnValue:
    """All of a game's pictures as data, for the viewer, which cannot fetch any itself."""
    body = msgspec.json.encode(data_urls(_game_at(name)))
    return _if_changed(Response(body, mimetype="application/json"))


@routes.get("/games/<name>/page.json")
def page(name: str) -> ResponseReturnValue:
    """A game's own HTML page as data. It may be large, so a browser that has it is not sent it again."""
    game = _game_at(name)
    response = Response(mimetype="application/json")
    response.set_etag(version := page_version(game))
    if not request.if_none_match.contains_weak(version):
        response.set_data(msgspec.json.encode(page_data(game)))
    return response.make_conditional(request)


@routes.get("/games/<name>/pictures/<path:file_name>")
def picture(name: str, file_name: str) -> ResponseReturnValue:
    path = pictures_of(_game_at(name)).get(file_name) or abort(404, "There is no such picture.")
    headers = {"Content-Security-Policy": PICTURE_POLICY}
    return _if_changed(Response(path.read_bytes(), mimetype=picture_type(path), headers=headers))


def is_handed_out(game: Game[Any]) -> bool:
    """Whether entrants may have an uploaded game with its referee. Its newest version must allow that too."""
    newest = uploads.find_game(db(), game.name)
    return bool(isinstance(game, FolderGame) and game.is_public and newest and newest.is_public)


@routes.get("/games/<name>/game.zip")
def folder(name: str) -> ResponseReturnValue:
    """An uploaded game, to play at home. Its referee may be its author's secret."""
    game = _game_at(name)
    if not is_handed_out(game):
        abort(404, "This game is not handed out.")
    version = uploads.version_in_use(db(), game.name, game.digest) or abort(404, _NO_GAME)
    file = game_downloads.zip_of(db(), version, for_entrants=True)
    response = send_file(file, "application/zip", as_attachment=True, download_name=f"{game.name}.zip")
    response.cache_control.private = True
    return response


@routes.get("/games/<name>/starters/<file_name>")
def starter(name: str, file_name: str) -> ResponseReturnValue:
    game = _game_at(name)
    texts = {path.name: path.read_bytes() for path in game.starters() if path.name == file_name}
    texts = texts or {each.name: each.text.encode() for each in starters_of(game).values()}
    if file_name not in texts:
        abort(404, "There is no such starter.")
    return private_download(texts[file_name], file_name, "text/plain")


def sees_game(db: Database, name: str, user: User | None) -> bool:
    """Whether a user may see a game's files: its viewer, pictures, starters, folder and wheel.

    Games that come with judge are public knowledge. Any other is seen through a contest that plays it.
    """
    if user and user.is_organizer:
        return True
    if name in own_game_names() or (name.startswith(PREFIX) and not plugin_package(name)):
        return True
    return any(each.config.game == name and sees_contest(db, each, user) for each in listed(db))
