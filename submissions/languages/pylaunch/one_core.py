"""Makes Python count one core, so that a pool of "all cores" has one thread."""

import os


def count_one_core() -> None:
    vars(os)["cpu_count"] = lambda: 1
    if hasattr(os, "sched_getaffinity"):  # only Linux
        core = min(os.sched_getaffinity(0))
        vars(os)["sched_getaffinity"] = lambda pid: {core}
    if hasattr(os, "sysconf"):  # not Windows
        real_sysconf = os.sysconf
        vars(os)["sysconf"] = lambda name: 1 if str(name).startswith("SC_NPROCESSORS") else real_sysconf(name)
