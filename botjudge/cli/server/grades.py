"""judge contest grades"""

import sys
from pathlib import Path

import click
import msgspec

from botjudge.cli.options import data_option, json_option
from botjudge.cli.output import print_csv, print_json, printable
from botjudge.cli.server.opening import open_contest
from botjudge.cli.server.roster import table_at
from judge.contests.contest import Contest
from judge.contests.people.baselines import cautions_on_marks
from judge.courses import grades
from judge.courses.gradebook import Gradebook
from judge.errors import InputError
from judge.store import Database


@click.command("grades")
@click.argument("slug")
@click.option(
    "--into",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="GRADEBOOK",
    help="A learning platform's export, as CSV or xlsx. It is printed with the marks in --column.",
)
@click.option("--column", metavar="NAME", help="That column's heading, the start of it, or its letter.")
@click.option("--encoding", metavar="NAME", help="Of GRADEBOOK, if it is not Unicode. [default: a guess]")
@click.option("--xlsx", "as_xlsx", is_flag=True, help="Print a workbook, in which ids keep their zeros.")
@data_option
@json_option
def print_grades(
    slug: str,
    into: Path | None,
    column: str | None,
    encoding: str | None,
    as_xlsx: bool,
    data: Path,
    as_json: bool,
) -> None:
    """Print, as CSV, a row for everyone who is listed or has entered. It shows hidden results too.

    With --into, print that gradebook with one column filled, and say on stderr who did not match.

    \b
    Example:
      judge contest grades summer > grades.csv
    """
    if sum((bool(into), as_xlsx, as_json)) > 1:
        raise InputError("Give only one of --into, --xlsx and --json.")
    if not into and (column or encoding):
        raise InputError("--column and --encoding need a gradebook. Name it with --into.")
    db, contest = open_contest(data, slug)
    if into:
        _print_gradebook(db, contest, into, column, encoding)
        return
    rows = grades.grades(db, contest)
    if not all(each.final for each in rows):
        click.echo("Note: not all results are final, so ranks, records and marks can still change.", err=True)
    for caution in cautions_on_marks(db, contest):
        click.echo(printable(f"Note: {caution}"), err=True)
    if as_json:
        print_json({"grades": msgspec.to_builtins(rows)})
    elif as_xlsx:
        _print_workbook(grades.as_xlsx(rows))
    else:
        print_csv(grades.as_csv(rows), is_for_spreadsheets=True)


def _print_workbook(data: bytes) -> None:
    if sys.stdout.isatty():
        raise InputError("A workbook is no text for a terminal. Send it to a file, as with > grades.xlsx.")
    click.echo(data, nl=False)


def _print_gradebook(
    db: Database, contest: Contest, file: Path, column: str | None, encoding: str | None
) -> None:
    try:
        book = Gradebook(db, contest, table_at(file, encoding))
        if not column:
            headings = ", ".join(repr(book.table.headings[each][:60]) for each in book.open_columns[:40])
            raise InputError(
                f"Choose one of its columns with --column: {headings or 'it has none for marks'}."
            )
        filling = book.filling(book.table.column_called(column))
        filled = book.filled(filling)
    except InputError as error:
        raise InputError(printable(f"{file}: {error}")) from error
    if not book.table.sheet.decoded:
        _print_workbook(filled)
    elif sys.stdout.isatty():
        print_csv(filled.decode(book.table.sheet.decoded.encoding, "replace"))
    else:
        click.echo(filled, nl=False)
    for note in filling.notes:
        click.echo(printable("\n  ".join([note.text, *(" ".join(each) for each in note.items)])), err=True)
