"""A 100-bot league on all cores, as a server plays it, and then one resubmission."""

import os
import tempfile
import time
from pathlib import Path

from benchmarks.tools import MemoryWatch, enter, predictors
from judge.contests.contest_file import read_config
from judge.contests.setup import creating
from judge.scheduler.job_processes import JobProcesses
from judge.scheduler.scheduler import Scheduler
from judge.store import Database
from judge.work.local import LocalExecutor
from judge.work.worker import Setup

BOTS = 100


def on_a_server(folder: Path, bots: list[Path], revised: Path) -> None:
    db = Database(folder / "data")
    contest = creating.create(db, read_config({"slug": "big", "game": "duragonball", "publish": "live"}), "")
    with LocalExecutor(Setup.for_data(db.folder), has_spare=True) as executor:
        scheduler = Scheduler(db, executor, JobProcesses(db))
        for title, uploads in (("server", bots), ("resubmission", [revised])):
            started = time.perf_counter()
            before = db.value("SELECT count() FROM results")
            for number, path in enumerate(uploads):
                enter(db, contest, f"bot{number}", path)
            with MemoryWatch(os.getpid()) as memory:
                scheduler.settle()
            played = db.value("SELECT count() FROM results") - before
            took = time.perf_counter() - started
            print(f"{title:13} {played:,} matches and {len(uploads)} trials, {took:.0f} s; {memory}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        *bots, revised = predictors(Path(name), BOTS + 1)
        on_a_server(Path(name), bots, revised)


if __name__ == "__main__":
    main()
