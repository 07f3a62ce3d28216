"""The pictures that an organizer uploads for a contest."""

import hashlib

from msgspec import Struct

from judge.store.database import Database

LOGO = "logo"  # no other picture's name lacks a suffix


class Picture(Struct, frozen=True):
    name: str
    media_type: str
    digest: str


def of_contest(db: Database, contest_id: int) -> dict[str, Picture]:
    sql = "SELECT name, media_type, digest FROM pictures WHERE contest_id = ? ORDER BY name"
    return {each.name: each for each in db.all(Picture, sql, contest_id)}


def data(db: Database, contest_id: int, name: str) -> bytes:
    return bytes(
        db.value("SELECT data FROM pictures WHERE contest_id = ? AND name = ?", contest_id, name) or b""
    )


def put(db: Database, contest_id: int, name: str, media_type: str, content: bytes) -> None:
    values = {"media_type": media_type, "digest": hashlib.sha256(content).hexdigest()[:16], "data": content}
    db.insert("pictures", "REPLACE", contest_id=contest_id, name=name, **values)


def delete(db: Database, contest_id: int, name: str) -> None:
    db.write("DELETE FROM pictures WHERE contest_id = ? AND name = ?", contest_id, name)


def copy(db: Database, source_id: int, target_id: int) -> None:
    sql = "INSERT INTO pictures SELECT ?, name, media_type, digest, data FROM pictures WHERE contest_id = ?"
    db.write(sql, target_id, source_id)
