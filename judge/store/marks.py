"""Marks that staff have set, and the scores of late uploads. All other marks are worked out when shown."""

import secrets

import msgspec
from msgspec import Struct

from judge.formats import Fixture, Score
from judge.store.database import Database


class SetMark(Struct, frozen=True):
    """A mark that belongs to a place on the class list, or else to an account."""

    id: int
    place_id: int | None
    user_id: int | None
    mark: float
    reason: str


def set_mark_of(db: Database, contest_id: int, place_id: int | None, user_id: int | None) -> SetMark | None:
    sql = "SELECT * FROM set_marks WHERE contest_id = ? AND (place_id = ? OR user_id = ?) ORDER BY id DESC"
    return db.one(SetMark, sql, contest_id, place_id, user_id)


def unset(db: Database, contest_id: int, place_id: int | None, user_id: int | None) -> None:
    sql = "DELETE FROM set_marks WHERE contest_id = ? AND (place_id = ? OR user_id = ?)"
    db.write(sql, contest_id, place_id, user_id)


def put(
    db: Database, contest_id: int, place_id: int | None, user_id: int | None, mark: float, reason: str
) -> None:
    unset(db, contest_id, place_id, user_id)
    owner = {"place_id": place_id} if place_id else {"user_id": user_id}
    db.insert("set_marks", contest_id=contest_id, mark=mark, reason=reason, **owner)


def late_secret(db: Database, contest_id: int) -> bytes:
    """For the seeds of late uploads. The contest's own secret may be public by then."""
    sql = """
        INSERT INTO courses (contest_id, late_secret) VALUES (?1, ?2)
        ON CONFLICT (contest_id) DO UPDATE SET late_secret = coalesce(late_secret, ?2)"""
    db.write(sql, contest_id, secrets.token_bytes(32))
    return bytes(db.value("SELECT late_secret FROM courses WHERE contest_id = ?", contest_id))


def add_late_score(db: Database, epoch: int, fixture: Fixture, score: Score) -> None:
    db.insert("late_scores", "IGNORE", epoch=epoch, players=fixture.players, label=fixture.label, score=score)


def late_scores(db: Database, epoch: int) -> dict[Fixture, Score]:
    rows = db.rows("SELECT players, label, score FROM late_scores WHERE epoch = ?", epoch)
    return {Fixture(tuple(players), label): msgspec.convert(score, Score) for players, label, score in rows}
