"""The bases of the kinds of work whose items are rows of the table `jobs`.

A page asks for such work with `jobs.start`, shows the row's progress, and stops it with `jobs.stop`.
"""

from abc import abstractmethod
from collections.abc import Hashable
from typing import Any, ClassVar

from judge.scheduler.job_processes import ReportProgress, ServerTask
from judge.scheduler.kind import Kind, Offer
from judge.store import Database, jobs
from judge.store.jobs import Job
from judge.work.executor import Priority
from judge.work.tasks import Compute, Computed


class StoredJobs(Kind[Job]):
    name: ClassVar[str]  # the jobs' `kind` in the table
    priority: ClassVar[Priority] = "idle"

    def wanted(self) -> list[Offer[Job]]:
        return [Offer(self, job, self.priority) for job in jobs.waiting(self.db, self.name)]

    def pieces(self, job: Job) -> list[Hashable]:
        return [job.key]

    def is_wanted(self, job: Job) -> bool:
        return jobs.is_wanted(self.db, job)

    def take_in(self, job: Job, result: Computed) -> None:
        if result.progress is None:
            jobs.finish(self.db, job, result.value)
        else:
            jobs.save_slice(self.db, job, result.value, result.progress)

    def give_up(self, job: Job, reason: str) -> None:
        jobs.fail(self.db, job, reason)


class LabJobs(StoredJobs):
    """Jobs that a worker computes from their argument alone, in slices. `name` is that of a lab."""

    def task_for(self, job: Job) -> Compute:
        return Compute(self.name, job.argument, job.state)


class ServerJobs(StoredJobs):
    """Jobs that read the database, which no worker may. Each runs in a process on the server's machine."""

    runs_on_server = True

    @staticmethod
    @abstractmethod
    def run(db: Database, job: Job, report: ReportProgress) -> Any:
        """Does the whole job, and returns its value. A job that makes a file writes `jobs.new_file`."""

    def places(self) -> int:
        return 1

    def task_for(self, job: Job) -> ServerTask:
        return ServerTask(self.run, job)
