"""The interface between the scheduler's loop and one kind of work.

A kind says what it wants done, makes the task for it, and stores the result. The loop does the rest for
every kind alike: priority, pausing, retries, and keeping an error to the work that raised it.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

from judge.scheduler.contest_state import ContestState
from judge.scheduler.job_processes import JobRunner, ServerTask
from judge.scheduler.lane import Lane
from judge.store import Database
from judge.work.executor import Executor, Priority
from judge.work.tasks import HostFault, Task

ItemT = TypeVar("ItemT")


@dataclass(frozen=True)
class Offer(Generic[ItemT]):
    """An item that wants a worker. It is also the ticket that comes back with the task's result."""

    kind: "Kind[ItemT]"
    item: ItemT
    priority: Priority
    contest_id: int | None = None  # whose game it plays. It waits while that contest is paused


@dataclass
class Workload:
    """What the loop knows, and every kind may read."""

    executor: Executor[Offer[Any]]
    job_runner: JobRunner[Offer[Any]]
    contests: dict[int, ContestState] = field(default_factory=dict)
    site_lanes: dict[str, Lane] = field(default_factory=dict)  # of work that belongs to no contest

    @property
    def in_flight(self) -> list[Offer[Any]]:
        return [*self.executor.in_flight, *self.job_runner.in_flight]

    @property
    def has_boards_to_play(self) -> bool:
        return any(each.board_jobs for each in self.contests.values())


class Kind(ABC, Generic[ItemT]):
    """One kind of work. An *item* is the kind's own note of something to do, such as one upload."""

    title: ClassVar[str]  # in messages, as in "The scheduler keeps failing on trials"
    # Required work decides results, so it is never given up. If it keeps failing, it is parked and retried.
    is_required: ClassVar[bool] = False
    needs_current_game: ClassVar[bool] = (
        True  # if so, it waits while its contest's game is missing or changed
    )
    runs_on_server: ClassVar[bool] = False  # its tasks are `ServerTask`s, and take no worker

    def __init__(self, db: Database, load: Workload) -> None:
        self.db = db
        self.load = load

    @abstractmethod
    def wanted(self) -> Iterable[Offer[ItemT]]:
        """All that could be done now, the most urgent first. The loop skips what is running or parked."""

    @abstractmethod
    def pieces(self, item: ItemT) -> Sequence[Hashable]:
        """The keys by which an item is known again, and by which its failures are counted."""

    @abstractmethod
    def task_for(self, item: ItemT) -> Task | ServerTask | None:
        """The item's task, or None if it turns out to need no worker."""

    @abstractmethod
    def take_in(self, item: ItemT, result: Any) -> None:
        """Stores the result of the item's task, which is never a `HostFault`."""

    def places(self) -> int | None:
        """How many of its tasks may run at once, if there is a limit."""
        return None

    def is_wanted(self, item: ItemT) -> bool:
        """Whether a running item still matters. The failure of one that was stopped is no fault."""
        return True

    def is_needed_in(self, contest_id: int) -> bool:
        """Whether a contest has required work of this kind left, also if that is parked."""
        return False

    def put_back(self, item: ItemT, fault: HostFault) -> None:
        """Undoes what `task_for` did, after an attempt has failed."""

    def give_up(self, item: ItemT, reason: str) -> None:
        """Records that the item's last attempt has failed, so that it is no longer wanted."""

    @property
    def running(self) -> list[Offer[ItemT]]:
        return [each for each in self.load.in_flight if each.kind is self]

    def lane(self, contest_id: int | None) -> Lane:
        """The record of this kind's failures in one contest, or outside any."""
        lanes = self.load.site_lanes if contest_id is None else self.load.contests[contest_id].lanes
        if self.title not in lanes:
            lanes[self.title] = Lane(self.title, self.is_required)
        return lanes[self.title]
