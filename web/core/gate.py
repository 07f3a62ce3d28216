"""The gate of a private site. A route that is not named here is for insiders, so a new one is private."""

from flask import abort, g, request

from web.core import projectors
from web.core.context import is_let_in, signed_in, site, visitor

_FOR_ANYONE = {
    "accounts.sign_in",
    "accounts.second_step",
    "accounts.sign_up",
    "accounts.sign_out",
    "accounts.confirm",
    "accounts.forgot",
    "accounts.reset",
    "accounts.join",
    "account.session_state",
    "api.begin_login",
    "api.collect_token",
    "sign_on.start",
    "sign_on.callback",
    "monitoring.health",
    "wall.open_link",
    "installing.wheel_by_key",  # pip cannot sign in, so the address has a key
    "game_files.frame",  # it is empty, and a browser need not send cookies for a frame without an origin
}
_STATIC_FOR_ANYONE = ("core/", "studio/old-drafts.js")

# Someone who is signed in but not let in can still correct and confirm their address, or leave.
_FOR_ANY_ACCOUNT = {
    "account.page",
    "account.change_name",
    "account.change_email",
    "account.change_password",
    "account.resend_confirmation",
    "account.revoke",
    "api.log_out",
    "own_data.download",
    "leaving.erase",
}


def _is_for_anyone() -> bool:
    if request.endpoint == "static":
        return projectors.is_static_in(_STATIC_FOR_ANYONE)
    return request.endpoint in _FOR_ANYONE


def admit() -> None:
    """Runs before every view."""
    g.is_for_projector = projectors.has_link_for_request()
    if not site().is_private or g.is_for_projector or _is_for_anyone() or is_let_in(visitor()):
        return
    user = signed_in()
    if request.endpoint in _FOR_ANY_ACCOUNT:
        return
    if user.is_proven or not site().domains:
        abort(403, f"This site is private, and {user.email} is not among its people. Ask the organizer.")
    remedy = "Open the link that was mailed to you" if site().has_mail else "Ask the organizer to confirm it"
    abort(403, f"This site is private, and your address {user.email} is not confirmed yet. {remedy}.")
