"""All that a server runs besides its pages: the scheduler with its workers, and the mail."""

import fcntl
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from judge import doctor
from judge.contests import languages
from judge.errors import InputError
from judge.mail import Mailer
from judge.scheduler.scheduler import Scheduler, Ticket
from judge.store import Database
from judge.work.local import LocalExecutor
from judge.work.worker import Setup
from sandbox.scratch import remove_tree


@contextmanager
def sole_server(db: Database) -> Iterator[None]:
    """The kernel lets go of the lock when the process ends, however it ends."""
    with (db.folder / "server.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"A server is already running on the data folder {db.folder}.") from None
        yield


@contextmanager
def judging(
    db: Database, jobs: int | None = None, mailer: Mailer | None = None
) -> Iterator[Callable[[], bool]]:
    """Yields a function that tells whether all is still running."""
    setup, stop = Setup.for_data(db.folder), threading.Event()
    workshop = setup.workshop()
    remove_tree(workshop.site.scratch_root)  # what a killed server left behind
    languages.record_working(db, doctor.require_essentials(workshop).languages)
    with ExitStack() as stack:
        executor = stack.enter_context(LocalExecutor[Ticket](setup, jobs, express=True))
        scheduler = threading.Thread(
            target=Scheduler(db, executor).run, args=[stop], name="scheduler", daemon=True
        )
        scheduler.start()
        stack.callback(scheduler.join)
        stack.callback(stop.set)
        if mailer:
            threading.Thread(target=mailer.run, args=[db, stop], name="mail", daemon=True).start()
        yield scheduler.is_alive
