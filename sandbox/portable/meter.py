"""What an unconfined program and its children have used, as far as every system tells."""

from collections.abc import Callable
from contextlib import suppress
from time import monotonic

import psutil

from sandbox.meters import Sample

_FIND_EVERY_S = 0.2  # finding children means listing every process
_STALL_S = 0.25


class PortableMeter:
    error_s = 0.032  # user and system time each move in ticks, of 16 ms on Windows

    def __init__(self, pid: int) -> None:
        self.members: list[psutil.Process] = []  # the program first; a launcher's child may be the real bot
        with suppress(psutil.Error):
            self.members.append(psutil.Process(pid))
        self._cpu_s: dict[psutil.Process, float] = {}  # also of those that have ended
        self._found_at = self._moved_at = monotonic()
        self.cpu_ns: Callable[[], int] = self._read_clocks

    def find_members(self) -> None:
        self._found_at = monotonic()
        with suppress(psutil.Error, IndexError):
            self.members[1:] = self.members[0].children(recursive=True)

    def _read_clocks(self) -> int:
        for member in self.members:
            with suppress(psutil.Error):
                times = member.cpu_times()
                if (cpu_s := times.user + times.system) > self._cpu_s.get(member, -1):
                    self._cpu_s[member] = cpu_s
                    self._moved_at = monotonic()
        return int(sum(self._cpu_s.values()) * 1e9)

    def sample(self, is_busy: bool = False) -> Sample:
        if monotonic() > self._found_at + _FIND_EVERY_S:
            self.find_members()
        memory = 0
        for member in self.members:
            with suppress(psutil.Error):
                pages = member.memory_info()
                memory += pages.rss - getattr(pages, "shared", 0)  # only Linux says which are shared
        # No system but Linux tells waiting from sleeping. So while its clock keeps moving, a program is
        # taken to be held up by the machine, as by a disk, and is not idle.
        return Sample(memory, 0, b"D" if monotonic() < self._moved_at + _STALL_S else b"S")
