"""How a lab's work reaches the server's workers."""

from collections.abc import Iterator
from typing import Any, Protocol

from judge.store import Database, lab_jobs
from judge.work.tasks import Compute


class Lab(Protocol):
    is_eager: bool  # someone is waiting at a page, so one task at a time may go ahead of a league

    def wanted(self) -> Iterator[Compute]:
        """All that could be run now, the most useful first. Those that are running are among them."""

    def take_in(self, task: Compute, value: Any) -> None: ...

    def give_up(self, task: Compute, reason: str) -> None: ...


class Jobs:
    """Tasks that stand by themselves, and are asked for by storing them."""

    def __init__(self, db: Database, is_eager: bool) -> None:
        self._db, self.is_eager = db, is_eager

    def wanted(self) -> Iterator[Compute]:
        return (Compute(job.function, job.argument) for job in lab_jobs.waiting(self._db, self.is_eager))

    def take_in(self, task: Compute, value: Any) -> None:
        lab_jobs.finish(self._db, task.function, task.argument, value, None)

    def give_up(self, task: Compute, reason: str) -> None:
        lab_jobs.finish(self._db, task.function, task.argument, None, reason)
