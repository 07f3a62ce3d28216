"""Retries after host faults: work that keeps failing is parked, and a failing host is given a rest."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator
from time import monotonic

MAX_ATTEMPTS = 3
PARKED_S = 300.0
_MAX_PAUSE_S = 30.0


class Setbacks:
    def __init__(self) -> None:
        self._attempts: Counter[Hashable] = Counter()
        self._parked: dict[Hashable, tuple[int, float]] = {}  # the contest, and until when
        self._in_a_row = 0
        self._paused_until = 0.0

    def failed(self, contest_id: int, work: Collection[Hashable]) -> None:
        self._attempts.update(work)
        for each in work:
            if self._attempts[each] >= MAX_ATTEMPTS:
                self._parked[each] = contest_id, monotonic() + PARKED_S
        self._in_a_row += 1
        if self._in_a_row > 2 * MAX_ATTEMPTS:  # no one match is to blame; the disk may be full
            self._paused_until = monotonic() + min(
                0.25 * (self._in_a_row - 2 * MAX_ATTEMPTS) ** 2, _MAX_PAUSE_S
            )

    def succeeded(self, work: Collection[Hashable]) -> None:
        self._in_a_row, self._paused_until = 0, 0.0
        for each in work if self._attempts else ():
            self._attempts.pop(each, None)

    @property
    def is_paused(self) -> bool:
        return monotonic() < self._paused_until

    def suspects_in(self, pool: Hashable) -> Callable[[Hashable], bool]:
        """Whether a fixture was in a batch that failed, and must now be tried by itself."""
        return lambda fixture: (pool, fixture) in self._attempts

    def parked(self) -> Iterator[tuple[int, Hashable]]:
        """Each with its contest."""
        now = monotonic()
        self._parked = {work: entry for work, entry in self._parked.items() if entry[1] > now}
        return ((contest_id, work) for work, (contest_id, _) in self._parked.items())

    def release(self, contest_id: int) -> None:
        self._parked = {work: entry for work, entry in self._parked.items() if entry[0] != contest_id}
        self._in_a_row, self._paused_until = 0, 0.0
