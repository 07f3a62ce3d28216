"""Puts the marks into a column of a learning platform's own export."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from judge.contests.contest import Contest
from judge.contests.effects import Effect
from judge.contests.people.baselines import missing_for_marks
from judge.courses.class_list_file import ClassList, ListChoices
from judge.courses.columns import PeopleTable
from judge.courses.grades import Grade, grades
from judge.courses.headings import meaning_of
from judge.errors import InputError
from judge.people.accounts import tidy_email
from judge.store import Database, places
from judge.text.names import name_key
from judge.text.words import plural

_EXCUSED = "EX"  # in Canvas. A number in its place would take the excuse back


class Filling(NamedTuple):
    """A column's marks by row, and what the teacher should know of them."""

    column: int
    marks: dict[int, float]
    notes: list[Effect]


class Gradebook:
    """An export whose rows are matched with a contest's people: by address, by login, or else by id."""

    def __init__(self, db: Database, contest: Contest, table: PeopleTable) -> None:
        if missing := missing_for_marks(db, contest):
            raise InputError(
                f"The marks count games against {missing[0]!r:.70}, which is no baseline."
                " Add that baseline, or edit the marks."
            )
        self.table = table
        self._list = ClassList(table, 1, places.habits(db, contest.id), ListChoices())
        if not self._list.columns.keys() & {"email", "id"}:
            raise InputError("The gradebook has no column of addresses, logins or ids. Export it with one.")
        self._grades = grades(db, contest)
        # Anyone can type an address, so one that is neither listed nor confirmed stands for nobody.
        known = [each for each in self._grades if each.listed or each.confirmed]
        self._by_address = {each.email: each for each in known}
        self._by_login = _by_unique_key((each.email.partition("@")[0], each) for each in known)
        self._by_id = _by_unique_key((_id_key(each.id), each) for each in known)
        self._matched: dict[int, Grade] = {}
        self._strangers: list[tuple[str, str]] = []  # the rows that are nobody's here, each with a remark
        for row in self._list.rows:
            self._match(row)
        if not self._matched:
            raise InputError(
                "No row of the gradebook matches anyone in this contest, by address, login or id."
            )

    def _match(self, row: int) -> None:
        try:
            self._list.check_width(row)
        except InputError as error:
            raise InputError(f"Row {row + 1}: {error}") from error
        address = tidy_email(self._list.address_in(row))
        if "@" in address:
            by_address = self._by_address.get(address)
        elif self._list.domain:
            by_address = self._by_address.get(f"{address}@{self._list.domain}")
        else:
            by_address = self._by_login.get(address)
        by_id = self._by_id.get(_id_key(self._list.id_in(row)))
        if by_address and by_id and by_address is not by_id:
            self._strangers.append(
                (self._list.label_of(row), f"is {by_address.email}, but has the id of {by_id.email}")
            )
        elif found := by_address or (None if self._has_another_name(row, by_id) else by_id):
            self._matched[row] = found
        else:
            self._strangers.append((self._list.label_of(row), address))

    def _has_another_name(self, row: int, listed: Grade | None) -> bool:
        """Whether a row's name shares no word with the listed one. Two kinds of id may be equal."""
        words = set(name_key(self._list.name_in(row)).split())
        listed_words = set(name_key(listed.name).split()) if listed else set()
        return bool(words and listed_words) and words.isdisjoint(listed_words)

    @property
    def open_columns(self) -> list[int]:
        """The columns that may take marks."""
        return list(filter(self._takes_marks, range(self.table.width)))

    def _takes_marks(self, column: int) -> bool:
        table = self.table
        if (
            not table.is_named[column]
            or column in self._list.columns.values()
            or meaning_of(table.headings[column])
        ):
            return False
        # Canvas writes "(read only)" under a total's heading, and Brightspace ends each row with a #.
        is_computed = any(cell.startswith("(") for cell in self._cells_above(column))
        return not is_computed and table.text(self._list.rows[0], column) != "#"

    def _cells_above(self, column: int) -> list[str]:
        """The cells between a column's heading and the first person."""
        return [self.table.text(row, column) for row in range(self.table.header + 1, self._list.rows[0])]

    def _most_in(self, column: int) -> float | None:
        """The points that a column allows, if its heading or a row below that says so."""
        stated = re.findall(r"(?i)(?:max ?points|pts): ?([\d.,]+)", self.table.headings[column])
        numbers = (_number_in(each) for each in (*stated, *self._cells_above(column)))
        return next((each for each in numbers if each is not None), None)

    def notes(self) -> list[Effect]:
        """All who get no mark, whichever column is filled."""
        present = {each.email for each in self._matched.values()}
        unmarked = [each for each in self._matched.values() if each.mark is None]
        groups = {
            "These rows match nobody in the contest, and stay as they are:": self._strangers,
            "These people are in the contest, and match no row:": [
                (each.email, each.name) for each in self._grades if each.email not in present
            ],
            "These people have no points, so their cells stay as they are:": [
                (each.email, each.state) for each in unmarked
            ],
        }
        notes = [Effect(text, tuple(items)) for text, items in groups.items() if items]
        if not all(each.final for each in self._matched.values()):
            notes.append(Effect("Not all results are final, so marks can still change."))
        return notes

    def filling(self, column: int) -> Filling:
        heading = self.table.headings[column]
        if column not in self.open_columns:
            raise InputError(
                f"The column {heading!r:.60} says who a row is, or is worked out. Choose one for marks."
            )
        marks = {row: each.mark for row, each in self._matched.items() if each.mark is not None}
        excused = [row for row in marks if self.table.text(row, column) == _EXCUSED]
        marks = {row: mark for row, mark in marks.items() if row not in excused}
        notes = [
            Effect(f"The column “{heading:.100}” is filled in for {plural(len(marks), 'person', 'people')}.")
        ]
        old = {row: self.table.text(row, column) for row in marks}
        replaced = [row for row in marks if old[row] not in ("", "-") and _number_in(old[row]) != marks[row]]
        if replaced:
            changes = tuple(
                (self._matched[row].email, f"{old[row]:.30} → {marks[row]:g}") for row in replaced
            )
            notes.append(Effect("These have something else there now, which is replaced:", changes))
        most = self._most_in(column)
        if most is not None and (over := [row for row, mark in marks.items() if mark > most]):
            above = tuple((self._matched[row].email, f"{marks[row]:g}") for row in over)
            notes.append(Effect(f"The column is out of {most:g}, and these marks are higher:", above))
        notes += self.notes()
        if excused:
            notes.append(
                Effect(
                    "These are excused, and stay so:",
                    tuple((self._list.label_of(row), "") for row in excused),
                )
            )
        return Filling(column, marks, notes)

    def filled(self, filling: Filling) -> bytes:
        return self.table.sheet.with_numbers(filling.column, filling.marks)


def _number_in(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if re.fullmatch(r"-?\d+([.,]\d+)?", cell) else None


def _id_key(id: str) -> str:
    """A spreadsheet may have dropped an id's first zeros."""
    return id.casefold().lstrip("0")


def _by_unique_key(pairs: Iterable[tuple[str, Grade]]) -> dict[str, Grade]:
    found = defaultdict(list)
    for key, grade in pairs:
        found[key].append(grade)
    return {key: each[0] for key, each in found.items() if key and len(each) == 1}
