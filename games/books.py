"""How a game reads an opening book: a file of openings, of which each match is dealt one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass


class BadOpening(ValueError):
    """An opening that cannot be played. The text says why, in a sentence."""

    def __init__(self, text: str, line: int = 0) -> None:
        """`line` is the number of line breaks before the mistake, in the text that was given."""
        super().__init__(text)
        self.line = line


@dataclass(frozen=True, kw_only=True)
class BookReader:
    """A game that has one also has the setting `book`, of the type `str | None`."""

    # Finds the entries in a book's text, each with its position there. It must be quick, even for millions.
    split: Callable[[str], Iterator[tuple[int, str]]]
    # Checks one entry, and returns what the referee will get as `table.opening`: a short line of text.
    read: Callable[[str], str]
