"""Talking to the OpenID Connect provider: its discovery document, the way there, and its answer."""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from time import monotonic
from typing import Any

from flask import abort, current_app, url_for
from werkzeug.exceptions import HTTPException

from judge.people.identities import Claims, Issuer, Statement, for_tenant
from web.core.context import Provider, site

TEST_PREFIX = "test."
"""The `state` of the desk's test begins with this, so that its answer can never sign anyone in."""

_DISCOVERY = "/.well-known/openid-configuration"
_TIMEOUT_S = 5
_REST_S = 10  # after a time-out. A provider that hangs must not hold every web thread
_MAX_CAUSE = 1000
_DOWN = (
    "The sign-on provider cannot be reached, or gave an answer that is not valid. Please try again shortly."
)

log = logging.getLogger(__name__)


class SignOnFailed(HTTPException):
    """Anyone may read the description. The cause is for the log, and for the desk's test."""

    def __init__(self, status: int, description: str, cause: str = "") -> None:
        super().__init__(description)
        self.code = status
        self.cause = cause[:_MAX_CAUSE]


class _Client:
    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self.timed_out_at = -math.inf

    @cached_property
    def oauth(self) -> Any:
        from authlib.integrations.flask_client import OAuth  # slow to import, and few sites need it

        document = _discover(self._provider.url)
        oauth = OAuth(current_app).register(
            "provider",
            client_id=self._provider.id,
            client_secret=self._provider.secret,
            client_kwargs={
                "scope": "openid email profile",
                "code_challenge_method": "S256",
                "default_timeout": _TIMEOUT_S,
            },
        )
        oauth.server_metadata.update(document)
        return oauth


def configured() -> Provider:
    return site().provider or abort(404, "This site has no sign-on provider.")


def redirect_address() -> str:
    return site().url + url_for("sign_on.callback")


def begin(test_state: str | None = None) -> str:
    """Begins a round trip, and returns the address at the provider to which the browser must go."""
    with _talking() as oauth:
        issuer = Issuer.described_by(oauth.server_metadata)
        # A test may be of someone else's account. Other providers may refuse this prompt.
        asks_who = test_state and (issuer.is_entra or issuer.is_google)
        options = {"prompt": "select_account"} if asks_who else {}
        return str(oauth.authorize_redirect(redirect_address(), state=test_state, **options).location)


def finish() -> Statement:
    """Ends the round trip whose answer is in this request's query."""
    from requests import HTTPError

    with _talking() as oauth:
        issuer = Issuer.described_by(oauth.server_metadata)
        options = {
            "iss": {"essential": True, "validate": lambda claims, _: _is_issued_by(oauth, issuer, claims)},
            "sub": {"essential": True},
        }
        tokens = oauth.authorize_access_token(claims_options=options)
        if not (claims := dict(tokens.get("userinfo") or {})):
            raise _set_up_wrongly("The provider sent no ID token. Allow this client the scope openid.")

        is_complete = all(claims.get(each) is not None for each in ("email", "email_verified", "name"))
        # Entra's UserInfo has nothing that its ID token lacks.
        if is_complete or issuer.is_entra or not oauth.server_metadata.get("userinfo_endpoint"):
            return Statement(issuer, claims, {})
        try:
            return Statement(issuer, claims, dict(oauth.userinfo(token=tokens)))
        except HTTPError as error:
            if not claims.get("email"):
                raise
            log.warning("The sign-on provider's UserInfo failed: %r", error)
            return Statement(issuer, claims, {}, str(error)[:_MAX_CAUSE])


def _discover(url: str) -> Claims:
    """Fetches the discovery document. Authlib could, but it refuses Entra's under most of its addresses."""
    import requests

    address = url if "/.well-known/" in url else url.rstrip("/") + _DISCOVERY
    answer = requests.get(address, timeout=_TIMEOUT_S)
    if answer.status_code >= 500:
        answer.raise_for_status()
    try:
        document: Claims = answer.json()
        issuer = Issuer.described_by(document)
    except (ValueError, KeyError, TypeError):
        raise _set_up_wrongly(
            f"There is no discovery document at {address}. Correct --oidc-url."
            f" The answer was {answer.status_code}: {answer.text[:300]}"
        ) from None

    # Entra answers for `common`, `organizations` or a domain name with a tenant's id, or a gap for one.
    expected = re.sub(r"/\.well-known/[^/]+", "", address.partition("?")[0])
    if not issuer.is_entra and issuer.url.rstrip("/") != expected.rstrip("/"):
        raise _set_up_wrongly(f"The provider at {url} has another issuer. Use --oidc-url {issuer.url}")
    return document


def _is_issued_by(oauth: Any, issuer: Issuer, claims: Any) -> bool:
    """Whether an ID token, whose signature is good, names the right issuer."""
    if issuer.is_google:  # which may leave out the scheme
        return claims["iss"] in (issuer.url, issuer.url.partition("://")[2])
    if claims["iss"] != issuer.url_for(claims):
        return False
    if not issuer.takes_any_tenant:
        return True
    # Some of Entra's keys are good for only one tenant.
    keys = (key for key in oauth.fetch_jwk_set()["keys"] if key.get("kid") == claims.header.get("kid"))
    is_tenant = re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", str(claims.get("tid")))
    return bool(is_tenant) and any(
        for_tenant(key.get("issuer", issuer.url), claims) == claims["iss"] for key in keys
    )


def _set_up_wrongly(cause: str) -> SignOnFailed:
    return SignOnFailed(
        502, "Sign-on is set up wrongly. Please tell the organizer. The cause is in the server's log.", cause
    )


@contextmanager
def _talking() -> Iterator[Any]:
    """Authlib's client for the provider. Each failure is logged, and raised as `SignOnFailed`."""
    from requests import Timeout

    client = current_app.extensions.setdefault("sign_on", _Client(configured()))
    if monotonic() < client.timed_out_at + _REST_S:
        raise SignOnFailed(503, _DOWN, f"The provider timed out less than {_REST_S} seconds ago.")
    try:
        yield client.oauth
    except Exception as error:  # what is read here is the provider's JSON, keys and tokens
        if isinstance(error, Timeout):
            client.timed_out_at = monotonic()
        failure = _explained(error)
        if failure.cause:
            log.warning("Sign-on failed: %r", failure.cause)
        raise failure from None


def _explained(error: Exception) -> SignOnFailed:
    from authlib.integrations.base_client.errors import InvalidIDTokenError, MismatchingStateError, OAuthError

    match error:
        case SignOnFailed():
            return error
        case MismatchingStateError():
            return SignOnFailed(
                400,
                f"This sign-in has expired, or began in another browser. Start again at {site().url}/signin.",
            )
        case InvalidIDTokenError():
            return _set_up_wrongly(f"The provider's ID token is not valid. {error}")
        case OAuthError(error="access_denied"):
            return SignOnFailed(
                403, "The sign-in was cancelled, or the provider does not let you use this site.", str(error)
            )
        case OAuthError():
            return SignOnFailed(
                502,
                f"The sign-on provider refused this site ({error.error!s:.60}). Please tell the organizer.",
                str(error),
            )
    return SignOnFailed(503, _DOWN, f"{type(error).__name__}: {error}")
