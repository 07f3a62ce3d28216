"""A contest's opening book: stored once in the database, and named by its title in the settings."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from games import Game
from judge.errors import InputError
from judge.matches.books import SETTING, named_book
from judge.matches.books.files import book_at, read_book
from judge.store import Database, contests
from judge.text.validation import installed_game
from submissions.text import Tell


def upload(db: Database, game: Game[Any], file_name: str, data: bytes, tell: Tell) -> str:
    """Checks and stores a book. Returns its title, which is the value for the setting."""
    if not game.book_reader:
        raise InputError(f"{game.title} takes no opening book.")
    book = read_book(game, file_name, data, tell)
    contests.put_book(db, game.name, book)
    return book.title(file_name)


def read_ahead(db: Database, values: Mapping[str, Any], folder: Path) -> None:
    """Puts a contest file's book in the cache, so that no transaction stays open while it is checked.

    Mistakes are left for the reading of the file to report.
    """
    settings = values.get("settings")
    if isinstance(settings, dict) and settings.get(SETTING):
        with suppress(InputError):
            game = installed_game(str(values.get("game")))
            if named := named_book(game, settings):
                book_at(game, named, folder, db.folder / "cache")


def with_stored_book(
    db: Database, game: Game[Any], settings: Mapping[str, Any], folder: Path | None = None
) -> dict[str, Any]:
    """The settings, once the book that they name is in the database. A file is read only given a `folder`."""
    named = named_book(game, settings)
    if not named or contests.has_book(db, game.name, named.digest):
        return dict(settings)
    if not folder:
        raise InputError(
            f"This server does not have the book {named.file[:200]!r}. Choose its file in the contest's form,"
            " or create the contest with `judge contest add`, which reads the file."
        )
    book = book_at(game, named, folder, db.folder / "cache")
    contests.put_book(db, game.name, book)
    return {**settings, SETTING: book.title(Path(named.file).name)}
