"""The ways in: signing up and in, and the links that are mailed or handed out."""

import re

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_limiter.util import get_remote_address
from msgspec import Struct

from judge.contests.contest import find_by_id
from judge.courses import enrolment
from judge.errors import InputError, TooMany
from judge.people import accounts, domains
from judge.store import places, users
from web.account.mailed_links import mail_confirmation, mail_reset, require_mail, user_of_link
from web.core.context import db, site, visitor
from web.core.inputs import Onward, read_part
from web.core.security import limiter
from web.core.sessions import awaited_user, begin_session, end_session, finish_with_code

routes = Blueprint("accounts", __name__)


class _Address(Struct):
    email: str = ""


class _SignIn(_Address):
    password: str = ""
    stay: bool = False


class _SignUp(_SignIn):
    name: str = ""


class _NewPassword(Struct):
    password: str = ""
    stay: bool = False


class _Joining(_NewPassword):
    name: str = ""


class _Code(Struct):
    code: str = ""


def _typed_email() -> str:
    return accounts.tidy_email(read_part(_Address).email)[: accounts.MAX_EMAIL]


def _failed(response: Response) -> bool:
    return response.status_code == 400


def destination() -> str:
    """Where the visitor was going, if that is on this site."""
    wanted = read_part(Onward).next
    return wanted if re.fullmatch(r"/(?!/)[\w/~.?=&%+-]{0,500}", wanted) else url_for("contests.home")


def require_passwords() -> None:
    if not site().takes_passwords:
        abort(403, "This site has no passwords. Sign in through its sign-on provider.")


@routes.route("/signup", methods=["GET", "POST"])
@limiter.limit("2000 per hour", methods=["POST"])
def sign_up(given: _SignUp) -> ResponseReturnValue:
    require_passwords()
    if not site().may_sign_up:
        abort(
            403, "Sign-up is off on this site. Ask the organizer for an account, or for your one-time link."
        )
    if request.method == "GET":
        return render_template("account/sign_up.html")
    try:
        if site().domains and not domains.is_at(accounts.read_email(given.email), site().domains):
            wanted = " or ".join(site().domains)
            raise InputError(f"Sign up with your address at {wanted}, or ask the organizer.")
        user = accounts.add(db(), given.email, given.name, given.password)
    except InputError as error:
        return render_template("account/sign_up.html", error=error), 400
    begin_session(user, given.stay)
    if site().has_mail:
        mail_confirmation(user)
    return redirect(destination())


@routes.route("/signin", methods=["GET", "POST"])
@limiter.limit("600 per 5 minutes", methods=["POST"], deduct_when=_failed)
@limiter.limit(
    "10 per minute",
    key_func=lambda: f"{get_remote_address()} {_typed_email()}",
    methods=["POST"],
    deduct_when=_failed,
)
def sign_in(given: _SignIn) -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("account/sign_in.html")
    require_passwords()
    if not (user := accounts.sign_in(db(), _typed_email(), given.password)):
        return render_template("account/sign_in.html", error="That e-mail address or password is wrong."), 400
    begin_session(user, given.stay)
    return redirect(destination())


@routes.route("/signin/code", methods=["GET", "POST"])
def second_step(given: _Code) -> ResponseReturnValue:
    """Asks for the code of a second factor, after any of the ways in."""
    if not (user := awaited_user()):
        if visitor():
            return redirect(destination())
        flash("That sign-in has expired. Please start again.", "bad")
        return redirect(url_for(".sign_in", next=destination()))
    if request.method == "GET":
        return render_template("account/second_step.html")
    try:
        finish_with_code(user, given.code)
    except InputError as error:
        status = 429 if isinstance(error, TooMany) else 400
        return render_template("account/second_step.html", error=error), status
    return redirect(destination())


@routes.post("/signout")
def sign_out() -> ResponseReturnValue:
    end_session()
    return redirect(url_for("contests.home"))


@routes.get("/confirm/<token>")
def confirm(token: str) -> ResponseReturnValue:
    """Handles a confirmation link.

    Only the account's holder proves the address. Mail scanners open every link, even a stranger's.
    """
    user = user_of_link(token, "confirm")
    holder = visitor()
    users.change(db(), user.id, is_confirmed=True)
    if not user.is_proven and not (holder and holder.id == user.id):
        flash("To finish confirming your address, sign in.", "good")
        return redirect(url_for(".sign_in", next=request.path))
    enrolment.prove(db(), user)
    flash("Your address is confirmed.", "good")
    return redirect(url_for("contests.home"))


@routes.route("/forgot", methods=["GET", "POST"])
@limiter.limit("300 per hour", methods=["POST"])
@limiter.limit("5 per hour", key_func=_typed_email, methods=["POST"])
def forgot(given: _Address) -> ResponseReturnValue:
    require_passwords()
    if request.method == "GET":
        return render_template("account/forgot.html")
    require_mail()
    if (user := accounts.find(db(), given.email)) and not user.is_erased:
        mail_reset(user)
    flash("If that address has an account, a link is on its way.", "good")
    return redirect(url_for(".sign_in"))


@routes.route("/reset/<token>", methods=["GET", "POST"])
def reset(token: str, given: _NewPassword) -> ResponseReturnValue:
    require_passwords()
    user = user_of_link(token, "reset")
    if request.method == "GET":
        return render_template("account/reset.html")
    accounts.set_password(db(), user, given.password)
    users.change(db(), user.id, is_confirmed=True)
    begin_session(enrolment.prove(db(), user), given.stay)
    flash("Your password is changed.", "good")
    return redirect(url_for("contests.home"))


@routes.route("/join/<link>", methods=["GET", "POST"])
def join(link: str, given: _Joining) -> ResponseReturnValue:
    """The page of a class list's one-time link. Only sending its form uses the link up."""
    place = places.by_link(db(), link)
    holder = visitor()
    contest = place and find_by_id(db(), place.contest_id)
    if holder and not place:  # as after sign-on, which has used it
        flash("That link has been used. The contests that you have a place in are below.", "")
        return redirect(url_for("contests.home"))
    if not place or not contest:
        abort(
            410,
            "This link has been used, or was replaced. Sign in if you have joined, or ask the organizer.",
        )
    is_holder = bool(holder and holder.email == place.email)
    error = None
    if request.method == "POST":
        if not is_holder:
            require_passwords()
        try:
            user = enrolment.use_link(db(), link, holder, given.name, given.password)
        except InputError as refusal:
            error = refusal
        else:
            begin_session(user, session.permanent if is_holder else given.stay)
            flash("You have your place. From now on, simply sign in.", "good")
            return redirect(url_for("contests.front", slug=contest.slug))
    page = render_template(
        "account/join.html",
        place=place,
        title=contest.config.title,
        is_holder=is_holder,
        has_account=bool(accounts.find(db(), place.email)),
        error=error,
    )
    return page, 400 if error else 200
