"""Accounts, as an organizer deals with them."""

from functools import partial

from flask import abort, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.contests.changes import Approval, NeedsApproval
from judge.contests.people import staff
from judge.courses import enrolment
from judge.erasing.erase import erase_person
from judge.erasing.person import find_person
from judge.errors import InputError
from judge.people import accounts
from judge.store import audit, users
from judge.store.audit import Act
from judge.store.users import User
from web.core.context import ID, db, organizer
from web.core.formatting import Page
from web.core.inputs import FormMarks, read_part
from web.desk import desk_routes
from web.desk.previews import make_site_change, preview_page

routes = desk_routes("users")

_ACCOUNT = f"/desk/accounts/<{ID}:id>"


class _TheirAddress(Struct):
    email: str = ""


class _NewAccount(_TheirAddress):
    name: str = ""


def _user(id: int) -> User:
    user = users.by_id(db(), id)
    return user if user and not user.is_erased else abort(404, "There is no such account.")


def _other_user(id: int) -> User:
    if (user := _user(id)).id == organizer().id:
        raise InputError("This is your own account. Change it on your account page.")
    accounts.require_seniority(organizer(), user)
    return user


def _done(user: User, act: Act, text: str) -> ResponseReturnValue:
    audit.record(db(), organizer().email, "", act, person=user)
    flash(text, "good")
    return redirect(url_for(".account", id=user.id))


def _hand_over(user: User, password: str) -> ResponseReturnValue:
    return render_template("desk/password.html", user=user, password=password), {"Cache-Control": "no-store"}


@routes.get("/desk/accounts")
def all_accounts() -> ResponseReturnValue:
    return render_template("desk/accounts.html", page=Page(users.listing(db())))


@routes.post("/desk/accounts")
def add(given: _NewAccount) -> ResponseReturnValue:
    password = accounts.random_password()
    user = enrolment.add_account(db(), given.email, given.name, password)
    audit.record(db(), organizer().email, "", Act.ADDED_ACCOUNT, person=user)
    return _hand_over(user, password)


@routes.get(_ACCOUNT)
def account(id: int) -> ResponseReturnValue:
    user = _user(id)
    held = {kind: len(users.credentials_of(db(), id, kind)) for kind in ("session", "token")}
    return render_template("desk/account.html", user=user, held=held)


@routes.post(f"{_ACCOUNT}/password")
def reset_password(id: int) -> ResponseReturnValue:
    user = _other_user(id)
    password = accounts.random_password()
    accounts.set_password(db(), user, password)
    audit.record(db(), organizer().email, "", Act.RESET_PASSWORD, person=user)
    return _hand_over(user, password)


@routes.post(f"{_ACCOUNT}/signout")
def sign_out(id: int) -> ResponseReturnValue:
    users.revoke_credentials(db(), (user := _other_user(id)).id, "session", "token")
    return _done(user, Act.ENDED_SESSIONS, f"Ended the sessions and tokens of {user.email}.")


@routes.post(f"{_ACCOUNT}/email")
def vouch(id: int, given: _TheirAddress) -> ResponseReturnValue:
    """Sets an address, which may be the present one, on the organizer's word that it is the holder's."""
    with db().transaction():
        user = enrolment.prove(db(), accounts.set_email(db(), _other_user(id), given.email))
        accounts.vouch_for(db(), user)
    return _done(user, Act.CONFIRMED_ADDRESS, f"Confirmed {user.email} as the address of account {id}.")


@routes.post(f"{_ACCOUNT}/<any(promote, demote):change>")
def change_role(id: int, change: str) -> ResponseReturnValue:
    make = partial(staff.set_organizer, db(), organizer(), _other_user(id), change == "promote")
    then = url_for(".all_accounts")
    return make_site_change(make, then, back=then)


@routes.post("/desk/erase")
def erase(given: _TheirAddress) -> ResponseReturnValue:
    """Erases whoever has an address, with or without an account. It always shows its preview first."""
    person = find_person(db(), given.email)
    then = url_for(".all_accounts")
    if person.account:
        _other_user(person.account.id)
    try:
        flash(
            erase_person(db(), organizer().email, person, Approval(0, read_part(FormMarks).approved)), "good"
        )
    except NeedsApproval as preview:
        return preview_page(preview, then)
    return redirect(then)
