"""A lab's single tasks and what came of them. The same question is asked, and answered, once."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct

from judge.store.database import Database

_KEPT_ANSWERS = 20_000  # of visitors' questions


class Job(Struct, frozen=True):
    id: int
    function: str
    argument: dict[str, Any]
    created_at: float
    value: Any
    error: str | None
    progress: float
    state: Any  # where its last slice stopped

    @property
    def is_waiting(self) -> bool:
        return self.value is None and self.error is None


def find(db: Database, function: str, argument: dict[str, Any]) -> Job | None:
    return db.one(Job, "SELECT * FROM lab_jobs WHERE function = ? AND argument = ?", function, argument)


def ask(
    db: Database, function: str, argument: dict[str, Any], is_eager: bool = False, value: Any = None
) -> Job:
    """A job, which is asked again if it has failed. With a `value`, it has been answered elsewhere."""
    with db.transaction():
        if value is None:
            db.write(
                "DELETE FROM lab_jobs WHERE function = ? AND argument = ? AND error NOT NULL",
                function,
                argument,
            )
        id = db.insert(
            "lab_jobs", "IGNORE", function=function, argument=argument, is_eager=is_eager, created_at=db.now()
        )
        if value is not None:
            finish(db, function, argument, value, None)
        if id % 100 == 99:
            db.write("DELETE FROM lab_jobs WHERE is_eager AND id < ?", id - _KEPT_ANSWERS)
        job = find(db, function, argument)
    assert job
    return job


def by_id(db: Database, id: int) -> Job | None:
    return db.one(Job, "SELECT * FROM lab_jobs WHERE id = ?", id)


def of_function(db: Database, function: str) -> list[Job]:
    return db.all(Job, "SELECT * FROM lab_jobs WHERE function = ? ORDER BY id DESC LIMIT 200", function)


def waiting(db: Database, is_eager: bool) -> list[Job]:
    sql = (
        "SELECT * FROM lab_jobs WHERE value IS NULL AND error IS NULL AND is_eager = ? ORDER BY progress, id"
    )
    return db.all(Job, sql, is_eager)


def finish(db: Database, function: str, argument: dict[str, Any], value: Any, error: str | None) -> None:
    sql = "UPDATE lab_jobs SET value = ?, error = ?, state = NULL WHERE function = ? AND argument = ?"
    db.write(sql, value, error, function, argument)


def go_on(db: Database, function: str, argument: dict[str, Any], state: Any, progress: float) -> None:
    sql = "UPDATE lab_jobs SET state = ?, progress = ? WHERE function = ? AND argument = ?"
    db.write(sql, state, progress, function, argument)


def add_monopoly_games(db: Database, job: Job, rows: Iterable[Sequence[object]]) -> None:
    """Each row has the game's number, rounds and winner, and then its players and lands as JSON."""
    with db.transaction():
        db.connection.executemany(
            f"INSERT OR REPLACE INTO monopoly_games VALUES ({job.id}, ?, ?, ?, ?, ?)", rows
        )
