"""All that a server runs besides its pages: the scheduler with its workers, mail, chat and tidying up."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from judge.contests.uploads import languages
from judge.erasing import leftovers
from judge.events.chat import Chat
from judge.health.checks import Health
from judge.matches import isolation
from judge.people.mail import Mailer
from judge.practice import bot_inputs
from judge.scheduler.job_processes import JobProcesses
from judge.scheduler.kind import Kind, Offer
from judge.scheduler.scheduler import Scheduler
from judge.store import Database, jobs, results
from judge.work import doctor
from judge.work.executor import Executor
from judge.work.factory import open_executor
from judge.work.worker import Setup
from sandbox.scratch import remove_tree

_CHORES_EVERY_S = 1.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JudgingOptions:
    jobs: int | None = None
    memory_mb: int | None = None
    redis: str | None = None
    mailer: Mailer | None = None
    log_days: int | None = None  # how long bots' logs of matches are kept


@contextmanager
def judging(
    db: Database, options: JudgingOptions, site_url: str, more_kinds: Sequence[type[Kind[Any]]]
) -> Iterator[Health]:
    db.require_sound()
    setup = Setup.for_data(db.folder, options.memory_mb)
    stop = threading.Event()
    if not options.redis:  # otherwise no bot runs here, and each worker proves its own sandbox
        workshop = setup.workshop()
        remove_tree(workshop.site.scratch_root)  # what a killed server left behind
        languages.record_working(db, doctor.require_essentials(workshop).languages)
    isolation.turn_on()
    with ExitStack() as stack:
        executor: Executor[Offer[Any]] = open_executor(setup, options.jobs, options.redis, has_spare=True)
        stack.enter_context(closing(executor))
        job_runner = stack.enter_context(closing(JobProcesses[Offer[Any]](db)))
        scheduler = Scheduler(db, executor, job_runner, more_kinds)
        health = Health(db, lambda: scheduler.problems, _CHORES_EVERY_S / 2)
        thread = threading.Thread(target=scheduler.run, args=[stop], daemon=True)
        thread.start()
        stack.callback(thread.join, 10)  # one that has stalled must not keep the server from stopping
        stack.callback(stop.set)
        # Each in a thread of its own, so that a mail server which hangs holds up nothing else.
        chores: list[Callable[[], object]] = [health.problems, Chat(db, site_url, health.problems).step]
        chores += [
            partial(leftovers.remove, db),
            partial(bot_inputs.drop_old, db),
            partial(jobs.drop_outdated, db),
        ]
        if options.mailer:
            chores.append(partial(options.mailer.send_due, db))
        if (days := options.log_days) is not None:
            chores.append(lambda: results.drop_some_logs(db, db.now() - days * 86_400))
        for chore in chores:
            threading.Thread(target=_repeat, args=[chore, stop], daemon=True).start()
        yield health


def _repeat(chore: Callable[[], object], stop: threading.Event) -> None:
    while not stop.wait(_CHORES_EVERY_S):
        try:
            chore()
        except Exception:
            log.exception("A chore failed, and will be tried again")
            stop.wait(30)
