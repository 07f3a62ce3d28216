"""How long a killed worker and a referee that never ends can hold up a match, on RQ workers."""

import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from judge.matches.values import AT_HOME, Match
from judge.work.remote.client import RemoteExecutor
from judge.work.tasks import Play
from sandbox import Site
from submissions import Workshop
from tests.cluster import Cluster
from tests.plugin import Plugin
from tests.server import wait_for
from tests.stand_ins import says
from tests.support import make_match

QUIRKS = """while 1 in moves: pass
        if 2 in moves: sum(range(10**18))
        while 3 in moves: totals.append("x" * 10**6 + str(len(totals)))"""
CASES = ("a referee that loops", "one that loops in native code", "one that eats memory", "a killed worker")


def main() -> None:
    with tempfile.TemporaryDirectory() as name, closing(Cluster(Path(name))) as cluster:
        Plugin(Path(name, "plugin"), pytest.MonkeyPatch()).install(quirk=QUIRKS)
        workshop = Workshop(Site(Path(name, "cache")))
        cluster.start_redis()
        worker = cluster.start_worker()
        with closing(RemoteExecutor(cluster.url)) as executor:
            for number, case in enumerate(CASES):
                programs = make_match(workshop, "duragonball", [("a.js", says(number % 3 + 1))] * 2).programs
                executor.supply(programs[0], workshop.source)
                executor.submit(
                    Play.for_one(AT_HOME, [Match("dice", 1, {"memory_mb": 256}, programs, 1)]), case
                )
                wait_for(lambda: cluster.holds_work(worker))
                started = time.perf_counter()
                if case == CASES[-1]:
                    worker.kill()
                ((_, fault),) = wait_for(lambda: executor.collect(0.1))
                print(f"{case}: a host fault after {time.perf_counter() - started:.0f} s. {fault.reason:.60}")


if __name__ == "__main__":
    main()
