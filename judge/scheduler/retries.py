"""Retries after host faults: work that keeps failing is parked, and a failing host is given a rest."""

from collections import Counter
from collections.abc import Collection, Hashable, Set
from time import monotonic

from judge.work.tasks import HostFault, TaskResult

MAX_ATTEMPTS = 3
PARKED_S = 300.0
_MAX_PAUSE_S = 30.0


class Retries:
    """The failed attempts of one pool's matches, or of one contest's uploads."""

    def __init__(self) -> None:
        self._attempts: Counter[Hashable] = Counter()
        self._parked: set[Hashable] = set()
        self._parked_until = 0.0

    def failed(self, work: Collection[Hashable]) -> None:
        self._attempts.update(work)
        self.park([each for each in work if self._attempts[each] >= MAX_ATTEMPTS])

    def park(self, work: Collection[Hashable]) -> None:
        if work and not self.parked:
            self._parked_until = monotonic() + PARKED_S
        self._parked.update(work)

    def succeeded(self, work: Collection[Hashable]) -> None:
        for each in work if self._attempts else ():
            self._attempts.pop(each, None)

    def is_suspect(self, work: Hashable) -> bool:
        """Whether the work was in a batch that failed, and must now be tried by itself."""
        return work in self._attempts

    @property
    def parked(self) -> Set[Hashable]:
        if monotonic() >= self._parked_until:
            self.release()
        return self._parked

    def release(self) -> None:
        self._parked = set()


class Attempts:
    """Host faults in a row, for work that is given up where a match would be parked."""

    def __init__(self) -> None:
        self._failures: Counter[Hashable] = Counter()

    def why_given_up(self, work: Hashable, result: TaskResult) -> str | None:
        """Counts a result. Returns its fault's reason if that was the last attempt."""
        failures = self._failures.pop(work, 0)
        if not isinstance(result, HostFault):
            return None
        if (failures := failures + (result.kind != "handed back")) >= MAX_ATTEMPTS:
            return result.reason
        self._failures[work] = failures
        return None


class CircuitBreaker:
    """A pause for one contest after many faults in a row, or after one that held a worker for long."""

    def __init__(self) -> None:
        self._in_a_row = self._referees_ended = 0
        self._paused_until = 0.0

    def failed(self) -> None:
        self._in_a_row += 1
        if (excess := self._in_a_row - 2 * MAX_ATTEMPTS) > 0:
            self._paused_until = monotonic() + min(0.25 * excess**2, _MAX_PAUSE_S)

    def referee_ended(self) -> None:
        self._referees_ended += 1
        self._paused_until = monotonic() + min(_MAX_PAUSE_S / 2 * self._referees_ended, PARKED_S)

    def reset(self) -> None:
        self._in_a_row, self._referees_ended, self._paused_until = 0, 0, 0.0

    @property
    def is_paused(self) -> bool:
        return monotonic() < self._paused_until

    @property
    def is_tripped(self) -> bool:
        """Whether it has paused the contest since anything last succeeded."""
        return self._paused_until > 0

    @property
    def is_wary(self) -> bool:
        """Whether the last task ended in a stuck referee, so that the next must be the only one."""
        return self._referees_ended > 0
