"""All that a server runs besides its pages: the scheduler with its workers, the mail, and tidying up."""

import fcntl
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from judge.contests import languages
from judge.errors import InputError
from judge.people.mail import Mailer
from judge.scheduler.scheduler import Scheduler, Ticket
from judge.store import Database, results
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
    redis: str | None = None
    mailer: Mailer | None = None
    log_days: int | None = None  # how long bots' logs of matches are kept


@contextmanager
def sole_server(folder: Path) -> Iterator[None]:
    """The kernel lets go of the lock when the process ends, however it ends."""
    with (folder / "server.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"A server is already running on the data folder {folder}.") from None
        yield


@contextmanager
def judging(db: Database, options: JudgingOptions) -> Iterator[Callable[[], bool]]:
    """Yields a function that tells whether all is still running."""
    setup, stop = Setup.for_data(db.folder), threading.Event()
    if not options.redis:  # otherwise no bot runs here, and each worker proves its own sandbox
        workshop = setup.workshop()
        remove_tree(workshop.site.scratch_root)  # what a killed server left behind
        languages.record_working(db, doctor.require_essentials(workshop).languages)
    with ExitStack() as stack:
        executor: Executor[Ticket] = open_executor(setup, options.jobs, options.redis, express=True)
        stack.enter_context(closing(executor))
        scheduler = threading.Thread(target=Scheduler(db, executor).run, args=[stop], daemon=True)
        scheduler.start()
        stack.callback(scheduler.join)
        stack.callback(stop.set)
        threading.Thread(target=_do_chores, args=[db, options, stop], daemon=True).start()
        yield scheduler.is_alive


def _do_chores(db: Database, options: JudgingOptions, stop: threading.Event) -> None:
    while not stop.wait(_CHORES_EVERY_S):
        try:
            if options.mailer:
                options.mailer.send_due(db)
            if options.log_days is not None:
                results.drop_some_logs(db, db.now() - options.log_days * 86_400)
        except Exception:
            log.exception("A chore failed, and will be tried again")
            stop.wait(30)
