"""Runs the jobs that read the database, each in a process of its own on the server's machine.

So such a job holds up no page, and if it crashes or runs out of memory, nothing else ends with it.
`python -m judge.scheduler.job_processes` is that process. It is sent its task, and prints its result.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import IO, Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

import msgspec

from judge.errors import InputError
from judge.matches import isolation
from judge.store import Database, jobs
from judge.store.jobs import Job
from judge.work.tasks import Computed, HostFault, TaskResult, decode_task_result
from sandbox import reaper

_REPORT_EVERY_S = 0.5
_NICENESS = 10  # matches and pages come first

TicketT = TypeVar("TicketT")

ReportProgress: TypeAlias = Callable[[int, int], None]
"""Is told how many steps of a job are done, and of how many."""


class ServerTask(NamedTuple):
    function: Callable[[Database, Job, ReportProgress], Any]  # it goes by pickle
    job: Job


class JobRunner(Protocol[TicketT]):
    """Like an `Executor`, for a `ServerTask`."""

    @property
    def in_flight(self) -> list[TicketT]: ...

    def submit(self, task: ServerTask, ticket: TicketT) -> None: ...

    def collect(self) -> list[tuple[TicketT, TaskResult]]:
        """The results that are ready. It does not wait."""


def run_job(db: Database, task: ServerTask) -> TaskResult:
    """Runs a job to its end in this process."""
    report_at = 0.0

    def report(done: int, total: int) -> None:
        nonlocal report_at
        if monotonic() >= report_at:
            jobs.note_progress(db, task.job, done / total, total)
            report_at = monotonic() + _REPORT_EVERY_S

    try:
        return Computed(msgspec.to_builtins(task.function(db, task.job, report), str_keys=True))
    except InputError as error:  # another attempt would end in the same way
        return HostFault(str(error), "unable")
    except Exception as error:
        traceback.print_exc()  # for the server's log
        return HostFault(f"{type(error).__name__}: {error}")


class _Running(NamedTuple, Generic[TicketT]):
    ticket: TicketT
    job: Job
    process: subprocess.Popen[bytes]
    output: IO[bytes]


class JobProcesses(Generic[TicketT]):
    def __init__(self, db: Database) -> None:
        self._db = db
        self._running: list[_Running[TicketT]] = []

    @property
    def in_flight(self) -> list[TicketT]:
        return [each.ticket for each in self._running]

    def submit(self, task: ServerTask, ticket: TicketT) -> None:
        # Files and not pipes, so that the scheduler never waits for the process to read or write.
        output = tempfile.TemporaryFile(dir=self._db.folder)  # noqa: SIM115 - closed by `_end`
        with tempfile.TemporaryFile(dir=self._db.folder) as given:
            pickle.dump(task, given)
            given.seek(0)
            command = [sys.executable, "-P", "-m", __name__, str(self._db.folder)]
            process = reaper.start(command, stdin=given, stdout=output)
        self._running.append(_Running(ticket, task.job, process, output))

    def collect(self) -> list[tuple[TicketT, TaskResult]]:
        """The results that are ready. The process of a job that has been stopped is ended."""
        finished = []
        for each in list(self._running):
            if result := self._result_of(each):
                self._end(each)
                finished.append((each.ticket, result))
        return finished

    def _result_of(self, running: _Running[TicketT]) -> TaskResult | None:
        if not jobs.is_wanted(self._db, running.job):
            return HostFault("The job was stopped.", "handed back")
        if (status := running.process.poll()) is None:
            return None
        running.output.seek(0)
        with suppress(msgspec.DecodeError):
            return decode_task_result(running.output.read())
        return HostFault(f"Its process died, with status {status}. The server may be short of memory.")

    def _end(self, running: _Running[TicketT]) -> None:
        self._running.remove(running)
        reaper.kill(running.process.pid)
        reaper.forget(running.process.pid)
        running.process.wait()
        running.output.close()

    def close(self) -> None:
        for each in list(self._running):
            self._end(each)


def main(folder: str) -> None:
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print in a game must not be read as the result
    os.nice(_NICENESS)
    isolation.turn_on()
    result = run_job(Database(Path(folder)), pickle.load(sys.stdin.buffer))
    with output:
        output.write(msgspec.json.encode(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
