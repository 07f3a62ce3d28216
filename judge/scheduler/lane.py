"""A lane is one kind of work in one contest. It counts failures, and holds back what keeps failing."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Set
from time import monotonic

MAX_ATTEMPTS = 3
PARKED_S = 300.0
AFTER_ERROR_S = 5.0
MAX_PAUSE_S = 30.0


class Lane:
    def __init__(self, title: str, is_required: bool) -> None:
        self.title = title
        self.is_required = is_required
        self.last_fault = ""
        self._attempts: Counter[Hashable] = Counter()  # the failed ones, by piece
        self._parked: set[Hashable] = set()
        self._parked_until = 0.0
        self._faults_in_a_row = 0
        self._paused_until = 0.0
        self._error = ""
        self._error_at = -math.inf

    def failed(self, pieces: Collection[Hashable], reason: str, is_final: bool) -> bool:
        """Counts a failed attempt, and parks the pieces that have had their last. Returns whether any has."""
        self.last_fault = reason
        if is_final:
            spent = list(pieces)
        else:
            self._attempts.update(pieces)
            spent = [each for each in pieces if self._attempts[each] >= MAX_ATTEMPTS]
            self._faults_in_a_row += 1
            excess = self._faults_in_a_row - 2 * MAX_ATTEMPTS
            if excess > 0:  # the host itself may be failing, so it is given a rest
                self._paused_until = monotonic() + min(0.25 * excess**2, MAX_PAUSE_S)
        if spent and not self.parked:
            self._parked_until = monotonic() + PARKED_S
        self._parked.update(spent)
        return bool(spent)

    def succeeded(self, pieces: Collection[Hashable]) -> None:
        self.forget(pieces)
        self._end_pause()

    def forget(self, pieces: Collection[Hashable]) -> None:
        if self._attempts or self._parked:
            for each in pieces:
                self._attempts.pop(each, None)
                self._parked.discard(each)

    def retry_now(self) -> None:
        self._parked = set()
        self._end_pause()

    def _end_pause(self) -> None:
        self._faults_in_a_row = 0
        self._paused_until = 0.0

    def is_suspect(self, piece: Hashable) -> bool:
        """Whether the piece was in a task that failed, and must now be tried by itself."""
        return piece in self._attempts

    @property
    def parked(self) -> Set[Hashable]:
        if monotonic() >= self._parked_until:
            self._parked = set()
        return self._parked

    def pause(self) -> None:
        """Pauses the lane after an error that belongs to none of its pieces."""
        self._paused_until = monotonic() + AFTER_ERROR_S

    @property
    def is_paused(self) -> bool:
        return monotonic() < self._paused_until

    @property
    def keeps_failing(self) -> bool:
        """Whether the lane has parked anything, or has been paused since its last success."""
        return self._paused_until > 0 or bool(self.parked)

    def note_error(self, error: str) -> bool:
        """Notes an error in the scheduler's own process. Returns whether it is a new one."""
        is_new = error != self._error
        self._error = error
        self._error_at = monotonic()
        return is_new

    @property
    def recent_error(self) -> str | None:
        return self._error if monotonic() < self._error_at + 2 * AFTER_ERROR_S else None
