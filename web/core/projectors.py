"""What a projector's link opens: one contest's wall, and the show that the wall turns into.

Opening the link leaves its key in a cookie. Every request looks the key up again, so revoking acts at once.
"""

import posixpath
from datetime import timedelta

from flask import Response, current_app, request

from judge.store import contests
from judge.store.contests import ContestRecord
from web.core.context import db

_COOKIE = "judge-wall-"  # and the contest's id, since one machine may show several walls
_MAX_COOKIES = 20
_KEPT = timedelta(days=60)

_OF_THE_CONTEST = {"wall.page", "wall.replay", "api.wall", "show.screen", "api.show_view", "look.style"}
_OF_THE_VIEWER = {"game_files.script", "game_files.style", "game_files.all_pictures", "game_files.page"}
_STATIC = ("show/", "replay/")


def remember(response: Response, contest_id: int, key: str) -> None:
    is_secure = current_app.config["SESSION_COOKIE_SECURE"]
    response.set_cookie(f"{_COOKIE}{contest_id}", key, _KEPT, secure=is_secure, httponly=True, samesite="Lax")


def has_link_for_request() -> bool:
    """Whether this browser has opened a link that still works, and asks for something that its wall needs."""
    keys = [key for name, key in request.cookies.items() if name.startswith(_COOKIE)]
    linked = (contests.by_wall_link(db(), key) for key in keys[-_MAX_COOKIES:])
    return any(contest and _is_needed_by(contest) for contest in linked)


def _is_needed_by(contest: ContestRecord) -> bool:
    given = request.view_args or {}
    if request.endpoint in _OF_THE_CONTEST:
        return bool(given["slug"] == contest.slug)
    if request.endpoint == "look.picture":
        return (given["slug"], given["name"]) == (contest.slug, contests.LOGO)
    if request.endpoint in _OF_THE_VIEWER:
        return bool(given["name"].partition("@")[0] == contest.config["game"])
    return request.endpoint == "static" and is_static_in(_STATIC)


def is_static_in(prefixes: tuple[str, ...]) -> bool:
    """Whether the path of the static file that is asked for starts with one of these."""
    path: str = (request.view_args or {})["filename"]
    return posixpath.normpath(path).startswith(prefixes)
