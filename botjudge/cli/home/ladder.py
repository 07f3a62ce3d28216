"""judge ladder: a lasting table of one's own versions."""

import re
import sys
from functools import wraps
from pathlib import Path
from typing import Any

import click

from botjudge.cli import options
from botjudge.cli.home.ladder_tables import print_ladder
from botjudge.cli.home.marathon import read_seeds
from botjudge.cli.options import Command, data_option, json_option
from botjudge.cli.output import (
    FaultTally,
    make_folder,
    print_json,
    print_table,
    printable,
    progress_bar,
    write_file,
)
from judge.errors import InputError
from judge.formats.values import Focus
from judge.home_ladder import playing
from judge.home_ladder.keeping import HomeLadder, ladder_to_play, open_ladder
from judge.home_ladder.playing import Workers
from judge.home_ladder.tables import JsonRow, LadderTables
from judge.store import uploads
from judge.text.words import plural
from judge.workbench.lineup import local_setup
from submissions.sources import COMMAND

_LISTED_MATCHES = 50

_games_option = click.option(
    "--games",
    type=click.IntRange(0, playing.MAX_GAMES),
    help="How many matches to play now. With add, all are that version's."
    " [default: until each new version is rated]",
)
_where_option = click.option(
    "--where",
    multiple=True,
    metavar="KEY=VALUE",
    help="Only results with this value or in this range, such as seat=1 or size=10-20.",
)


def _names_a_ladder(command: Command) -> Command:
    other = click.option("--ladder", "ladder_name", metavar="NAME", help="Another ladder of the same game.")
    return click.argument("game")(other(data_option(command)))


def _has_workers(command: Command) -> Command:
    """Adds the options that say where matches are played. The command gets them as `workers`."""

    @options.jobs_option
    @options.memory_option
    @options.redis_option
    @options.libraries_option
    @options.no_sandbox_option
    @wraps(command)
    def with_workers(
        jobs: int | None,
        memory_mb: int | None,
        redis: str | None,
        libraries: str | None,
        no_sandbox: bool,
        **rest: Any,
    ) -> None:
        setup = local_setup(libraries) if redis else options.playing_setup(no_sandbox, libraries, memory_mb)
        command(workers=Workers(setup, jobs, redis), **rest)

    return with_workers


@click.group()
def ladder() -> None:
    """Keep a table of your own versions, with all their matches. It needs no server.

    \b
    Example:
      judge ladder add reversi mybot.py --note "searches deeper"
    """


@ladder.command()
@_names_a_ladder
@click.argument("bot")
@click.option("--name", help="What to call this version. [default: its file's name]")
@click.option("--note", help="What is new in it.")
@_games_option
@click.option(
    "--seeds", help="For one seat: numbers and ranges, such as 1-50. [default: those of earlier versions]"
)
@click.option(
    "--against", multiple=True, metavar="NAME", help="A version to play. [default: the best, and near ones]"
)
@click.option(
    "--seats", type=click.IntRange(1, 100), help="At each match of a new ladder. [default: the game's usual]"
)
@options.set_option
@json_option
@_has_workers
def add(
    game: str,
    ladder_name: str | None,
    data: Path,
    bot: str,
    name: str | None,
    note: str | None,
    games: int | None,
    seeds: str | None,
    against: tuple[str, ...],
    seats: int | None,
    changes: tuple[str, ...],
    as_json: bool,
    workers: Workers,
) -> None:
    """Keep a copy of a version, play its matches, and print the standings.

    The first version of a game begins its ladder, with the settings of --set. Ctrl-C loses no result.

    \b
    Example:
      judge ladder add reversi house:greedy
      judge ladder add reversi mybot.py --note "searches deeper" --games 20
    """
    chosen_seeds = None if seeds is None else read_seeds(seeds)
    own = ladder_to_play(data, game, ladder_name, options.read_changes(changes), seats)
    for each in against:  # before anything is added
        own.version(each)
    before = len(own.versions())
    added = playing.add_version(own, workers, bot, name, note, chosen_seeds)
    is_new = len(own.versions()) > before
    click.echo(
        printable(f"Added {added}." if is_new else f"The ladder has this code already, as {added}."), err=True
    )
    version = own.version(added)
    twins = [
        each.name
        for each in own.versions()
        if (each.program, each.params) == (version.program, version.params)
    ]
    if is_new and len(twins) > 1:
        click.echo(printable(f"It has the same code as {twins[0]}, and is rated apart."), err=True)
    _play_and_print(own, workers, games, as_json, playing.focus_on(own, added, against))


@ladder.command()
@_names_a_ladder
@_games_option
@json_option
@_has_workers
def play(
    game: str, ladder_name: str | None, data: Path, games: int | None, as_json: bool, workers: Workers
) -> None:
    """Go on after an interruption. With --games, play more where the ranks are least sure.

    \b
    Example:
      judge ladder play reversi --games 10
    """
    open_ladder(data, game, ladder_name)
    _play_and_print(ladder_to_play(data, game, ladder_name, {}), workers, games, as_json)


def _play_and_print(
    own: HomeLadder, workers: Workers, games: int | None, as_json: bool, focus: Focus | None = None
) -> None:
    if not own.is_solo and len(own.field().players) < 2:
        partner = f"house:{own.game.sparring_partner}"
        click.echo(f"It takes two to play. Add another version, or {partner}.", err=True)
    elif not (expected := playing.expected_matches(own, games)):
        if games != 0:
            more = "add a version again with --seeds" if own.is_solo else "give a number with --games"
            click.echo(f"No version has matches left to play. For more, {more}.", err=True)
    else:
        faults = FaultTally(_names_by_player(own))
        try:
            with progress_bar("Matches", expected) as count_one:
                for fixture, result in playing.play(own, workers, games, focus):
                    faults.note(fixture, result)
                    count_one()
        except KeyboardInterrupt:
            click.echo("The results so far are kept. `judge ladder play` goes on.", err=True)
            raise
        faults.tell()
    print_ladder(LadderTables(own).show(), own, as_json)


