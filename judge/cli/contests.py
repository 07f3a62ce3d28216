"""judge contest"""

from functools import partial
from pathlib import Path

import click

from judge.cli.options import data_option, json_option
from judge.cli.output import print_json, print_table, printable
from judge.contests import creating
from judge.contests.config import read_toml
from judge.contests.contest import listed
from judge.contests.uploading_games import find_or_add_game
from judge.errors import InputError
from judge.store import Database
from judge.text.validation import read_text


@click.group()
def contest() -> None:
    """Add and list contests. The server may be running."""


@contest.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_option
@json_option
def add(file: Path, data: Path, as_json: bool) -> None:
    """Add a contest from its TOML file.

    \b
    Example:
      judge contest add summer.toml
    """
    text = read_text(file)
    db, actor = Database(data), "the command line"
    with db.transaction():  # a game that it names by its path is kept only together with the contest
        try:
            config = read_toml(text, file.parent, partial(find_or_add_game, db, file.parent, actor))
        except InputError as error:
            raise InputError(f"{file}: {error}") from error
        added = creating.create(db, config, actor)
    for caution in creating.cautions(db, added):
        click.echo(f"Note: {caution}", err=True)
    if as_json:
        print_json({"slug": added.slug, "title": config.title, "path": f"/contests/{added.slug}"})
    else:
        click.echo(printable(f"Added {config.title}. The server shows it at /contests/{added.slug}"))


@contest.command("list")
@data_option
@json_option
def list_all(data: Path, as_json: bool) -> None:
    """List the contests.

    \b
    Example:
      judge contest list --json
    """
    db = Database(data)
    rows = [
        {
            "slug": each.slug,
            "title": each.config.title,
            "game": each.config.game,
            "phase": each.phase(db.now()),
        }
        for each in listed(db)
    ]
    headings = ["Slug", "Title", "Game", "Phase"]
    if as_json:
        print_json({"contests": rows})
    else:
        print_table(headings, [list(row.values()) for row in rows], left=headings)
