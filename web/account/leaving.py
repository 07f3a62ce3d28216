"""Erasing one's own account."""

from flask import Blueprint, flash, redirect, render_template, session, url_for
from flask.typing import ResponseReturnValue

from judge.contests.changes import Approval, NeedsApproval
from judge.erasing.erase import erase_person
from judge.erasing.person import own_person
from web.account.proof import FRESH_S, ProofFields, password_limit, with_proof
from web.core.context import db, signed_in
from web.core.inputs import FormMarks, read_part
from web.core.security import by_account, limiter
from web.core.sessions import end_session

routes = Blueprint("leaving", __name__)

# A preview is as much work as the erasure, and holds up every other change meanwhile. So both count.
_FOR_ONE_ACCOUNT = "6 per hour"
_FOR_THE_SITE = "60 per hour"
_PROVED_AT = "proved_at"  # in the session, so that the preview's form need not carry the password


@routes.post("/account/erase")
@password_limit
def erase(given: ProofFields) -> ResponseReturnValue:
    user = signed_in()
    token = read_part(FormMarks).approved
    if not token:
        with_proof(given)
        session[_PROVED_AT] = db().now()
    elif session.get(_PROVED_AT, 0) < db().now() - FRESH_S:
        flash("That preview is too old, so nothing was erased. Please start again.", "bad")
        return redirect(url_for("account.page"))
    with (
        limiter.limit(_FOR_ONE_ACCOUNT, key_func=by_account, scope="erasing by one"),
        limiter.limit(_FOR_THE_SITE, key_func=lambda: "everyone", scope="erasing by all"),
    ):
        try:
            message = erase_person(db(), user.email, own_person(db(), user), Approval(0, token))
        except NeedsApproval as preview:
            return render_template("account/erase.html", preview=preview), 409 if preview.is_repeat else 200
    end_session()
    flash(message, "good")
    return redirect(url_for("contests.home"))
