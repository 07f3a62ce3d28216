"""Two uploads, compared line by line."""

import time
from collections.abc import Iterator
from difflib import Match, SequenceMatcher
from typing import Literal, NamedTuple

from submissions import Source

MAX_LINES = 20_000  # of one file
MAX_ROWS = 5000  # of all that is shown
_SEARCH_S = 1.0


class DiffRow(NamedTuple):
    kind: Literal["same", "removed", "added", "gap"]
    old: int | None = None
    new: int | None = None
    text: str = ""


class FileDiff(NamedTuple):
    name: str
    rows: list[DiffRow]
    note: str = ""


class _Matcher(SequenceMatcher[str]):
    """A matcher with a deadline, since difflib can take cubic time.

    After the deadline, what is left counts as replaced.
    """

    deadline = 0.0

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        is_late = time.monotonic() > self.deadline
        return Match(alo, blo, 0) if is_late else super().find_longest_match(alo, ahi, blo, bhi)


def _rows(old: list[str], new: list[str], deadline: float) -> Iterator[DiffRow]:
    matcher = _Matcher(None, old, new)
    matcher.deadline = deadline
    for index, group in enumerate(matcher.get_grouped_opcodes()):
        if index:
            yield DiffRow("gap")
        for kind, start, end, new_start, new_end in group:
            if kind == "equal":
                shift = new_start - start
                yield from (DiffRow("same", at + 1, at + shift + 1, old[at]) for at in range(start, end))
            else:
                yield from (DiffRow("removed", at + 1, None, old[at]) for at in range(start, end))
                yield from (DiffRow("added", None, at + 1, new[at]) for at in range(new_start, new_end))


def _lines(data: bytes) -> list[str]:
    return [line.decode(errors="replace") for line in data.splitlines()]


def differences(old: Source, new: Source) -> list[FileDiff]:
    """The files that differ."""
    before, after = (
        {**each.files, **{k: v.digest for k, v in each.attachments.items()}} for each in (old, new)
    )
    if len(before) == len(after) == 1:  # a lone file's name only follows its language
        before = dict(zip(after, before.values(), strict=True))
    found = []
    room = MAX_ROWS
    deadline = time.monotonic() + _SEARCH_S
    for name in sorted(before | after):
        if before.get(name) == after.get(name):
            continue
        if name not in before:
            note = "It is new."
        elif name not in after:
            note = "It is gone."
        else:
            note = ""
        texts = [side.get(name, b"") for side in (before, after)]
        sides = [_lines(each) for each in texts if isinstance(each, bytes) and b"\0" not in each]
        if len(sides) < 2 or max(map(len, sides)) > MAX_LINES:
            found.append(FileDiff(name, [], note or "It differs, and is not text or is too long to compare."))
            continue
        rows = list(_rows(sides[0], sides[1], deadline))
        if len(rows) > room:
            note = f"{note} The rest is left out, since a page shows {MAX_ROWS:,} lines."
        elif not rows:
            note = note or "Only its line endings differ."
        found.append(FileDiff(name, rows[:room], note.strip()))
        room = max(room - len(rows), 0)
    return found
