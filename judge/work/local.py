"""Runs tasks in worker processes on this machine."""

import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from time import monotonic
from types import TracebackType
from typing import Generic, Self, TypeVar

import msgspec
from msgspec.structs import replace

from judge.health.problem import Problem
from judge.work import machine
from judge.work.executor import Priority, WorkerInfo
from judge.work.tasks import HostFault, Task, TaskResult, decode_task_result, matches_of
from judge.work.worker import Setup
from sandbox import reaper
from sandbox.meters import counts_waiting
from submissions import Source

TicketT = TypeVar("TicketT")

FROZEN_S = 20.0  # a worker that gives no sign of life for this long is killed, and its task tried again
REFEREE_MB = 1024  # by which a worker's own process may grow during a task, unless its bots have less
_LOOK_S = 0.1


class WorkerProcess(Generic[TicketT]):
    """A worker's process, started for its first task and again after it dies."""

    def __init__(self, setup: Setup, core: int | None) -> None:
        # -P, because the current folder may well hold a bot's own games.py.
        self._command = [sys.executable, "-P", "-m", "judge.work.worker", msgspec.json.encode(setup).decode()]
        self._command += [] if core is None else [str(core)]
        self._process: subprocess.Popen[bytes] | None = None
        self._growth_mb = max(min(REFEREE_MB, setup.bots_mb or REFEREE_MB), REFEREE_MB / 4)
        self.tickets: list[TicketT] = []  # one while it is busy

    def fileno(self) -> int:
        assert self._process and self._process.stdout
        return self._process.stdout.fileno()

    def give(self, task: Task, ticket: TicketT) -> None:
        if not self._process or self._process.poll() is not None:
            self.stop()
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0
            )
            reaper.watch(self._process.pid)
        assert self._process.stdin
        self._process.send_signal(signal.SIGCONT)  # or a long task would fill its pipe, and block us
        self._plays, self._unread = len(matches_of(task)), bytearray()
        self._silent_s, self._looked_at = 0.0, monotonic()
        self._most_mb = machine.resident_mb(self._process.pid) + self._growth_mb
        self.tickets.append(ticket)
        with suppress(BrokenPipeError):  # `take` will find it dead
            self._process.stdin.write(msgspec.json.encode(task) + b"\n")
            self._process.stdin.flush()

    def take(self, is_readable: bool) -> TaskResult | None:
        """The result of its task, once there is one."""
        assert self._process
        if not is_readable:
            return self._end_if_stuck()
        if not (data := os.read(self.fileno(), 1 << 20)):
            return self._ended(HostFault(f"A worker died, with status {self._process.wait()}."))
        self._unread += data if self._unread else data.lstrip(b"\n")
        self._silent_s = 0.0
        return decode_task_result(self._unread) if self._unread.endswith(b"\n") else None

    def _end_if_stuck(self) -> HostFault | None:
        assert self._process
        options = os.WSTOPPED | os.WEXITED | os.WNOHANG | os.WNOWAIT
        state = hasattr(os, "waitid") and os.waitid(os.P_PID, self._process.pid, options)
        is_stopped = bool(state and state.si_code == os.CLD_STOPPED)
        # Time in which we were held up ourselves is no evidence.
        passed_s, self._looked_at = min(monotonic() - self._looked_at, 1.0), monotonic()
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
            process.terminate()
            process.send_signal(signal.SIGCONT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            process.kill()  # a referee in native code takes no notice of anything less
            with suppress(BrokenPipeError), process:
                pass


def collect_from(
    workers: Iterable[WorkerProcess[TicketT]], timeout_s: float
) -> list[tuple[TicketT, TaskResult]]:
    """Waits a while for the results of those that are busy."""
    busy, poller = [worker for worker in workers if worker.tickets], select.poll()
    for worker in busy:
        poller.register(worker, select.POLLIN)
    readable = dict(poller.poll(1000 * min(timeout_s, _LOOK_S)))
    taken = [(worker, worker.take(worker.fileno() in readable)) for worker in busy]
    return [(worker.tickets.pop(), result) for worker, result in taken if result]


def worker_processes(setup: Setup, jobs: int | None, has_spare: bool) -> list[WorkerProcess[TicketT]]:
    """One for each core, and then the spare one."""
    cores, (jobs, bots_mb) = machine.usable_cores(), machine.capacity(jobs, setup.memory_mb, has_spare)
    # With cores to spare, the kernel knows best which are free.
    places = [cores[index % len(cores)] if jobs >= len(cores) else None for index in range(jobs)]
    regular = [WorkerProcess[TicketT](replace(setup, bots_mb=bots_mb), core) for core in places]
    return regular + [WorkerProcess[TicketT](replace(setup, bots_mb=bots_mb / 2), None)] * has_spare


class LocalExecutor(Generic[TicketT]):
    """One worker to a core. With `has_spare`, one more takes only urgent tasks, so that they never wait."""

    def __init__(self, setup: Setup, jobs: int | None = None, has_spare: bool = False) -> None:
        self._workshop = setup.workshop()
        self._all: list[WorkerProcess[TicketT]] = worker_processes(setup, jobs, has_spare)
        self.jobs = len(self._all) - has_spare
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
        self._idle(priority == "urgent")[0].give(task, ticket)

    def collect(self, timeout_s: float | None) -> list[tuple[TicketT, TaskResult]]:
        return collect_from(self._all, _LOOK_S if timeout_s is None else timeout_s)

    def close(self) -> None:
        for worker in self._all:
            worker.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
