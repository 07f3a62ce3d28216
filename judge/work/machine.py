"""What this machine lets us use: its cores and memory, less what a cgroup or a flag takes away."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

SERVER_MB = 200
WORKER_MB = 60  # a worker's own process, without its bots
_LEAST_FOR_BOTS_MB = 400
_HEADROOM = 0.85  # the rest is for the kernel, and for a bot that grows between two readings
_CAN_PIN = hasattr(os, "sched_setaffinity")  # only Linux


class Capacity(NamedTuple):
    jobs: int
    bots_mb: int  # for the bots of one worker


def usable_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if _CAN_PIN else list(range(os.cpu_count() or 1))


def _cgroup_files(controller: str, name: str, root: Path) -> Iterator[list[str]]:
    """The words of a file in our cgroup and in each one above it. An empty controller means version 2."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, own = line.split(":", 2)
            if controller in controllers.split(","):
                # A container sees only the end of its path, so those that do not exist are passed over.
                for group in (Path(own), *Path(own).parents):
                    with suppress(OSError):
                        yield (
                            (root / "sys/fs/cgroup" / controller / group.relative_to("/") / name)
                            .read_text()
                            .split()
                        )


def core_count(root: Path = Path("/")) -> int:
    """The cores that can be kept busy. A part of one does not count, since throttling weakens bots."""
    version_1 = zip(
        _cgroup_files("cpu", "cpu.cfs_quota_us", root),
        _cgroup_files("cpu", "cpu.cfs_period_us", root),
        strict=False,
    )
    quotas = [*_cgroup_files("", "cpu.max", root), *(quota + period for quota, period in version_1)]
    shares = [int(quota) // int(period) for quota, period in quotas if quota.isdigit()]
    return max(min([len(usable_cores()), *shares]), 1)


def memory_mb(root: Path = Path("/")) -> int:
    """`memory.high` counts too: above it, the kernel slows bots down so much that they would time out."""
    limits = [
        *_cgroup_files("", "memory.max", root),
        *_cgroup_files("", "memory.high", root),
        *_cgroup_files("memory", "memory.limit_in_bytes", root),
    ]
    physical = psutil.virtual_memory().total
    return min([physical, *(int(limit) for (limit,) in limits if limit.isdigit())]) >> 20


def capacity(jobs: int | None, limit_mb: int | None, has_spare: bool) -> Capacity:
    """How many workers to run, unless `jobs` says, and what each may spend on bots."""
    usable_mb = _HEADROOM * (limit_mb or memory_mb()) - SERVER_MB
    if has_spare:
        usable_mb -= WORKER_MB
    jobs = jobs or max(min(core_count(), math.floor(usable_mb / (WORKER_MB + _LEAST_FOR_BOTS_MB))), 1)
    return Capacity(jobs, max(int((usable_mb - WORKER_MB * jobs) / (jobs + has_spare / 2)), 1))


def measure_speed() -> float:
    """Millions of steps of a small loop per CPU-second, at best, so that other load does not count."""
    took_s = []
    for _ in range(15):
        started = time.thread_time()
        sum(number * number % 7 for number in range(300_000))
        took_s.append(time.thread_time() - started)
    return round(0.3 / min(took_s), 1)


def resident_mb(pid: int) -> float:
    """A process's memory, or 0 where that cannot be read."""
    with suppress(psutil.Error):
        return psutil.Process(pid).memory_info().rss / 2**20
    return 0.0


def stay_on_core(core: int | None = None) -> None:
    """Keeps this process and its bots on one core; by default, the one that it is on.

    They take turns anyway, and a hand-over between cores costs several times one within a core.
    """
    if _CAN_PIN:
        with suppress(OSError):
            here = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[36])
            os.sched_setaffinity(0, {here if core is None else core})
