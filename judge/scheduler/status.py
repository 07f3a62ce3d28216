"""What the scheduler tells the organizer's desk. It goes through the database, like everything else."""

from msgspec import Struct

from judge.store import Database, facts


class Progress(Struct, frozen=True):
    contest_id: int
    kind: str  # of the board
    day: str
    total: int
    remaining: int | None  # None until it has been counted
    seconds_left: float | None


class Status(Struct, frozen=True):
    workers: int = 0
    busy: int = 0
    progress: list[Progress] = []
    parked: dict[int, int] = {}  # by contest


def read(db: Database) -> Status:
    return facts.get(db, "scheduler", Status) or Status()


def write(db: Database, status: Status) -> None:
    facts.put(db, "scheduler", status)
