"""Kills our programs if we die without doing so ourselves.

The kernel's parent-death signal does not reach a compiler's children, nor a program that executed another
from a second thread. So a tiny shell, in a session of its own, is kept told which process groups are
alive, and kills them when its input ends.
"""

import subprocess
import threading
from functools import cache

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


def watch(group: int) -> None:
    with _lock:
        _groups.add(group)
        _tell()


def forget(group: int) -> None:
    with _lock:
        _groups.discard(group)
        _tell()


def _tell() -> None:
    if _shell().poll() is not None:
        _shell.cache_clear()
    pipe = _shell().stdin
    assert pipe
    pipe.write(" ".join(f"-{group}" for group in _groups).encode() + b"\n")
