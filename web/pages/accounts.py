"""Signing up and in, the account page, and the links that are sent by mail."""

import re

from flask import (
    Blueprint,
    Response,
    abort,
    current_app,
    flash,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue
from flask_limiter.util import get_remote_address
from itsdangerous import BadData, URLSafeSerializer

from judge.errors import InputError
from judge.people import accounts
from judge.store import notices, users
from judge.store.users import User
from judge.text.names import clean_line
from web.site.context import db, signed_in, site
from web.site.security import begin_session, by_account, limiter

routes = Blueprint("accounts", __name__)

_LINK_HOURS = {"confirm": 7 * 24, "reset": 2}


def _typed_email() -> str:
    return request.form.get("email", "").strip().lower()[: accounts.MAX_EMAIL]


def _failed(response: Response) -> bool:
    return response.status_code == 400


def _onward() -> ResponseReturnValue:
    """A redirect to where the visitor was going, if that is on this site."""
    wanted = request.args.get("next", "")
    return redirect(wanted if re.fullmatch(r"/(?!/)[\w/~.?=&%+-]*", wanted) else url_for("contests.home"))


@routes.route("/signup", methods=["GET", "POST"])
@limiter.limit("2000 per hour", methods=["POST"])
def sign_up() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("accounts/sign_up.html")
    form = request.form
    try:
        user = accounts.add(db(), form.get("email", ""), form.get("name", ""), form.get("password", ""))
    except InputError as error:
        return render_template("accounts/sign_up.html", error=error), 400
    begin_session(user)
    if site().has_mail:
        _mail_confirmation(user)
    return _onward()


@routes.route("/signin", methods=["GET", "POST"])
@limiter.limit("600 per 5 minutes", methods=["POST"], deduct_when=_failed)
@limiter.limit(
    "10 per minute",
    key_func=lambda: f"{get_remote_address()} {_typed_email()}",
    methods=["POST"],
    deduct_when=_failed,
)
def sign_in() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("accounts/sign_in.html")
    if not (user := accounts.sign_in(db(), _typed_email(), request.form.get("password", ""))):
        return render_template(
            "accounts/sign_in.html", error="That e-mail address or password is wrong."
        ), 400
    begin_session(user)
    return _onward()


@routes.post("/signout")
def sign_out() -> ResponseReturnValue:
    session.clear()
    return redirect(url_for("contests.home"))


@routes.get("/account")
def account() -> ResponseReturnValue:
    signed_in()
    return render_template("accounts/account.html")


@routes.post("/account/name")
def change_name() -> ResponseReturnValue:
    users.change(
        db(), signed_in().id, name=clean_line(request.form.get("name", ""), "name", accounts.MAX_PERSON_NAME)
    )
    flash("Your name is saved.", "good")
    return redirect(url_for(".account"))


@routes.post("/account/password")
@limiter.limit("10 per minute", key_func=by_account)
def change_password() -> ResponseReturnValue:
    user = signed_in()
    if not accounts.sign_in(db(), user.email, request.form.get("current", "")):
        raise InputError("Your current password is wrong.")
    accounts.set_password(db(), user, request.form.get("password", ""))
    begin_session(user)
    flash("Your password is changed, and you are signed out everywhere else.", "good")
    return redirect(url_for(".account"))


@routes.route("/account/token", methods=["GET", "POST"])
def new_token() -> ResponseReturnValue:
    user = signed_in()
    if request.method == "GET":
        return redirect(url_for(".account"))
    page = render_template("accounts/account.html", token=accounts.new_token(db(), user))
    return page, {"Cache-Control": "no-store"}


def _signer(purpose: str) -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], purpose)


def _link(user: User, purpose: str) -> str:
    """One for a reset works once, since a new password changes the stamp."""
    stamp = user.session_stamp if purpose == "reset" else ""
    token = _signer(purpose).dumps([user.id, stamp, int(db().now()) + 3600 * _LINK_HOURS[purpose]])
    return site().url + url_for(f"accounts.{purpose}", token=token)


def _user_of_link(token: str, purpose: str) -> User:
    try:
        id, stamp, expires = _signer(purpose).loads(token)
    except BadData:
        abort(404, "This link is incomplete. Copy all of it from the mail.")
    user = users.by_id(db(), id)
    if not user or db().now() > expires or (purpose == "reset" and stamp != user.session_stamp):
        abort(410, "This link has expired or has been used. Please ask for a new one.")
    return user


def _mail_confirmation(user: User) -> None:
    body = f"If you have just signed up, confirm your address here:\n\n{_link(user, 'confirm')}\n"
    notices.post(db(), user.email, "Confirm your address", body)


def _need_mail() -> None:
    if not site().has_mail:
        abort(404, "This server sends no mail. The organizer can give you a new password.")


@routes.post("/account/confirmation")
@limiter.limit("5 per hour", key_func=by_account)
def resend_confirmation() -> ResponseReturnValue:
    user = signed_in()
    _need_mail()
    _mail_confirmation(user)
    flash("A new link is on its way.", "good")
    return redirect(url_for(".account"))


@routes.get("/confirm/<token>")
def confirm(token: str) -> ResponseReturnValue:
    users.change(db(), _user_of_link(token, "confirm").id, is_confirmed=True)
    flash("Your address is confirmed.", "good")
    return redirect(url_for("contests.home"))


@routes.route("/forgot", methods=["GET", "POST"])
@limiter.limit("300 per hour", methods=["POST"])
@limiter.limit("5 per hour", key_func=_typed_email, methods=["POST"])
def forgot() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("accounts/forgot.html")
    _need_mail()
    if user := accounts.find(db(), _typed_email()):
        body = f"Open this link within two hours to choose a new password:\n\n{_link(user, 'reset')}\n"
        notices.post(
            db(), user.email, "Choose a new password", f"{body}\nIf you did not ask for this, ignore it."
        )
    flash("If that address has an account, a link is on its way.", "good")
    return redirect(url_for(".sign_in"))


@routes.route("/reset/<token>", methods=["GET", "POST"])
def reset(token: str) -> ResponseReturnValue:
    user = _user_of_link(token, "reset")
    if request.method == "GET":
        return render_template("accounts/reset.html")
    accounts.set_password(db(), user, request.form.get("password", ""))
    users.change(db(), user.id, is_confirmed=True)
    begin_session(user)
    flash("Your password is changed.", "good")
    return redirect(url_for("contests.home"))
