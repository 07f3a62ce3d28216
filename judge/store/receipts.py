"""Uploads that have been received and are not stored yet. A deadline or a daily board waits for them.

They are known only in memory: one that is lost with the process was never acknowledged.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakSet


@dataclass(eq=False)
class Receipt:
    at: float


class Receipts:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._open: WeakSet[Receipt] = WeakSet()  # weak, so that a dropped connection cannot hold up a lock

    def issue(self) -> Receipt:
        with self._lock:
            receipt = Receipt(self._clock())
            self._open.add(receipt)
        return receipt

    def close(self, receipt: Receipt) -> None:
        with self._lock:
            self._open.discard(receipt)

    def stored_until(self) -> float:
        """The instant before which every upload has been stored or refused."""
        with self._lock:
            return min([self._clock(), *(each.at for each in self._open)])
