"""What the scheduler and the commands need of whatever runs their tasks."""

from collections.abc import Callable
from typing import Literal, Protocol, TypeAlias, TypeVar

from msgspec import Struct

from judge.errors import Problem
from judge.work.doctor import LanguageReport
from judge.work.tasks import Task, TaskResult, programs_of
from submissions import Source

TicketT = TypeVar("TicketT")

Priority: TypeAlias = Literal["urgent", "deciding", "boards", "idle"]
"""In the order in which workers take tasks. An urgent one is brief, and may use a machine's spare worker."""


class LibraryTrouble(Struct, frozen=True):
    """Why a worker cannot have a set of libraries."""

    kind: Literal["transfer", "disk", "unfit"]
    detail: str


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
    disk_trouble: str | None = None  # such as "full"; it takes no work meanwhile
    sees_waiting: bool = True  # its kernel says how long a program waited for a core
    library_sets: list[str] = []  # the digests of the servers' libraries that it has
    library_troubles: dict[str, LibraryTrouble] = {}  # by the digests of those that it cannot get

    @property
    def missing_languages(self) -> list[str]:
        return [each.name for each in self.languages if not each.ok]


class Executor(Protocol[TicketT]):
    """A ticket is the caller's own note of what a task was for. It comes back with the result."""

    @property
    def jobs(self) -> int:
        """How many tasks can run at once."""

    @property
    def workers(self) -> list[WorkerInfo]: ...

    @property
    def problems(self) -> list[Problem]:
        """What keeps it from judging at present."""

    @property
    def in_flight(self) -> list[TicketT]: ...

    def supply(self, program: str, read: Callable[[str], Source]) -> None:
        """Puts a program where the workers will find it, unless it is there."""

    def has_room(self, urgent: bool = False) -> bool: ...

    def submit(self, task: Task, ticket: TicketT, priority: Priority = "boards") -> None: ...

    def collect(self, timeout_s: float | None) -> list[tuple[TicketT, TaskResult]]:
        """Waits a while for results. Every task has exactly one, if only a `HostFault`."""

    def close(self) -> None: ...


def supply_for(executor: Executor[TicketT], task: Task, read: Callable[[str], Source]) -> None:
    """Supplies every program that a task needs."""
    for program in programs_of(task):
        executor.supply(program, read)
