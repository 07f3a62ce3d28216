"""Signing in through an OpenID Connect provider."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from flask import Blueprint, abort, current_app, redirect, session, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.courses.sign_on import Identity, account_for
from web.account.ways_in import destination
from web.core.context import Provider, db, site, visitor
from web.core.security import limiter
from web.core.sessions import begin_session

routes = Blueprint("sign_on", __name__)

_DISCOVERY = "/.well-known/openid-configuration"
_TIMEOUT_S = 5
_REST_S = 10  # after a time-out. A provider that hangs must not hold every web thread
_DOWN = (
    "The sign-on provider cannot be reached, or gave an answer that is not valid. Please try again shortly."
)

log = logging.getLogger(__name__)


class _Client:
    def __init__(self, provider: Provider) -> None:
        from authlib.integrations.flask_client import OAuth  # slow to import, and few sites need it

        is_whole = "/.well-known/" in provider.url
        self.oauth: Any = OAuth(current_app).register(
            "provider",
            client_id=provider.id,
            client_secret=provider.secret,
            server_metadata_url=provider.url if is_whole else provider.url.rstrip("/") + _DISCOVERY,
            client_kwargs={
                "scope": "openid email profile",
                "code_challenge_method": "S256",
                "default_timeout": _TIMEOUT_S,
            },
        )
        self.timed_out_at = -math.inf


class _Start(Struct):
    stay: bool = False


class _ProviderAnswer(Struct):
    """The fields that we read from the provider's answer. Authlib reads and checks the rest."""

    error: str | None = None


def _provider() -> Provider:
    return site().provider or abort(404, "This site has no sign-on provider.")


@contextmanager
def _talking() -> Iterator[Any]:
    """The client for the provider. Each failure becomes a page that says who is at fault."""
    from authlib.integrations.base_client import MismatchingStateError, OAuthError
    from requests import Timeout

    if "sign_on" not in current_app.extensions:
        current_app.extensions["sign_on"] = _Client(_provider())
    client = current_app.extensions["sign_on"]
    if monotonic() < client.timed_out_at + _REST_S:
        abort(503, _DOWN)
    try:
        yield client.oauth
    except MismatchingStateError:
        abort(
            400, f"This sign-in has expired, or began in another browser. Start again at {site().url}/signin."
        )
    except OAuthError as error:
        log.warning("The sign-on provider refused: %r", error)
        if error.error == "access_denied":
            abort(403, "The sign-in was cancelled, or the provider does not let you use this site.")
        abort(
            502, f"The sign-on provider refused this site ({error.error!s:.60}). Please tell the organizer."
        )
    except Exception as error:  # what is read here is the provider's JSON, keys and tokens
        log.warning("Sign-on failed: %r", error)
        client.timed_out_at = monotonic() if isinstance(error, Timeout) else client.timed_out_at
        abort(503, _DOWN)


@routes.get("/signon")
def start(given: _Start) -> ResponseReturnValue:
    session["after_sign_on"] = destination()
    session["stays_after_sign_on"] = given.stay
    with _talking() as client:
        return redirect(client.authorize_redirect(site().url + url_for(".callback")).location)


@routes.get("/signon/callback")
@limiter.limit("3000 per 5 minutes")
def callback(given: _ProviderAnswer) -> ResponseReturnValue:
    provider = _provider()
    if given.error is not None and "after_sign_on" not in session:  # anyone can make up such an address
        abort(400, "No sign-in was begun in this browser.")
    with _talking() as client:
        token = client.authorize_access_token()
        claims = dict(token["userinfo"])
        issuer = claims["iss"]
        subject = claims["sub"]
        if "email" not in claims and client.server_metadata.get("userinfo_endpoint"):
            claims = dict(client.userinfo(token=token))
    is_verified = str(claims.get("email_verified", provider.trust_email)).lower() == "true"
    identity = Identity(
        str(issuer), str(subject), str(claims.get("email") or ""), is_verified, str(claims.get("name") or "")
    )
    user = account_for(db(), identity, visitor(), site().may_sign_up)
    onward = session.get("after_sign_on", "/")
    begin_session(user, session.get("stays_after_sign_on", False))
    return redirect(onward)
