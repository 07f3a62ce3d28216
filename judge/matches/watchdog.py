"""Ends a referee that no longer asks or answers, in the main thread of a process that plays matches."""

import _thread
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from judge.errors import RefereeFault
from judge.matches.live_match import PROGRESS

STUCK_S = 15
_WAITS_FOR_PROGRAMS = ("sandbox", "submissions")  # these packages have time limits of their own
_LIBRARIES = sys.stdlib_module_names | {"filelock", "psutil"}

_Handler = Callable[[int, FrameType | None], None]


def _innermost(frame: FrameType | None) -> FrameType | None:
    """The frame that is running, or the one that called into a library."""
    while frame and _package_of(frame) in _LIBRARIES:
        frame = frame.f_back
    return frame


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


@contextmanager
def watching(on_tick: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Raises `RefereeFault` inside a referee that is stuck. A loop in native code stops `on_tick` instead."""
    turns = -1
    stuck_s = 0

    def tick(number: int, interrupted: FrameType | None) -> None:
        nonlocal turns, stuck_s
        frame = _innermost(interrupted)
        is_stuck = turns == PROGRESS.turns and frame and _package_of(frame) not in _WAITS_FOR_PROGRAMS
        turns = PROGRESS.turns
        stuck_s = stuck_s + 1 if is_stuck else 0
        if frame and stuck_s >= STUCK_S:
            where = f"{frame.f_code.co_filename}, line {frame.f_lineno}"
            raise RefereeFault(
                f"The game's referee ran for {STUCK_S} s without going on, and was ended at {where}."
            )
        on_tick()

    with _alarms(tick) if hasattr(signal, "setitimer") else _simulated_alarms(tick):
        yield


@contextmanager
def _alarms(tick: _Handler) -> Iterator[None]:
    """Calls `tick` every second, without a thread: a process that forks confined programs must have none."""
    before = signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_REAL, 1, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


@contextmanager
def _simulated_alarms(tick: _Handler) -> Iterator[None]:
    """Like `_alarms`, for Windows, which has no timer signal.

    No real signal is sent, so any spare one will do.
    """
    is_over = threading.Event()

    def ring() -> None:
        while not is_over.wait(1):
            _thread.interrupt_main(signal.SIGABRT)

    before = signal.signal(signal.SIGABRT, tick)
    ringer = threading.Thread(target=ring, daemon=True)
    ringer.start()
    try:
        yield
    finally:
        is_over.set()
        ringer.join()
        signal.signal(signal.SIGABRT, before)
