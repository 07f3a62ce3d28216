"""An unconfined program, on any system. Each pipe has a thread, since Windows cannot poll them."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, Queue, SimpleQueue
from threading import Thread
from typing import IO

import psutil

from sandbox import reaper
from sandbox.child import CHUNK, PATROL_MS, spawn
from sandbox.logs import Log
from sandbox.meters import Meter
from sandbox.policy import Launch, Policy
from sandbox.portable.meter import PortableMeter
from sandbox.scratch import Scratch

# Windows starts no runtime without some of these, and its compilers and macOS's find their files by the rest.
_INHERITED = """
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) USERPROFILE
    APPDATA LOCALAPPDATA PROCESSOR_ARCHITECTURE INCLUDE LIB DEVELOPER_DIR SDKROOT
""".split()
_UNREAD_CHUNKS = 16  # past these the program has to wait, as at a full pipe
_LAST_OUTPUT_S = 2.0  # a process that has slipped away from us may hold its pipes open for ever


class PortableChild:
    def __init__(self, launch: Launch, policy: Policy, scratch: Scratch, log: Log) -> None:
        self._popen = spawn(launch, policy, scratch, _environment(launch, scratch))
        self.pid = self._popen.pid
        self._family = PortableMeter(self.pid)
        self.meter: Meter = self._family
        self.has_hung_up = self._is_closed = False
        self.denied: list[str] = []
        self.advice = ""
        scratch.is_touched = True  # no gate tells us when
        self._log = log
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()  # None closes stdin
        self._output: Queue[bytes] = Queue(_UNREAD_CHUNKS)  # an empty chunk is its end
        _in_thread(self._write_requests, self._popen.stdin)
        _in_thread(self._read_output, self._popen.stdout)
        self._log_reader = _in_thread(self._read_errors, self._popen.stderr)

    def _write_requests(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # the program may answer all the same
            for request in iter(self._requests.get, None):
                unsent = memoryview(request)
                while unsent:
                    unsent = unsent[pipe.write(unsent) :]

    def _read_output(self, pipe: IO[bytes]) -> None:
        for chunk in _chunks(pipe):
            if self._is_closed:
                return
            self._output.put(chunk)
        self._output.put(b"")

    def _read_errors(self, pipe: IO[bytes]) -> None:
        for chunk in _chunks(pipe):
            self._log.write(chunk)

    def send(self, request: bytes, is_last: bool) -> None:
        self._requests.put(request)
        if is_last:
            self._requests.put(None)

    def descriptors(self) -> tuple[list[int], list[int]]:
        return [], []

    def receive(self, wait_ms: int = PATROL_MS) -> bytes:
        try:
            output = self._output.get(timeout=wait_ms / 1000)
        except Empty:
            return b""
        self.has_hung_up = not output
        return output

    def read_log(self) -> None:
        """Does nothing, since the log has a thread of its own."""

    def pause(self) -> None:
        self._tell_all(psutil.Process.suspend)

    def resume(self) -> None:
        self._tell_all(psutil.Process.resume)

    def _tell_all(self, order: Callable[[psutil.Process], None]) -> None:
        for member in self._family.members:
            with suppress(psutil.Error, OSError):  # the process has just ended
                order(member)

    def exit_status(self) -> int | None:
        self._family.cpu_ns()  # the last reading, since the poll reaps it
        return self._popen.poll()

    def was_killed_from_outside(self) -> bool:
        """Always False: without a gate, nobody knows who sent a signal."""
        return False

    def drain(self, max_bytes: int) -> bytes:
        self._kill()
        output = b""
        with suppress(Empty):
            while len(output) <= max_bytes and not self.has_hung_up:
                output += (chunk := self._output.get(timeout=_LAST_OUTPUT_S))
                self.has_hung_up = not chunk
        self._log_reader.join(_LAST_OUTPUT_S)
        return output

    def _kill(self) -> None:
        self._family.find_members()
        reaper.kill(self.pid)
        self._tell_all(psutil.Process.kill)

    def close(self) -> None:
        self._is_closed = True
        self._kill()
        reaper.forget(self.pid)
        self._popen.wait()
        self._requests.put(None)
        while not self._output.empty():  # so that its reader can go on to its end
            self._output.get()
        self._log_reader.join(_LAST_OUTPUT_S)


def _environment(launch: Launch, scratch: Scratch) -> dict[str, str]:
    """The program's environment.

    It has little more than a confined program's, so that a bot which plays here plays on the server too.
    """
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    path = os.pathsep.join(filter(None, (launch.env.get("PATH"), os.environ.get("PATH"))))
    return {**inherited, "TEMP": str(scratch.path), "TMP": str(scratch.path), **launch.env, "PATH": path}


def _in_thread(serve: Callable[[IO[bytes]], None], pipe: IO[bytes] | None) -> Thread:
    thread = Thread(target=serve, args=[pipe], daemon=True)
    thread.start()
    return thread


def _chunks(pipe: IO[bytes]) -> Iterator[bytes]:
    """What comes through a pipe, with its lines ended as the same program would end them on Linux."""
    held = b""  # a carriage return whose line feed may be next
    with suppress(OSError), pipe:
        while chunk := pipe.read(CHUNK):
            if os.linesep == "\r\n":
                chunk = (held + chunk).replace(b"\r\n", b"\n")
                chunk, held = (chunk[:-1], b"\r") if chunk.endswith(b"\r") else (chunk, b"")
            if chunk:
                yield chunk
    if held:
        yield held
