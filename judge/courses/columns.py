"""Finds the people in a table: its header, and which column has which detail.

What the teacher has chosen comes first, then what the headings say, and then what the cells look like.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import takewhile

from judge.courses.headings import DETAILS, Detail, Meaning, heading_key, meaning_of, preference
from judge.errors import InputError
from judge.text.names import name_key, plain_line
from judge.text.sheets import Sheet
from judge.text.spreadsheets import as_typed
from judge.text.validation import unknown

MAX_COLUMNS = 2000

_HEADER_WITHIN = 50  # rows
_SAMPLE = 200  # rows, by which a column is judged
_HAS_ADDRESS = re.compile(r"\S@\S")
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+|[^<@]*<[^\s@]+@[^\s@]+>")
_LOGIN = re.compile(r"#?(?=.*[a-z])[a-z0-9][a-z0-9._-]+")
_ID = re.compile(r"[#']?(?:0\d\d|[A-Za-z]{0,4}-?\d{4,}[A-Za-z]?)")
_RUNNING_NUMBER = re.compile(r"(?i)(participant|teilnehmer)\D{0,5}\d+")  # as in Moodle's grading worksheets
_NAME = re.compile(r"[^\d@_/()]+")
_NUMBER = re.compile(r"[-+]?[\d.,]+ ?%?")


def letter_of(column: int) -> str:
    """A column's name in a spreadsheet: A to Z, then AA."""
    before, last = divmod(column, 26)
    return (letter_of(before - 1) if before else "") + chr(ord("A") + last)


