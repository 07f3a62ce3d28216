"""Kills our programs if we die without doing so ourselves.

The kernel's parent-death signal does not reach a compiler's children, nor a program that executed another
from a second thread. So a tiny shell, in a session of its own, is kept told which process groups are
alive, and kills them when its input ends. Windows has job objects for this.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

_SCRIPT = 'while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups'
_groups: set[int] = set()
_lock = threading.Lock()


@cache
def _shell() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        ["/bin/sh", "-c", _SCRIPT],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        env={},
        cwd="/",
        start_new_session=True,
    )


def start(command: Sequence[str | Path], **options: Any) -> subprocess.Popen[bytes]:
    """Starts a process in a group of its own, which Ctrl-C does not reach and which ends when we do."""
    if sys.platform == "win32":
        from sandbox.windows import end_children_with_us

        end_children_with_us()
        return subprocess.Popen(command, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP, **options)
    child = subprocess.Popen(command, process_group=0, **options)
    watch(child.pid)
    return child


def watch(group: int) -> None:
    """Has a group killed if we die before we `forget` it."""
    with _lock:
        _groups.add(group)
        _tell()


def kill(group: int) -> None:
    """Kills a group, where the system can."""
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)


def forget(group: int) -> None:
    with _lock:
        if group in _groups:
            _groups.remove(group)
            _tell()


def _tell() -> None:
    if _shell().poll() is not None:
        _shell.cache_clear()
    pipe = _shell().stdin
    assert pipe
    pipe.write(" ".join(f"-{group}" for group in _groups).encode() + b"\n")
