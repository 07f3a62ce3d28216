"""Reads a class list, as spreadsheets and learning platforms save it."""

import re
from collections.abc import Mapping, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from judge.courses.columns import PeopleTable
from judge.courses.groups import Group, groups_in, sort_groups
from judge.courses.headings import DETAILS, Detail, heading_key, meaning_of
from judge.errors import InputError
from judge.people.accounts import MAX_PERSON_NAME, read_email
from judge.store.places import ListHabits
from judge.text.names import MAX_NAME
from judge.text.sheets import read_sheets

MAX_PEOPLE = 5000
_LIMITS = {"name": MAX_PERSON_NAME, "id": 60, "team": MAX_NAME}
_NAMED = 20
# The logins of the students that platforms make up, for a teacher to see the course as a student does.
_MADE_UP = re.compile(r"(?i)[0-9a-f]{32,}|.+_previewuser|(demo|test)[._]?student[\w.-]*")


class ListedPerson(NamedTuple):
    row: int
    email: str
    name: str
    student_id: str
    team: str | None  # None if the file has no teams


class NeedsDomain(InputError):
    pass


class ListChoices(NamedTuple):
    """What the teacher says about a file. All else is as they said before, or is guessed."""

    columns: Mapping[Detail, int | None] = {}  # None for a detail that is not to be read
    teams: Set[str] | None = None  # the groups that are teams
    domain: str = ""


def open_table(data: bytes, encoding: str | None = None) -> PeopleTable:
    """A file's table. Of a workbook, the first sheet that has addresses."""
    tables = [PeopleTable(sheet) for sheet in read_sheets(data, encoding) if sheet.rows]
    if not tables:
        raise InputError("The file is empty.")
    with_addresses = (
        each for each in tables if any("@" in "".join(each.sheet.rows[row]) for row in each.sample)
    )
    return next(with_addresses, tables[0])


def read_domain(typed: str) -> str:
    domain = typed.strip().removeprefix("@")
    try:
        return read_email(f"login@{domain}").partition("@")[2] if domain else ""
    except InputError:
        raise InputError(f"{typed!r:.100} is not a domain such as example.org.") from None


