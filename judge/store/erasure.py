"""Takes a person's name and address out of every table."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from judge.store.database import BUSY_S, Database
from judge.store.users import User

ERASED = "an erased account"


@contextmanager
def overwriting(db: Database) -> Iterator[None]:
    """A transaction whose deleted bytes do not stay in the file or in its log."""
    before = db.value("PRAGMA secure_delete")
    db.value("PRAGMA secure_delete = ON")
    try:
        with db.transaction():
            yield
    finally:
        db.value(f"PRAGMA secure_delete = {before}")
    db.value("PRAGMA busy_timeout = 2000")  # a long download may hold the log, which then goes later
    db.value("PRAGMA wal_checkpoint(TRUNCATE)")
    db.value(f"PRAGMA busy_timeout = {BUSY_S * 1000}")


def replace_in_audit(db: Database, old: str, new: str, slug: str | None = None) -> None:
    whole = re.compile(rf"(?<![\w.+@-]){re.escape(old)}(?![\w@-]|\.\w)")
    sql = (
        "SELECT id, actor, text FROM audit WHERE instr(actor || ' ' || text, ?) AND slug = coalesce(?, slug)"
    )
    for id, actor, text in db.rows(sql, old, slug).fetchall():
        db.update("audit", id, actor=whole.sub(new, actor), text=whole.sub(new, text))


def erase(db: Database, user: User) -> None:
    """The account's row stays, empty, since memberships and uploads refer to it."""
    sql = "SELECT email FROM places WHERE user_id = ?1 UNION SELECT ?2"
    for (email,) in db.rows(sql, user.id, user.email).fetchall():
        replace_in_audit(db, email, ERASED)
        db.write("DELETE FROM outbox WHERE recipient = ?", email)
    db.write("DELETE FROM places WHERE user_id = ? OR (email = ? AND ?)", user.id, user.email, user.is_proven)
    for table in ("credentials", "assistants", "person_games"):
        db.write(f"DELETE FROM {table} WHERE user_id = ?", user.id)
    for id, name in db.rows("SELECT id, file_name FROM submissions WHERE sent_by = ?", user.id).fetchall():
        db.update("submissions", id, file_name="bot" + "".join(re.findall(r"\.\w{1,8}$", name)))
    db.update(
        "users",
        user.id,
        email=f"erased account {user.id}",
        name="Erased account",
        password_hash="",
        session_stamp="",
        is_organizer=False,
        is_confirmed=False,
        is_proven=False,
        is_erased=True,
    )
