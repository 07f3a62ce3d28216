"""How a lab's work reaches the server's workers."""

from collections.abc import Iterator
from typing import Protocol

from judge.store import Database, lab_jobs
from judge.work.tasks import Compute, Computed


class Lab(Protocol):
    is_eager: bool  # someone is waiting at a page, so one task at a time is urgent

    def wanted(self) -> Iterator[Compute]:
        """All that could be run now, the most useful first. Those that are running are among them."""

    def take_in(self, task: Compute, answer: Computed) -> None: ...

    def give_up(self, task: Compute, reason: str) -> None: ...


class Jobs:
    """Tasks that stand by themselves, and are asked for by storing them."""

    def __init__(self, db: Database, is_eager: bool) -> None:
        self._db, self.is_eager = db, is_eager

    def wanted(self) -> Iterator[Compute]:
        return (
            Compute(job.function, job.argument, job.state)
            for job in lab_jobs.waiting(self._db, self.is_eager)
        )

    def _is_wanted(self, task: Compute) -> bool:
        """Whether its job still waits for this very slice, and was not stopped."""
        job = lab_jobs.find(self._db, task.function, task.argument)
        return bool(job and job.is_waiting and job.state == task.state)

    def take_in(self, task: Compute, answer: Computed) -> None:
        with self._db.transaction():
            if self._is_wanted(task) and answer.progress is None:
                lab_jobs.finish(self._db, task.function, task.argument, answer.value, None)
            elif self._is_wanted(task):
                lab_jobs.go_on(self._db, task.function, task.argument, answer.value, answer.progress or 0)

    def give_up(self, task: Compute, reason: str) -> None:
        if self._is_wanted(task):
            lab_jobs.finish(self._db, task.function, task.argument, None, reason)
