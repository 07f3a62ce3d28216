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
from judge.courses.class_list_file import ClassList, ListChoices, NeedsDomain, open_table
from judge.courses.columns import PeopleTable
from judge.courses.headings import DETAILS, Detail
from judge.errors import InputError
from judge.store import Database, audit, places
from judge.store.audit import Act
from judge.text.sheets import MAX_SHEET_MB
from judge.text.validation import read_bytes, unknown


class _DryRun(Exception):
    pass


def table_at(file: Path, encoding: str | None) -> PeopleTable:
    """Reads a table of people, and says on stderr if its encoding was guessed."""
    table = open_table(read_bytes(file, MAX_SHEET_MB << 20), encoding)
    decoded = table.sheet.decoded
    if decoded and (
        note := decoded.note(str(file), "give it again with --encoding, such as --encoding cp1254")
    ):
        click.echo(printable(f"Note: {note}"), err=True)
    return table


def _read_column(table: PeopleTable, text: str) -> tuple[Detail, int | None]:
    name, equals, heading = text.partition("=")
    if not equals:
        raise InputError(f"--column takes DETAIL=HEADING, such as team=Groups, not {text!r:.60}.")
    detail = next((each for each in DETAILS if each == name.strip()), None)
    if not detail:
        raise unknown("detail", name, DETAILS)
    return detail, table.column_called(heading) if heading.strip() else None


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
@click.option("--domain", default="", help="Turns logins into addresses, such as example.org.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="DETAIL=HEADING",
    help=f"Where to read one of {', '.join(DETAILS)}. With no heading, it is not read.",
)
@click.option("--team", "teams", multiple=True, metavar="GROUP", help="A group that is a team. Name each.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@data_option
@json_option
def import_file(
    slug: str,
    file: Path,
    remove_missing: bool,
    encoding: str | None,
    domain: str,
    columns: tuple[str, ...],
    teams: tuple[str, ...],
    dry_run: bool,
    data: Path,
    as_json: bool,
) -> None:
    """Import or update a class list: a learning platform's export, or any CSV or xlsx file with addresses.

    It says which column it took for what. --domain, --column and --team are remembered for the next file.

    \b
    Example:
      judge roster import summer class.csv
    """
    db, contest = open_contest(data, slug)
    reports: list[ImportReport] = []

    def change(db: Database, contest: Contest, actor: str) -> ChangeResult:
        report, result = class_list.import_list(db, contest, actor, listed, remove_missing)
        reports.append(report)
        if dry_run:
            raise _DryRun
        return result

    try:
        table = table_at(file, encoding)
        choices = ListChoices(dict(_read_column(table, each) for each in columns), set(teams) or None, domain)
        listed = ClassList(table, contest.config.team_size, places.habits(db, contest.id), choices)
        for note in listed.notes():
            click.echo(printable(note), err=as_json)
        with suppress(_DryRun):
            changes.make_at_once(db, contest, ACTOR, change)
    except NeedsDomain as error:
        raise InputError(printable(f"{file}: {error} Add it with --domain.")) from error
    except InputError as error:
        raise InputError(printable(f"{file}: {error} Nothing was imported.")) from error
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
    print_csv(enrolment.links_as_csv(found), is_for_spreadsheets=True)
