"""Runs the check of an uploaded game for a command, while no server is there to run it."""

from collections.abc import Generator
from contextlib import closing
from functools import partial

from judge.contests.setup import game_checks, uploading_games
from judge.contests.uploads import languages
from judge.store import Database, uploads
from judge.store.jobs import Job
from judge.store.uploads import GameVersion
from judge.work.executor import Executor, supply_for
from judge.work.factory import open_executor
from judge.work.runner import MAX_ATTEMPTS
from judge.work.tasks import Computed, HostFault
from judge.work.worker import Setup

_WAIT_S = 0.2


def check_without_server(
    db: Database, version: GameVersion, redis_url: str | None
) -> Generator[bool, None, None]:
    """Takes the check a little further at each step, and yields whether there is a worker for it.

    No worker is started before the first step.
    """
    executor: Executor[Job] = open_executor(Setup.for_data(db.folder), 1, redis_url)
    failures = 0
    with closing(executor):
        while True:
            job = game_checks.job_of(db, version)
            if job and job.is_waiting and not executor.in_flight and executor.has_room():
                task = game_checks.task_for(db, job)
                languages.add_libraries_to(db, task)
                supply_for(executor, task, partial(uploads.source, db))
                executor.submit(task, job)
            for sent, result in executor.collect(_WAIT_S):
                if isinstance(result, Computed):
                    uploading_games.take_in_check(db, sent, result)
                elif isinstance(result, HostFault) and result.kind != "handed back":
                    failures += 1
                    if failures >= MAX_ATTEMPTS or result.kind == "unable":
                        uploading_games.give_up_check(db, sent, result.reason)
            yield bool(executor.workers)
