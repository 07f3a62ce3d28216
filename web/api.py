"""The JSON API."""

import hashlib
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import msgspec
from flask import Blueprint, Response, abort, jsonify, request, url_for
from flask.typing import ResponseReturnValue

from judge.contests import entries, languages, show
from judge.contests.contest import Contest, find, listed
from judge.store import Database, contests, notices
from judge.store.entrants import Entrant
from judge.store.uploads import Submission
from web.context import ID, contest_at, db
from web.published import Published, board_name
from web.uploading import own_submission, place_in_queue, take_upload, upload_limit

routes = Blueprint("api", __name__, url_prefix="/api/v1")


def _iso(instant: float | None) -> str | None:
    return (
        None if instant is None else datetime.fromtimestamp(instant, UTC).isoformat(timespec="milliseconds")
    )


def _summary(contest: Contest) -> dict[str, Any]:
    config, (opens, closes) = contest.config, contest.entry_window
    return {
        "slug": contest.slug,
        "title": config.title,
        "game": config.game,
        "phase": contest.phase(db().now()),
        "timezone": config.timezone,
        "opens": _iso(opens),
        "closes": _iso(closes),
    }


@routes.get("/contests")
def list_contests() -> ResponseReturnValue:
    return jsonify(contests=list(map(_summary, listed(db()))))


@routes.get("/contests/<slug>")
def describe_contest(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    config = contest.config
    return jsonify(
        **_summary(contest),
        publish=config.publish,
        replays=config.replays,
        languages=list(languages.allowed(db(), contest)),
        settings=config.settings,
        stages=[
            {"format": stage.format, "advance": stage.advance, **stage.options} for stage in config.stages
        ],
        about=config.about,
        announcements=[
            {"at": _iso(each.at), "text": each.text} for each in notices.announcements(db(), contest.id)
        ],
    )


@routes.get("/contests/<slug>/standings")
def standings(slug: str) -> ResponseReturnValue:
    published = Published(contest_at(slug))
    board = published.chosen(request.args.get("board"))
    return jsonify(
        standings=published.rows(board),
        board=board and board_name(board),
        complete=bool(board and board.is_complete),
        boards=list(map(board_name, published.boards)),
    )


def _submission(contest: Contest, entrant: Entrant, submission: Submission) -> dict[str, Any]:
    entry = entries.entry_of(db(), entrant)
    return {
        "id": submission.id,
        "contest": contest.slug,
        "status": submission.status,
        "message": submission.message,
        "warning": submission.has_warning,
        "active": entry.is_active and entry.submission == submission.id,
        "practice": submission.is_practice,
        "language": submission.language,
        "received": _iso(submission.received_at),
        "place_in_queue": place_in_queue(submission),
        "page": url_for("entry.version", id=submission.id),
    }


@routes.post("/contests/<slug>/submissions")
@upload_limit
def submit(slug: str) -> ResponseReturnValue:
    if (
        "Authorization" not in request.headers
    ):  # a cookie will not do, since any site can make a browser send it
        abort(401)
    id = take_upload(contest_at(slug)).id
    return jsonify(_submission(*own_submission(id))), 201, {"Location": url_for(".submission", id=id)}


@routes.get(f"/submissions/<{ID}:id>")
def submission(id: int) -> ResponseReturnValue:
    return jsonify(_submission(*own_submission(id)))


@lru_cache(maxsize=16)
def _show_view(db: Database, slug: str, id: int, revision: int) -> tuple[bytes, str]:
    contest = find(db, slug)
    body = msgspec.json.encode(show.view(db, contest) if contest else {})
    return body, hashlib.sha256(body).hexdigest()[:24]


@routes.get("/contests/<slug>/show")
def show_view(slug: str) -> ResponseReturnValue:
    """A whole hall asks for this every second, so it is worked out once per step."""
    body, tag = _show_view(
        db(), slug, *(contests.revision_of(db(), slug) or abort(404, "There is no such contest."))
    )
    is_known = tag in request.headers.get("If-None-Match", "")
    headers = {"ETag": f'"{tag}"', "Judge-Time": f"{db().now():.3f}"}
    return Response(b"" if is_known else body, 304 if is_known else 200, headers, "application/json")
