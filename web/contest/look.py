"""A contest's own colour and pictures."""

from flask import Blueprint, Response, abort, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.contests.contest import Contest
from judge.store import contests, facts
from web.contest.accent import accent_style
from web.core.context import contest_at, db
from web.replay.pictures import PICTURE_POLICY

routes = Blueprint("look", __name__)

_FOR_GOOD = "private, max-age=31536000"  # for an address that changes with its content


class _Edition(Struct):
    v: str = ""  # a version, which changes with the content


@routes.app_template_global()
def site_name() -> str:
    return facts.site_name(db())


@routes.app_template_global()
def logo_of(contest: Contest) -> str | None:
    logo = contests.pictures_of(db(), contest.id).get(contests.LOGO)
    return url_for("look.picture", slug=contest.slug, name=logo.name, v=logo.digest) if logo else None


@routes.get("/contests/<slug>/look.css")
def style(slug: str, given: _Edition) -> ResponseReturnValue:
    accent = contest_at(slug).config.accent
    headers = {"Cache-Control": _FOR_GOOD} if accent and given.v == accent[1:] else {}
    return Response(accent_style(accent), mimetype="text/css", headers=headers)


@routes.get("/contests/<slug>/pictures/<name>")
def picture(slug: str, name: str, given: _Edition) -> ResponseReturnValue:
    contest = contest_at(slug)
    found = contests.pictures_of(db(), contest.id).get(name) or abort(404, "There is no such picture.")
    response = Response(contests.picture_data(db(), contest.id, name), mimetype=found.media_type)
    response.headers["Content-Security-Policy"] = PICTURE_POLICY
    if given.v == found.digest:
        response.headers["Cache-Control"] = _FOR_GOOD
    response.set_etag(found.digest)
    return response.make_conditional(request)
