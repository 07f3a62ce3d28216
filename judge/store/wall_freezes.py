"""What a contest's wall showed when the organizer froze it."""

from judge.store.database import Database


def frozen_at(db: Database, contest_id: int) -> float | None:
    at: float | None = db.value("SELECT at FROM wall_freezes WHERE contest_id = ?", contest_id)
    return at


def content(db: Database, contest_id: int) -> bytes | None:
    packed: bytes | None = db.value("SELECT content FROM wall_freezes WHERE contest_id = ?", contest_id)
    return packed


def add(db: Database, contest_id: int, packed: bytes) -> None:
    db.insert("wall_freezes", "IGNORE", contest_id=contest_id, at=db.now(), content=packed)


def delete(db: Database, contest_id: int) -> None:
    db.write("DELETE FROM wall_freezes WHERE contest_id = ?", contest_id)
