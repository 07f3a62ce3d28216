"""The page on which someone approves a `judge login`."""

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.errors import InputError
from judge.people import terminals
from web.core.context import db, signed_in
from web.core.security import by_account, limiter

routes = Blueprint("terminal", __name__)


class _Decision(Struct):
    code: str = ""
    approve: bool = False


def _is_refusal(response: Response) -> bool:
    return response.status_code == 400


@routes.route("/account/terminal", methods=["GET", "POST"])
@limiter.limit("10 per 10 minutes", key_func=by_account, deduct_when=_is_refusal)
@limiter.limit("600 per 10 minutes", deduct_when=_is_refusal)
def approval(given: _Decision) -> ResponseReturnValue:
    user = signed_in()
    try:
        if request.method == "GET":
            login = terminals.waiting_login(db(), given.code) if given.code else None
            return render_template("account/terminal.html", login=login)
        terminals.decide(db(), user, given.code, given.approve)
    except InputError as error:
        return render_template("account/terminal.html", error=error), 400
    if given.approve:
        flash("The login is approved. Go back to your terminal.", "good")
    else:
        flash("The login is refused.", "good")
    return redirect(url_for("account.page"))
