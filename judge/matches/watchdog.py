"""Ends a referee that no longer asks or answers, in the main thread of a process that plays matches."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from judge.errors import RefereeFault
from judge.matches.live_match import PROGRESS

STUCK_S = 15
_WAITS_FOR_PROGRAMS = ("sandbox", "submissions")  # those have time limits of their own


def _innermost(frame: FrameType | None) -> FrameType | None:
    """The frame that is running, or the one that called into the standard library."""
    while frame and _package_of(frame) in sys.stdlib_module_names:
        frame = frame.f_back
    return frame


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


@contextmanager
def watching(on_tick: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Raises `RefereeFault` inside a referee that is stuck. A loop in native code stops `on_tick` instead."""
    turns, stuck_s = -1, 0

    def tick(number: int, interrupted: FrameType | None) -> None:
        nonlocal turns, stuck_s
        frame = _innermost(interrupted)
        is_stuck = turns == PROGRESS.turns and frame and _package_of(frame) not in _WAITS_FOR_PROGRAMS
        turns, stuck_s = PROGRESS.turns, stuck_s + 1 if is_stuck else 0
        if frame and stuck_s >= STUCK_S:
            where = f"{frame.f_code.co_filename}, line {frame.f_lineno}"
            raise RefereeFault(
                f"The game's referee ran for {STUCK_S} s without going on, and was ended at {where}."
            )
        on_tick()

    before = signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_REAL, 1, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
