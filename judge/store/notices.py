"""What is written for people to read: announcements, host faults, outgoing mail and news for chats.

News is what has become public in a contest, in order. A receiver is a chat that is sent the news.
"""

from typing import Literal, TypeAlias

from msgspec import Struct

from judge.store.database import Database

MAX_FAULTS = 50

NewsKind: TypeAlias = Literal["announcement", "board", "leader", "deadline"]


class AnnouncementRecord(Struct, frozen=True):
    id: int
    at: float
    text: str


class HostFaultRecord(Struct, frozen=True):
    reason: str
    at: float
    count: int


class Letter(Struct, frozen=True):
    id: int
    recipient: str
    subject: str
    body: str
    due_at: float
    attempts: int
    error: str


# Announcements


def announce(db: Database, contest_id: int, text: str) -> None:
    db.insert("announcements", contest_id=contest_id, at=db.now(), text=text)


def retract_announcement(db: Database, contest_id: int, id: int) -> None:
    db.write("DELETE FROM announcements WHERE contest_id = ? AND id = ?", contest_id, id)


def announcements(db: Database, contest_id: int) -> list[AnnouncementRecord]:
    return db.all(
        AnnouncementRecord, "SELECT * FROM announcements WHERE contest_id = ? ORDER BY id DESC", contest_id
    )


# Host faults


def add_fault(db: Database, contest_id: int, reason: str) -> None:
    with db.transaction():
        db.write(
            """INSERT INTO host_faults SELECT id, ?, ?, 1 FROM contests WHERE id = ?
            ON CONFLICT DO UPDATE SET count = count + 1, at = excluded.at""",
            reason[-2000:],
            db.now(),
            contest_id,
        )
        db.write(
            """DELETE FROM host_faults WHERE rowid IN (
            SELECT rowid FROM host_faults WHERE contest_id = ? ORDER BY at DESC LIMIT -1 OFFSET ?)""",
            contest_id,
            MAX_FAULTS,
        )


def faults(db: Database, contest_id: int) -> list[HostFaultRecord]:
    return db.all(
        HostFaultRecord, "SELECT * FROM host_faults WHERE contest_id = ? ORDER BY at DESC", contest_id
    )


def count_faults(db: Database) -> int:
    return int(db.value("SELECT total(count) FROM host_faults"))


def clear_faults(db: Database, contest_id: int) -> None:
    db.write("DELETE FROM host_faults WHERE contest_id = ?", contest_id)


# Outgoing mail


def post_letter(db: Database, recipient: str, subject: str, body: str) -> None:
    db.insert("outbox", recipient=recipient, subject=subject, body=body, due_at=db.now())


def outbox(db: Database) -> list[Letter]:
    return db.all(Letter, "SELECT * FROM outbox ORDER BY id")


def postpone_letter(db: Database, letter: Letter, due_at: float, error: str) -> None:
    db.update("outbox", letter.id, due_at=due_at, attempts=letter.attempts + 1, error=error)


def discard_letter(db: Database, letter: Letter) -> None:
    db.write("DELETE FROM outbox WHERE id = ?", letter.id)


# News and its receivers


class NewsItem(Struct, frozen=True):
    id: int
    kind: NewsKind
    subject: str  # which one. It has no name, so that a message is worded by the names of its moment
    at: float


class Receiver(Struct, frozen=True):
    id: int
    contest_id: int | None  # none for one that is told of the server's health
    url: str  # for Apprise. It is a secret
    title: str  # the address without its secret
    told_up_to: int  # a news item
    wants_test: bool
    sent_at: float | None
    error: str


def add_news(db: Database, contest_id: int, kind: NewsKind, subject: str) -> None:
    db.insert("news", contest_id=contest_id, kind=kind, subject=subject, at=db.now())


def news_of(db: Database, contest_id: int, after: int = 0) -> list[NewsItem]:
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
