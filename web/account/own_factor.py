"""Adding and removing one's own second factor."""

import segno
from flask import Blueprint, flash, redirect, render_template, session, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from judge.errors import InputError
from judge.people import second_factor
from judge.store import users
from web.account.proof import ProofFields, password_limit, with_proof
from web.core.context import db, organizer
from web.core.sessions import begin_session

routes = Blueprint("own_factor", __name__)

_SECRET = "new_secret"  # in the session, so that the QR code stays the same after a wrong code


@routes.get("/account/second-factor")
def page() -> ResponseReturnValue:
    user = organizer()
    if users.second_factor_of(db(), user.id):
        return redirect(url_for("account.page"))
    secret = session.setdefault(_SECRET, second_factor.new_secret())
    code = segno.make_qr(second_factor.address_for_app(db(), user, secret)).svg_inline(
        scale=4, light="#fff", title="The key as a QR code"
    )
    return render_template("account/second_factor.html", secret=secret, code=Markup(code))


@routes.post("/account/second-factor")
@password_limit
def add(given: ProofFields) -> ResponseReturnValue:
    organizer()
    if _SECRET not in session:
        raise InputError("This page is out of date. Scan the new QR code.")
    user = with_proof(given)
    recovery_codes = second_factor.add(db(), user, session[_SECRET], given.code)
    begin_session(user, session.permanent)
    return render_template("account/recovery_codes.html", recovery_codes=recovery_codes)


@routes.post("/account/second-factor/remove")
@password_limit
def remove(given: ProofFields) -> ResponseReturnValue:
    user = with_proof(given)
    second_factor.remove(db(), user.email, user)
    flash("Your second factor is removed.", "good")
    return redirect(url_for("account.page"))
