"""Signing a browser in and out.

A sign-in is a row in the database, whose key is in the signed cookie. A second cookie, which scripts can
read, says only who signed in or out last. By it, a page that is still open learns that its person has gone.
Of a sign-in that was ended from elsewhere, the page learns by asking (static/core/shared-computer.js).

Every way in ends in `begin_session`, so none can skip a second factor. Until its code is typed, the browser
is not signed in: the cookie only says whose code is awaited.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from flask import Flask, Response, after_this_request, current_app, request, session, url_for
from flask_login import LoginManager, UserMixin, current_user, login_user

from judge.errors import StoreError
from judge.people import accounts, second_factor
from judge.store import users
from judge.store.users import User
from web.core.context import db

STAY_DAYS = 60
VISIT_HOURS = 12  # without staying. Closing the browser is not enough, since some restore their cookies
_PERSON_COOKIE = "judge-person"
_NOBODY = 0
_AWAITED = "awaited"  # in the session
_AWAITED_S = 600

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Login(UserMixin):  # type: ignore[misc]
    user: User
    key: str

    def get_id(self) -> str:
        return self.key


def install(app: Flask) -> None:
    app.config.update(SESSION_REFRESH_EACH_REQUEST=False, PERMANENT_SESSION_LIFETIME=timedelta(STAY_DAYS))
    app.extensions["unstored sign-outs"] = set()
    logins = LoginManager(app)
    logins.session_protection = None  # it goes by address, and phones change theirs
    logins.user_loader(_load_login)
    app.teardown_request(_store_sign_outs)
    app.jinja_env.globals["STAY_DAYS"] = STAY_DAYS


def begin_session(user: User, stays: bool) -> None:
    """Signs the browser in. If a code is needed first, the view's answer is made to ask for it."""
    is_renewal = current_user.is_authenticated and current_user.user.id == user.id
    if is_renewal or not users.second_factor_of(db(), user.id):
        _sign_in(user, stays)
        return
    if current_user.is_authenticated:
        end_session()
    session[_AWAITED] = [user.id, accounts.reloaded(db(), user).session_stamp, db().now() + _AWAITED_S, stays]

    @after_this_request
    def ask_for_code(response: Response) -> Response:
        response.status_code = 302
        response.location = url_for("accounts.second_step", next=response.location)
        response.set_data(b"")
        return response


def awaited_user() -> User | None:
    """Whose code this browser has been asked for. A new password or address ends the wait."""
    if _AWAITED not in session:
        return None
    id, stamp, until, _ = session[_AWAITED]
    user = users.by_id(db(), id)
    return user if user and user.session_stamp == stamp and db().now() < until else None


def finish_with_code(user: User, code: str) -> None:
    """Signs the `awaited_user` in, or refuses the code."""
    *_, stays = session[_AWAITED]
    second_factor.use_code(db(), user, code)
    _sign_in(user, stays)


def _sign_in(user: User, stays: bool) -> None:
    key = accounts.new_session(db(), user, _browser(), None if stays else VISIT_HOURS * 3600)
    _revoke_session()
    session.permanent = stays
    login_user(_Login(user, key))
    _tell_open_pages(user.id)


def end_session() -> None:
    _revoke_session()
    _tell_open_pages(_NOBODY)


def session_key() -> str:
    return str(current_user.key) if current_user.is_authenticated else ""


def login_name() -> str:
    """The key of the cookie's sign-in, which may have ended. It is empty if there is none."""
    return _key_in(str(session.get("_user_id", "")))


def holder_of(name: str) -> User | None:
    """Who is signed in under a `login_name`."""
    login = _load_login(name)
    return login.user if login else None


def is_revoked() -> bool:
    """Whether someone has ended this browser's sign-in. One that has only run out does not count."""
    key = login_name()
    return bool(key) and users.is_credential_revoked(db(), "session", key)


def _key_in(stored: str) -> str:
    """A cookie holds its sign-in's key. One that was set by 0.2 or earlier has `ID:` before that."""
    return stored.rpartition(":")[2]


def _load_login(stored: str) -> _Login | None:
    key = _key_in(stored)
    user = None if key in _unstored_sign_outs() else users.credential_holder(db(), "session", key)
    return _Login(user, key) if user else None


def _unstored_sign_outs() -> set[str]:
    """The keys of sessions that ended while the database could not be written."""
    keys: set[str] = current_app.extensions["unstored sign-outs"]
    return keys


def _revoke_session() -> None:
    if key := session_key():
        try:
            users.revoke_credential_by_key(db(), "session", key)
        except StoreError as error:
            log.error("A sign-out is kept in memory until it can be stored. %s", error)
            _unstored_sign_outs().add(key)
    session.clear()


def _store_sign_outs(error: BaseException | None) -> None:
    with suppress(StoreError):
        for key in list(_unstored_sign_outs()):
            users.revoke_credential_by_key(db(), "session", key)
            _unstored_sign_outs().discard(key)


def _tell_open_pages(user_id: int) -> None:
    @after_this_request
    def set_cookie(response: Response) -> Response:
        is_secure = current_app.config["SESSION_COOKIE_SECURE"]
        response.set_cookie(_PERSON_COOKIE, str(user_id), secure=is_secure, samesite="Lax")
        return response


def _browser() -> str:
    """Enough for someone to tell their own sessions apart. Each browser also names those after it."""
    agent = request.headers.get("User-Agent", "")
    browser = next((each for each in ("Firefox", "Edg", "Chrome", "Safari") if each in agent), "A browser")
    systems = ("iPhone", "iPad", "Android", "Windows", "Macintosh", "Linux")
    system = next((f" on {each}" for each in systems if each in agent), "")
    return browser.replace("Edg", "Edge") + system
