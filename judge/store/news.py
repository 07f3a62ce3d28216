"""What has become public in a contest, in order, and the chats that are told of it."""

from typing import Literal, TypeAlias

from msgspec import Struct

from judge.store.database import Database

NewsKind: TypeAlias = Literal["announcement", "board", "leader", "deadline"]


class NewsItem(Struct, frozen=True):
    id: int
    kind: NewsKind
    subject: str  # which one. It has no name, so that a message is worded by the names of its moment
    at: float


class Receiver(Struct, frozen=True):
    id: int
    contest_id: int | None  # none for one that is told of the server's health
    url: str  # for Apprise. It is a secret
    title: str  # the same without the secret
    told_up_to: int  # a news item
    wants_test: bool
    sent_at: float | None
    error: str


def add(db: Database, contest_id: int, kind: NewsKind, subject: str) -> None:
    db.insert("news", contest_id=contest_id, kind=kind, subject=subject, at=db.now())


def of_contest(db: Database, contest_id: int, after: int = 0) -> list[NewsItem]:
    return db.all(
        NewsItem, "SELECT * FROM news WHERE contest_id = ? AND id > ? ORDER BY id", contest_id, after
    )


def receivers(db: Database) -> list[Receiver]:
    return db.all(Receiver, "SELECT * FROM receivers ORDER BY id")


def add_receiver(db: Database, contest_id: int | None, url: str, title: str) -> None:
    latest = db.value("SELECT max(id) FROM news") or 0
    db.insert("receivers", contest_id=contest_id, url=url, title=title, told_up_to=latest)


def change_receiver(db: Database, id: int, **values: object) -> None:
    db.update("receivers", id, **values)


def delete_receiver(db: Database, id: int) -> None:
    db.write("DELETE FROM receivers WHERE id = ?", id)
