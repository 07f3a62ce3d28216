"""A local worker: `python -m judge.work.worker SETUP [CORE]`. Tasks in, outcomes out, a line each."""

import gc
import os
import select
import signal
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from judge.matches.arena import Arena
from judge.work.tasks import decode_task, perform
from sandbox import Site
from submissions import Workshop

IDLE_S = 30  # after this long without work, the warm bots are let go


class Setup(msgspec.Struct, frozen=True):
    root: str
    secrets: tuple[str, ...] = ()
    confined: bool = True
    libraries: str | None = None
    niceness: int = 0

    @staticmethod
    def for_data(folder: Path) -> "Setup":
        """A server's: its cache is in its data folder, all of which is hidden from bots.

        Its workers give way to its pages. A bot is never charged for waiting for a core.
        """
        (folder / "cache").mkdir(exist_ok=True)
        return Setup(str(folder / "cache"), (str(folder),), True, str(folder / "libraries"), niceness=5)

    def workshop(self) -> Workshop:
        site = Site(Path(self.root), tuple(map(Path, self.secrets)), self.confined)
        return Workshop(site, Path(self.libraries) if self.libraries else None)


def usable_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else list(range(os.cpu_count() or 1))


def stay_on_core(core: int | None = None) -> None:
    """Keeps this process and its bots on one core; by default, the one that it is on.

    They take turns anyway, and a hand-over between cores costs several times one within a core.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            here = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[36])
            os.sched_setaffinity(0, {here if core is None else core})


def main() -> None:
    tasks, outcomes = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print in a game must not be read as an outcome
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    setup = msgspec.json.decode(sys.argv[1], type=Setup)
    core = int(sys.argv[2]) if len(sys.argv) > 2 else None
    cores = usable_cores()
    os.nice(setup.niceness)
    gc.freeze()
    gc.set_threshold(50_000)  # referees make many short-lived objects, and few cycles
    with Arena(setup.workshop()) as arena:
        while True:
            if not select.select([tasks], [], [], IDLE_S)[0]:
                arena.close()
                if core is None and sys.platform == "linux":
                    os.sched_setaffinity(0, cores)  # so that it wakes on whichever core is free
            if not (line := tasks.readline()):
                return
            stay_on_core(core)
            outcomes.write(msgspec.json.encode(perform(decode_task(line), arena)) + b"\n")
            outcomes.flush()


if __name__ == "__main__":
    main()
