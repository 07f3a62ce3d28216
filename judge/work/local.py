"""Runs tasks in worker processes on this machine."""

import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from time import monotonic
from types import TracebackType
from typing import IO, Generic, Self, TypeVar

import msgspec
import psutil
from msgspec.structs import replace

from judge.errors import Problem
from judge.matches.values import Audience
from judge.work import machine
from judge.work.executor import Priority, WorkerInfo
from judge.work.tasks import Advance, HostFault, Task, TaskResult, decode_task_result, matches_of
from judge.work.worker import Setup
from sandbox import reaper
from sandbox.meters import counts_waiting
from submissions import Source
from submissions.libraries import stamp_of

TicketT = TypeVar("TicketT")

FROZEN_S = 20.0  # a worker that gives no sign of life for this long is killed, and its task tried again
REFEREE_MB = 1024  # by which a worker's own process may grow during a task, unless its bots have less
_LOOK_S = 0.1

_line_arrived = threading.Condition()


def _read_lines(pipe: IO[bytes], lines: deque[bytes]) -> None:
    """Runs in a thread, since Windows cannot wait for several pipes. The last line has no end."""
    line = b"\n"
    with pipe:
        while line.endswith(b"\n"):
            line = pipe.readline()
            with _line_arrived:
                lines.append(line)
                _line_arrived.notify_all()


class WorkerProcess(Generic[TicketT]):
    """A worker's process, started for its first task and again after it dies."""

    def __init__(self, setup: Setup, core: int | None) -> None:
        self._setup = setup
        self._core = core
        self._process: subprocess.Popen[bytes] | None = None
        self._growth_mb = max(min(REFEREE_MB, setup.bots_mb or REFEREE_MB), REFEREE_MB / 4)
        self.tickets: list[TicketT] = []  # one while it is busy
        self.person_games: deque[Audience] = deque(maxlen=100)  # of its latest steps in people's games
        self.lines: deque[bytes] = deque()  # what it has written, until that is taken

    def use_libraries(self, folder: str | None) -> None:
        """Sets the folder of libraries for its next tasks. It must be idle."""
        if folder != self._setup.libraries:
            self.stop()
            self._setup = replace(self._setup, libraries=folder)

    def _start(self) -> None:
        # -P, because the current folder may well hold a bot's own games.py.
        command = [sys.executable, "-P", "-m", "judge.work.worker", msgspec.json.encode(self._setup).decode()]
        command += [] if self._core is None else [str(self._core)]
        self._process = reaper.start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.lines = deque()
        threading.Thread(target=_read_lines, args=(self._process.stdout, self.lines), daemon=True).start()

    def give(self, task: Task, ticket: TicketT) -> None:
        if not self._process or self._process.poll() is not None:
            self.stop()
            self._start()
        assert self._process and self._process.stdin
        _thaw(self._process)  # or a long task would fill its pipe, and block us
        self._plays = len(matches_of(task))
        self._silent_s = 0.0
        self._looked_at = monotonic()
        self._most_mb = machine.resident_mb(self._process.pid) + self._growth_mb
        self.tickets.append(ticket)
        if isinstance(task, Advance):
            self.person_games.append(task.audience)
        with suppress(OSError):  # `take` will find it dead
            self._process.stdin.write(msgspec.json.encode(task) + b"\n")
            self._process.stdin.flush()

    def take(self) -> TaskResult | None:
        """The result of its task, once there is one."""
        assert self._process
        if not self.lines:
            return self._end_if_stuck()
        self._silent_s = 0.0
        while self.lines:
            if not (line := self.lines.popleft()).endswith(b"\n"):
                return self._ended(HostFault(f"A worker died, with status {self._process.wait()}."))
            if line != b"\n":
                return decode_task_result(line)
        return None

    def _end_if_stuck(self) -> HostFault | None:
        assert self._process
        is_stopped = _is_frozen(self._process)
        # Time in which we were held up ourselves is no evidence.
        passed_s = min(monotonic() - self._looked_at, 1.0)
        self._looked_at = monotonic()
        self._silent_s = self._silent_s + passed_s if self._plays or is_stopped else 0.0
        if self._plays and machine.resident_mb(self._process.pid) > self._most_mb:
            return self._ended(
                HostFault(
                    f"The game's referee took over {self._growth_mb:,.0f} MB of memory, and was ended.",
                    "too large" if self._plays > 1 else "referee",
                )
            )
        if self._silent_s <= FROZEN_S:
            return None
        if is_stopped:
            return self._ended(HostFault("A worker was frozen, and was ended."))
        return self._ended(
            HostFault(
                f"The game's referee ran for {FROZEN_S:g} s without going on, and was ended.", "referee"
            )
        )

    def _ended(self, fault: HostFault) -> HostFault:
        assert self._process
        self._process.kill()
        self.stop()
        return fault

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            reaper.forget(process.pid)
            _thaw(process)
            if self.tickets:
                process.terminate()
            assert process.stdin
            with suppress(OSError):  # this ends an idle one tidily, which on Windows no signal does
                process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            process.kill()  # a referee in native code takes no notice of anything less
            process.wait()


