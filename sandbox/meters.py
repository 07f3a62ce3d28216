"""What a program has used, as Linux counts it."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

_GONE = (FileNotFoundError, ProcessLookupError)
_MEMORY_FIELDS = re.compile(rb"\n(?:RssAnon|RssShmem|VmPTE|VmSwap):\s*(\d+)")
_CPUCLOCK_SCHED = 2


class Sample(NamedTuple):
    memory_bytes: int  # the program's own pages; the runtime's code is shared, and free
    waited_ns: int  # runnable but without a core, since the last sample, summed over its threads
    states: bytes  # a letter per thread: R runs or wants to, D waits for the disk, S sleeps
    thread: Path | None = None  # the /proc folder of a live thread


class Meter(Protocol):
    cpu_ns: Callable[[], int]
    error_s: float  # by which its clock may overstate a turn

    def sample(self, is_busy: bool = False) -> Sample:
        """A reading. Of a program that is known to be running flat out, only the memory need be read."""


def counts_waiting() -> bool:
    """Whether the kernel says how long a thread has waited for a core. Without it, that reads as 0."""
    with suppress(OSError, IndexError):
        return int(_read("/proc/self/schedstat").split()[2]) > 0
    return False


def out_of_memory_kills() -> int:
    """How many processes the kernel has killed for lack of memory since it started, in any cgroup."""
    with suppress(OSError, IndexError):
        return int(Path("/proc/vmstat").read_bytes().partition(b"\noom_kill ")[2].split()[0])
    return 0


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 8192)
    finally:
        os.close(descriptor)


def _stat_fields(folder: str) -> list[bytes]:
    """The fields from the state on. The name before it is the program's to choose, brackets and all."""
    return _read(f"{folder}/stat").rpartition(b")")[2].split()


def _memory_bytes(folder: str) -> int:
    return 1024 * sum(map(int, _MEMORY_FIELDS.findall(_read(f"{folder}/status"))))


class ProcessMeter:
    """One process with all of its threads, including those that have ended."""

    error_s = 0.0

    def __init__(self, pid: int) -> None:
        self._tasks = f"/proc/{pid}/task"
        self._main = f"{self._tasks}/{pid}"
        self._main_path = Path(self._main)
        self._waited_ns: dict[str, int] = {}
        # The id that clock_getcpuclockid(3) returns.
        self.cpu_ns: Callable[[], int] = partial(time.clock_gettime_ns, (~pid << 3) | _CPUCLOCK_SCHED)

    def sample(self, is_busy: bool = False) -> Sample:
        with suppress(*_GONE):
            if is_busy and (memory := _memory_bytes(self._main)):
                return Sample(memory, 0, b"R", self._main_path)
        states = b""
        memory = 0
        live = None
        waited_ns = {}
        for thread in os.listdir(self._tasks):  # noqa: PTH208
            folder = f"{self._tasks}/{thread}"
            with suppress(*_GONE):
                state = _stat_fields(folder)[0]
                states += state
                # A main thread that has exited reports no memory, though the others run on.
                if not memory and (memory := _memory_bytes(folder)):
                    live = Path(folder)
                waited_ns[thread] = int(_read(f"{folder}/schedstat").split()[1])
        waited = sum(total - self._waited_ns.get(thread, 0) for thread, total in waited_ns.items())
        self._waited_ns = waited_ns
        return Sample(memory, waited, states, live)


class GroupMeter:
    """A compiler with its children. Its clock moves at each sample, in the kernel's coarse ticks."""

    error_s = 0.0

    def __init__(self, group: int) -> None:
        self._group = group
        self._ticks = 0
        self._sampled_ns = time.monotonic_ns()
        tick_ns = 10**9 // os.sysconf("SC_CLK_TCK")
        self.cpu_ns: Callable[[], int] = lambda: self._ticks * tick_ns

    def sample(self, is_busy: bool = False) -> Sample:
        states = b""
        memory = 0
        ticks = 0
        for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
            with suppress(*_GONE, PermissionError):
                if os.getpgid(int(pid)) == self._group:  # far cheaper than reading every process's file
                    fields = _stat_fields(f"/proc/{pid}")
                    ticks += sum(map(int, fields[11:15]))  # its own time, and its finished children's
                    member = ProcessMeter(int(pid)).sample()
                    states += member.states
                    memory += member.memory_bytes
        self._ticks = max(self._ticks, ticks)
        since_ns = self._sampled_ns
        self._sampled_ns = time.monotonic_ns()
        # Members come and go between samples, with their accounts. So wanting a core counts as waiting.
        return Sample(memory, self._sampled_ns - since_ns if b"R" in states else 0, states)
