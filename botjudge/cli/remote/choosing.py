"""Which contest a command means, and which token goes to it."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from botjudge.cli.addresses import token_for
from botjudge.cli.logins import read_logins
from botjudge.cli.options import Command
from botjudge.cli.project import PROJECT_FILE, find_project
from botjudge.client import Client
from botjudge.connection import read_contest_address
from judge.errors import InputError

_NO_CONTEST = "No contest is chosen. Run `judge login CONTEST_URL`, or name its page with --contest."


def chosen_client(named: str | None = None, token: str | None = None, needs_login: bool = False) -> Client:
    """A client for the named contest, or else for the project's, or else for that of the last login."""
    named = named or os.environ.get("JUDGE_CONTEST")
    if named:
        contest = named
        if token is None and not os.environ.get("JUDGE_CONTEST"):
            token = os.environ.get("JUDGE_TOKEN") or None
    elif project := find_project():
        contest = project.keys.contest
        if token is not None:
            raise InputError(f"A token is not sent to the address in {PROJECT_FILE}. Add --contest URL.")
    elif not (contest := read_logins().contest):
        raise InputError(_NO_CONTEST)
    address = read_contest_address(contest)
    if token is None:
        token = token_for(address.site)
    if token is None and needs_login:
        raise InputError(
            f"You are not logged in to {address.site}. Run `judge login {address.contest}`."
            " In a script, set both JUDGE_CONTEST and JUDGE_TOKEN."
        )
    return Client(address.contest, token)


def in_contest(needs_login: bool) -> Callable[[Command], Command]:
    """Adds the options that choose a contest. The command gets its `Client` first."""

    def decorate(command: Command) -> Command:
        @click.option(
            "--contest",
            "--to",
            metavar="URL",
            help="The contest's page. Also JUDGE_CONTEST. [default: the project's, or the last login's]",
        )
        @click.option("--token", help="From your account page. Also JUDGE_TOKEN. [default: your login's]")
        @wraps(command)
        def with_client(contest: str | None, token: str | None, **options: Any) -> None:
            with chosen_client(contest, token, needs_login) as client:
                command(client, **options)

        return with_client

    return decorate
