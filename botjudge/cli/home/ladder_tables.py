"""Prints the tables of a ladder at home."""

from collections.abc import Sequence

import click

from botjudge.cli.output import print_json, print_table, printable
from judge.formats.ladder import FAR_AHEAD
from judge.home_ladder.keeping import HomeLadder
from judge.home_ladder.tables import JsonRow

_BOTS_IN_SLICES = 8
_SOLO_COLUMNS = {"score": "Score", "total": "Total", "games": "Cases", "bests": "Bests", "invalid": "Invalid"}
_RATED_COLUMNS = {
    "rating": "Rating",
    "margin": "±",
    "games": "Games",
    "wins": "Won",
    "draws": "Drawn",
    "losses": "Lost",
}


def print_ladder(found: JsonRow, own: HomeLadder, as_json: bool, key: str = "") -> None:
    if as_json:
        print_json(found)
        return
    columns = _SOLO_COLUMNS if own.is_solo else _RATED_COLUMNS
    if not found["standings"]:
        click.echo("No result meets those conditions." if own.field().players else "No version is in play.")
        return
    _print_standings(found["standings"], columns)
    if own.is_solo and len({row["games"] for row in found["standings"]}) > 1:
        click.echo("\nNot all have run the same cases. To compare them on some, add --where seed=1-10, say.")
    if any(row.get("is_new") for row in found["standings"]):
        click.echo("\n* Too few games yet, so it is placed by the low end of its interval.")
    for row in found["standings"]:
        if row.get("is_far_ahead"):
            click.echo(printable(f"\n{row['bot']}: {FAR_AHEAD}."))
    if groups := found.get("groups"):
        _print_groups(key, groups, [row["bot"] for row in found["standings"]], next(iter(columns)))
    if records := found.get("head_to_head"):
        click.echo()
        headings = ["Bot", "Against", "Ahead", "Level", "Behind"]
        print_table(headings, [list(each.values()) for each in records], left=headings[:2])


def _print_groups(key: str, groups: Sequence[JsonRow], bots: Sequence[str], measure: str) -> None:
    """A row for each value, with each bot's rating or score there, and the number of its games."""
    lines = []
    for group in groups:
        digits = 0 if measure == "rating" else 1
        cells = {row["bot"]: f"{row[measure]:,.{digits}f} ({row['games']:,})" for row in group["standings"]}
        lines.append([group["value"], *(cells.get(bot, "") for bot in bots[:_BOTS_IN_SLICES])])
    click.echo(printable(f"\nThe {measure} by {key}, with the number of games:"))
    print_table([key, *bots[:_BOTS_IN_SLICES]], lines, left=(key,))
    if len(bots) > _BOTS_IN_SLICES:
        click.echo(f"These are the best {_BOTS_IN_SLICES}. --json and `judge ladder open` show all.")


def _print_standings(rows: Sequence[JsonRow], columns: dict[str, str]) -> None:
    def cell(key: str, value: float) -> str:
        return f"{value:,.0f}" if key in ("rating", "margin") else f"{value:,}"

    lines = [
        [
            row["rank"],
            row["bot"] + (" *" if row.get("is_new") else ""),
            *(cell(key, row[key]) if row["games"] else "" for key in columns),
            " ".join(row["note"].split()),
        ]
        for row in rows
    ]
    print_table(["Rank", "Bot", *columns.values(), "Note"], lines, left=("Bot", "Note"))
