"""Decides the system calls that a filter alone cannot: they need a count, or to know whose process it is.

The calling thread waits in the kernel until we answer (seccomp_unotify(2)). Whether a call goes
ahead rests on registers only, never on the caller's memory, so the program cannot change it behind our back.
"""

import ctypes
import errno
import fcntl
import os
import signal
import socket
import stat
import struct
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sandbox.linux import emulation, one_core, syscalls
from sandbox.meters import out_of_memory_kills
from sandbox.policy import Launch, Policy
from sandbox.scratch import Scratch

_REQUEST = struct.Struct("QIIiIQ6Q")  # id, thread, flags, call, architecture, address, arguments
_RESPONSE = struct.Struct("QqiI")  # id, value, error, flags
_NEW_DESCRIPTOR = struct.Struct("QIIII")  # id, flags, ours, the number wanted, its flags
_RECEIVE = 0xC0502100
_SEND = 0xC0182101
_ADD_DESCRIPTOR = 0x40182103
_CONTINUE = 1
_MAX_TIMERS = 4096  # in all, since the kernel's limit is shared by a user's processes
_COMMON_FOLDERS = tuple(map(Path, ("/tmp", "/var/tmp", "/var/log")))  # where honest code keeps its logs

_CLONE_FILES = 0x400
_CLONE_PARENT = 0x8000
_CLONE_THREAD = 0x10000
_CLONE_NAMESPACES = 0x7E020000


