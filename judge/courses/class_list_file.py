"""Reads a class list from CSV, as spreadsheets and learning platforms save it."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from judge.errors import InputError
from judge.people.accounts import MAX_PERSON_NAME, read_email
from judge.text.names import MAX_NAME, name_key, plain_line
from judge.text.validation import check_size, unknown
from submissions.text import CODE_PAGES, Decoded, decode, known_encoding

MAX_PEOPLE = 5000
ENCODINGS = CODE_PAGES | {"mac-roman": "Western European, on an old Mac", "cp850": "Western European, in DOS"}
_HEADER_WITHIN = 50  # rows
_HEADINGS = {  # without spaces or punctuation. Of several in one file, the earliest here is read
    "email": "email emailaddress mail mailaddress studentemail primaryemail emailadresse courriel"
    " sisloginid loginid username",
    "name": "name fullname studentname student displayname",
    "first": "firstname givenname first forename vorname prénom",
    "last": "lastname surname familyname last nachname nom",
    "id": "studentid studentnumber studentno idnumber sisuserid sisid orgdefinedid matriculationnumber"
    " matrikelnummer id",
    "team": "team teamname teamnumber teamid",
    "group": "group groupname groups",
}
_LIMITS = {"name": MAX_PERSON_NAME, "id": 60, "team": MAX_NAME}


class ListedPerson(NamedTuple):
    row: int
    email: str
    name: str
    student_id: str
    team: str | None  # None if the file has no such column


class ClassList(NamedTuple):
    people: list[ListedPerson]
    ignored: list[str]  # the headings of the columns that were not read

    def as_text(self) -> str:
        """The class list as CSV, with only the columns that were read."""
        text = io.StringIO()
        width = 3 if self.people[0].team is None else 4
        headings = ("email", "name", "id", "team")
        writer = csv.writer(text)
        writer.writerow(headings[:width])
        writer.writerows(each[1 : 1 + width] for each in self.people)
        return text.getvalue()


def decode_class_list(data: bytes, encoding: str | None) -> Decoded:
    """Decodes a class list's bytes. `encoding` replaces the guess for a file that is not Unicode."""
    check_size(data)
    codec = encoding and known_encoding(encoding)
    if encoding and not codec:
        raise unknown("encoding", encoding, ENCODINGS)
    decoded = decode(data, codec)
    if codec and decoded.bad_lines:
        raise InputError(
            f"Line {decoded.bad_lines[0]} is not in {decoded.encoding}. Choose another encoding."
        )
    return decoded


def read_class_list(text: str, has_teams: bool) -> ClassList:
    """Reads a class list.

    Without `has_teams`, a column of groups is taken for tutorial groups, and is not read.
    """
    if text.startswith(("PK\x03\x04", "ÐÏ")) or "\0" in text[:200]:
        raise InputError("This is a workbook or another binary file. Save the list as CSV.")
    delimiter, start, header = _find_header(text)
    columns = _columns(header, has_teams)
    people: dict[str, ListedPerson] = {}
    by_id: dict[str, ListedPerson] = {}
    for number, cells in _rows(text, delimiter):
        if number <= start or not any(cells) or cells == header:
            continue
        try:
            if header and any(cells[len(header) :]):
                raise InputError(
                    f"It has more cells than the header. Put quotes around a cell with {delimiter!r}."
                )
            person = _person(number, {key: "".join(cells[at : at + 1]) for key, at in columns.items()})
            twin = people.get(person.email) or by_id.get(person.student_id)
            if twin and twin[1:] != person[1:]:
                what = f"address {twin.email}" if twin.email == person.email else f"id {twin.student_id}"
                raise InputError(f"The {what} is also in row {twin.row}, with other details.")
        except InputError as error:
            raise InputError(f"Row {number}: {error}") from error
        people.setdefault(person.email, person)
        by_id |= {person.student_id: person} if person.student_id else {}
        if len(people) > MAX_PEOPLE:
            raise InputError(f"The list is too long: the limit is {MAX_PEOPLE:,} people.")
    if not people:
        raise InputError("There is nobody below the list's header.")
    ignored = [cell[:50] for at, cell in enumerate(header) if cell and at not in columns.values()]
    return ClassList(list(people.values()), ignored)


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        for number, cells in enumerate(reader, 1):
            # An unclosed quote would swallow the rows after it.
            if any(re.search(r"\n.*\w@\w", cell) and delimiter in cell for cell in cells):
                raise csv.Error("a quote is not closed")
            yield number, [plain_line(cell) for cell in cells]
    except csv.Error as error:
        raise InputError(f"The list cannot be read near row {max(number, 1)}: {error}.") from error


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", name_key(cell))


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The delimiter, and the header with its row. A bare column of addresses has none."""
    found = []
    wanted = set(_HEADINGS["email"].split())
    for delimiter in ",;\t|":
        with suppress(InputError):
            for number, cells in _rows(text, delimiter):
                if number > _HEADER_WITHIN:
                    break
                if wanted & set(map(_heading, cells)) and not any("@" in cell for cell in cells):
                    found.append((delimiter, number, cells))
                    break
    if found:
        return max(found, key=lambda each: len(each[2]))
    if re.match(r"\s*[^\s,;]+@[^\s,;]+[ \t]*(\n|$)", text):
        return "\0", 0, []
    raise InputError(
        "The list has no column of addresses. It needs a header with email, and perhaps name, team and id."
    )


def _columns(header: list[str], has_teams: bool) -> dict[str, int]:
    headings = list(map(_heading, header)) or ["email"]
    columns = {}
    for key, known in _HEADINGS.items():
        if heading := next((each for each in known.split() if each in headings), None):
            if headings.count(heading) > 1:
                raise InputError(f"Two columns are headed {header[headings.index(heading)]!r}. Rename one.")
            columns[key] = headings.index(heading)
    if (group := columns.pop("group", None)) is not None and has_teams:
        columns.setdefault("team", group)
    if "name" in columns and ("first" in columns) != ("last" in columns):  # it is the other half
        columns["last" if "first" in columns else "first"] = columns.pop("name")
    return columns


def _person(number: int, cells: dict[str, str]) -> ListedPerson:
    if not cells["email"]:
        raise InputError("It has no e-mail address.")
    cells["name"] = cells.get("name") or f"{cells.get('first', '')} {cells.get('last', '')}".strip()
    # ="007" and '007 are how spreadsheets are made to keep leading zeros.
    cells["id"] = re.sub(r"""^="(.*)"$|^'(.*)""", r"\1\2", cells.get("id", ""))
    if re.fullmatch(r"\d[.,]\d+E\+\d+", cells["id"], re.IGNORECASE):
        raise InputError(f"A spreadsheet has rounded the id to {cells['id']}. Format that column as text.")
    for key, limit in _LIMITS.items():
        if len(cells.get(key, "")) > limit:
            raise InputError(f"The {key} is too long: the limit is {limit} characters.")
    email = read_email(re.sub(r"^mailto:|^[^<@]*<(.*)>$", r"\1", cells["email"]))
    return ListedPerson(number, email, cells["name"], cells["id"], cells.get("team"))
