"""The signed links that confirm an address or reset a password."""

from typing import Literal, TypeAlias

from flask import abort, current_app, url_for
from itsdangerous import BadData, URLSafeSerializer

from judge.store import notices, users
from judge.store.users import User
from web.core.context import db, site

Purpose: TypeAlias = Literal["confirm", "reset"]

_HOURS = {"confirm": 7 * 24, "reset": 2}


def _signer(purpose: Purpose) -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], purpose)


def _stamp(user: User, purpose: Purpose) -> str:
    """The value that must not change while a link is valid.

    A reset link works once, since a new password changes the session stamp.
    """
    return user.session_stamp if purpose == "reset" else user.email


def _link(user: User, purpose: Purpose) -> str:
    token = _signer(purpose).dumps([user.id, _stamp(user, purpose), int(db().now()) + 3600 * _HOURS[purpose]])
    return site().url + url_for(f"accounts.{purpose}", token=token)


def user_of_link(token: str, purpose: Purpose) -> User:
    try:
        id, stamp, expires = _signer(purpose).loads(token)
    except BadData:
        abort(404, "This link is incomplete. Copy all of it from the mail.")
    user = users.by_id(db(), id)
    if not user or db().now() > expires or stamp != _stamp(user, purpose):
        abort(410, "This link has expired or has been used. Please ask for a new one.")
    return user


def mail_confirmation(user: User) -> None:
    body = f"If you have just given us this address, confirm it here:\n\n{_link(user, 'confirm')}\n"
    notices.post_letter(db(), user.email, "Confirm your address", body)


def mail_reset(user: User) -> None:
    body = f"Open this link within two hours to choose a new password:\n\n{_link(user, 'reset')}\n"
    notices.post_letter(
        db(), user.email, "Choose a new password", f"{body}\nIf you did not ask for this, ignore it."
    )


def require_mail() -> None:
    if not site().has_mail:
        abort(404, "This server sends no mail. The organizer can give you a new password.")
