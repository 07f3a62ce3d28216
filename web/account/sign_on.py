"""Signing in through an OpenID Connect provider."""

import logging

from flask import Blueprint, abort, flash, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.courses.sign_on import admit
from judge.people.identities import read_identity
from web.account import provider
from web.account.ways_in import destination
from web.core.context import db, site, visitor
from web.core.security import limiter
from web.core.sessions import begin_session

routes = Blueprint("sign_on", __name__)

log = logging.getLogger(__name__)


class _Start(Struct):
    stay: bool = False


class _ProviderAnswer(Struct):
    """The fields that we read from the provider's answer. Authlib reads and checks the rest."""

    state: str = ""
    error: str | None = None


@routes.get("/signon")
def start(given: _Start) -> ResponseReturnValue:
    session["after_sign_on"] = destination()
    session["stays_after_sign_on"] = given.stay
    return redirect(provider.begin())


@routes.get("/signon/callback")
@limiter.limit("3000 per 5 minutes")
def callback(given: _ProviderAnswer) -> ResponseReturnValue:
    trusts_email = provider.configured().trust_email
    if given.state.startswith(provider.TEST_PREFIX):
        return redirect(f"{url_for('sign_on_test.result')}?{request.query_string.decode(errors='replace')}")
    if given.error is not None and "after_sign_on" not in session:  # anyone can make up such an address
        abort(400, "No sign-in was begun in this browser.")

    identity = read_identity(provider.finish(), trusts_email)
    if identity.addresses and not identity.addresses[0].is_proven:
        log.warning("A sign-on did not prove its address. %s", identity.addresses[0].reason)
    user = admit(db(), identity, visitor(), site().may_sign_up).user
    onward = session.get("after_sign_on", "/")
    begin_session(user, session.get("stays_after_sign_on", False))
    if not user.is_proven:
        flash(
            f"The sign-on provider has not verified {user.email}, so that address is not confirmed here."
            " If your contest needs it confirmed, see your account page or ask the organizer.",
            "warn",
        )
    return redirect(onward)
