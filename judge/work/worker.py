"""A worker's process: `python -m judge.work.worker SETUP [CORE]`. Tasks in, results out, a line each.

While it plays, it writes an empty line every second, to show that no referee has it in native code.
"""

import gc
import math
import os
import select
import sys
from pathlib import Path

import msgspec

from judge.matches.arena import Arena
from judge.stopping import exit_on_sigterm
from judge.work.machine import stay_on_core, usable_cores
from judge.work.tasks import decode_task, perform
from sandbox import Site
from submissions import Workshop
from submissions.languages import add_languages

IDLE_S = 30  # after this long without work, the warm bots are let go
_LOOK_S = 1


class Setup(msgspec.Struct, frozen=True):
    root: str
    secrets: tuple[str, ...] = ()
    confined: bool = True
    libraries: str | None = None
    niceness: int = 0
    memory_mb: int | None = None  # for all judging here; left out, what the machine or its cgroup has
    bots_mb: float | None = None  # one worker's share of that, for its bots

    @staticmethod
    def for_data(folder: Path, memory_mb: int | None = None) -> "Setup":
        """A server's: its cache is in its data folder, all of which is hidden from bots.

        Its workers give way to its pages. A bot is never charged for waiting for a core.
        """
        return Setup(str(folder / "cache"), (str(folder),), True, str(folder / "libraries"), 5, memory_mb)

    def workshop(self) -> Workshop:
        site = Site(Path(self.root), tuple(map(Path, self.secrets)), self.confined)
        if self.libraries:
            add_languages(Path(self.libraries))
        return Workshop(site, Path(self.libraries) if self.libraries else None)


def main() -> None:
    tasks = sys.stdin.buffer
    outcomes = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print in a game must not be read as an outcome
    exit_on_sigterm()
    setup = msgspec.json.decode(sys.argv[1], type=Setup)
    core = int(sys.argv[2]) if len(sys.argv) > 2 else None
    cores = usable_cores()
    if setup.niceness:
        os.nice(setup.niceness)
    gc.freeze()
    gc.set_threshold(50_000)  # referees make many short-lived objects, and few cycles
    with Arena(setup.workshop(), setup.bots_mb or math.inf) as arena:
        while True:
            # Only a server's workers idle for long, and Windows cannot select on a pipe.
            idle_s = 0
            while setup.confined and not select.select([tasks], [], [], _LOOK_S)[0]:
                arena.drop_erased()
                idle_s += _LOOK_S
                if idle_s >= IDLE_S:
                    arena.rest()
                    if core is None:
                        os.sched_setaffinity(0, cores)  # so that it wakes on whichever core is free
            if not (line := tasks.readline()):
                return
            stay_on_core(core)
            result = perform(decode_task(line), arena, lambda: os.write(outcomes.fileno(), b"\n"))
            outcomes.write(msgspec.json.encode(result) + b"\n")
            outcomes.flush()
            arena.drop_erased()


if __name__ == "__main__":
    main()
