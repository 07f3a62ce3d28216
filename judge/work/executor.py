"""What the scheduler and the commands need of whatever runs their tasks."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from judge.work.tasks import Outcome, Task
from submissions import Source

TicketT = TypeVar("TicketT")


class Executor(Protocol[TicketT]):
    """A ticket is the caller's own note of what a task was for. It comes back with the outcome."""

    @property
    def jobs(self) -> int:
        """How many tasks can run at once."""

    @property
    def in_flight(self) -> list[TicketT]: ...

    def supply(self, program: str, read: Callable[[str], Source]) -> None:
        """Puts a program where the workers will find it, unless it is there."""

    def has_room(self, urgent: bool = False) -> bool: ...

    def submit(self, task: Task, ticket: TicketT, urgent: bool = False) -> None: ...

    def collect(self, timeout_s: float | None) -> list[tuple[TicketT, Outcome]]:
        """Waits for outcomes. Every task has exactly one, if only a `HostFault`."""

    def close(self) -> None: ...
