"""File calls that ordinary code makes and Landlock cannot allow safely, done or feigned by the supervisor."""

import errno
import os
import tempfile
from contextlib import suppress
from pathlib import Path

AT_FDCWD = -100
_PATH_MAX = 4096


def path_at(thread: int, folder_fd: int, address: int) -> Path | None:
    """The path at this address of a thread, without any "..".

    The program can change it meanwhile. So it must never decide whether the program's own call goes ahead.
    """
    start = "cwd" if folder_fd == AT_FDCWD else f"fd/{folder_fd}"
    with suppress(OSError, OverflowError, ValueError):
        name = b""
        if address:
            with Path(f"/proc/{thread}/mem").open("rb", buffering=0) as memory:
                name = os.pread(memory.fileno(), _PATH_MAX, address).partition(b"\0")[0]
        return Path(os.path.normpath(Path(f"/proc/{thread}/{start}").readlink() / os.fsdecode(name)))
    return None


def make_executable(path: Path) -> None:
    """Makes executable a program that a build has made.

    A build's folder holds no links, so the path stays inside it.
    """
    with suppress(OSError):
        path.chmod(0o755)


def truncate(path: Path, length: int) -> int:
    """Truncates a file, and returns the error, or 0.

    The program may have put one of its links there, so none is followed.
    """
    try:
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_NOFOLLOW), "wb") as file:
            file.truncate(length)
    except OSError as error:
        return error.errno or errno.EIO
    return 0


def pipe_with(content: bytes) -> int:
    """A descriptor that reads as a small file. Unlike a file in memory, a pipe cannot be made to grow."""
    reading, writing = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    with os.fdopen(writing, "wb", buffering=0) as pipe:
        pipe.write(content)
    return reading


def nameless_file(scratch: Path) -> int:
    """A deleted file in the scratch folder, where the patrol counts it. C's `tmpfile` asks only for /tmp."""
    descriptor, name = tempfile.mkstemp(dir=scratch)
    Path(name).unlink(missing_ok=True)
    return descriptor
