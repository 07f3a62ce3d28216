"""What the scheduler tells the organizer's desk. It goes through the database, like everything else."""

from msgspec import Struct

from judge.store import Database, facts
from judge.work.executor import WorkerInfo


class BotCost(Struct, frozen=True):
    entrant: int
    match_s: float
    share: float  # of the time that is left


class Progress(Struct, frozen=True):
    contest_id: int
    pool: tuple[int, int, bool]
    kind: str  # of the board
    day: str
    total: int
    remaining: int | None  # None until it has been counted
    seconds_left: float | None
    costliest: list[BotCost]


class Status(Struct, frozen=True):
    workers: list[WorkerInfo] = []
    progress: list[Progress] = []
    parked: dict[int, int] = {}  # by contest

    def matches_remaining(self, contest_id: int | None = None) -> int:
        """The matches still to play. Two boards of one pool lack the same ones."""
        lacking: dict[tuple[int, int, bool], int] = {}
        for each in self.progress:
            if contest_id in (None, each.contest_id):
                count = each.total if each.remaining is None else each.remaining
                lacking[each.pool] = max(lacking.get(each.pool, 0), count)
        return sum(lacking.values())

    @property
    def jobs(self) -> int:
        return sum(each.jobs for each in self.workers)

    @property
    def busy(self) -> int:
        return sum(min(each.busy, each.jobs) for each in self.workers)


def read(db: Database) -> Status:
    return facts.get(db, "status", Status) or Status()


def write(db: Database, status: Status) -> None:
    facts.put(db, "status", status)
