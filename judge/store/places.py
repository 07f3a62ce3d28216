"""Class lists. A place is one row of a list, and is *claimed* by the account that proves its address."""

from msgspec import Struct, convert, to_builtins

from judge.store.database import Database, Listing


class Place(Struct, frozen=True):
    id: int
    contest_id: int
    email: str
    name: str
    student_id: str
    team: str
    user_id: int | None
    entrant_id: int | None  # the team that keeps a seat for it, until it is claimed
    link: str | None  # the secret of its one-time link, until then too


class ListHabits(Struct, frozen=True):
    """What a teacher has said about a contest's class lists, which holds for its next files too."""

    meanings: dict[str, str] = {}  # a detail, or nothing, by the key of a heading
    teams: dict[str, bool] = {}  # whether a group is a team
    domain: str = ""


def habits(db: Database, contest_id: int) -> ListHabits:
    return convert(
        db.value("SELECT list_habits FROM courses WHERE contest_id = ?", contest_id) or {}, ListHabits
    )


def keep_habits(db: Database, contest_id: int, habits: ListHabits) -> None:
    sql = """
        INSERT INTO courses (contest_id, list_habits) VALUES (?1, ?2)
        ON CONFLICT (contest_id) DO UPDATE SET list_habits = ?2"""
    db.write(sql, contest_id, to_builtins(habits))


def add(db: Database, **values: object) -> None:
    db.insert("places", **values)


def change(db: Database, id: int, **values: object) -> None:
    db.update("places", id, **values)


def delete(db: Database, id: int) -> None:
    db.write("DELETE FROM places WHERE id = ?", id)


def of_contest(db: Database, contest_id: int) -> list[Place]:
    return db.all(Place, "SELECT * FROM places WHERE contest_id = ? ORDER BY id", contest_id)


def listing(db: Database, contest_id: int) -> Listing[Place]:
    sql = "SELECT * FROM places WHERE contest_id = ? ORDER BY id"
    return Listing(db, Place, sql, "name || ' ' || email || ' ' || student_id || ' ' || team", contest_id)


def of_user(db: Database, contest_id: int, user_id: int) -> Place | None:
    return db.one(Place, "SELECT * FROM places WHERE contest_id = ? AND user_id = ?", contest_id, user_id)


def by_email(db: Database, contest_id: int, email: str) -> Place | None:
    return db.one(Place, "SELECT * FROM places WHERE contest_id = ? AND email = ?", contest_id, email)


def of_person(db: Database, email: str, user_id: int | None) -> list[Place]:
    """The places on all lists that have an address, or that an account has claimed."""
    return db.all(Place, "SELECT * FROM places WHERE email = ? OR user_id = ? ORDER BY id", email, user_id)


def by_link(db: Database, link: str) -> Place | None:
    return db.one(Place, "SELECT * FROM places WHERE link = ?", link)


def unclaimed(db: Database, email: str) -> list[Place]:
    return db.all(Place, "SELECT * FROM places WHERE email = ? AND user_id IS NULL", email)


def awaited_by(db: Database, entrant_id: int) -> list[Place]:
    return db.all(Place, "SELECT * FROM places WHERE entrant_id = ? ORDER BY id", entrant_id)
