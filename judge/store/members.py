"""Who is, and who was, in each entrant. Someone is in at most one entrant of a contest at a time."""

from msgspec import Struct

from judge.store.database import Database
from judge.store.users import User


class Membership(Struct, frozen=True):
    entrant_id: int
    user_id: int
    name: str
    email: str
    joined_at: float
    left_at: float | None


_SELECT = """
    SELECT entrant_id, user_id, name, email, joined_at, left_at
    FROM members JOIN users ON users.id = user_id"""


def add(db: Database, contest_id: int, entrant_id: int, user_id: int) -> None:
    db.insert("members", contest_id=contest_id, entrant_id=entrant_id, user_id=user_id, joined_at=db.now())


def end(db: Database, entrant_id: int, user_id: int) -> None:
    sql = "UPDATE members SET left_at = ? WHERE entrant_id = ? AND user_id = ? AND left_at IS NULL"
    db.write(sql, db.now(), entrant_id, user_id)


def present(db: Database, entrant_id: int) -> list[User]:
    sql = """
        SELECT users.* FROM members JOIN users ON users.id = user_id
        WHERE entrant_id = ? AND left_at IS NULL ORDER BY members.id"""
    return db.all(User, sql, entrant_id)


def history(db: Database, entrant_id: int) -> list[Membership]:
    return db.all(Membership, f"{_SELECT} WHERE entrant_id = ? ORDER BY members.id", entrant_id)


def of_user(db: Database, user_id: int) -> list[Membership]:
    return db.all(Membership, f"{_SELECT} WHERE user_id = ? ORDER BY members.id", user_id)


def of_contest(db: Database, contest_id: int) -> list[Membership]:
    """Present and past."""
    return db.all(Membership, f"{_SELECT} WHERE contest_id = ? ORDER BY members.id", contest_id)


def ranked_with_an_organizer(db: Database, contest_id: int) -> list[int]:
    sql = """
        SELECT DISTINCT entrant_id FROM members
        JOIN users ON users.id = members.user_id JOIN entrants ON entrants.id = entrant_id
        WHERE members.contest_id = ? AND left_at IS NULL AND is_organizer AND kind = 'ranked'"""
    return [id for (id,) in db.rows(sql, contest_id)]