class Gate:
    def __init__(self, listener: int, group: int, launch: Launch, policy: Policy, scratch: Scratch) -> None:
        self.fd = listener
        self.denied: list[
            str
        ] = []  # what it tried that no library does by itself, in words; the latest is last
        self.advice = ""  # on the latest honest thing that it could not do
        self._sent_kill = False
        self._host_kills: int | None = None  # as of its first timer
        self._group = group
        self._launch = launch
        self._policy = policy
        self._scratch = scratch
        self._children = self._timers = 0

    @property
    def killed_itself(self) -> bool:
        """Whether a SIGKILL may be the program's own.

        A timer can send one unseen, as can a lack of memory.
        """
        return self._sent_kill or self._host_kills == out_of_memory_kills()

    def answer(self) -> None:
        """Answers one waiting call."""
        request = bytearray(_REQUEST.size)
        with suppress(FileNotFoundError):  # a signal took the caller away; it will ask again
            _ioctl(self.fd, _RECEIVE, request)
            ticket, thread, _, number, _, _, *arguments = _REQUEST.unpack(request)
            if (call := syscalls.name_of(number)) in syscalls.FEIGNED:
                reply = 0, -self._feign(call, thread, arguments), 0
            elif call in syscalls.SCHEDULING:
                reply = 0, 0 if self._launch.schedules_threads else -errno.EPERM, 0
            elif call in ("open", "openat") and not _open_flags(call, arguments) & syscalls.CHANGING:
                reply = self._prepare_read(call, ticket, thread, arguments)
            elif call in syscalls.WRITING:
                reply = self._prepare_write(call, ticket, thread, arguments)
            elif call in syscalls.TELLING:
                if path := _path_of(syscalls.TELLING[call], thread, arguments):
                    self._scratch.replace_link(path, keeps_content=True)
                reply = 0, 0, _CONTINUE
            elif call == "truncate":
                reply = 0, -self._truncate(_path_of((None, 0), thread, arguments), arguments[1]), 0
            else:
                error = self._decide(call, thread, arguments)
                reply = 0, -error, 0 if error else _CONTINUE
            _ioctl(self.fd, _SEND, bytearray(_RESPONSE.pack(ticket, *reply)))

    def _feign(self, call: str, thread: int, arguments: list[int]) -> int:
        path = _path_of(syscalls.FEIGNED[call], thread, arguments)
        workshop = self._policy.workshop
        if path and workshop and path.is_relative_to(workshop):
            if "chmod" in call and arguments[2 if call == "fchmodat" else 1] & stat.S_IXUSR:
                emulation.make_executable(path)
            return 0
        return 0 if path and path.is_relative_to(self._scratch.path) else errno.EPERM

    def _truncate(self, path: Path | None, length: int) -> int:
        if not path or not self._is_own(path):
            return errno.EPERM
        if length > self._scratch.max_bytes:
            return errno.EFBIG
        self._scratch.is_touched = True
        self._scratch.replace_link(path, keeps_content=length > 0)
        return emulation.truncate(path, length)

    def _is_own(self, path: Path) -> bool:
        return any(map(path.is_relative_to, filter(None, (self._scratch.path, self._policy.workshop))))

    def _prepare_read(
        self, call: str, ticket: int, thread: int, arguments: list[int]
    ) -> tuple[int, int, int]:
        """Gives a stand-in for a file that lists the host's cores. Landlock decides on any other file."""
        content = one_core.stand_in_for(_path_of(syscalls.WRITING[call], thread, arguments), thread)
        if content is None:
            return 0, 0, _CONTINUE
        return *self._give_file(ticket, lambda: emulation.pipe_with(content)), 0

    def _prepare_write(
        self, call: str, ticket: int, thread: int, arguments: list[int]
    ) -> tuple[int, int, int]:
        """Readies the program's own files for a write, and words advice on an honest mistake.

        Landlock decides whether the write is allowed.
        """
        self._scratch.is_touched = True
        flags = _open_flags(call, arguments)
        if flags & syscalls.O_TMPFILE_BIT:
            return *self._give_file(ticket, lambda: emulation.nameless_file(self._scratch.path)), 0
        if not (path := _path_of(syscalls.WRITING[call], thread, arguments)):
            return 0, 0, _CONTINUE
        if path.parent in _COMMON_FOLDERS and not os.path.isdir(path):  # noqa: PTH112 (it never raises)
            self.advice = (
                f"It could not write {str(path)[:100]!r}. Keep files in its working folder, or in $TMPDIR."
            )
            return 0, -errno.EROFS, 0
        if self._scratch.has_links and flags & os.O_ACCMODE and not flags & os.O_EXCL:
            self._scratch.replace_link(path, keeps_content=not flags & os.O_TRUNC)
        return 0, 0, _CONTINUE

    def _give_file(self, ticket: int, open_file: Callable[[], int]) -> tuple[int, int]:
        """Gives the program a file that we open.

        Returns the file's descriptor in the program, or else an error.
        """
        try:
            with os.fdopen(open_file(), "rb") as file:
                request = bytearray(_NEW_DESCRIPTOR.pack(ticket, 0, file.fileno(), 0, os.O_CLOEXEC))
                return _ioctl(self.fd, _ADD_DESCRIPTOR, request), 0
        except OSError as error:
            return 0, -(error.errno or errno.EIO)

    def _decide(self, call: str, thread: int, arguments: list[int]) -> int:
        """The error to fail the call with, or 0 to let it through."""
        match call:
            case "clone" if arguments[0] & (_CLONE_NAMESPACES | _CLONE_PARENT):
                return self._deny("leave its sandbox")
            case "clone" if arguments[0] & _CLONE_THREAD:
                return self._start_thread(thread, arguments[0])
            case "clone" | "fork" | "vfork":
                return self._start_process()
            case "kill" | "tkill":
                return self._signal(arguments[0], arguments[1])
            case "tgkill":
                return self._signal(arguments[0], arguments[2])
            case "timer_create":
                self._timers += 1
                self._host_kills = out_of_memory_kills() if self._host_kills is None else self._host_kills
                return errno.EAGAIN if self._timers > _MAX_TIMERS else 0
            case "socket":
                return self._open_socket(arguments[0], arguments[1])
            case _:
                return self._deny("inspect another process")

    def _start_process(self) -> int:
        self._children += 1
        if self._children <= self._policy.children:
            return 0
        if self._policy.children:
            return self._deny("start another process")
        # Libraries try programs such as uname, lscpu and ldconfig, and do without them.
        self.advice = "It was not allowed to start another process."
        return errno.EPERM

    def _open_socket(self, family: int, kind: int) -> int:
        """Refuses a socket, and records only an attempt to connect.

        Libraries open other sockets to learn whether the host has IPv6, or what its name is.
        """
        is_for_a_connection = family == socket.AF_INET and kind & syscalls.SOCKET_TYPE == socket.SOCK_STREAM
        if is_for_a_connection and not self._launch.probes_network:
            return self._deny("use the network")
        return errno.EPERM

    def _start_thread(self, thread: int, flags: int) -> int:
        if not flags & _CLONE_FILES:  # the thread's open files would be out of the patrol's sight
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
            # Signal 0 only asks whether a process is there.
            return self._deny("signal another process") if number else errno.EPERM
        self._sent_kill |= number & 0xFFFFFFFF == signal.SIGKILL
        return 0

    def _deny(self, act: str) -> int:
        self.denied = [*(earlier for earlier in self.denied if earlier != act), act]
        return errno.EPERM


def _open_flags(call: str, arguments: list[int]) -> int:
    return {"open": arguments[1], "openat": arguments[2], "creat": os.O_WRONLY | os.O_TRUNC}.get(call, 0)


def _path_of(places: tuple[int | None, int | None], thread: int, arguments: list[int]) -> Path | None:
    folder_at, path_at = places
    folder_fd = emulation.AT_FDCWD if folder_at is None else ctypes.c_int(arguments[folder_at]).value
    return emulation.path_at(thread, folder_fd, 0 if path_at is None else arguments[path_at])


def _ioctl(descriptor: int, command: int, data: bytearray) -> int:
    """An ioctl that is made again if one of the supervisor's own signals interrupts it."""
    while True:
        with suppress(InterruptedError):
            return int(fcntl.ioctl(descriptor, command, data))
