"""judge login, judge logout"""

import socket
import sys
import time
from contextlib import suppress
from http import HTTPStatus
from typing import Any

import click

from botjudge.cli.logins import SavedLogin, changing_logins, logins_path, read_logins
from botjudge.cli.options import json_option
from botjudge.cli.output import print_json, printable
from botjudge.connection import Connection, ServerRefusal, Unreachable, read_contest_address
from judge.errors import InputError
from judge.text.names import plain_line

_SLOWING_S = 5  # as RFC 8628 says
_ENDINGS = {
    "access_denied": "The login was refused in the browser.",
    "expired_token": "The code has expired. Run `judge login` again.",
}


@click.command()
@click.argument("contest_url")
@click.option("--token", help="From your account page, in place of approving in a browser. - reads stdin.")
@json_option
def login(contest_url: str, token: str | None, as_json: bool) -> None:
    """Remember a contest and a token for it, in a file that only you can read.

    Without --token, you approve the login in a browser, on any device.

    \b
    Example:
      judge login http://SERVER/contests/spring
    """
    address = read_contest_address(contest_url)
    earlier = read_logins().servers.get(address.site)
    if token is not None:
        saved = SavedLogin((sys.stdin.readline(1000) if token == "-" else token).strip())
    elif earlier and _still_works(address.site, earlier):
        saved = earlier
    else:
        saved = SavedLogin(_approved_token(address.site, as_json), is_from_browser=True)
    with Connection(address.site, saved.token) as connection:
        account = connection.json("/account", {"name", "email"})
        if not earlier or earlier.token != saved.token:
            with changing_logins() as logins:  # first, so that a mistyped slug does not lose the approval
                logins.servers[address.site] = saved
            if earlier:
                _revoke(address.site, earlier)
        title = connection.json(f"/contests/{address.slug}", {"title"})["title"]
    with changing_logins() as logins:
        logins.contest = address.contest
    if as_json:
        print_json({"contest": address.contest, "title": title, **account, "file": str(logins_path())})
    else:
        click.echo(printable(f"You are logged in to {title} as {account['name']} ({account['email']})."))


def _still_works(site: str, saved: SavedLogin) -> bool:
    try:
        with Connection(site, saved.token) as connection:
            connection.json("/account")
    except ServerRefusal:
        return False
    return True


def _approved_token(site: str, as_json: bool) -> str:
    computer = plain_line(socket.gethostname())[:40] or "A computer"
    keys = {"device_code", "user_code", "verification_uri_complete", "expires_in", "interval"}
    with Connection(site) as connection:
        codes = connection.json("/logins", keys, data={"computer": computer})
        click.echo(
            printable(
                f"Open this page, and approve the login if the page shows the code {codes['user_code']}:\n\n"
                f"  {codes['verification_uri_complete']}\n"
            ),
            err=as_json,
        )
        return _wait_for_token(connection, codes)


def _wait_for_token(connection: Connection, codes: dict[str, Any]) -> str:
    interval_s = max(codes["interval"], 1)
    give_up_at = time.monotonic() + codes["expires_in"]
    form = {"device_code": codes["device_code"]}
    while time.monotonic() < give_up_at:
        time.sleep(interval_s)
        try:
            return str(connection.json("/logins/token", {"access_token"}, data=form)["access_token"])
        except Unreachable:
            interval_s += _SLOWING_S
        except ServerRefusal as refusal:
            if refusal.status == HTTPStatus.TOO_MANY_REQUESTS:
                interval_s += _SLOWING_S
            elif str(refusal) != "authorization_pending":
                raise InputError(_ENDINGS.get(str(refusal), str(refusal))) from refusal
    raise InputError(_ENDINGS["expired_token"])


def _revoke(site: str, saved: SavedLogin) -> None:
    """Revokes a token that `judge login` made. One that its owner made may be in use elsewhere."""
    if not saved.is_from_browser:
        return
    try:
        with Connection(site, saved.token) as connection, suppress(ServerRefusal):  # it is revoked already
            connection.json("/logout", data={})
    except InputError as error:
        click.echo(printable(f"{error} Revoke the old token on your account page."), err=True)


@click.command()
@click.argument("contest_url", required=False)
@json_option
def logout(contest_url: str | None, as_json: bool) -> None:
    """Forget the login to a contest's server, or all logins.

    A token that was approved in a browser is revoked too. One that you gave with --token keeps working.

    \b
    Example:
      judge logout
    """
    with changing_logins() as logins:
        sites = [read_contest_address(contest_url).site] if contest_url else list(logins.servers)
        forgotten = {site: logins.servers.pop(site) for site in sites if site in logins.servers}
        if logins.contest and read_contest_address(logins.contest).site in sites:
            logins.contest = ""
    for site, saved in forgotten.items():
        _revoke(site, saved)
    if as_json:
        print_json({"servers": list(forgotten)})
    elif forgotten:
        click.echo("\n".join(f"You are logged out of {site}." for site in forgotten))
    else:
        click.echo("You were not logged in.")
