"""judge roster"""

from contextlib import suppress
from pathlib import Path

import click

from botjudge.cli.options import ACTOR, data_option, json_option
from botjudge.cli.output import print_csv, print_json, printable
from botjudge.cli.server.opening import open_contest
from judge.contests import changes
from judge.contests.changes import ChangeResult
from judge.contests.contest import Contest
from judge.courses import class_list, enrolment
from judge.courses.class_list import ImportReport
from judge.courses.class_list_file import decode_class_list, read_class_list
from judge.errors import InputError
from judge.store import Database, audit
from judge.store.audit import Act
from judge.text.validation import read_bytes


class _DryRun(Exception):
    pass


@click.group()
def roster() -> None:
    """Import a contest's class list, and hand out its links. The server may be running."""


@roster.command("import")
@click.argument("slug")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--remove-missing", is_flag=True, help="Take those who are not in FILE off the list.")
@click.option(
    "--encoding",
    metavar="NAME",
    help="Such as cp1254, if FILE is not Unicode. [default: a guess, which is named]",
)
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@data_option
@json_option
def import_file(
    slug: str,
    file: Path,
    remove_missing: bool,
    encoding: str | None,
    dry_run: bool,
    data: Path,
    as_json: bool,
) -> None:
    """Import or update a class list: a CSV file with `email`, and perhaps `name`, `team` and `id`.

    \b
    Example:
      judge roster import summer class.csv
    """
    db, contest = open_contest(data, slug)
    content = read_bytes(file)
    reports: list[ImportReport] = []

    def change(db: Database, contest: Contest, actor: str) -> ChangeResult:
        reports.append(class_list.import_list(db, contest, actor, listed, remove_missing))
        if dry_run:
            raise _DryRun
        return reports[0].result

    try:
        decoded = decode_class_list(content, encoding)
        if note := decoded.note(str(file), "import it again with --encoding, such as --encoding cp1254"):
            click.echo(printable(f"Note: {note}"), err=True)
        listed = read_class_list(decoded.text, contest.config.team_size > 1)
        with suppress(_DryRun):
            changes.make_at_once(db, contest, ACTOR, change)
    except InputError as error:
        raise InputError(printable(f"{file}: {error} Nothing was imported.")) from error
    if listed.ignored:
        click.echo(
            printable(f"Note: these columns were not read: {', '.join(listed.ignored[:20])}."), err=True
        )
    if as_json:
        print_json({key: len(people) for key, people in reports[0]._asdict().items()})
        return
    for effect in reports[0].effects:
        click.echo(printable("\n  ".join([effect.text, *(" ".join(each) for each in effect.items)])))
    click.echo("That was a dry run, so nothing has changed." if dry_run else reports[0].result.message)


@roster.command()
@click.argument("slug")
@click.option("--url", envvar="JUDGE_URL", required=True, help="The site's public address. Also JUDGE_URL.")
@data_option
def links(slug: str, url: str, data: Path) -> None:
    """Print, as CSV, a one-time link for each listed person who has yet to join.

    Whoever opens a link gets that place, so send each person only their own.

    \b
    Example:
      judge roster links summer --url https://contest.example.org
    """
    db, contest = open_contest(data, slug)
    found = enrolment.links(db, contest, url)
    audit.record(db, ACTOR, slug, Act.EXPORTED_LINKS, count=len(found))
    print_csv(enrolment.links_as_csv(found))
