"""File calls that ordinary code makes and Landlock cannot allow safely, done or feigned by the supervisor."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

AT_FDCWD = -100
_PATH_MAX = 4096


def is_own_file(thread: int, folder_fd: int, address: int, folders: list[Path]) -> bool:
    """Whether the path at this address of a thread lies in one of its folders.

    The program can change the path meanwhile. So this may decide what it is told, and never what is done.
    """
    start = "cwd" if folder_fd == AT_FDCWD else f"fd/{folder_fd}"
    with suppress(OSError, OverflowError, ValueError):
        name = b""
        if address:
            with Path(f"/proc/{thread}/mem").open("rb", buffering=0) as memory:
                name = os.pread(memory.fileno(), _PATH_MAX, address).partition(b"\0")[0]
        path = os.path.normpath(Path(f"/proc/{thread}/{start}").readlink() / os.fsdecode(name))
        return any(map(Path(path).is_relative_to, folders))
    return False


def nameless_file(scratch: Path) -> int:
    """A deleted file in the scratch folder, where the patrol counts it. C's `tmpfile` asks only for /tmp."""
    descriptor, name = tempfile.mkstemp(dir=scratch)
    Path(name).unlink(missing_ok=True)
    return descriptor
