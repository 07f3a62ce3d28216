"""Contests, their judging epochs, and the opening books and pictures that organizers upload for them."""

import hashlib
import zlib
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from msgspec import Struct

from games import Game
from judge.matches.books import Book, named_book
from judge.matches.game_record import GameRecord, record_of
from judge.store.database import Database

LOGO = "logo"  # no other picture's name lacks a suffix


class LastResult(Struct, frozen=True, array_like=True):
    """The latest of the results that a live board had made public."""

    epoch: int
    stage: int
    id: int


class Freeze(Struct, frozen=True):
    """What was public when the organizer froze a contest. It goes by ids, since a clock can be set back."""

    at: float
    stage: int  # the current one, whose revealing lifts the freeze
    last_board: int
    last_results: list[LastResult]
    versions: dict[int, dict[int, int]]  # the bots' version numbers, by stage and entrant


class ContestRecord(Struct, frozen=True):
    id: int
    slug: str
    config: dict[str, Any]
    secret: bytes
    revision: int  # raised by every change that the scheduler or a cache must notice
    rehearses: int | None  # the contest whose show this one tries out
    cue: dict[str, Any] | None  # where the show stands
    created_at: float
    freeze: Freeze | None
    offered_referee: str  # the version of an uploaded game that a new epoch takes. Empty for the present one


class Epoch(Struct, frozen=True):
    """The conditions under which a set of results is played. A rejudge makes a new one."""

    id: int
    rules: int
    settings: dict[str, Any]
    game: GameRecord | None  # None in a released folder, until its game has been loaded

    @property
    def referee(self) -> str:
        """The digest of the referee, if the game is an uploaded one."""
        return self.game.digest if self.game else ""


def by_slug(db: Database, slug: str) -> ContestRecord | None:
    return db.one(ContestRecord, "SELECT * FROM contests WHERE slug = ?", slug)


def by_id(db: Database, id: int) -> ContestRecord | None:
    return db.one(ContestRecord, "SELECT * FROM contests WHERE id = ?", id)


def listed(db: Database) -> list[ContestRecord]:
    return db.all(ContestRecord, "SELECT * FROM contests WHERE rehearses IS NULL ORDER BY id")


def with_game(db: Database, name: str) -> list[ContestRecord]:
    """The contests of one game, with their rehearsals."""
    sql = "SELECT * FROM contests WHERE json_extract(config, '$.game') = ? ORDER BY id"
    return db.all(ContestRecord, sql, name)


def revisions(db: Database) -> dict[int, int]:
    return dict(db.rows("SELECT id, revision FROM contests"))


def revision_of(db: Database, slug: str) -> tuple[int, int] | None:
    """A contest's id and revision. The id is needed too, since a slug can be used again."""
    return next(iter(db.rows("SELECT id, revision FROM contests WHERE slug = ?", slug).fetchall()), None)


def add(db: Database, slug: str, config: Struct, secret: bytes, rehearses: int | None) -> int:
    return db.insert(
        "contests", slug=slug, config=config, secret=secret, rehearses=rehearses, created_at=db.now()
    )


def change(db: Database, id: int, **values: object) -> None:
    with db.transaction():
        db.update("contests", id, **values)
        touch(db, id)


def touch(db: Database, id: int) -> None:
    db.write("UPDATE contests SET revision = revision + 1 WHERE id = ?", id)


def delete(db: Database, id: int) -> None:
    db.write("DELETE FROM contests WHERE id = ?", id)


def add_season(db: Database, id: int, follows: int) -> None:
    db.insert("seasons", contest_id=id, follows=follows)


def next_season_of(db: Database, id: int) -> int | None:
    found: int | None = db.value("SELECT max(contest_id) FROM seasons WHERE follows = ?", id)
    return found


# Epochs


def add_epoch(db: Database, contest_id: int, game: Game[Any], settings: dict[str, Any]) -> int:
    values = {"rules": game.rules_version, "settings": settings, "game": record_of(game, settings)}
    return db.insert("epochs", contest_id=contest_id, **values)


def record_epoch_game(db: Database, id: int, game: Game[Any], settings: dict[str, Any]) -> None:
    db.update("epochs", id, game=record_of(game, settings))


def epochs_of(db: Database, contest_id: int) -> list[Epoch]:
    return db.all(Epoch, "SELECT * FROM epochs WHERE contest_id = ? ORDER BY id", contest_id)


def epoch(db: Database, id: int) -> Epoch:
    (found,) = db.all(Epoch, "SELECT * FROM epochs WHERE id = ?", id)
    return found


# Opening books, which are blobs under keys of their own


def _book_key(game: str, digest: str) -> str:
    return f"book {game} {digest}"


def put_book(db: Database, game: str, book: Book) -> None:
    db.insert("blobs", "IGNORE", digest=_book_key(game, book.digest), data=zlib.compress(book.pack()))


def has_book(db: Database, game: str, digest: str) -> bool:
    return bool(db.value("SELECT 1 FROM blobs WHERE digest = ?", _book_key(game, digest)))


def book_of(db: Database, game: Game[Any], settings: Mapping[str, Any]) -> Book | None:
    """The book that a contest's settings name, if they name one."""
    named = named_book(game, settings)
    return _book(db, _book_key(game.name, named.digest)) if named else None


@lru_cache(maxsize=4)
def _book(db: Database, key: str) -> Book:
    return Book.unpack(zlib.decompress(db.value("SELECT data FROM blobs WHERE digest = ?", key)))


# Pictures


class Picture(Struct, frozen=True):
    name: str
    media_type: str
    digest: str


def pictures_of(db: Database, contest_id: int) -> dict[str, Picture]:
    sql = "SELECT name, media_type, digest FROM pictures WHERE contest_id = ? ORDER BY name"
    return {each.name: each for each in db.all(Picture, sql, contest_id)}


def picture_data(db: Database, contest_id: int, name: str) -> bytes:
    return bytes(
        db.value("SELECT data FROM pictures WHERE contest_id = ? AND name = ?", contest_id, name) or b""
    )


def put_picture(db: Database, contest_id: int, name: str, media_type: str, content: bytes) -> None:
    values = {"media_type": media_type, "digest": hashlib.sha256(content).hexdigest()[:16], "data": content}
    db.insert("pictures", "REPLACE", contest_id=contest_id, name=name, **values)


def delete_picture(db: Database, contest_id: int, name: str) -> None:
    db.write("DELETE FROM pictures WHERE contest_id = ? AND name = ?", contest_id, name)


def copy_pictures(db: Database, source_id: int, target_id: int) -> None:
    sql = "INSERT INTO pictures SELECT ?, name, media_type, digest, data FROM pictures WHERE contest_id = ?"
    db.write(sql, target_id, source_id)


# The link with which a projector shows a contest's wall


def wall_link_of(db: Database, contest_id: int) -> str | None:
    key: str | None = db.value("SELECT key FROM wall_links WHERE contest_id = ?", contest_id)
    return key


def by_wall_link(db: Database, key: str) -> ContestRecord | None:
    sql = "SELECT contests.* FROM wall_links JOIN contests ON id = contest_id WHERE key = ?"
    return db.one(ContestRecord, sql, key)


def put_wall_link(db: Database, contest_id: int, key: str) -> None:
    db.insert("wall_links", "REPLACE", contest_id=contest_id, key=key)


def delete_wall_link(db: Database, contest_id: int) -> None:
    db.write("DELETE FROM wall_links WHERE contest_id = ?", contest_id)
