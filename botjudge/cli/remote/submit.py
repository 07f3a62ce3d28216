"""judge submit"""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from botjudge.cli.addresses import local_bot
from botjudge.cli.options import json_option
from botjudge.cli.output import print_json, print_table, printable
from botjudge.cli.project import find_project
from botjudge.cli.remote.choosing import in_contest
from botjudge.cli.remote.results import print_standings
from botjudge.client import Client
from judge.errors import InputError
from judge.matches.bots.params import split_params
from judge.text.words import number


@click.command()
@click.argument("bot", required=False)
@click.option("--name", help="Name your bot.")
@click.option("--note", help="What is new in this version.")
@click.option("--wait", is_flag=True, help="Wait until the leaderboard has its matches, or say when it will.")
@click.option("--invite-code", help="For your first upload, if the contest has one.")
@click.option("--practice", is_flag=True, help="Only play a house bot, and enter nothing.")
@click.option("--against", metavar="HOUSE_BOT", help="The opponent in practice.")
@json_option
@in_contest(needs_login=True)
def submit(
    client: Client, bot: str | None, wait: bool, practice: bool, as_json: bool, **fields: str | None
) -> None:
    """Upload a file, a zip or a folder, and follow its trial. The exit status is 1 if it is rejected.

    In a project, BOT may be left out. The address of an earlier upload sends that one again.

    \b
    Example:
      judge submit bot.py --note "Looks one move further" --wait
    """
    told: set[str] = set()

    def tell(text: str) -> None:
        if text not in told:
            told.add(text)
            click.echo(printable(text), err=True)

    submission = client.submit(_path_of(bot), practice=practice, **fields)
    page = f"{client.site}/submissions/{submission['id']}"
    tell(f"Stored: {page}")
    with _telling_of_interruption():
        submission = client.wait(submission, lambda waiting: tell(_state_of(waiting)))
        is_rejected = submission["status"] == "rejected"
        is_practice = practice or bool(fields["against"])
        if not as_json:
            good = "Played" if is_practice else "Accepted"
            click.echo(printable(f"{'Rejected' if is_rejected else good}. {submission['message']}"))
        if is_practice and not is_rejected:
            submission["game"] = _practice_game(client, submission["id"], page)
        if wait and not is_practice and not is_rejected:
            submission["progress"] = client.wait_for_board(submission, lambda news: tell(news["message"]))
    if as_json:
        print_json(submission)
    elif "game" in submission:
        _print_game(submission["game"])
    elif "progress" in submission:
        _print_progress(submission["progress"])
        if submission["progress"]["state"] == "ready":
            _print_record(client, submission["id"])
    if is_rejected:
        raise SystemExit(1)


@contextmanager
def _telling_of_interruption() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        click.echo("\nStopped waiting. The server goes on with the upload: see `judge versions`.", err=True)
        raise SystemExit(128 + signal.SIGINT) from None


def _path_of(bot: str | None) -> Path:
    if bot is None:
        if not (project := find_project()):
            raise InputError("Name the BOT to submit: a file, a zip or a folder.")
        return project.bot
    if split_params(bot)[1]:
        raise InputError(
            "A contest gives bots no parameters. Write the values into the bot, as its defaults."
        )
    return Path(local_bot(bot))


def _state_of(submission: dict[str, Any]) -> str:
    place = submission.get("place_in_queue") or 0
    return f"It is number {place} in the queue." if place > 1 else "Its trial is being played."


def _practice_game(client: Client, id: int, page: str) -> dict[str, Any]:
    trial = client.get(f"/submissions/{id}/trial")
    return {"names": trial["names"], "scores": trial["scores"], "ranks": trial["ranks"], "address": page}


def _print_game(game: dict[str, Any]) -> None:
    ranks = game["ranks"]
    if len(ranks) > 1:
        if ranks[0] > min(ranks):
            click.echo("Your bot lost.")
        else:
            click.echo("Your bot won." if ranks.count(ranks[0]) == 1 else "It was a draw.")
    click.echo()
    rows = zip(game["names"], ranks, map(number, game["scores"]), strict=True)
    print_table(["Bot", "Rank", "Score"], rows)
    click.echo(f"\nTo read the game: judge view {game['address']} --format text")


def _print_progress(progress: dict[str, Any]) -> None:
    click.echo(printable(progress["message"]))
    if progress.get("standing"):
        click.echo()
        print_standings([progress["standing"]])


def _print_record(client: Client, id: int) -> None:
    """Unlike the leaderboard's row, a version's record has its faults and its matches with baselines."""
    record = next(each["record"] for each in client.versions() if each["id"] == id)
    if record["wins"] or record["draws"] or record["losses"]:
        click.echo("\nIn all its matches: {wins} won, {draws} drawn, {losses} lost.".format(**record))
    if record["faults"]:
        click.echo(f"Matches in which it failed: {record['faults']}. See `judge matches`.")
