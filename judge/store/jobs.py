"""Long jobs, such as an export or a lab's run: each with its progress and its result.

A job is known by its kind and argument, so asking for it twice starts it once. Its `key` is new at each
start. So what an earlier run sends back after a stop is ignored.
"""

import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from judge.store.database import Database

_FOLDER = "jobs"  # in the data folder, for results that are files

BOT_INPUT = "bot input"
EXAMPLE_CASES = "example cases"


class Job(Struct, frozen=True):
    id: int
    kind: str
    argument: dict[str, Any]
    key: str
    status: Literal["waiting", "done", "stopped", "failed"]  # it is waiting also while it runs
    started_at: float
    progress: float  # from 0 to 1
    total: int  # how many steps it has, or 0 if they are not counted
    state: Any  # where its last slice stopped
    finished_key: str  # of the latest run that finished, if any has
    value: Any  # of that run
    error: str

    @property
    def is_waiting(self) -> bool:
        return self.status == "waiting"

    @property
    def steps_done(self) -> int:
        return round(self.progress * self.total)


def find(db: Database, kind: str, argument: dict[str, Any]) -> Job | None:
    return db.one(Job, "SELECT * FROM jobs WHERE kind = ? AND argument = ?", kind, argument)


def by_id(db: Database, id: int) -> Job | None:
    return db.one(Job, "SELECT * FROM jobs WHERE id = ?", id)


def of_kind(db: Database, kind: str, most: int = -1) -> list[Job]:
    """The jobs of one kind, the newest first."""
    return db.all(Job, "SELECT * FROM jobs WHERE kind = ? ORDER BY id DESC LIMIT ?", kind, most)


def of_contest(db: Database, kind: str, contest_id: int) -> Job | None:
    """A contest's job of one kind, unless it is out of date."""
    sql = """
        SELECT jobs.* FROM jobs JOIN contests ON contests.id = contest_id
        WHERE kind = ? AND contest_id = ?
            AND (jobs.revision IS NULL OR jobs.revision = contests.revision)"""
    return db.one(Job, sql, kind, contest_id)


def waiting(db: Database, kind: str) -> list[Job]:
    """The unfinished jobs of one kind, first the one that has come least far."""
    return db.all(Job, "SELECT * FROM jobs WHERE status = 'waiting' AND kind = ? ORDER BY progress, id", kind)


def start(
    db: Database,
    kind: str,
    argument: dict[str, Any],
    contest_id: int | None = None,
    revision: int | None = None,
) -> Job:
    """Starts a job, unless it is running. One that did not finish goes on from its last slice, if it has any.

    A contest has one job of each kind, which is deleted with the contest. With a `revision`, the job and its
    result are also deleted as soon as the contest changes. An earlier result stays until the next is ready.
    """
    with db.transaction():
        if contest_id is None:
            earlier = find(db, kind, argument)
        else:
            db.write(
                "DELETE FROM jobs WHERE kind = ? AND contest_id = ? AND revision != ?",
                kind,
                contest_id,
                revision,
            )
            earlier = of_contest(db, kind, contest_id)
        run = {"argument": argument, "key": _new_key(), "started_at": db.now()}
        if not earlier:
            db.insert("jobs", kind=kind, contest_id=contest_id, revision=revision, **run)
        elif not earlier.is_waiting:
            progress = 0 if earlier.state is None else earlier.progress
            db.update("jobs", earlier.id, status="waiting", progress=progress, total=0, error="", **run)
        job = earlier if earlier and earlier.is_waiting else find(db, kind, argument)
    assert job
    return job


def _new_key() -> str:
    return secrets.token_hex(8)


def restart_running(db: Database, kind: str) -> None:
    """Makes the running jobs of one kind begin anew, since what they have read no longer holds."""
    for job in waiting(db, kind):
        _change_if_wanted(db, job, key=_new_key(), progress=0, state=None)


def is_wanted(db: Database, job: Job) -> bool:
    """Whether this run of the job has been neither stopped nor finished."""
    return bool(
        db.value("SELECT 1 FROM jobs WHERE id = ? AND key = ? AND status = 'waiting'", job.id, job.key)
    )


def _change_if_wanted(db: Database, job: Job, **values: object) -> bool:
    with db.transaction():
        if not is_wanted(db, job):
            return False
        db.update("jobs", job.id, **values)
        return True


def note_progress(db: Database, job: Job, progress: float, total: int) -> None:
    _change_if_wanted(db, job, progress=progress, total=total)


def save_slice(db: Database, job: Job, state: Any, progress: float) -> None:
    _change_if_wanted(db, job, state=state, progress=progress)


def finish(db: Database, job: Job, value: dict[str, Any]) -> None:
    _change_if_wanted(db, job, status="done", finished_key=job.key, value=value, progress=1, state=None)


def fail(db: Database, job: Job, error: str) -> None:
    _change_if_wanted(db, job, status="failed", error=error)


def stop(db: Database, job: Job) -> bool:
    """Stops a job. Returns whether it was running."""
    return _change_if_wanted(db, job, status="stopped")


def replace_value(db: Database, job: Job, value: object) -> None:
    db.update("jobs", job.id, value=value)


def delete(db: Database, job: Job) -> None:
    db.write("DELETE FROM jobs WHERE id = ?", job.id)


def drop_before(db: Database, kind: str, id: int) -> None:
    db.write("DELETE FROM jobs WHERE kind = ? AND id < ?", kind, id)


def new_file(db: Database, job: Job) -> Path:
    """Where a running job writes a result that is too large for the database. A backup does not have it."""
    (db.folder / _FOLDER).mkdir(exist_ok=True)
    return db.folder / _FOLDER / job.key


def finished_file(db: Database, job: Job) -> Path | None:
    """The file of the job's latest run that finished, unless it is gone, as after a restore."""
    file = db.folder / _FOLDER / job.finished_key
    return file if job.finished_key and file.exists() else None


def drop_outdated(db: Database) -> None:
    """Deletes the jobs whose contests have changed, and the files that no job has any more."""
    sql = """
        SELECT jobs.id FROM jobs JOIN contests ON contests.id = contest_id
        WHERE jobs.revision != contests.revision"""
    for (id,) in db.rows(sql).fetchall():
        db.write("DELETE FROM jobs WHERE id = ?", id)
    sql = """
        SELECT 1 FROM jobs WHERE key = ?1 AND status = 'waiting'
        UNION ALL SELECT 1 FROM jobs WHERE finished_key = ?1"""
    for file in (db.folder / _FOLDER).glob("*"):
        if not db.value(sql, file.name):
            file.unlink(missing_ok=True)


def add_monopoly_games(db: Database, job: Job, rows: Iterable[Sequence[object]]) -> None:
    """Stores a run's games. A row has the number, rounds and winner, and the players and lands as JSON."""
    with db.transaction():
        db.connection.executemany(
            f"INSERT OR REPLACE INTO monopoly_games VALUES ({job.id}, ?, ?, ?, ?, ?)", rows
        )
