"""A program in the kernel's sandbox. One poll serves its three pipes and its gate, with no thread."""

import os
import select
import signal

from sandbox import reaper
from sandbox.child import CHUNK, PATROL_MS, spawn
from sandbox.linux.confine import start_confined
from sandbox.logs import Log
from sandbox.meters import GroupMeter, Meter, ProcessMeter
from sandbox.policy import Launch, Policy
from sandbox.scratch import Scratch


class ConfinedChild:
    def __init__(self, launch: Launch, policy: Policy, scratch: Scratch, log: Log) -> None:
        self._popen, self._gate = start_confined(
            lambda prepare: spawn(launch, policy, scratch, {}, preexec_fn=prepare), launch, policy, scratch
        )
        self.pid = self._popen.pid
        self.meter: Meter = GroupMeter(self.pid) if policy.children else ProcessMeter(self.pid)
        self.has_hung_up = self._is_writing = self._is_last = False
        self._log = log
        self._unsent = bytearray()
        assert self._popen.stdin and self._popen.stdout and self._popen.stderr
        self._stdin = self._popen.stdin
        self._stdout = self._popen.stdout.fileno()
        self._stderr = self._popen.stderr.fileno()
        self._poller = select.poll()
        for descriptor in (self._stdin.fileno(), self._stdout, self._stderr):
            os.set_blocking(descriptor, False)
        self._open = {self._stdout, self._stderr, self._gate.fd}
        for descriptor in self._open:
            self._poller.register(descriptor, select.POLLIN)

    @property
    def denied(self) -> list[str]:
        return self._gate.denied

    @property
    def advice(self) -> str:
        return self._gate.advice

    def send(self, request: bytes, is_last: bool) -> None:
        if self._stdin.closed:
            return
        self._unsent += request
        self._is_last = is_last
        descriptor = self._stdin.fileno()
        try:
            del self._unsent[: os.write(descriptor, self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # the program may answer all the same
            self._unsent.clear()
        if bool(self._unsent) != self._is_writing:
            self._is_writing = not self._is_writing
            if self._is_writing:
                self._poller.register(descriptor, select.POLLOUT)
            else:
                self._poller.unregister(descriptor)
        if is_last and not self._unsent:
            self._stdin.close()

    def descriptors(self) -> tuple[list[int], list[int]]:
        return list(self._open), [self._stdin.fileno()] if self._is_writing else []

    def receive(self, wait_ms: int = PATROL_MS) -> bytes:
        output = b""
        self.has_hung_up = False
        for descriptor, events in self._poller.poll(wait_ms):
            if descriptor == self._stdout:
                if not (output := self._read(descriptor)):
                    self.has_hung_up = True
            elif descriptor == self._stderr:
                self.read_log()
            elif descriptor != self._gate.fd:
                self.send(b"", self._is_last)
            elif events & select.POLLIN:
                self._gate.answer()
            else:
                self._forget(descriptor)
                self.has_hung_up = True
        return output

    def read_log(self) -> None:
        self._log.write(self._read(self._stderr))

    def _read(self, descriptor: int) -> bytes:
        try:
            data = os.read(descriptor, CHUNK)
        except BlockingIOError:
            return b""
        if not data:
            self._forget(descriptor)
        return data

    def _forget(self, descriptor: int) -> None:
        if descriptor in self._open:
            self._open.remove(descriptor)
            self._poller.unregister(descriptor)

    def pause(self) -> None:
        os.killpg(self.pid, signal.SIGSTOP)

    def resume(self) -> None:
        os.killpg(self.pid, signal.SIGCONT)

    def exit_status(self) -> int | None:
        """The exit status.

        The program is left unreaped, so that its clock can be read and its id cannot be reused.
        """
        if ending := os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            return ending.si_status if ending.si_code == os.CLD_EXITED else -ending.si_status
        return None

    def was_killed_from_outside(self) -> bool:
        return self.exit_status() == -signal.SIGKILL and not self._gate.killed_itself

    def drain(self, max_bytes: int) -> bytes:
        reaper.kill(self.pid)
        output = b""
        while len(output) <= max_bytes and (data := self._read(self._stdout)):
            output += data
        while data := self._read(self._stderr):
            self._log.write(data)
        return output

    def close(self) -> None:
        reaper.kill(self.pid)
        reaper.forget(self.pid)
        with self._popen:  # closes the pipes and reaps it
            self.read_log()
        os.close(self._gate.fd)
