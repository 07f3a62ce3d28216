"""A pair as the lines that a page shows: its passages in rows, and its files in full."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple, TypeAlias

from judge.store.similarity import MarkedSource, Passage

MAX_ROWS = 3000  # of all passages
MAX_LINES = 10_000  # of one side's files
_MAX_CHARACTERS = 1_500_000  # of all passages, since many of them may be in one long line
_MAX_FILE_BYTES = 500_000  # no more of a file is searched
_CONTEXT_LINES = 2


class NumberedLine(NamedTuple):
    number: int
    text: str
    is_shared: bool


Row: TypeAlias = tuple[NumberedLine | None, NumberedLine | None]
Files: TypeAlias = dict[str, list[NumberedLine]]


class ShownPassage(NamedTuple):
    passage: Passage
    rows: list[Row]


def marked_files(marked: MarkedSource, files: Mapping[str, bytes]) -> Files:
    """The files that share anything."""
    shown = Files()
    for name, spans in marked.spans.items():
        lines = files[name][:_MAX_FILE_BYTES].decode(errors="replace").removesuffix("\n").split("\n")
        shared = {number for first, last in spans for number in range(first, last + 1)}
        shown[name] = [NumberedLine(number, text, number in shared) for number, text in enumerate(lines, 1)]
    return shown


def within_limit(files: Files) -> Files:
    room = MAX_LINES
    shown = Files()
    for name, lines in files.items():
        shown[name] = lines[:room]
        room -= len(shown[name])
    return shown


def _rows(passage: Passage, first: list[NumberedLine], second: list[NumberedLine]) -> Iterator[Row]:
    """The rows of a passage, with a few lines before it and after it."""
    before = min(_CONTEXT_LINES, *(line - 1 for line in passage.starts[0]))
    opening = (passage.starts[0][0] - before, passage.starts[0][1] - before)
    after = (passage.last[0] + 1, passage.last[1] + 1)
    closing = (after[0] + _CONTEXT_LINES, after[1] + _CONTEXT_LINES)
    for start, end in pairwise([opening, *passage.starts, after, closing]):
        yield from zip_longest(first[start[0] - 1 : end[0] - 1], second[start[1] - 1 : end[1] - 1])


def lined_up(passages: Sequence[Passage], first: Files, second: Files) -> tuple[list[ShownPassage], bool]:
    """The passages in rows, and whether all of them fit on a page."""
    shown: list[ShownPassage] = []
    rows_left = MAX_ROWS
    characters_left = _MAX_CHARACTERS
    for passage in passages:
        rows: list[Row] = []
        for row in _rows(passage, first[passage.files[0]], second[passage.files[1]]):
            if rows_left <= 0 or characters_left <= 0:
                return [*shown, ShownPassage(passage, rows)] if rows else shown, False
            rows.append(row)
            rows_left -= 1
            characters_left -= sum(len(line.text) for line in row if line)
        shown.append(ShownPassage(passage, rows))
    return shown, True
