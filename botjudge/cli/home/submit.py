"""judge submit"""

from pathlib import Path
from typing import Any

import click

from botjudge.cli.options import json_option
from botjudge.cli.output import print_json, printable
from botjudge.client import Client
from judge.errors import InputError
from judge.matches.bots.params import split_params


@click.command()
@click.argument("bot", type=click.Path(path_type=Path))
@click.option(
    "--to",
    envvar="JUDGE_CONTEST",
    required=True,
    metavar="URL",
    help="The contest's page. Also JUDGE_CONTEST.",
)
@click.option(
    "--token", envvar="JUDGE_TOKEN", required=True, help="From your account page. Also JUDGE_TOKEN."
)
@click.option("--name", help="Name your bot.")
@click.option("--note", help="What is new in this version.")
@click.option("--invite-code", help="For your first upload, if the contest has one.")
@click.option("--practice", is_flag=True, help="Only play a house bot, and enter nothing.")
@click.option("--against", metavar="HOUSE_BOT", help="The opponent in practice.")
@json_option
def submit(bot: Path, to: str, token: str, practice: bool, as_json: bool, **fields: str | None) -> None:
    """Upload a file, a zip or a folder, and follow its trial. The exit status is 1 if it is rejected.

    \b
    Example:
      judge submit bot.py --to http://SERVER/contests/spring --token TOKEN
    """
    if split_params(str(bot))[1]:
        raise InputError(
            "A contest gives bots no parameters. Write the values into the bot, as its defaults."
        )
    told: list[str] = []

    def tell(submission: dict[str, Any]) -> None:
        place = submission.get("place_in_queue") or 0
        text = f"It is number {place} in the queue." if place > 1 else "Its trial is being played."
        if text not in told:
            told.append(text)
            click.echo(text, err=True)

    try:
        with Client(to, token) as client:
            submission = client.submit(bot, practice=practice, **fields)
            click.echo(printable(f"Stored: {client.site}/submissions/{submission['id']}"), err=True)
            submission = client.wait(submission, tell)
    except InputError as error:  # it may quote the server
        raise InputError(printable(str(error))) from error
    if submission["status"] == "rejected":
        verdict = "Rejected"
    elif practice or fields["against"]:
        verdict = "Played"
    else:
        verdict = "Accepted"
    if as_json:
        print_json(submission)
    else:
        click.echo(printable(f"{verdict}. {submission['message']}"))
    if submission["status"] == "rejected":
        raise SystemExit(1)
