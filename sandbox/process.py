"""One running program, and the exchange of a request for an answer.

Only CPU time is charged, over all threads. Between exchanges the program is stopped; if it is not, what
it uses meanwhile is charged to its next answer. A sleeper is caught by its *idle* time: the time in which
it neither ran nor waited for a core or the disk, which no load on the host can add to.
"""

import math
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic_ns, sleep
from types import TracebackType
from typing import Self

from sandbox.child import CHUNK, PATROL_MS, Child
from sandbox.failures import Cause, Failure, SandboxError, explain_exit
from sandbox.logs import Log
from sandbox.policy import MB, Launch, Policy
from sandbox.scratch import Scratch

_PATROL_NS = PATROL_MS * 1_000_000
_FAREWELL_S = 0.025
_STARVED_SHARE = 0.2
_STARVED_MIN_S = 0.1

Frame = Callable[[bytes, bool], int | None]
"""The length of the first whole answer in the output so far, given whether the program has ended."""


def whole_line(output: bytes, ended: bool) -> int | None:
    return output.find(b"\n") + 1 or None


def whole_output(output: bytes, ended: bool) -> int | None:
    return len(output) if ended else None


@dataclass
class Usage:
    """Totals over a program's exchanges."""

    cpu_s: float = 0.0
    wall_s: float = 0.0
    idle_s: float = 0.0
    starved_s: float = 0.0  # the program wanted to run, and the host had no core for it
    peak_mb: float = 0.0


def is_starved(waited_s: float, cpu_s: float) -> bool:
    """Whether a program waited for a core for long enough to be weaker, if it goes by the wall clock."""
    return waited_s > max(_STARVED_MIN_S, _STARVED_SHARE * (cpu_s + waited_s))


def _start(launch: Launch, policy: Policy, scratch: Scratch, log: Log) -> Child:
    if not policy.site.confined:
        from sandbox.portable.child import PortableChild

        return PortableChild(launch, policy, scratch, log)
    try:
        from sandbox.linux.child import ConfinedChild
    except (ImportError, RuntimeError) as error:
        raise SandboxError(f"The sandbox needs Linux with libseccomp: {error}") from error
    return ConfinedChild(launch, policy, scratch, log)


