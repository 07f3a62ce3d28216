"""How a terminal gets a token, learns whose it is, and gives it back."""

from typing import Annotated

from flask import url_for
from msgspec import Meta, Struct

from judge.people import accounts, terminals
from web.api import shapes
from web.api.routing import endpoint
from web.core.addresses import public_url
from web.core.context import bearer_token, db, signed_in
from web.core.security import limiter

_ASK_EVERY_S = 2


class _Computer(Struct):
    computer: Annotated[str, Meta(description="The asking computer's name, for the list of tokens.")]


class _DeviceCode(Struct):
    device_code: Annotated[str, Meta(max_length=100, description="As the login's beginning gave it.")]


# The limits go by address, so they leave room for a whole hall behind one.
@endpoint("POST", "/logins")
@limiter.limit("600 per 10 minutes")
def begin_login(given: _Computer) -> shapes.LoginJson:
    """Begins a login that a person approves in a browser, as in OAuth's device flow (RFC 8628)."""
    codes = terminals.begin(db(), given.computer)
    return shapes.LoginJson(
        device_code=codes.device,
        user_code=codes.user,
        verification_uri=public_url(url_for("terminal.approval")),
        verification_uri_complete=public_url(url_for("terminal.approval", code=codes.user)),
        expires_in=terminals.LASTS_S,
        interval=_ASK_EVERY_S,
    )


@endpoint("POST", "/logins/token")
@limiter.limit("6000 per minute")
def collect_token(given: _DeviceCode) -> shapes.TokenJson:
    """Gives an approved login's token, once.

    Otherwise `error` is `authorization_pending`, `access_denied` or `expired_token`.
    """
    return shapes.TokenJson(terminals.collect(db(), given.device_code), "Bearer")


@endpoint("GET", "/account", "owner")
def own_account() -> shapes.AccountJson:
    """The account that this token belongs to."""
    user = signed_in()
    return shapes.AccountJson(user.name, user.email)


@endpoint("POST", "/logout", "owner")
def log_out() -> shapes.AccountJson:
    """Revokes this token, and names the account that it belonged to."""
    user = signed_in()
    accounts.revoke_token(db(), bearer_token())
    return shapes.AccountJson(user.name, user.email)
