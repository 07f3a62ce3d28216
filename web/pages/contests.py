"""The list of contests, a contest's front page and rules, and the files of its game."""

import io
from string import Template
from typing import Any

from flask import Blueprint, abort, render_template, send_file
from flask.typing import ResponseReturnValue

from games import Game, game_names, load_game
from judge import bots
from judge.contests import answer_files, languages
from judge.contests.contest import Contest, listed
from judge.contests.estimates import sample_field
from judge.formats.marathon import Marathon
from judge.matches.answers import takes_answer_files
from judge.store import notices, users
from web.context import contest_at, db, organizer, own_entrant
from web.published import Published
from web.viewing import viewer_file

routes = Blueprint("contests", __name__)

_PHASES = ("open", "closed", "upcoming", "over")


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


def _in_words(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_in_words, value))
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:,.10g}" if isinstance(value, int | float) else str(value)


@routes.get("/contests/<slug>/rules")
def rules(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    values = {key: _in_words(value) for key, value in contest.config.settings.items()}
    allowed = languages.allowed(db(), contest)
    return render_template(
        "contest/rules.html",
        text=Template((contest.game.folder / "rules.md").read_text(encoding="utf-8")).safe_substitute(values),
        stages=stage_descriptions(contest),
        languages=allowed.values(),
        starters=bots.starters_of(contest.game, allowed),
        has_cases=takes_answer_files(contest.game),
        limits=bots.published_limits(contest.game),
    )


@routes.get("/contests/<slug>/cases.zip")
def cases(slug: str) -> ResponseReturnValue:
    """A marathon's examples, which in an output-only one are all its cases."""
    contest = contest_at(slug)
    format = contest.formats[contest.stage.number]
    if not isinstance(format, Marathon) or not takes_answer_files(contest.game):
        abort(404, "This contest has no cases to download.")
    if db().now() < contest.opens:
        organizer()
    packed = io.BytesIO(answer_files.cases_as_zip(contest, format.examples))
    return send_file(packed, as_attachment=True, download_name=f"{slug}-cases.zip")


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
