"""The list of contests, a contest's front page and rules, and the files of its game."""

from string import Template
from typing import Any

from flask import Blueprint, abort, jsonify, render_template, send_file
from flask.typing import ResponseReturnValue

from games import Game, game_names, load_game
from judge import bots
from judge.contests import languages
from judge.contests.contest import Contest, listed
from judge.contests.estimates import sample_field
from judge.store import notices, users
from web.context import contest_at, db, own_entrant, site
from web.published import Published
from web.viewing import viewer_file

routes = Blueprint("contests", __name__)

_PHASES = ("open", "closed", "upcoming", "over")


@routes.get("/healthz")
def health() -> ResponseReturnValue:
    users.has_organizer(db())  # the database must answer too
    is_healthy = site().is_healthy()
    return jsonify(ok=is_healthy), 200 if is_healthy else 503


@routes.get("/")
def home() -> ResponseReturnValue:
    contests = sorted(listed(db()), key=lambda each: _PHASES.index(each.phase(db().now())))
    cards = [(each, Published(each).leaders(3)) for each in contests]
    return render_template("home.html", cards=cards, has_organizer=users.has_organizer(db()))


def stage_descriptions(contest: Contest) -> list[str]:
    field = sample_field(contest, 0)
    return [format.describe(field) for format in contest.formats]


@routes.get("/contests/<slug>")
def front(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    return render_template(
        "contest/front.html",
        announcements=notices.announcements(db(), contest.id),
        stages=stage_descriptions(contest),
        leaders=Published(contest).leaders(5),
        entrant=own_entrant(contest),
    )


@routes.get("/contests/<slug>/rules")
def rules(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    values = {
        key: f"{value:,g}" if isinstance(value, float) else value
        for key, value in contest.config.settings.items()
    }
    allowed = languages.allowed(db(), contest)
    return render_template(
        "contest/rules.html",
        text=Template((contest.game.folder / "rules.md").read_text(encoding="utf-8")).safe_substitute(values),
        stages=stage_descriptions(contest),
        languages=allowed.values(),
        starters=bots.starters_of(contest.game, allowed),
        limits=bots.published_limits(contest.game),
    )


def _game_at(name: str) -> Game[Any]:
    return load_game(name) if name in game_names() else abort(404, "There is no such game.")


@routes.get("/games/<name>/viewer.<any(js, css):suffix>")
def viewer(name: str, suffix: str) -> ResponseReturnValue:
    return send_file(viewer_file(_game_at(name), f".{suffix}"))


@routes.get("/games/<name>/starters/<file_name>")
def starter(name: str, file_name: str) -> ResponseReturnValue:
    found = [path for path in _game_at(name).starters() if path.name == file_name]
    return (
        send_file(found[0], "text/plain", as_attachment=True)
        if found
        else abort(404, "There is no such starter.")
    )
