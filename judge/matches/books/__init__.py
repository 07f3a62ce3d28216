"""An opening book, as it is kept, and the dealing of its openings to matches.

Settings only name a book. A match carries the one opening that it was dealt, so workers and replays need no
book. Which opening that is follows from the match's seed, so a seed still repeats a match.

`files.py` reads a book from its file.
"""

import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from msgspec.structs import replace

from games import Game
from judge.matches.values import Match
from judge.text.words import plural

SETTING = "book"
_TITLE = re.compile(r"(.*) \([0-9,]+ openings?, ([0-9a-f]{16})\)")


class Book:
    def __init__(self, openings: Sequence[str]) -> None:
        self.openings = openings

    @staticmethod
    def unpack(packed: bytes) -> "Book":
        return Book(packed.decode(errors="replace").split("\n"))

    def pack(self) -> bytes:
        return "\n".join(self.openings).encode()

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.pack()).hexdigest()[:16]

    def title(self, file_name: str) -> str:
        """What stands for the book in the settings, and so on the rule page."""
        name = re.sub(r"[^\w.+ -]", "_", file_name[-100:])
        return f"{name} ({plural(len(self.openings), 'opening')}, {self.digest})"


class NamedBook(NamedTuple):
    """What the setting says: a book's title, or else the path of a file that is yet to be read."""

    file: str
    digest: str  # empty for a path


def named_book(game: Game[Any], settings: Mapping[str, Any]) -> NamedBook | None:
    if not (game.book_reader and (value := settings.get(SETTING))):
        return None
    title = _TITLE.fullmatch(str(value))
    return NamedBook(title[1], title[2]) if title else NamedBook(str(value), "")


def dealt(book: Book | None, match: Match, turn: int | None = None) -> Match:
    """The match with its opening, if there is a book.

    Matches with successive turns get successive openings, so none comes again before all were played. For
    that, the seed is moved to a near one that picks the wanted opening.
    """
    if not book:
        return match
    size = len(book.openings)
    seed = match.seed if turn is None else match.seed - match.seed % size + turn % size
    return replace(match, seed=seed, opening=book.openings[seed % size])
