"""Runs a game's own code in a helper process, so that a referee which never ends cannot hang a page.

A game has a helper each for replays, answer files, books and whole exports, started when it is needed.
Only a server turns this on.
"""

import multiprocessing
import pickle
import signal
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from time import monotonic
from typing import Any, TypeVar

from games import InvalidMove, UnknownGame
from judge.errors import InputError, NotAllowed, TooMany

CALL_S = 10
MEMORY_MB = 1024
_IDLE_S = 120
_WAIT_S = 3
_REFUSED_S = 30

ValueT = TypeVar("ValueT")


class RefereeEnded(InputError):
    """The game's code failed, or had to be ended. The text is for a visitor."""


# What callers catch, each before its base class. A game's own exceptions may not survive pickling.
_KNOWN_ERRORS = (InvalidMove, UnknownGame, TooMany, NotAllowed, InputError)


def _portable(error: BaseException) -> Exception:
    """An exception of ours with nothing but text, in place of whatever a game raised."""
    for kind in _KNOWN_ERRORS:
        if isinstance(error, kind):
            return kind(str(error).encode(errors="replace").decode())
    return _failure(error)


def _failure(error: BaseException) -> RefereeEnded:
    return RefereeEnded(f"The game's referee failed: {error!r:.300}.")


def _serve(pipe: Connection) -> None:
    import resource  # here, since laptops import this module, and Windows has none

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(ValueError):  # a lower limit is there already
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_MB << 20, MEMORY_MB << 20))
    with suppress(EOFError, OSError):
        while pipe.poll(2 * _IDLE_S):
            function, arguments, limit_s = pipe.recv()
            signal.alarm(limit_s)  # which kills this process, even in native code
            try:
                pipe.send((function(*arguments), None))
            except MemoryError:
                return
            except BaseException as error:  # a game may also call sys.exit
                pipe.send((None, _portable(error)))
            signal.alarm(0)


def _unpickled(answer: bytes) -> Any:
    try:
        return pickle.loads(answer)
    except Exception as error:  # the value has an object of the game's own
        return None, _failure(error)


class _Helper:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._used_at = 0.0
        self._refused_until: dict[int, float] = {}  # by the hash of a call that had to be ended
        self._running: tuple[BaseProcess, Connection] | None = None

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...], limit_s: int = CALL_S) -> Any:
        # The site has few threads, and they must not all wait here.
        if not self._lock.acquire(timeout=_WAIT_S):
            raise TooMany("The game's referee is busy. Please try again in a moment.")
        try:
            value, error = self._exchange(function, arguments, limit_s)
        finally:
            self._lock.release()
        if error:
            raise error
        return value

    def _exchange(self, function: Callable[..., Any], arguments: tuple[Any, ...], limit_s: int) -> Any:
        request = pickle.dumps((function, arguments, limit_s))
        self._refused_until = {call: at for call, at in self._refused_until.items() if at > monotonic()}
        if hash(request) not in self._refused_until:
            if not self._running or not self._running[0].is_alive() or monotonic() > self._used_at + _IDLE_S:
                self._stop()
                context = multiprocessing.get_context("spawn")
                ours, theirs = context.Pipe()
                self._running = context.Process(target=_serve, args=[theirs], daemon=True), ours
                self._running[0].start()
                theirs.close()
            pipe = self._running[1]
            self._used_at = monotonic()
            with suppress(EOFError, OSError):
                pipe.send_bytes(request)
                if pipe.poll(2 * limit_s):
                    return _unpickled(pipe.recv_bytes())
            self._stop()
            self._refused_until[hash(request)] = monotonic() + _REFUSED_S
        raise RefereeEnded(f"The game's referee took over {limit_s} s or {MEMORY_MB:,} MB, and was ended.")

    def _stop(self) -> None:
        if self._running:
            self._running[0].kill()
            self._running[0].join()
            self._running[1].close()
        self._running = None


_helpers: dict[str, _Helper] = defaultdict(_Helper)
_is_on = threading.Event()
turn_on = _is_on.set


def call(helper: str, function: Callable[..., ValueT], *arguments: Any, limit_s: int = CALL_S) -> ValueT:
    """The value of a top-level function, from the helper of this name. All goes by pickle."""
    if not _is_on.is_set():
        return function(*arguments)
    value: ValueT = _helpers[helper].call(function, arguments, limit_s)
    return value
