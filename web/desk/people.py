"""Entrants and accounts, as the organizer deals with them."""

from functools import partial

from flask import abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from judge.contests import reports, rulings
from judge.errors import InputError
from judge.people import accounts
from judge.store import notices, users
from judge.store.entrants import Entrant, listing
from judge.store.users import User
from web.desk import desk_routes
from web.desk.previews import make_change
from web.rendering.formatting import Page
from web.site.context import ID, contest_at, db, entrant_in, organizer
from web.views.uploading import versions_of

routes = desk_routes("people")


@routes.get("/contests/<slug>/desk/entrants")
def entrants(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    flags = reports.flags_of(db(), contest)
    page = Page[Entrant](listing(db(), contest.id, first=flags))
    rows = [reports.summary_of(db(), contest, each, flags[each.id]) for each in page.items]
    return render_template("desk/entrants.html", page=page, rows=rows)


@routes.get(f"/contests/<slug>/desk/entrants/<{ID}:id>")
def entrant(slug: str, id: int) -> ResponseReturnValue:
    contest = contest_at(slug)
    if (found := entrant_in(contest, id)).kind == "house":
        abort(404, "There is no such bot.")
    summary = reports.summary_of(db(), contest, found, reports.flags_of(db(), contest)[id])
    return render_template("desk/entrant.html", **summary._asdict(), page=Page(versions_of(found)))


@routes.post(f"/contests/<slug>/desk/entrants/<{ID}:id>/<any(disqualify, reinstate, withdraw):ruling>")
def rule(slug: str, id: int, ruling: rulings.Ruling) -> ResponseReturnValue:
    contest, reason = contest_at(slug), request.form.get("reason", "")
    change = partial(rulings.apply, entrant=entrant_in(contest, id), ruling=ruling, reason=reason)
    return make_change(contest, change, url_for(".entrant", slug=slug, id=id))


@routes.post(f"/contests/<slug>/desk/entrants/<{ID}:id>/name")
def rename(slug: str, id: int) -> ResponseReturnValue:
    contest = contest_at(slug)
    change = partial(rulings.rename, entrant=entrant_in(contest, id), name=request.form.get("name", ""))
    return make_change(contest, change, url_for(".entrant", slug=slug, id=id))


@routes.get("/desk/accounts")
def all_accounts() -> ResponseReturnValue:
    return render_template("desk/accounts.html", page=Page(users.listing(db())))


def _other_user(id: int) -> User:
    user = users.by_id(db(), id) or abort(404, "There is no such account.")
    if user.id == organizer().id:
        raise InputError("This is your own account. Change your password on your account page.")
    return user


@routes.post(f"/desk/accounts/<{ID}:id>/password")
def reset_password(id: int) -> ResponseReturnValue:
    user, password = _other_user(id), accounts.random_password()
    accounts.set_password(db(), user, password)
    notices.audit(db(), organizer().email, "", f"Reset the password of {user.email}.")
    return render_template("desk/password.html", user=user, password=password), {"Cache-Control": "no-store"}


@routes.post(f"/desk/accounts/<{ID}:id>/<any(promote, demote):change>")
def change_role(id: int, change: str) -> ResponseReturnValue:
    user = _other_user(id)
    text = f"{user.email} is {'now' if change == 'promote' else 'no longer'} an organizer."
    with db().transaction():
        users.change(db(), id, is_organizer=change == "promote")
        notices.audit(db(), organizer().email, "", text)
    flash(text, "good")
    return redirect(url_for(".all_accounts"))
