"""The list of contests, a contest's front page and rules, and the files of its game."""

import io
from contextlib import suppress
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue

from games import Game, UnknownGame, game_names, load_game
from judge.archive.collecting import proof
from judge.contests import answer_files, languages, playing
from judge.contests.contest import Contest, listed
from judge.contests.fields import entry_of
from judge.contests.stage_rules import stage_descriptions, stated_settings
from judge.errors import InputError
from judge.folders.game import FolderGame
from judge.matches import bots
from judge.matches.answers import takes_answer_files
from judge.matches.starters import starters_of
from judge.store import notices, uploaded_games, users
from web.rendering.formatting import rule_page
from web.rendering.pictures import PICTURE_POLICY, picture_type, pictures_of
from web.rendering.replay_player import viewer_script, viewer_style
from web.site.context import contest_at, db, own_entrant, staff_of, visible_contests
from web.views.published import Published

routes = Blueprint("contests", __name__)

_PHASES = ("open", "closed", "upcoming", "over")
_PICTURE_AGE_S = 300  # a viewer may ask for the same one in every frame


@routes.get("/")
def home() -> ResponseReturnValue:
    contests = sorted(visible_contests(), key=lambda each: _PHASES.index(each.phase(db().now())))
    cards = [(each, Published(each).leaders(3)) for each in contests]
    return render_template("home.html", cards=cards, has_organizer=users.has_organizer(db()))


@routes.get("/contests/<slug>")
def front(slug: str) -> ResponseReturnValue:
    entrant = own_entrant(contest := contest_at(slug))
    return render_template(
        "contest/front.html",
        announcements=notices.announcements(db(), contest.id),
        stages=stage_descriptions(contest),
        leaders=Published(contest).leaders(5),
        entrant=entrant,
        has_bot=entrant and entry_of(db(), contest, entrant).is_active,
        proof=proof(db(), contest),
        has_winner_to_play=playing.winner(db(), contest),
    )


def _has_cases(contest: Contest) -> bool:
    with suppress(InputError, UnknownGame):  # the rule page stays up without the game
        return contest.format.example_cases is not None and takes_answer_files(contest.game)
    return False


@routes.get("/contests/<slug>/rules")
def rules(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    allowed, settings = languages.allowed(db(), contest), stated_settings(contest)
    return render_template(
        "contest/rules.html",
        text=rule_page(contest),
        settings=settings,
        stages=stage_descriptions(contest),
        languages=allowed.values(),
        starters=starters_of(contest.game, allowed),
        has_cases=_has_cases(contest),
        limits=bots.published_limits(contest.game, contest.format.takes_answers, contest.upload_mb),
    )


@routes.get("/contests/<slug>/cases.zip")
def cases(slug: str) -> ResponseReturnValue:
    """The example cases, which in an output-only contest are all its cases."""
    contest = contest_at(slug)
    if (count := contest.format.example_cases) is None or not _has_cases(contest):
        abort(404, "This contest has no cases to download.")
    if db().now() < contest.opens:
        staff_of(contest)
    packed = io.BytesIO(answer_files.cases_as_zip(contest, count))
    return send_file(packed, as_attachment=True, download_name=f"{slug}-cases.zip")


def _game_at(name: str) -> Game[Any]:
    """An uploaded or an installed game, or the stand-in of one that a contest has."""
    own_name, _, referee = name.partition("@")
    if uploaded := uploaded_games.find(db(), own_name, referee):
        return uploaded
    with suppress(UnknownGame):
        if name in game_names():
            return load_game(name)
    found = (each.game for each in listed(db()) if each.config.game == name)
    return next(found, None) or abort(404, "There is no such game.")


@routes.get("/games/<name>/viewer.<any(js, css):suffix>")
def viewer(name: str, suffix: str) -> ResponseReturnValue:
    if suffix == "js":
        return send_file(viewer_script(_game_at(name)))
    response = Response(b"".join(map(Path.read_bytes, viewer_style(_game_at(name)))), mimetype="text/css")
    response.add_etag()
    return response.make_conditional(request)


@routes.get("/games/<name>/pictures/<path:file_name>")
def picture(name: str, file_name: str) -> ResponseReturnValue:
    path = pictures_of(_game_at(name)).get(file_name) or abort(404, "There is no such picture.")
    response = send_file(path, picture_type(path), max_age=_PICTURE_AGE_S)
    response.headers["Content-Security-Policy"] = PICTURE_POLICY
    return response


@routes.get("/games/<name>/game.zip")
def game_folder(name: str) -> ResponseReturnValue:
    """An uploaded game, to play at home. Its referee may be its author's secret."""
    game = _game_at(name)
    newest = uploaded_games.find(db(), game.name)
    if not (isinstance(game, FolderGame) and game.is_public and newest and newest.is_public):
        abort(404, "This game is not handed out.")
    return send_file(io.BytesIO(game.for_entrants()), as_attachment=True, download_name=f"{game.name}.zip")


@routes.get("/games/<name>/starters/<file_name>")
def starter(name: str, file_name: str) -> ResponseReturnValue:
    game = _game_at(name)
    texts = {path.name: path.read_bytes() for path in game.starters() if path.name == file_name}
    texts = texts or {each.name: each.text.encode() for each in starters_of(game).values()}
    if file_name not in texts:
        abort(404, "There is no such starter.")
    return send_file(io.BytesIO(texts[file_name]), "text/plain", as_attachment=True, download_name=file_name)
