"""The wall, for a projector. Whoever is signed in there, it shows only what the public may see."""

import hashlib
import re
from functools import lru_cache
from typing import Any

import msgspec
import segno
from flask import Blueprint, abort, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from judge.contests import times
from judge.contests.contest import Contest, find_by_id
from judge.contests.finals import show
from judge.contests.visibility import Role
from judge.events import wall
from judge.store import Database, contests, notices
from web.contest.published import Published
from web.core import projectors
from web.core.addresses import public_url
from web.core.context import ID, contest_at, db, site
from web.core.markdown import plain_words
from web.replay.downloads import download_response
from web.replay.match_views import watched

routes = Blueprint("wall", __name__)

_ANNOUNCEMENTS = 3
_ANNOUNCEMENT_CHARS = 240


def join_address(contest: Contest) -> str:
    """The address that the wall tells people to visit.

    A projector on the server itself may use localhost, which is of no use to anyone else.
    """
    is_local = re.match(r"(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)(:|$)", request.host)
    return f"{(is_local and site().url) or public_url()}/contests/{contest.slug}"


@routes.get("/wall/<key>")
def open_link(key: str) -> ResponseReturnValue:
    """A projector's link. It leads on to the wall's own address, so that the hall cannot read the key."""
    contest = contests.by_wall_link(db(), key) or abort(404, "This link is incomplete, or was revoked.")
    response = make_response(redirect(url_for(".page", slug=contest.slug)))
    projectors.remember(response, contest.id, key)
    return response


@routes.get("/contests/<slug>/wall")
def page(slug: str) -> ResponseReturnValue:
    address = join_address(contest_at(slug))
    code = segno.make_qr(address).svg_inline(
        omitsize=True, light="#fff", border=3, title="The address as a QR code"
    )
    return render_template("show/wall.html", address=address, code=Markup(code))


@routes.get(f"/contests/<slug>/wall/<{ID}:key>.json")
def replay(slug: str, key: int) -> ResponseReturnValue:
    seen = watched(contest_at(slug), key, Role())
    return download_response(seen.replay, seen.viewpoint, "json", "")


def _cut(text: str) -> str:
    return text if len(text) <= _ANNOUNCEMENT_CHARS else f"{text[:_ANNOUNCEMENT_CHARS].rstrip()}…"


def _standings(published: Published) -> dict[str, Any]:
    """The latest public board, with its matches."""
    contest = published.contest
    board = published.chosen(None)
    if not board:
        return {"title": "Leaderboard", "column": "", "rows": [], "matches": []}
    content = published.content(board)
    names = published.names(board)
    out = published.disqualified(board)
    column = next(iter(content.columns), None)
    return {
        "title": f"{contest.stage_title(board.stage)}: final standings"
        if board.kind == "final"
        else "Leaderboard",
        "column": column.title if column else "",
        "rows": [
            {
                "id": line.entrant,
                "rank": line.rank,
                "name": names[line.entrant],
                "figure": column.text(line.figures) if column else "",
                "is_disqualified": line.entrant in out,
            }
            for line in content.lines
        ],
        "matches": [
            {
                "key": str(each.key),
                "reason": each.reason,
                "names": [names[id] for id in each.entrants],
                "scores": each.scores,
                "ranks": each.ranks,
            }
            for each in wall.highlights(db(), contest, board, content)
        ],
    }


@lru_cache(maxsize=8)
def wall_view(db: Database, contest_id: int, revision: int, second: int) -> tuple[bytes, str]:
    """The JSON and its tag. However many ask, it is worked out once a second."""
    contest = find_by_id(db, contest_id) or abort(404)
    published = Published(contest)
    opens, closes = contest.entry_window
    view: dict[str, Any] = {
        "phase": (phase := contest.phase(db.now())),
        "counts_down_to": {"upcoming": opens, "open": closes}.get(phase),
        "is_frozen": bool(contest.freeze),
        "frozen_since": contest.freeze and times.in_words(contest.freeze.at, contest.config.zone),
        "contest_title": contest.config.title,
        "has_show": show.cue_of(contest).scene != show.TITLE and not contest.is_over,
        "announcements": [
            _cut(plain_words(each.text)) for each in notices.announcements(db, contest.id)[:_ANNOUNCEMENTS]
        ],
        "has_replays": contest.config.replays == "public" or contest.is_over,
        **_standings(published),
    }
    body = msgspec.json.encode(view)
    return body, hashlib.sha256(body).hexdigest()[:24]
