"""Runs tasks in worker processes on this machine."""

import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from types import TracebackType
from typing import Generic, Self, TypeVar

import msgspec

from judge.work.executor import WorkerInfo
from judge.work.tasks import HostFault, Task, TaskResult, decode_task_result
from judge.work.worker import Setup, usable_cores
from sandbox import reaper
from submissions import Source

TicketT = TypeVar("TicketT")

FROZEN_S = 15.0  # a worker that has been stopped for this long is killed, and its task tried again


class _Worker(Generic[TicketT]):
    """A worker process, started for its first task, and again after it dies."""

    def __init__(self, setup: Setup, core: int | None) -> None:
        # -P, because the current folder may well hold a bot's own games.py.
        self._command = [sys.executable, "-P", "-m", "judge.work.worker", msgspec.json.encode(setup).decode()]
        self._command += [] if core is None else [str(core)]
        self._process: subprocess.Popen[bytes] | None = None
        self.tickets: list[TicketT] = []  # one while it is busy
        self._awake_at = 0.0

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
        self._awake_at = monotonic()
        self.tickets.append(ticket)
        with suppress(BrokenPipeError):  # `take` will find it dead
            self._process.stdin.write(msgspec.json.encode(task) + b"\n")
            self._process.stdin.flush()

    def kill_if_frozen(self) -> None:
        assert self._process
        options = os.WSTOPPED | os.WEXITED | os.WNOHANG | os.WNOWAIT
        state = hasattr(os, "waitid") and os.waitid(os.P_PID, self._process.pid, options)
        if not state or state.si_code != os.CLD_STOPPED:
            self._awake_at = monotonic()
        elif monotonic() > self._awake_at + FROZEN_S:
            self._process.kill()

    def take(self) -> tuple[TicketT, TaskResult]:
        assert self._process and self._process.stdout
        line = self._process.stdout.readline()
        if line.endswith(b"\n"):
            return self.tickets.pop(), decode_task_result(line)
        status = self._process.wait()
        self.stop()
        return self.tickets.pop(), HostFault(f"A worker died, with status {status}.")

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            reaper.forget(process.pid)
            process.terminate()
            process.send_signal(signal.SIGCONT)
            with suppress(BrokenPipeError), process:
                pass


class LocalExecutor(Generic[TicketT]):
    """One worker to a core. With `express`, one more takes only urgent tasks, so that they never wait."""

    def __init__(self, setup: Setup, jobs: int | None = None, express: bool = False) -> None:
        cores = usable_cores()
        self._workshop = setup.workshop()
        self.jobs = jobs or len(cores)
        # With cores to spare, the kernel knows best which are free.
        places = [
            cores[index % len(cores)] if self.jobs >= len(cores) else None for index in range(self.jobs)
        ]
        self._regular = [_Worker[TicketT](setup, core) for core in places]
        self._all = [*self._regular, *([_Worker[TicketT](setup, None)] if express else [])]

    def _idle(self, urgent: bool) -> list[_Worker[TicketT]]:
        return [worker for worker in (self._all if urgent else self._regular) if not worker.tickets]

    @property
    def workers(self) -> list[WorkerInfo]:
        return [WorkerInfo(name=socket.gethostname(), jobs=self.jobs, busy=len(self.in_flight))]

    def supply(self, program: str, read: Callable[[str], Source]) -> None:
        if not self._workshop.has(program):
            self._workshop.keep(read(program))

    def has_room(self, urgent: bool = False) -> bool:
        return bool(self._idle(urgent))

    @property
    def in_flight(self) -> list[TicketT]:
        return [ticket for worker in self._all for ticket in worker.tickets]

    def submit(self, task: Task, ticket: TicketT, urgent: bool = False) -> None:
        self._idle(urgent)[0].give(task, ticket)

    def collect(self, timeout_s: float | None) -> list[tuple[TicketT, TaskResult]]:
        busy = [worker for worker in self._all if worker.tickets]
        for worker in busy:
            worker.kill_if_frozen()
        ready = select.select(busy, [], [], 1.0 if timeout_s is None else timeout_s)[0]
        return [worker.take() for worker in ready]

    def close(self) -> None:
        for worker in self._all:
            worker.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
