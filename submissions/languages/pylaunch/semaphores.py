"""Locks for `multiprocessing`'s thread pools. Its own live in /dev/shm, which a bot cannot reach."""

import _thread
from typing import Any

_RECURSIVE = 0


class SemLock:
    """A bot is one process, so a lock between threads will do."""

    SEM_VALUE_MAX = 2**31 - 1
    name = None
    handle = 0

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        import threading

        self.kind = kind
        self.maxvalue = maxvalue
        self._semaphore = threading.Semaphore(value)
        self._owner = 0
        self._depth = 0

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        if not (self.kind == _RECURSIVE and self._is_mine()):
            if not self._semaphore.acquire(block, timeout if block else None):
                return False
            self._owner = _thread.get_ident()
        self._depth += 1
        return True

    def release(self) -> None:
        self._depth -= 1
        if self.kind != _RECURSIVE or not self._depth:
            self._semaphore.release()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: Any) -> None:
        self.release()

    def _count(self) -> int:
        return self._depth

    def _is_mine(self) -> bool:
        return self._depth > 0 and self._owner == _thread.get_ident()

    def _get_value(self) -> int:
        return self._semaphore._value

    def _is_zero(self) -> bool:
        return not self._get_value()
