"""judge contest, judge export"""

from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import click

from botjudge.cli.options import ACTOR, data_option, json_option, redis_option
from botjudge.cli.output import (
    print_json,
    print_table,
    printable,
    progress_bar,
    refuse_to_replace,
    replacing,
)
from botjudge.cli.server.actions import command_for
from botjudge.cli.server.games import add_game, yes_option
from botjudge.cli.server.grades import print_grades
from botjudge.cli.server.opening import open_contest
from games import Game
from judge.contests.actions import ACTIONS
from judge.contests.config import Config
from judge.contests.contest import Contest, listed
from judge.contests.contest_file import Finder
from judge.contests.setup import contest_books, creating, uploading_games
from judge.courses import copying, sources
from judge.errors import InputError, errors_in
from judge.matches.folders.bundles import read_path
from judge.matches.folders.game import FolderGame, game_of, is_game_path
from judge.store import Database, audit, uploads
from judge.store.audit import Act
from judge.text.validation import parse_toml, read_text
from judge.text.words import plural


@click.group()
def contest() -> None:
    """Add and run contests. The server may be running."""


for _kind in ACTIONS:
    contest.add_command(command_for(_kind))


@contest.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@yes_option
@redis_option
@data_option
@json_option
def add(file: Path, yes: bool, redis: str | None, data: Path, as_json: bool) -> None:
    """Add a contest from its TOML file.

    A game that the file names by its path is uploaded and checked first, as by `judge game add`.

    \b
    Example:
      judge contest add summer.toml
    """
    text = read_text(file)
    db = Database(data)
    find_game = cache(partial(_find_game, db, file.parent))
    named_game = None
    with suppress(InputError):  # which reading the file reports, together with its other mistakes
        values = parse_toml(text)
        contest_books.read_ahead(db, values, file.parent)
        named_game = find_game(str(values.get("game")))
    # Unchanged files are not offered again to a contest that has discarded them.
    if isinstance(named_game, FolderGame) and not uploading_games.is_in_use(db, named_game.bundle):
        _read_new(db, file, text, find_game)  # so that no game is stored for a file with a mistake
        _, report = add_game(db, named_game.bundle, yes, redis, as_json)
        click.echo(printable(report.message), err=as_json)
    with db.transaction():
        added = creating.create(db, _read_new(db, file, text, find_game), ACTOR)
    _report(db, added, as_json)


def _find_game(db: Database, folder: Path, name: str) -> Game[Any]:
    """The game that a contest file names. One that is named by its path is read, and not stored."""
    is_uploaded = name == Path(name).stem and uploads.version_in_use(db, name)
    if is_uploaded or not is_game_path(name, folder):
        return uploading_games.find_game(db, name)
    return game_of(read_path(folder / name), db.folder / "cache")


def _read_new(db: Database, file: Path, text: str, find_game: Finder) -> Config:
    try:
        return creating.read_new(db, parse_toml(text), find_game, file.parent)
    except InputError as error:
        raise InputError("\n".join(f"{file}: {each}" for each in errors_in(error))) from error


def _report(db: Database, added: Contest, as_json: bool) -> None:
    config = added.config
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


contest.add_command(print_grades)


@contest.command("sources")
@click.argument("slug")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--every-version", is_flag=True, help="Not only the one that counts.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@data_option
def write_sources(slug: str, file: Path, every_version: bool, force: bool, data: Path) -> None:
    """Write every entrant's upload to a zip, at any time.

    \b
    Example:
      judge contest sources summer sources.zip
    """
    db, found = open_contest(data, slug)
    refuse_to_replace(file, force)
    with replacing(file) as unfinished:
        count = sources.write_sources(db, found, unfinished, every_version)
    audit.record(db, ACTOR, slug, Act.DOWNLOADED_SOURCES)
    click.echo(f"Wrote {file}, with {plural(count, 'upload')}.")


@contest.command()
@click.argument("slug")
@click.argument("new_slug")
@click.option("--opens", required=True, metavar="DATE", help="The copy's first day. All dates move with it.")
@click.option("--title", default="", help="[default: the same, with the new year or the first day]")
@click.option("--season", is_flag=True, help="Keep the people, their teams and their bots in play.")
@data_option
@json_option
def copy(slug: str, new_slug: str, opens: str, title: str, season: bool, data: Path, as_json: bool) -> None:
    """Copy a contest's rules and baselines. With --season, its people and their bots come along.

    \b
    Example:
      judge contest copy summer autumn --opens 2099-10-01
    """
    db, found = open_contest(data, slug)
    _report(db, copying.copy(db, found, ACTOR, new_slug, opens, title, season), as_json)


@click.command()
@click.argument("slug")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--sources", is_flag=True, help="Include the bots' sources.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@data_option
def export(slug: str, file: Path | None, sources: bool, force: bool, data: Path) -> None:
    """Write a finished contest's archive to FILE, or to SLUG.zip. The server may be running.

    Anyone can check it with `judge verify`. Unpacked, it is a static site. It has no e-mail address or log.

    \b
    Example:
      judge export spring spring.zip --sources
    """
    from judge.archive.collecting import collect
    from judge.work.cores import map_on_cores
    from web.archive.writing import write_archive

    db, found = open_contest(data, slug)
    file = file or Path(f"{slug}.zip")
    manifest = collect(db, found, sources)
    refuse_to_replace(file, force)
    with replacing(file) as unfinished, progress_bar("Matches", manifest.match_count) as count_one:
        write_archive(db, found, manifest, unfinished, count_one, map_on_cores)
    click.echo(f"Wrote {file}. Check it with `judge verify`, or unpack it and open index.html.")
