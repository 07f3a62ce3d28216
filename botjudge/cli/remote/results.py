"""judge standings, judge versions, judge matches"""

from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from botjudge.cli.addresses import plain_file_name
from botjudge.cli.options import json_option
from botjudge.cli.output import log_text, make_folder, print_json, print_table, printable, write_file
from botjudge.cli.remote.choosing import in_contest
from botjudge.client import Client
from botjudge.connection import ServerRefusal
from judge.errors import InputError
from judge.matches import replays
from judge.text.words import number

_FIGURES = ("points", "rating", "margin", "score", "wins", "draws", "losses", "games", "bests", "invalid")


@click.command()
@click.option("--board", help="One of `boards` in the JSON, such as 1-final. [default: the latest]")
@json_option
@in_contest(needs_login=False)
def standings(client: Client, board: str | None, as_json: bool) -> None:
    """Show a contest's leaderboard.

    \b
    Example:
      judge standings
    """
    answer = client.get(f"standings?board={quote(board or '', errors='replace')}")
    if as_json:
        print_json(answer)
        return
    if not answer["standings"]:
        click.echo("No bot is on a published leaderboard yet.")
        return
    rows = list(answer["standings"])
    for baseline in reversed(answer["baselines"]):
        rows.insert(baseline["below"], baseline | {"note": "A baseline"})
    print_standings(rows)
    if answer["frozen_at"]:
        click.echo(printable(f"\nThe leaderboard has been frozen since {answer['frozen_at']}."))
    elif not answer["complete"]:
        click.echo("\nMatches are still being played, so these figures will change.")
    for ruling in answer["rulings"]:
        click.echo(printable(f"Since this board: {ruling['name']}, {ruling['kind']}."))


def print_standings(rows: Sequence[dict[str, Any]]) -> None:
    figures = [key for key in _FIGURES if any(key in row for row in rows)]
    remarks = [key for key in ("pending", "note") if any(row.get(key) for row in rows)]
    keys = ["version", *figures, *remarks]
    print_table(
        ["Rank", "Bot", *map(str.capitalize, keys)],
        ([_cell(row.get(key)) for key in ("rank", "name", *keys)] for row in rows),
        left=("Bot", "Note"),
    )


def _cell(value: object) -> object:
    if isinstance(value, float):
        return number(round(value, 2))
    return "" if value is None else value


@click.command()
@json_option
@in_contest(needs_login=True)
def versions(client: Client, as_json: bool) -> None:
    """List your bot's versions, each with its note, file, digest and record.

    \b
    Example:
      judge versions
    """
    found = [each | {"address": f"{client.site}/submissions/{each['id']}"} for each in client.versions()]
    if as_json:
        print_json({"versions": found})
    elif found:
        headings = ["Version", "State", "File", "Digest", "Matches", "Won-drawn-lost", "Faults", "Note"]
        print_table(headings, map(_version_row, found), left=("State", "File", "Digest", "Note"))
    else:
        click.echo("You have submitted nothing yet.")


def _version_row(version: dict[str, Any]) -> list[object]:
    record = version["record"]
    outcomes = [record["wins"], record["draws"], record["losses"]]
    return [
        version["version"],
        "in play" if version["active"] else version["status"],
        version["file"],
        version["digest"][:8],
        record["matches"],
        "-".join(map(str, outcomes)) if any(outcomes) else "",
        record["faults"],
        version["note"],
    ]


@click.command()
@click.option("--lost", is_flag=True, help="Only the losses, the worst first. With one seat, all cases so.")
@click.option("--version", type=click.IntRange(1), help="[default: the newest that has matches]")
@click.option("--limit", type=click.IntRange(1), help="Only the first so many.")
@click.option(
    "--out",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save each in this folder as NAME.replay, with your bot's log as NAME.log.",
)
@json_option
@in_contest(needs_login=True)
def matches(
    client: Client, lost: bool, version: int | None, limit: int | None, folder: Path | None, as_json: bool
) -> None:
    """List the matches of one of your versions, and save their replays and logs.

    \b
    Example:
      judge matches --lost --limit 5 --out losses
    """
    own_versions = client.versions()
    chosen = _chosen_version(own_versions, version)
    if (
        version is None
        and chosen
        and any(each["active"] and each["id"] > chosen["id"] for each in own_versions)
    ):
        click.echo("The version in play has no matches yet, so these are an earlier one's.", err=True)
    route = f"/submissions/{chosen['id']}/matches?lost={int(lost)}" if chosen else None
    found = client.get(route)["matches"][:limit] if route else []
    for match in found:
        match["name"] = plain_file_name(f"match-{match['key']}")
        match["address"] = f"{client.address}/matches/{match['key']}"
        if folder:
            match |= _save(client, match, folder)
    if as_json:
        print_json({"version": chosen["version"] if chosen else None, "matches": found})
    elif chosen and chosen["status"] == "rejected":
        click.echo(f"Version {chosen['version']} was rejected, so it has no matches.")
    elif not chosen or not chosen["record"]["matches"]:
        click.echo("No match can be shown yet. `judge submit --wait` says when a version's matches come.")
    elif not found:
        click.echo(printable(f"Version {chosen['version']} has lost none of its matches."))
    else:
        click.echo(printable(f"Version {chosen['version']}:\n"))
        headings = ["Result", "Against", "Seat", "Scores by seat", "Fault", "Replay"]
        print_table(headings, map(_match_row, found), left=("Result", "Against", "Fault", "Replay"))


def _chosen_version(versions: Sequence[dict[str, Any]], wanted: int | None) -> dict[str, Any] | None:
    if wanted is None:
        return next((each for each in reversed(versions) if each["record"]["matches"]), None)
    for each in versions:
        if each["version"] == wanted:
            return each
    raise InputError(f"You have no version {wanted}. `judge versions` lists yours.")


def _save(client: Client, match: dict[str, Any], folder: Path) -> dict[str, str | None]:
    make_folder(folder)
    try:
        packed = client.packed_replay(match["key"])
    except ServerRefusal as refusal:
        if refusal.status == HTTPStatus.UNAUTHORIZED:
            raise
        click.echo(printable(f"{match['name']} is not saved. {refusal}"), err=True)
        return {"replay": None, "log": None}
    replay_path = folder / f"{match['name']}.replay"
    log_path = folder / f"{match['name']}.log"
    log = log_text(replays.unpack(packed), match["seat"] - 1)
    write_file(replay_path, packed)
    write_file(log_path, printable(log).encode())
    return {"replay": str(replay_path), "log": str(log_path)}


def _match_row(match: dict[str, Any]) -> list[object]:
    return [
        match["outcome"] or "",
        ", ".join(match["opponents"]) or match["title"],
        match["seat"],
        " : ".join(str(number(score)) for score in match["scores"]),
        "" if match["verdict"] == "ok" else match["verdict"],
        match.get("replay") or match["address"],
    ]
