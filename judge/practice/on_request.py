"""Files that a worker makes when someone first asks for them."""

from collections.abc import Callable
from pathlib import Path

from judge.errors import InputError
from judge.store import Database, jobs
from judge.store.jobs import Job

_RETRY_S = 60


class NotMadeYet(Exception):
    """A worker is making the file, or soon will. Whoever wants it must ask again."""


def requested_file(db: Database, job: Job | None, start: Callable[[], object]) -> Path:
    """The file of a job, which is started if need be. A failed job's error must be fit for any visitor."""
    if job and job.status == "done" and (file := jobs.finished_file(db, job)):
        return file
    if job and job.status == "failed" and db.now() < job.started_at + _RETRY_S:
        raise InputError(job.error)
    if not (job and job.is_waiting):
        start()
    raise NotMadeYet
