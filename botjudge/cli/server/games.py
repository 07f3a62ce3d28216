"""judge game"""

import time
from contextlib import closing
from pathlib import Path
from textwrap import indent
from time import monotonic

import click
import msgspec

from botjudge.cli.options import ACTOR, data_option, json_option, redis_option
from botjudge.cli.output import print_json, print_table, printable
from botjudge.cli.server.confirming import carry_out, print_result
from judge.contests.performing import ActionReport, report_of
from judge.contests.setup import game_checks, game_reports, removing_games, uploading_games
from judge.contests.setup.checking_here import check_without_server
from judge.contests.setup.game_reports import GameVersionReport
from judge.errors import InputError
from judge.health import status
from judge.matches.folders.bundles import read_path
from judge.store import Database
from judge.store.migrations.upgrading import has_server
from judge.store.uploads import GameVersion
from judge.text.words import file_size
from judge.work.tasks import GameFinding
from submissions import Source

_LOOK_EVERY_S = 0.2
_WORKER_PATIENCE_S = 30
_LABELS = {"ok": "ok", "warning": "warning", "refused": "FAILED", "skipped": "skipped"}

yes_option = click.option(
    "--yes", is_flag=True, help="Do not ask before a new version of the game changes a contest under way."
)


@click.group()
def game() -> None:
    """Upload, list and remove your own games. The server may be running."""


@game.command()
@click.argument("path", type=click.Path(path_type=Path))
@yes_option
@redis_option
@data_option
@json_option
def add(path: Path, yes: bool, redis: str | None, data: Path, as_json: bool) -> None:
    """Upload a game, or a new version of one, from a folder, a zip or a tar.gz.

    The game is built and played first: by the server's workers, or here if no server is running. If it is
    refused, nothing changes and the exit status is 2. To go back to an earlier version, add its files again.

    \b
    Example:
      judge game add ./dice
    """
    bundle = read_path(path)
    db = Database(data)
    version, report = add_game(db, bundle, yes, redis, as_json)
    if as_json:
        print_json(msgspec.to_builtins(game_reports.of_version(db, version)) | {"message": report.message})
    else:
        click.echo(printable(report.message))


def add_game(
    db: Database, bundle: Source, yes: bool, redis: str | None, as_json: bool
) -> tuple[GameVersion, ActionReport]:
    """Uploads a game, prints its check as that goes on, and puts it in use. Raises if it is refused."""
    was_in_use = uploading_games.is_in_use(db, bundle)
    version = uploading_games.upload(db, bundle, ACTOR)
    called = f"version {version.number} of {version.title}"
    try:
        checked = _wait_for_check(db, version, redis, to_stderr=as_json)
    except KeyboardInterrupt:
        when = "goes on in the server" if has_server(db.folder) else "goes on once a server is running"
        click.echo(
            printable(
                f"\nVersion {version.number} of {version.title} is stored, and its check {when}. If it"
                " passes, it is put in use, unless that would change a contest under way.\n"
                "To go on here, run this command again. To take it back, run:"
                f" judge game remove {version.name} --version {version.number}"
            ),
            err=True,
        )
        raise
    if checked.check != "passed":
        raise InputError(printable(_why_not_passed(checked, called)))

    def use(token: str = "") -> ActionReport:
        return report_of(lambda: uploading_games.use(db, version, ACTOR, token))

    try:
        report = carry_out(use(), use, f"Use {called}.", asks=not yes, dry_run=False, as_json=as_json)
    except click.Abort:
        click.echo(printable(f"\nThe server keeps {called}, but does not use it."), err=True)
        raise
    if report.state == "unchanged" and not was_in_use:  # the end of its check has put it in use
        report.message = f"Version {version.number} of {version.title} is in use."
    return version, report


def _wait_for_check(
    db: Database, version: GameVersion, redis: str | None, to_stderr: bool
) -> GameVersionReport:
    printed = 0
    with closing(check_without_server(db, version, redis)) as own_check:
        worker_seen_at = monotonic()
        while True:
            job = game_checks.job_of(db, version)
            findings = game_checks.check_in(job).findings
            for finding in findings[printed:]:
                click.echo(printable(_line_for(finding)), err=to_stderr)
            printed = max(printed, len(findings))
            if game_checks.state_of(job) != "checking":
                return game_reports.of_version(db, version)
            if has_server(db.folder):
                time.sleep(_LOOK_EVERY_S)
                has_worker = bool(status.read(db).workers)
            else:
                has_worker = next(own_check)
            if has_worker:
                worker_seen_at = monotonic()
            elif monotonic() > worker_seen_at + _WORKER_PATIENCE_S:
                raise InputError(
                    "No worker is connected, so the game cannot be checked yet. It is stored, and the server"
                    " checks it once there is a worker. Start one with `judge worker --redis URL`."
                )


def _line_for(finding: GameFinding) -> str:
    line = f"{_LABELS[finding.outcome]:8}{finding.check}"
    if finding.outcome in ("ok", "refused"):  # a refusal's cause is the command's last words
        return line
    return f"{line}\n{indent(finding.problem, ' ' * 8)}"


def _why_not_passed(report: GameVersionReport, called: str) -> str:
    if report.check == "refused":
        return f"Nothing has changed, since {called} is refused.\n{report.problem}"
    if report.check == "failed":
        return f"Nothing has changed, since {called} could not be checked.\n{report.problem}"
    return f"The check of {called} was stopped, at the desk or by another upload."


@game.command("list")
@click.argument("name", required=False)
@data_option
@json_option
def list_all(name: str | None, data: Path, as_json: bool) -> None:
    """List the uploaded games, or the versions of one.

    \b
    Example:
      judge game list
    """
    db = Database(data)
    games = [game_reports.of_game(db, printable(name))] if name else game_reports.of_every_game(db)
    if as_json:
        print_json({"games": msgspec.to_builtins(games)})
    elif name:
        headings = ["Version", "Fingerprint", "Uploaded", "By", "Size", "Check", "In use", "Contests"]
        print_table(headings, map(_row_for, games[0].versions), left=headings)
    else:
        headings = ["Name", "Title", "Version in use", "Versions", "Contests"]
        rows = [
            [each.name, each.title, each.version or "none", len(each.versions), ", ".join(each.contests)]
            for each in games
        ]
        print_table(headings, rows, left=headings)


def _row_for(version: GameVersionReport) -> list[object]:
    return [
        version.number,
        version.fingerprint,
        version.uploaded_at,
        version.uploaded_by,
        file_size(version.size),
        version.check,
        "yes" if version.in_use else "",
        ", ".join(f"{each.slug} {each.how} it" for each in version.contests),
    ]


@game.command()
@click.argument("name")
@click.option("--version", "number", type=click.IntRange(1, 10**9), help="Remove only this version.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option("--dry-run", is_flag=True, help="Print the preview, and change nothing.")
@data_option
@json_option
def remove(name: str, number: int | None, yes: bool, dry_run: bool, data: Path, as_json: bool) -> None:
    """Remove an uploaded game, or one of its versions, unless a contest uses it.

    \b
    Example:
      judge game remove dice --yes
    """
    db = Database.existing(data)

    def remove_it(token: str = "") -> ActionReport:
        return report_of(lambda: removing_games.remove(db, printable(name), number, ACTOR, token))

    heading = f"Remove version {number} of {name}." if number else f"Remove {name}."
    report = carry_out(remove_it(), remove_it, heading, asks=not yes, dry_run=dry_run, as_json=as_json)
    print_result(report, report.message, as_json)