class PeopleTable:
    """A sheet with its header found. Rows and columns are counted from 0."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.header = self._find_header()  # -1 if it has none
        top = sheet.rows[self.header] if self.header >= 0 else []
        self.width = len(top) or max(map(len, sheet.rows), default=0)
        if self.width > MAX_COLUMNS:
            raise InputError(f"The table is too wide: the limit is {MAX_COLUMNS:,} columns.")
        named = [plain_line(cell[:1000]) for cell in top] or [""] * self.width
        self.headings = [each or f"Column {letter_of(column)}" for column, each in enumerate(named)]
        self.is_named = list(map(bool, named))

    def text(self, row: int, column: int | None) -> str:
        return "" if column is None else as_typed(plain_line(self.sheet.cell(row, column)[:2000]))

    def body(self) -> Iterator[int]:
        """The rows below the header, but for empty ones and repeats of it."""
        rows = self.sheet.rows
        for row in range(self.header + 1, len(rows)):
            if "".join(rows[row]).strip() and (self.header < 0 or rows[row] != rows[self.header]):
                yield row

    def _find_header(self) -> int:
        top = [[cell[:200].strip() for cell in row[:MAX_COLUMNS]] for row in self.sheet.rows[:_HEADER_WITHIN]]

        def has_no_address(cells: list[str]) -> bool:
            return not any(map(_HAS_ADDRESS.search, cells))

        def merit(row: int) -> tuple[int, int]:
            known = sum(meaning_of(cell) is not None for cell in top[row])
            return known, sum(bool(cell) and not _NUMBER.fullmatch(cell) for cell in top[row])

        # A title above the header may have the teacher's address.
        says_address = [
            row
            for row, cells in enumerate(top)
            if has_no_address(cells) and {"email", "login"} & set(map(meaning_of, cells))
        ]
        above_the_people = range(len(list(takewhile(has_no_address, top))))
        candidates = says_address or [row for row in above_the_people if any(top[row])]
        return max(candidates, key=merit, default=-1)

    def column_called(self, name: str) -> int:
        """The column with this heading, or else with a heading that begins so, or with this letter."""
        key = name_key(name)
        keys = list(map(name_key, self.headings))
        same = [column for column, each in enumerate(keys) if each == key]
        longer = [column for column, each in enumerate(keys) if re.match(rf"{re.escape(key)}\W", each)]
        lettered = [column for column in range(self.width) if letter_of(column) == name.strip()]
        begun = [column for column, each in enumerate(keys) if each.startswith(key)]
        found = same or longer or lettered or begun
        if not key or not found:
            raise unknown("column", name, self.headings)
        if len(found) > 1:
            named = " and ".join(f"{letter_of(each)} ({self.headings[each]:.60})" for each in found[:5])
            raise InputError(f"{name!r:.60} may mean the columns {named}. Name one by its letter.")
        return found[0]

    # Which column has what

    def columns(self, meanings: Mapping[str, str], chosen: Mapping[Detail, int | None]) -> dict[Detail, int]:
        """Each detail's column. `meanings` are a teacher's earlier choices, by the key of a heading."""
        found = {detail: column for detail, column in chosen.items() if column is not None}
        if len(set(found.values())) < len(found):
            raise InputError("One column is chosen for two details.")
        for column, heading in enumerate(self.headings):
            for detail in DETAILS.keys() - chosen.keys():
                if meanings.get(heading_key(heading)) == detail and column not in found.values():
                    found.setdefault(detail, column)
        settled = {*chosen, *found}
        free = [
            column
            for column, heading in enumerate(self.headings)
            if column not in found.values() and heading_key(heading) not in meanings
        ]
        if "name" in found:
            settled |= {"first", "last"}
        elif found.keys() & {"first", "last"}:
            settled.add("name")
        guessed = _Guess(self, free, found.get("email")).columns(DETAILS.keys() - settled)
        return guessed | found

    @cached_property
    def sample(self) -> list[int]:
        """Some rows that seem to be people: those with an address, if any has one."""
        rows = [row for row, _ in zip(self.body(), range(_SAMPLE), strict=False)]
        with_address = [row for row in rows if any(map(_HAS_ADDRESS.search, self.sheet.rows[row]))]
        return with_address or rows


class _Guess:
    def __init__(self, table: PeopleTable, free: list[int], email: int | None) -> None:
        self._table = table
        self._free = free
        self._email = email

    def columns(self, wanted: set[Detail]) -> dict[Detail, int]:
        found: dict[Detail, int | None] = {}
        if "email" in wanted:
            found["email"] = self._email = self._take(self._addresses())
        for detail in ("name", "first", "last", "id"):
            if detail in wanted:
                found[detail] = self._take(self._headed(detail))
        if "team" in wanted:
            found["team"] = self._take(self._headed("team") or self._headed("group"))
        if "id" in wanted and found["id"] is None:
            found["id"] = self._take(self._unheaded(lambda column: self._are_unique(column, _ID)))
        known = {detail: column for detail, column in found.items() if column is not None}
        if wanted >= {"name", "first", "last"}:
            return self._with_names(known)
        return known

    def _take(self, candidates: Sequence[int]) -> int | None:
        if not candidates:
            return None
        self._free.remove(candidates[0])
        return candidates[0]

    def _cells(self, column: int) -> list[str]:
        return list(filter(None, (self._table.text(row, column) for row in self._table.sample)))

    def _share(self, column: int, pattern: re.Pattern[str]) -> float:
        matching = sum(bool(pattern.fullmatch(cell)) for cell in self._cells(column))
        return matching / max(len(self._table.sample), 1)

    def _are_unique(self, column: int, pattern: re.Pattern[str]) -> bool:
        cells = self._cells(column)
        return self._share(column, pattern) > 0.5 and len(set(cells)) >= 0.9 * len(cells)

    def _headed(self, meaning: Meaning) -> list[int]:
        """The free columns whose headings mean this, the best first."""
        headings = self._table.headings
        found = [column for column in self._free if meaning_of(headings[column]) == meaning]
        if meaning == "id":
            found = [column for column in found if self._share(column, _RUNNING_NUMBER) < 1]
        found.sort(key=lambda column: (not self._cells(column), preference(headings[column])))
        if len(found) > 1 and heading_key(headings[found[0]]) == heading_key(headings[found[1]]):
            raise InputError(f"Two columns are headed {headings[found[0]]!r:.60}. Rename one, or choose one.")
        return found

    def _unheaded(self, suits: Callable[[int], bool]) -> list[int]:
        """The free columns that suit, among those whose headings say nothing that is known."""
        return [each for each in self._free if not meaning_of(self._table.headings[each]) and suits(each)]

    def _addresses(self) -> list[int]:
        headed = [*self._headed("email"), *self._headed("login")]
        others = [column for column in self._free if column not in headed]
        with_addresses = [column for column in (*headed, *others) if self._share(column, _ADDRESS) > 0.5]
        with_anything = [column for column in headed if self._cells(column)]
        return (
            with_addresses
            or with_anything
            or self._unheaded(lambda column: self._are_unique(column, _LOGIN))
            or headed
        )

    def _with_names(self, found: dict[Detail, int]) -> dict[Detail, int]:
        if "name" in found and ("first" in found) != ("last" in found):  # it is the other half
            found["last" if "first" in found else "first"] = found.pop("name")
        if found.keys() & {"name", "first", "last"}:
            return found
        names = self._unheaded(self._are_names)
        if not names:
            return found
        one = names[0]
        is_whole = self._share(one, re.compile(r".+[, ].+")) > 0.6
        if is_whole or one + 1 not in names:
            return found | {"name": one}
        first, last = sorted((one, one + 1), key=lambda column: -self._leads(column))
        return found | {"first": first, "last": last}

    def _are_names(self, column: int) -> bool:
        cells = self._cells(column)
        return self._share(column, _NAME) > 0.8 and len(set(cells)) > len(cells) / 2 and "#" not in cells

    def _leads(self, column: int) -> int:
        """How many people's addresses begin as their cell in this column does, which first names often do."""
        text = self._table.text
        pairs = ((name_key(text(row, column)), text(row, self._email).lower()) for row in self._table.sample)
        return sum(bool(name) and address.startswith(name[0]) for name, address in pairs)