def _names_by_player(own: HomeLadder) -> list[str]:
    names = own.names()
    return [names.get(player, "") for player in range(max(names, default=0) + 1)]


@ladder.command()
@_names_a_ladder
@click.option(
    "--by",
    metavar="KEY",
    help="Standings for each value of seat, of a case's parameter, or of what a bot logs as"
    " [DATA] key = value. KEY=1-10,11-20 chooses the ranges.",
)
@_where_option
@click.option("--head-to-head", "is_versus", is_flag=True, help="Also each bot's record against each other.")
@json_option
def show(
    game: str,
    ladder_name: str | None,
    data: Path,
    by: str | None,
    where: tuple[str, ...],
    is_versus: bool,
    as_json: bool,
) -> None:
    """Print the standings, whole or in slices.

    \b
    Example:
      judge ladder show reversi --by seat
    """
    own = open_ladder(data, game, ladder_name)
    tables = LadderTables(own)
    found = tables.show(by, where)
    if is_versus:
        found["head_to_head"] = tables.head_to_head(where)
    print_ladder(found, own, as_json, (by or "").partition("=")[0])


@ladder.command()
@_names_a_ladder
@click.option("--bot", help="Only the matches of this version.")
@click.option("--lost", is_flag=True, help="Only those that it lost, or where it lacks the best score.")
@_where_option
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save each as ID.replay here, with its logs.",
)
@json_option
def matches(
    game: str,
    ladder_name: str | None,
    data: Path,
    bot: str | None,
    lost: bool,
    where: tuple[str, ...],
    out: Path | None,
    as_json: bool,
) -> None:
    """List the matches, in the order in which they were played.

    \b
    Example:
      judge ladder matches reversi --bot mybot --lost --out losses
    """
    if lost and bot is None:
        raise InputError("--lost needs --bot, since somebody loses every match.")
    tables = LadderTables(open_ladder(data, game, ladder_name))
    chosen = tables.chosen_matches(bot, where, lost)
    if out:
        make_folder(out)
        for match in chosen:
            replay = tables.replay_of(match)
            write_file(out / f"{match.key}.replay", replay.pack())
            for seat, report in replay.reports.items():
                if report.log:
                    write_file(out / f"{match.key}-seat{seat + 1}.log", report.log.encode(errors="replace"))
        click.echo(printable(f"Wrote {plural(len(chosen), 'replay')} to {out}, with their logs."), err=True)
    rows = list(map(tables.as_json, chosen))
    if as_json:
        print_json({"matches": rows})
        return
    lines = [[row["id"], row["seed"], ", ".join(map(_seat_in_words, row["seats"]))] for row in rows]
    print_table(["Match", "Seed", "Seats"], lines[-_LISTED_MATCHES:], left=("Seats",))
    if len(rows) > _LISTED_MATCHES:
        click.echo(f"\nThese are the last {_LISTED_MATCHES} of {len(rows):,}. --json lists all.")


def _seat_in_words(seat: JsonRow) -> str:
    fault = "" if seat["verdict"] == "ok" else f" ({seat['verdict']})"
    return f"{seat['bot']} {seat['score']:,}{fault}"


@ladder.command()
@_names_a_ladder
@click.argument("name")
@click.option("--out", type=click.Path(path_type=Path), help="The folder to make. [default: NAME]")
def source(game: str, ladder_name: str | None, data: Path, name: str, out: Path | None) -> None:
    """Write the copy of a version into a new folder.

    \b
    Example:
      judge ladder source reversi mybot --out old
    """
    own = open_ladder(data, game, ladder_name)
    kept = uploads.source(own.db, own.version(name).program)
    if kept.language == COMMAND:
        raise InputError(
            f"That version is an installed program, so the ladder has only its command: {kept.entry}"
        )
    folder = out or Path(re.sub(r"[^\w@=,-]+", "_", name))
    if folder.exists():
        raise InputError(f"{folder} is there already. Name another folder with --out.")
    files = dict(kept.files)
    for path, attachment in kept.attachments.items():
        with attachment.open() as file:
            files[path] = file.read()
    for path, content in files.items():
        make_folder((folder / path).parent)
        write_file(folder / path, content)
    click.echo(printable(f"Wrote {folder}."))


@ladder.command()
@_names_a_ladder
@click.argument("name")
def remove(game: str, ladder_name: str | None, data: Path, name: str) -> None:
    """Take a version out of play. Its copy and its results stay, and adding it again brings it back.

    \b
    Example:
      judge ladder remove reversi greedy
    """
    open_ladder(data, game, ladder_name).remove(name)
    click.echo(printable(f"{name} no longer plays."))


@ladder.command("open")
@_names_a_ladder
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: a free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def open_pages(game: str, ladder_name: str | None, data: Path, port: int, no_browser: bool) -> None:
    """Show the ladder's charts, slices, replays and logs in a browser, until Ctrl-C.

    The pages are served to this machine alone.

    \b
    Example:
      judge ladder open reversi
    """
    import webbrowser

    from web.home.serving import serve_ladders

    own = open_ladder(data, game, ladder_name)

    def on_ready(site: str) -> None:
        address = f"{site}/ladders/{own.contest.slug}"
        click.echo(f"The ladder is at {address}")
        if not no_browser and sys.stdout.isatty():
            webbrowser.open(address)

    serve_ladders(own.db, port, on_ready)