class ClassList:
    """A table, read with a teacher's choices. Only `people` refuses a file, so choices can be offered."""

    def __init__(self, table: PeopleTable, team_size: int, habits: ListHabits, choices: ListChoices) -> None:
        self.table = table
        self._team_size = team_size
        self._earlier = habits
        self._choices = choices
        self.domain = read_domain(choices.domain) or habits.domain
        self._chosen = choices.columns
        self.columns = table.columns(habits.meanings, self._chosen)
        if team_size == 1 and "team" not in self._chosen and self._has_groups:
            del self.columns["team"]

    def cell(self, row: int, detail: Detail) -> str:
        return self.table.text(row, self.columns.get(detail))

    def address_in(self, row: int) -> str:
        """A row's address or login, as it is written. Brightspace puts a # before it."""
        return re.sub(r"^#|^mailto:|^[^<@]*<(.*)>$", r"\1", self.cell(row, "email"))

    def id_in(self, row: int) -> str:
        return self.cell(row, "id").lstrip("#'")

    def label_of(self, row: int) -> str:
        """A row's number, and what it begins with."""
        words = (self.table.text(row, column) for column in range(self.table.width))
        return f"row {row + 1} ({next(filter(None, words), ''):.50})"

    def is_person(self, row: int) -> bool:
        address = self.address_in(row)
        if "@" not in address and _MADE_UP.fullmatch(address):
            return False
        is_login = bool(re.fullmatch(r"\w\S*", address))
        return "@" in address or is_login or bool(re.search(r"\d", self.id_in(row)))

    @cached_property
    def rows(self) -> list[int]:
        return list(filter(self.is_person, self.table.body()))

    @cached_property
    def has_logins(self) -> bool:
        """Whether a word without an @ is a login, and not a mistyped address."""
        if "email" not in self.columns:
            return False
        is_headed_so = meaning_of(self.table.headings[self.columns["email"]]) == "login"
        plain = [each for each in map(self.address_in, self.rows) if each and "@" not in each]
        return bool(plain) and (is_headed_so or 2 * len(plain) > len(self.rows))

    # Teams

    @property
    def _has_groups(self) -> bool:
        """Whether the column of teams may have other groups too."""
        return "team" in self.columns and meaning_of(self.table.headings[self.columns["team"]]) != "team"

    @cached_property
    def _memberships(self) -> list[list[str]]:
        return [groups_in(self.cell(row, "team")) for row in self.rows] if self._has_groups else []

    @cached_property
    def groups(self) -> list[Group]:
        memberships = self._memberships
        known = self._earlier.teams
        if (teams := self._choices.teams) is not None:
            known = {name: name in teams for names in memberships for name in names}
            if absent := sorted(teams - known.keys()):
                raise InputError(f"Nobody is in a group called {absent[0]!r:.60}.")
        return sort_groups(memberships, self._team_size, known)

    @cached_property
    def _teams(self) -> set[str]:
        return {each.name for each in self.groups if each.is_team}

    def _team_in(self, row: int) -> str | None:
        if not self._has_groups:
            return self.cell(row, "team") if "team" in self.columns else None
        own = [each for each in groups_in(self.cell(row, "team")) if each in self._teams]
        if len(own) > 1:
            raise InputError(f"This person is in {own[0]} and in {own[1]}. Only one of those can be a team.")
        return "".join(own) if self._teams else None

    # People

    @cached_property
    def people(self) -> list[ListedPerson]:
        if "email" not in self.columns:
            raise InputError("The list has no column of addresses or logins. Head one email, or choose one.")
        if self.has_logins and not self.domain:
            login = next(each for each in map(self.address_in, self.rows) if each and "@" not in each)
            raise NeedsDomain(
                f"The list has logins, such as {login!r:.60}. They need a domain to become addresses."
            )
        if not self.rows:
            raise InputError("There is nobody below the list's header.")
        if len(set(map(self.address_in, self.rows))) > MAX_PEOPLE:
            raise InputError(f"The list is too long: the limit is {MAX_PEOPLE:,} people.")
        people: dict[str, ListedPerson] = {}
        by_id: dict[str, ListedPerson] = {}
        for row in self.rows:
            try:
                person = self._person(row)
                twin = people.get(person.email) or by_id.get(person.student_id)
                if twin and twin[1:] != person[1:]:
                    what = f"address {twin.email}" if twin.email == person.email else f"id {twin.student_id}"
                    raise InputError(f"The {what} is also in row {twin.row}, with other details.")
            except InputError as error:
                raise InputError(f"Row {row + 1}: {error}") from error
            people.setdefault(person.email, person)
            if person.student_id:
                by_id[person.student_id] = person
        return list(people.values())

    def check_width(self, row: int) -> None:
        sheet = self.table.sheet
        if sheet.delimiter and "".join(sheet.rows[row][self.table.width :]).strip():
            raise InputError(
                f"It has more cells than the header. Put quotes around a cell with {sheet.delimiter!r}."
            )

    def _person(self, row: int) -> ListedPerson:
        self.check_width(row)
        address = self.address_in(row)
        if not address:
            raise InputError("It has no e-mail address.")
        if self.has_logins and "@" not in address:
            address += f"@{self.domain}"
        person = ListedPerson(
            row + 1, read_email(address), self.name_in(row), self.id_in(row), self._team_in(row)
        )
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.student_id, re.IGNORECASE):
            raise InputError(
                f"A spreadsheet has rounded the id to {person.student_id}. Format that column as text."
            )
        for (what, limit), text in zip(_LIMITS.items(), person[2:], strict=True):
            if len(text or "") > limit:
                raise InputError(f"The {what} is too long: the limit is {limit} characters.")
        return person

    @cached_property
    def _has_last_names_first(self) -> bool:
        return 2 * sum(self.cell(row, "name").count(",") == 1 for row in self.rows) > len(self.rows)

    def name_in(self, row: int) -> str:
        name = self.cell(row, "name")
        if self._has_last_names_first and name.count(",") == 1:
            last, _, first = name.partition(",")
            return f"{first.strip()} {last.strip()}".strip()
        return name or f"{self.cell(row, 'first')} {self.cell(row, 'last')}".strip()

    # What to say, and what to remember

    def notes(self) -> list[str]:
        """What was taken for what, and what was left out."""
        headings = self.table.headings
        taken = [
            f"{title.lower()} from “{headings[self.columns[key]]:.60}”"
            for key, title in DETAILS.items()
            if key in self.columns
        ]
        notes = [f"Taken: {', '.join(taken)}."] if taken else []
        if self.has_logins and self.domain:
            notes.append(f"Logins become addresses at {self.domain}.")
        unread = [
            each
            for column, each in enumerate(headings)
            if self.table.is_named[column] and column not in self.columns.values()
        ]
        if unread:
            notes.append(f"These columns are not read: {_some_of([each[:50] for each in unread])}.")
        if left_out := sorted(set(self.table.body()) - set(self.rows)):
            labels = [self.label_of(row) for row in left_out[: _NAMED + 1]]
            notes.append(f"Rows without a real person's address are left out: {_some_of(labels)}.")
        if others := [each.name[:60] for each in self.groups if not each.is_team]:
            notes.append(f"These groups are not taken for teams: {_some_of(others)}.")
        return notes

    def habits(self) -> ListHabits:
        """The earlier habits, with those of these choices that differ from what would have been taken."""
        earlier = self._earlier
        keys = list(map(heading_key, self.table.headings))
        meanings = dict(earlier.meanings)
        try:
            usual = ClassList(self.table, self._team_size, earlier, ListChoices()).columns
        except InputError:
            usual = {}
        changed = {detail: column for detail, column in self._chosen.items() if column != usual.get(detail)}
        meanings |= {keys[usual[detail]]: "" for detail in changed if detail in usual}
        meanings |= {keys[column]: detail for detail, column in changed.items() if column is not None}
        teams = earlier.teams
        if self.groups != sort_groups(self._memberships, self._team_size, earlier.teams):
            teams = {each.name: each.is_team for each in self.groups}
        return ListHabits(meanings, teams, self.domain)


def _some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED]) + (" and more" if len(names) > _NAMED else "")
