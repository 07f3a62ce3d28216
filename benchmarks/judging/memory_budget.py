"""Two leagues on a server that is given 2 GB and two cores: in a real cgroup, where one can be made."""

import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.tools import descendants, enter, predictors
from judge.contests.contest_file import read_config
from judge.contests.setup import creating
from judge.scheduler.job_processes import JobProcesses
from judge.scheduler.scheduler import Scheduler
from judge.store import Database
from judge.work import machine
from judge.work.local import LocalExecutor
from judge.work.worker import Setup

LIMIT_MB = 2048
# A bot's globals do not last between calls, but its process keeps the memory that it has touched.
LARGE = """function think(hp, mp) {{
  if (hp == 25 && !mp) new Uint8Array(170e6).fill(1);
  return Math.random() < {} ? "attack" : "charge";
}}"""


@contextmanager
def cgroup() -> Iterator[Path | None]:
    """Moves this process into a new cgroup with the limit, below its own."""
    own = dict(line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().split())
    controller, name = ("memory", "memory.limit_in_bytes") if "memory" in own else ("", "memory.max")
    parent = Path("/sys/fs/cgroup", controller, own[controller].lstrip("/"))
    group = parent / f"judge-benchmark-{os.getpid()}"
    with suppress(OSError):
        group.mkdir()
        (group / name).write_text(str(LIMIT_MB << 20))
        (group / "cgroup.procs").write_text("0")
    try:
        yield group if machine.memory_mb() == LIMIT_MB else None
    finally:
        with suppress(OSError):
            for pid in (group / "cgroup.procs").read_text().split():
                (parent / "cgroup.procs").write_text(pid)
            group.rmdir()


def share_mb(pid: int) -> float:
    """Its pages, with those that it shares divided among their users."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/smaps_rollup").read_text().partition("\nPss:")[2].split()[0]) / 1024
    return 0.0


def league(folder: Path, bots: list[Path], settings: dict, flag_mb: int | None) -> str:
    db = Database(folder)
    peaks = []
    is_over = threading.Event()
    config = {"slug": "big", "game": "duragonball", "publish": "live", "settings": settings}
    contest = creating.create(db, read_config(config), "")

    def watch() -> None:
        while not is_over.wait(0.5):
            peaks.append(sum(map(share_mb, descendants(os.getpid()))))

    for number, path in enumerate(bots):
        enter(db, contest, f"bot{number}", path)
    started = time.perf_counter()
    threading.Thread(target=watch, daemon=True).start()
    with LocalExecutor(Setup.for_data(db.folder, flag_mb), has_spare=True) as executor:
        Scheduler(db, executor, JobProcesses(db)).settle()
    is_over.set()
    played, faults = (db.value(f"SELECT count() FROM {table}") for table in ("results", "host_faults"))
    assert played == len(bots) * (len(bots) - 1)
    took_s = time.perf_counter() - started
    return f"{played:,} matches in {took_s:.0f} s, at most {max(peaks):,.0f} MB, {faults} host faults"


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as name, cgroup() as group:
        folder = Path(name)
        flag_mb = None if group else LIMIT_MB
        print(f"{LIMIT_MB:,} MB, by {'a cgroup' if group else '--memory'}", flush=True)
        large = [folder / f"large{number}.js" for number in range(30)]
        for number, path in enumerate(large):
            path.write_text(LARGE.format(0.3 + number / 100))
        leagues = {"large": (large, {"rounds": 1}), "many": (predictors(folder, 100), {})}
        for key in sys.argv[1:] or leagues:
            bots, settings = leagues[key]
            print(f"{len(bots)} bots ({key}): {league(folder / key, bots, settings, flag_mb)}", flush=True)


if __name__ == "__main__":
    main()
