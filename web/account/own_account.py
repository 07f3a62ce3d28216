"""The account page: name, address, password, sessions and tokens."""

from flask import Blueprint, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.people import accounts
from judge.store import users
from judge.store.users import User
from web.account.mailed_links import mail_confirmation, require_mail
from web.account.proof import password_limit, with_password
from web.core.context import ID, db, signed_in, site
from web.core.security import by_account, limiter
from web.core.sessions import begin_session, is_revoked, session_key

routes = Blueprint("account", __name__)


class _OwnName(Struct):
    name: str = ""


class _NewAddress(Struct):
    current: str = ""  # the present password
    email: str = ""


class _PasswordChange(Struct):
    current: str = ""
    password: str = ""


class _TokenName(Struct):
    name: str | None = None


def _done(message: str) -> ResponseReturnValue:
    flash(message, "good")
    return redirect(url_for(".page"))


@routes.app_template_global()
def has_sign_on(user: User) -> bool:
    return bool(users.credentials_of(db(), user.id, "sign-on"))


@routes.get("/account")
def page() -> ResponseReturnValue:
    id = signed_in().id
    return render_template(
        "account/account.html",
        token=session.pop("new_token", None),
        tokens=users.credentials_of(db(), id, "token"),
        sessions=users.credentials_of(db(), id, "session"),
        factor=users.second_factor_of(db(), id),
        session_key=session_key(),
    )


@routes.get("/account/session")
def session_state() -> ResponseReturnValue:
    """Says whether the sign-in was revoked.

    Every browser with a signed-in page keeps asking this, so it must stay cheap.
    """
    return {"is_revoked": is_revoked()}


@routes.post("/account/name")
def change_name(given: _OwnName) -> ResponseReturnValue:
    accounts.set_name(db(), signed_in(), given.name)
    return _done("Your name is saved.")


@routes.post("/account/email")
@password_limit
@limiter.limit("10 per hour", key_func=by_account)
def change_email(given: _NewAddress) -> ResponseReturnValue:
    user = accounts.set_email(db(), with_password(given.current), given.email)
    message = f"Your address is now {user.email}."
    if site().has_mail and not user.is_proven:
        mail_confirmation(user)
        message += " A link to confirm it is on its way."
    return _done(message)


@routes.post("/account/password")
@password_limit
def change_password(given: _PasswordChange) -> ResponseReturnValue:
    accounts.set_password(db(), user := with_password(given.current), given.password)
    begin_session(user, session.permanent)
    return _done(
        "Your password is changed. You are signed out everywhere else, and your API tokens are revoked."
    )


@routes.route("/account/token", methods=["GET", "POST"])
def new_token(given: _TokenName) -> ResponseReturnValue:
    """Makes an API token. The page that follows shows it, so that a reload does not make another."""
    user = signed_in()
    if request.method == "GET":
        return redirect(url_for(".page"))
    session["new_token"] = accounts.new_token(db(), user, given.name)
    return redirect(url_for(".page"))


@routes.post(f"/account/credentials/<{ID}:id>/revoke")
def revoke(id: int) -> ResponseReturnValue:
    users.revoke_credential(db(), signed_in().id, id)
    return _done("It no longer works.")


@routes.post("/account/confirmation")
@limiter.limit("5 per hour", key_func=by_account)
def resend_confirmation() -> ResponseReturnValue:
    user = signed_in()
    require_mail()
    mail_confirmation(user)
    return _done("A new link is on its way.")
