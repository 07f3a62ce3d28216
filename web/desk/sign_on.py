"""A test of sign-on: a real round trip, which shows what would follow and changes nothing."""

import json
import secrets

from flask import flash, redirect, render_template, session, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.courses.sign_on import rehearse
from judge.errors import InputError
from judge.people.identities import Claims, read_identity
from judge.text.names import plain_line
from web.account import provider
from web.core.context import db, site
from web.desk import desk_routes

routes = desk_routes("sign_on_test")

_MAX_CLAIMS = 100
_MAX_SHOWN = 500  # characters of a claim


class _TestAnswer(Struct):
    state: str = ""


def _page(**shown: object) -> str:
    return render_template("desk/sign_on/page.html", redirect_address=provider.redirect_address(), **shown)


def _as_rows(claims: Claims) -> list[tuple[str, str]]:
    rows = []
    for name, value in sorted(claims.items())[:_MAX_CLAIMS]:
        text = json.dumps(value, ensure_ascii=False)
        shown = text if len(text) <= _MAX_SHOWN else text[:_MAX_SHOWN] + "…"
        rows.append((plain_line(name[:_MAX_SHOWN]), plain_line(shown)))
    return rows


@routes.get("/desk/sign-on")
def page() -> ResponseReturnValue:
    return _page()


@routes.get("/desk/sign-on/test")
def start() -> ResponseReturnValue:
    """A link and not a form, since the content policy lets no form lead to another site."""
    session["sign_on_test"] = provider.TEST_PREFIX + secrets.token_urlsafe()
    try:
        return redirect(provider.begin(session["sign_on_test"]))
    except provider.SignOnFailed as failure:
        return _page(failure=failure)


@routes.get("/desk/sign-on/result")
def result(given: _TestAnswer) -> ResponseReturnValue:
    trusts_email = provider.configured().trust_email
    if given.state != session.get("sign_on_test"):
        flash("That test has ended, and its result is not kept. Please start another.", "warn")
        return redirect(url_for(".page"))
    del session["sign_on_test"]
    try:
        sent = provider.finish()
    except provider.SignOnFailed as failure:
        return _page(failure=failure)

    identity = read_identity(sent, trusts_email)
    shown = {
        "identity": identity,
        "sources": {"The ID token": _as_rows(sent.token), "UserInfo": _as_rows(sent.user_info)},
        "user_info_error": sent.user_info_error,
    }
    try:
        return _page(admission=rehearse(db(), identity, site().may_sign_up), **shown)
    except InputError as refusal:
        return _page(refusal=str(refusal), **shown)
