"""Each contest's assistants."""

from judge.store.database import Database
from judge.store.users import User


def add(db: Database, contest_id: int, user_id: int) -> None:
    db.insert("assistants", "IGNORE", contest_id=contest_id, user_id=user_id)


def remove(db: Database, contest_id: int, user_id: int) -> None:
    db.write("DELETE FROM assistants WHERE contest_id = ? AND user_id = ?", contest_id, user_id)


def has(db: Database, contest_id: int, user_id: int) -> bool:
    sql = "SELECT 1 FROM assistants WHERE contest_id = ? AND user_id = ?"
    return bool(db.value(sql, contest_id, user_id))


def of_contest(db: Database, contest_id: int) -> list[User]:
    sql = "SELECT users.* FROM assistants JOIN users ON id = user_id WHERE contest_id = ? ORDER BY name"
    return db.all(User, sql, contest_id)
