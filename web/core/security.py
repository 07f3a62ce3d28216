"""Protection from forged requests, rate limits, and the headers of every answer."""

from flask import Flask, Response, g, request
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from flask_wtf.csrf import CSRFProtect
from werkzeug.exceptions import HTTPException

from judge.contests.contest import find
from judge.contests.visibility import sees_contest
from judge.events.look import MAX_MB as PICTURE_MB
from judge.matches.books.files import BOOK_UPLOAD_MB
from judge.matches.bots.admitting import UPLOAD_MB
from judge.matches.folders.bundles import GAME_MB
from judge.store import facts
from judge.text.sheets import MAX_SHEET_MB
from web.core import gate, sessions
from web.core.context import Website, db, is_let_in, site, visitor
from web.core.repeats import Repeats

FORM_MB = 2
_UPLOAD_VIEWS = ("entry.submit", "api.submit")
_ENTERING_VIEWS = (*_UPLOAD_VIEWS, "entry.again", "api.again")
_DESK_FILES = {
    "editor.create": ("opening book", BOOK_UPLOAD_MB),
    "editor.edit": ("opening book", BOOK_UPLOAD_MB),
    "uploaded_games.upload": ("game", GAME_MB),
    "api.add_game": ("game", GAME_MB),
    # Their pages send the file back in base64, which is a third longer.
    "class_lists.import_list": ("class list", 2 * MAX_SHEET_MB),
    "marks.gradebook": ("gradebook", 2 * MAX_SHEET_MB),
    "event.add_picture": ("picture", PICTURE_MB),
}
# The views that have no rate limit. Looking for one would take time.
_CROWDED_VIEWS = ("boards.leaderboard", "api.show_view", "account.session_state")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

csrf = CSRFProtect()
# Tight limits go by account. Those that go by address leave room for a whole hall behind one.
limiter = Limiter(get_remote_address, storage_uri="memory://")
limiter.request_filter(lambda: request.endpoint in _CROWDED_VIEWS)


def by_account() -> str:
    user = visitor()
    return f"account {user.id}" if user else get_remote_address()


def is_upload(app: Flask, path: str) -> bool:
    """Whether a POST to this path enters a bot."""
    try:
        return app.url_map.bind("").match(path, "POST")[0] in _ENTERING_VIEWS
    except HTTPException:
        return False


def _limit_body() -> None:
    upload_mb = _upload_mb() if request.method == "POST" and request.endpoint in _UPLOAD_VIEWS else 0
    if (file := _DESK_FILES.get(request.endpoint or "")) and (user := visitor()) and user.is_organizer:
        upload_mb = file[1]
    request.max_content_length = (upload_mb + FORM_MB) << 20
    request.max_form_memory_size = (min(upload_mb, UPLOAD_MB) + FORM_MB) << 20


def _upload_mb() -> int:
    contest = find(db(), (request.view_args or {}).get("slug", ""))
    if contest and is_let_in(visitor()) and sees_contest(db(), contest, visitor()):
        return contest.upload_mb
    return UPLOAD_MB


def why_too_large() -> str:
    if file := _DESK_FILES.get(request.endpoint or ""):
        return f"The {file[0]} is too large: the limit is {file[1]} MB."
    return f"That is too large: the limit is {_upload_mb()} MB for a bot, and {FORM_MB} MB for all else."


def _add_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    if _is_personal(response):
        response.headers["Cache-Control"] = "private, no-store"
    else:
        response.headers.setdefault("Cache-Control", "private, no-cache")
    return response


def _is_personal(response: Response) -> bool:
    """Whether the next person at this browser must not get the answer, by Back or from the cache."""
    is_hidden = site().is_private or ("contest" in g and g.contest.config.hidden)
    if request.endpoint == "static" or (response.cache_control.max_age and not is_hidden):
        return False
    if request.endpoint == "game_files.page":  # it is large, and the cache gives it only once we have agreed
        return False
    is_known = site().is_private or bool(sessions.login_name()) or "Authorization" in request.headers
    return is_known or request.method == "POST" or request.blueprint in ("accounts", "sign_on")


def protect(app: Flask, website: Website) -> None:
    app.config.update(
        SECRET_KEY=facts.site_secret(website.db),
        SESSION_COOKIE_NAME="judge",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=website.url.startswith("https:"),
        WTF_CSRF_TIME_LIMIT=None,  # a bot may sit in the form for hours
    )
    app.before_request(_limit_body)  # ahead of the check for forgery, which reads the form
    Repeats(app, resumable=_ENTERING_VIEWS)  # also ahead of it, since the first may have begun a new session
    app.after_request(_add_headers)
    sessions.install(app)
    csrf.init_app(app)
    app.before_request(gate.admit)
    limiter.init_app(app)