class Process:
    def __init__(self, launch: Launch, policy: Policy, log: Log | None = None, stops: bool = True) -> None:
        self.log = log or Log()
        self.usage = Usage()
        self.exit_status: int | None = None
        self._policy = policy
        self._launch = launch
        self._stops = stops
        self._stopped = False
        self._closed = False
        self._unread = b""
        try:
            self._scratch = Scratch(policy, launch)
        except OSError as error:
            raise SandboxError(f"No scratch folder could be made: {error}") from error
        try:
            self._child = _start(launch, policy, self._scratch, self.log)
        except (OSError, SandboxError) as error:
            self._scratch.remove()
            raise SandboxError(f"{launch.command[0]} could not be started: {error}") from error
        self.pid = self._child.pid
        self._meter = self._child.meter
        self._charged_ns = self._sampled_cpu_ns = self._unpatrolled_ns = 0
        self._started_ns = self._patrolled_ns = monotonic_ns()

    def without_paths(self, text: str) -> str:
        """A program's own words, with its files named as in the upload: neither by their copy nor by their
        build. Those of its runtime and its libraries are named from their own folders.
        """
        if os.sep not in text:
            return text
        for folder in filter(None, (self._scratch.path, self._launch.home)):
            inside = f"{folder}{os.sep}"
            text = text.replace(f"file://{inside}", "").replace(inside, "").replace(str(folder), ".")
        for path in sorted(self._launch.readable, key=lambda each: len(str(each)), reverse=True):
            if len(path.parts) > 2:  # or else it is /usr or the like, which a bot may well mention
                text = text.replace(f"{path}{os.sep}", "").replace(str(path), path.name)
        return text

    @property
    def denied(self) -> list[str]:
        """What the program tried to do and was refused, in words."""
        return self._child.denied

    def exchange(
        self, request: bytes, frame: Frame, limit_s: float, idle_s: float, max_bytes: int, last: bool = False
    ) -> bytes:
        """Sends `request` and returns the next answer. After the `last` request, stdin is closed.

        After a `Failure` or a `SandboxError` the program is gone.
        """
        started_ns = monotonic_ns()
        self._limit_s = limit_s
        self._idle_limit_s = idle_s
        self._idle_ns = 0
        self._patrolled_ns = started_ns - self._unpatrolled_ns
        self._denied_before = self._child.denied
        try:
            self._child.send(request, last)
            if self._stopped:
                self._stopped = False
                self._child.resume()
            answer = self._await_answer(frame, max_bytes)
            if self._stops:
                self.stop()
            self._check_clock(self._meter.cpu_ns())
        except BaseException:
            self._settle(started_ns)
            self.close()
            raise
        self._settle(started_ns)
        return answer

    def feed(self, data: bytes, last: bool = False) -> None:
        """Sends input without waiting.

        With `poll`, this replaces exchanges for a program that runs beside another.
        """
        self._child.send(data, last)

    @property
    def descriptors(self) -> tuple[list[int], list[int]]:
        """The descriptors to read and to write that show when `poll` has something to do.

        There may be none.
        """
        return self._child.descriptors()

    def poll(self, limit_s: float, max_bytes: int) -> bytes:
        """The program's new output, without waiting.

        `limit_s` is for its whole run, and sleeping is no failure.

        Once `exit_status` is set, that was the last of it.
        """
        self._limit_s = limit_s
        self._idle_limit_s = math.inf
        self._denied_before = []
        output = self._child.receive(0)
        if due := monotonic_ns() - self._patrolled_ns >= _PATROL_NS:
            self._idle_ns = 0
        try:
            if due:
                self._patrol(answered=False)
                self.usage.idle_s += self._idle_ns / 1e9
            if (due or self._child.has_hung_up) and self._has_ended():
                output += self._rest_of_output(max_bytes - len(output))
            self._check_clock(self._meter.cpu_ns())
        finally:
            self.usage.cpu_s = self._meter.cpu_ns() / 1e9
            self.usage.wall_s = (monotonic_ns() - self._started_ns) / 1e9
        if len(output) > max_bytes:
            raise Failure(Cause.OUTPUT, "It wrote more than the limit for a whole run.")
        return output

    def take_leave(self, message: bytes) -> None:
        """Delivers a last message, and allows a moment for the log. Whatever happens then is no fault."""
        if not self._closed:
            with suppress(Failure, SandboxError):
                self.exchange(message, lambda output, ended: None, _FAREWELL_S, _FAREWELL_S / 5, CHUNK)

    def stop(self) -> None:
        """Freezes the program until its next exchange."""
        if not self._stopped:  # Windows counts pauses, and would want as many resumptions
            self._stopped = True
            self._child.pause()

    def _settle(self, started_ns: int) -> None:
        cpu_ns = self._meter.cpu_ns()
        now_ns = monotonic_ns()
        usage = self.usage
        usage.cpu_s += (cpu_ns - self._charged_ns) / 1e9
        usage.wall_s += (now_ns - started_ns) / 1e9
        usage.idle_s += self._idle_ns / 1e9
        self._charged_ns = cpu_ns
        self._unpatrolled_ns = now_ns - self._patrolled_ns  # so that many short turns add up to a patrol

    def _await_answer(self, frame: Frame, max_bytes: int) -> bytes:
        child = self._child
        length = frame(self._unread, False) if self._unread else None
        if length is not None:  # the program answered early; its log must not fill up meanwhile
            child.read_log()
        while length is None and len(self._unread) <= max_bytes:
            if output := child.receive():
                self._unread += output
                length = frame(self._unread, False)
            due = monotonic_ns() - self._patrolled_ns >= _PATROL_NS
            if due:
                self._patrol(answered=length is not None)
            if length is None and (due or child.has_hung_up) and self._has_ended():
                length = self._last_answer(frame, max_bytes)
        if length is None or length > max_bytes:
            raise Failure(Cause.OUTPUT, f"Its answer grew past the limit of {max_bytes:,} bytes.")
        answer = self._unread[:length]
        self._unread = self._unread[length:]
        return answer

    def _has_ended(self) -> bool:
        if self._child.has_hung_up:
            sleep(0.001)  # a program's pipes close a moment before it ends
        self.exit_status = self._child.exit_status()
        return self.exit_status is not None

    def _rest_of_output(self, max_bytes: int) -> bytes:
        output = self._child.drain(max_bytes)
        if self._child.was_killed_from_outside():
            raise SandboxError("A program was killed from outside, perhaps for the host's lack of memory.")
        return output

    def _last_answer(self, frame: Frame, max_bytes: int) -> int | None:
        self._unread += self._rest_of_output(max_bytes - len(self._unread))
        # What a crash cut short is no answer, and the crash is the more useful thing to report.
        length = frame(self._unread, self.exit_status == 0 or self._policy.workshop is not None)
        if length is not None or len(self._unread) > max_bytes:
            return length
        self._check_clock(self._meter.cpu_ns())
        self._check_scratch(None)
        raise self.why_ended()

    def why_ended(self) -> Failure:
        assert self.exit_status is not None
        denied = self.denied[-1:] if self.denied is not self._denied_before else []
        return explain_exit(self.exit_status, self.log.last_words(), denied, self._child.advice)

    def _patrol(self, answered: bool) -> None:
        is_busy = self._meter.cpu_ns() - self._sampled_cpu_ns > 0.9 * (monotonic_ns() - self._patrolled_ns)
        sample = self._meter.sample(is_busy)
        cpu_ns = self._meter.cpu_ns()
        now_ns = monotonic_ns()
        passed_ns = now_ns - self._patrolled_ns
        ran_ns = cpu_ns - self._sampled_cpu_ns
        self._patrolled_ns = now_ns
        self._sampled_cpu_ns = cpu_ns
        usage = self.usage
        usage.peak_mb = max(usage.peak_mb, sample.memory_bytes / MB)
        usage.starved_s += max(min(sample.waited_ns, passed_ns - ran_ns), 0) / 1e9
        if usage.peak_mb > self._policy.memory_mb:
            raise Failure(Cause.MEMORY, f"It used more than {self._policy.memory_mb} MB of memory.")
        self._check_clock(cpu_ns)
        self._check_scratch(sample.thread)
        if answered or b"D" in sample.states:
            return
        # If we were held up ourselves, the program may have been waiting for us, so that time is cut short.
        self._idle_ns = max(self._idle_ns + min(passed_ns, 3 * _PATROL_NS) - ran_ns - sample.waited_ns, 0)
        # The kernel books a wait for a core only once it is over, so a runnable program gets more slack.
        if self._idle_ns > self._idle_limit_s * 1e9 * (10 if b"R" in sample.states else 1):
            partial = self._unread[-200:].decode(errors="replace")
            so_far = f" All it had written was {partial!r}." if partial else ""
            raise Failure(
                Cause.IDLE, f"It sat idle for {self._idle_ns / 1e9:.1f} s without answering.{so_far}"
            )

    def _check_clock(self, cpu_ns: int) -> None:
        if cpu_ns - self._charged_ns > (self._limit_s + self._meter.error_s) * 1e9:
            raise Failure(Cause.CPU, f"It used more than the {self._limit_s:.3g} s of CPU time that it had.")

    def _check_scratch(self, thread: Path | None) -> None:
        if self._scratch.overfull(thread):
            limits = f"{self._policy.scratch_mb} MB and {self._policy.scratch_files:,} files"
            raise Failure(Cause.OUTPUT, f"Its scratch folder outgrew the limit of {limits}.")

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        self._child.close()
        self._scratch.remove()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