def _is_frozen(process: subprocess.Popen[bytes]) -> bool:
    with suppress(psutil.Error):
        return process.returncode is None and psutil.Process(process.pid).status() == psutil.STATUS_STOPPED
    return False


def _thaw(process: subprocess.Popen[bytes]) -> None:
    if _is_frozen(process):
        with suppress(psutil.Error):
            psutil.Process(process.pid).resume()


def collect_from(
    workers: Iterable[WorkerProcess[TicketT]], timeout_s: float
) -> list[tuple[TicketT, TaskResult]]:
    """Waits a while for the results of those that are busy."""
    busy = [worker for worker in workers if worker.tickets]
    with _line_arrived:
        _line_arrived.wait_for(lambda: any(worker.lines for worker in busy), min(timeout_s, _LOOK_S))
    taken = [(worker, worker.take()) for worker in busy]
    return [(worker.tickets.pop(), result) for worker, result in taken if result]


def worker_processes(setup: Setup, jobs: int | None, has_spare: bool) -> list[WorkerProcess[TicketT]]:
    """A worker for each core, and then the spare one."""
    cores = machine.usable_cores()
    jobs, bots_mb = machine.capacity(jobs, setup.memory_mb, has_spare)
    # With cores to spare, the kernel knows best which are free.
    places = [cores[index % len(cores)] if jobs >= len(cores) else None for index in range(jobs)]
    regular = [WorkerProcess[TicketT](replace(setup, bots_mb=bots_mb), core) for core in places]
    if not has_spare:
        return regular
    return [*regular, WorkerProcess[TicketT](replace(setup, bots_mb=bots_mb / 2), None)]


class LocalExecutor(Generic[TicketT]):
    """One worker to a core. With `has_spare`, one more takes only urgent tasks, so that they never wait."""

    def __init__(self, setup: Setup, jobs: int | None = None, has_spare: bool = False) -> None:
        self._workshop = setup.workshop()
        self._all: list[WorkerProcess[TicketT]] = worker_processes(setup, jobs, has_spare)
        self.jobs = len(self._all) - 1 if has_spare else len(self._all)
        self._sees_waiting = counts_waiting()
        self.problems: list[Problem] = []

    def _idle(self, urgent: bool) -> list[WorkerProcess[TicketT]]:
        return [worker for worker in self._all[: None if urgent else self.jobs] if not worker.tickets]

    @property
    def workers(self) -> list[WorkerInfo]:
        return [
            WorkerInfo(
                name=socket.gethostname(),
                jobs=self.jobs,
                busy=len(self.in_flight),
                sees_waiting=self._sees_waiting,
                library_sets=[stamp_of(self._workshop.libraries)],
            )
        ]

    def supply(self, program: str, read: Callable[[str], Source]) -> None:
        if not self._workshop.has(program):
            self._workshop.keep(read(program))

    def has_room(self, urgent: bool = False) -> bool:
        return bool(self._idle(urgent))

    @property
    def in_flight(self) -> list[TicketT]:
        return [ticket for worker in self._all for ticket in worker.tickets]

    def submit(self, task: Task, ticket: TicketT, priority: Priority = "boards") -> None:
        idle = self._idle(priority == "urgent")
        if isinstance(task, Advance):  # the worker that played the last step may still have the game's bots
            idle.sort(key=lambda worker: task.audience not in worker.person_games)
        idle[0].give(task, ticket)

    def collect(self, timeout_s: float | None) -> list[tuple[TicketT, TaskResult]]:
        return collect_from(self._all, _LOOK_S if timeout_s is None else timeout_s)

    def close(self) -> None:
        for worker in self._all:
            worker.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
