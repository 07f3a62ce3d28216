"""What the scheduler tells the organizer's desk. It goes through the database, like everything else."""

from msgspec import Struct

from judge.store import Database, facts
from judge.work.executor import WorkerInfo


class Progress(Struct, frozen=True):
    contest_id: int
    kind: str  # of the board
    day: str
    total: int
    remaining: int | None  # None until it has been counted
    seconds_left: float | None


class Status(Struct, frozen=True):
    workers: list[WorkerInfo] = []
    progress: list[Progress] = []
    parked: dict[int, int] = {}  # by contest

    @property
    def jobs(self) -> int:
        return sum(each.jobs for each in self.workers)

    @property
    def busy(self) -> int:
        return sum(min(each.busy, each.jobs) for each in self.workers)


def read(db: Database) -> Status:
    return facts.get(db, "scheduler", Status) or Status()


def write(db: Database, status: Status) -> None:
    facts.put(db, "scheduler", status)
