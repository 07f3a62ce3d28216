"""Decides the system calls that a filter alone cannot: they need a count, or to know whose process it is.

The calling thread waits in the kernel until we answer (seccomp_unotify(2)). Every decision rests on
register arguments only, never on the caller's memory, so the program cannot change it behind our back.
"""

import errno
import fcntl
import os
import signal
import struct
from contextlib import suppress
from pathlib import Path

from sandbox import syscalls
from sandbox.policy import Launch, Policy

_REQUEST = struct.Struct("QIIiIQ6Q")  # id, thread, flags, call, architecture, address, arguments
_RESPONSE = struct.Struct("QqiI")  # id, value, error, flags
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_CONTINUE = 1

_CLONE_FILES, _CLONE_PARENT, _CLONE_THREAD, _CLONE_NAMESPACES = 0x400, 0x8000, 0x10000, 0x7E020000


class Gate:
    def __init__(self, listener: int, group: int, launch: Launch, policy: Policy) -> None:
        self.fd = listener
        self.denied: list[str] = []  # what it tried, in words; the last entry is the latest
        self.killed_itself = False
        self._group = group
        self._launch = launch
        self._policy = policy
        self._children = 0

    def answer(self) -> None:
        """Answers one waiting call."""
        request = bytearray(_REQUEST.size)
        with suppress(FileNotFoundError):  # a signal took the caller away; it will ask again
            _ioctl(self.fd, _RECEIVE, request)
            ticket, thread, _, number, _, _, *arguments = _REQUEST.unpack(request)
            error = self._decide(syscalls.name_of(number), thread, arguments)
            _ioctl(self.fd, _SEND, _RESPONSE.pack(ticket, 0, -error, 0 if error else _CONTINUE))

    def _decide(self, call: str, thread: int, arguments: list[int]) -> int:
        """The error to fail the call with, or 0 to let it through."""
        match call:
            case "clone" if arguments[0] & (_CLONE_NAMESPACES | _CLONE_PARENT):
                return self._deny("leave its sandbox")
            case "clone" if arguments[0] & _CLONE_THREAD:
                return self._start_thread(thread, arguments[0])
            case "clone" | "fork" | "vfork":
                self._children += 1
                return self._deny("start another process") if self._children > self._policy.children else 0
            case "kill" | "tkill":
                return self._signal(arguments[0], arguments[1])
            case "tgkill":
                return self._signal(arguments[0], arguments[2])
            case "socket":
                return errno.EPERM if self._launch.probes_network else self._deny("use the network")
            case _:
                return self._deny("inspect another process")

    def _start_thread(self, thread: int, flags: int) -> int:
        if not flags & _CLONE_FILES:  # its open files would be out of the patrol's sight
            return errno.EPERM
        # A folder's link count is two more than its subfolders, which here are the threads.
        if Path(f"/proc/{thread}/task").stat().st_nlink - 2 >= self._policy.threads:
            self._deny(f"run more than {self._policy.threads} threads")
            return errno.EAGAIN
        return 0

    def _signal(self, target: int, number: int) -> int:
        try:
            own = 0 < target < 1 << 31 and os.getpgid(target) == self._group
        except ProcessLookupError:
            return errno.ESRCH
        if not own:
            return self._deny("signal another process")
        self.killed_itself |= number & 0xFFFFFFFF == signal.SIGKILL
        return 0

    def _deny(self, act: str) -> int:
        self.denied = [*(earlier for earlier in self.denied if earlier != act), act]
        return errno.EPERM


def _ioctl(descriptor: int, command: int, data: bytes | bytearray) -> None:
    """An ioctl that is made again if one of the supervisor's own signals interrupts it."""
    while True:
        with suppress(InterruptedError):
            fcntl.ioctl(descriptor, command, data)
            return
