"""Importing a class list. Its preview shows how the file was read, and takes corrections."""

import base64
from functools import partial

from flask import render_template, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct
from werkzeug.datastructures import FileStorage

from judge.contests.changes import ChangeResult, Unchanged
from judge.contests.contest import Contest
from judge.courses import class_list
from judge.courses.class_list_file import ClassList, ListChoices, open_table
from judge.courses.columns import PeopleTable, letter_of
from judge.courses.headings import DETAILS, Detail
from judge.errors import InputError
from judge.store import Database, places
from judge.text.sheets import ENCODINGS
from web.core.context import contest_at, db
from web.core.inputs import FormMarks, read_part
from web.desk import desk_routes
from web.desk.previews import make_change

routes = desk_routes("class_lists")

_NONE = "none"


class SheetFields(Struct):
    """A table of people. The page that answers sends the same file back."""

    file: FileStorage | None = None
    original: bytes = b""  # in place of the file, in base64
    encoding: str = ""

    def read(self) -> tuple[PeopleTable, str]:
        """The table, and its file in base64."""
        if not (data := self.file.read() if self.file else self.original):
            raise InputError("Choose a file that is not empty.")
        return open_table(data, self.encoding), base64.b64encode(data).decode()


class _ListImport(SheetFields):
    remove_missing: bool = False
    domain: str = ""
    # The letter of each detail's column.
    email_in: str = ""
    name_in: str = ""
    first_in: str = ""
    last_in: str = ""
    id_in: str = ""
    team_in: str = ""
    groups_of: str = ""  # the letter of the column whose groups `teams` were chosen from
    teams: list[str] = []

    def columns(self, table: PeopleTable) -> dict[Detail, int | None]:
        by_letter = {letter_of(column): column for column in range(table.width)}
        letters = {detail: getattr(self, f"{detail}_in") for detail in DETAILS}
        return {detail: by_letter.get(letter) for detail, letter in letters.items() if letter}


class _NothingToConfirm(Exception):
    pass


@routes.post("/contests/<slug>/desk/roster")
def import_list(slug: str, given: _ListImport) -> ResponseReturnValue:
    contest = contest_at(slug)
    table, original = given.read()
    teams = set(given.teams) if given.groups_of and given.groups_of == given.team_in else None
    choices = ListChoices(given.columns(table), teams, given.domain)
    marks = read_part(FormMarks)
    then = url_for("course.page", slug=slug)
    render = partial(_page, contest, table, choices, given, original)

    def change(db: Database, contest: Contest, actor: str) -> ChangeResult:
        listed = ClassList(table, contest.config.team_size, places.habits(db, contest.id), choices)
        _, result = class_list.import_list(db, contest, actor, listed, given.remove_missing)
        if isinstance(result, Unchanged) and (marks.look_again or not marks.approved):
            raise _NothingToConfirm
        return result

    carried = dict.fromkeys(_ListImport.__struct_fields__)  # the page has fields of its own for them
    try:
        return make_change(contest, change, then, carried=carried, render=render)
    except _NothingToConfirm:
        return render(then=then)
    except InputError as error:
        return render(then=then, error=f"{error} Nothing was imported."), 400


def _page(
    contest: Contest,
    table: PeopleTable,
    choices: ListChoices,
    given: _ListImport,
    original: str,
    **values: object,
) -> str:
    habits = places.habits(db(), contest.id)
    try:
        listed = ClassList(table, contest.config.team_size, habits, choices)
        reading = {"notes": listed.notes(), "groups": listed.groups, "has_logins": listed.has_logins}
        columns: dict[Detail, int | None] = dict(listed.columns)
    except InputError:  # the page says why, and shows the choices as they were made
        reading = {"notes": [], "groups": [], "has_logins": bool(given.domain)}
        columns = dict(choices.columns)
    letters = {detail: letter_of(column) for detail, column in columns.items() if column is not None}
    return render_template(
        "desk/courses/class_list.html",
        **values,
        **reading,
        **sheet_values(table, original),
        given=given,
        domain=given.domain or habits.domain,
        details=[(f"{detail}_in", title, letters.get(detail, _NONE)) for detail, title in DETAILS.items()],
        offered=[(_NONE, "None"), *((letter_of(each), title_of(table, each)) for each in range(table.width))],
        groups_of=letters.get("team"),
    )


def title_of(table: PeopleTable, column: int) -> str:
    """A column's heading, with a cell that shows what it has."""
    fullest = max(table.sample[:5], key=lambda row: sum(map(bool, table.sheet.rows[row])), default=None)
    example = "" if fullest is None else table.text(fullest, column)
    return f"{table.headings[column]:.60}: {example:.30}" if example else table.headings[column][:60]


def sheet_values(table: PeopleTable, original: str) -> dict[str, object]:
    """What `desk/courses/file.html` needs to send a file back, with a choice of encodings if it needs one."""
    decoded = table.sheet.decoded
    return {
        "original": original,
        "encoding": decoded.encoding if decoded and not decoded.is_unicode else None,
        "encoding_note": decoded and decoded.note("The file", "choose its encoding"),
        "encodings": [(name, f"{title} ({name})") for name, title in ENCODINGS.items()],
    }
