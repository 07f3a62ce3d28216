"""What the scheduler and the commands need of whatever runs their tasks."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from msgspec import Struct

from judge.work.doctor import LanguageReport
from judge.work.tasks import Task, TaskResult
from submissions import Source

TicketT = TypeVar("TicketT")


class WorkerInfo(Struct, frozen=True, kw_only=True):
    """One machine. All but its name and load is known only of one that is elsewhere."""

    name: str
    jobs: int
    busy: int = 0
    speed: float = 0.0
    is_outlier: bool = False
    games: dict[str, int] = {}  # with their rules versions
    labs: list[str] = []
    languages: list[LanguageReport] = []

    @property
    def missing_languages(self) -> list[str]:
        return [each.name for each in self.languages if not each.ok]


class Executor(Protocol[TicketT]):
    """A ticket is the caller's own note of what a task was for. It comes back with the outcome."""

    @property
    def jobs(self) -> int:
        """How many tasks can run at once."""

    @property
    def workers(self) -> list[WorkerInfo]: ...

    @property
    def in_flight(self) -> list[TicketT]: ...

    def supply(self, program: str, read: Callable[[str], Source]) -> None:
        """Puts a program where the workers will find it, unless it is there."""

    def has_room(self, urgent: bool = False) -> bool: ...

    def submit(self, task: Task, ticket: TicketT, urgent: bool = False) -> None: ...

    def collect(self, timeout_s: float | None) -> list[tuple[TicketT, TaskResult]]:
        """Waits a while for outcomes. Every task has exactly one, if only a `HostFault`."""

    def close(self) -> None: ...
