"""The files in which a library counts the host's cores, as they would be on a host with one core.

A library that finds 64 cores starts 64 threads, which share the bot's one core and its clock.
"""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

_CPU_INFO = Path("/proc/cpuinfo")
_CORE_LISTS = (Path("/sys/devices/system/cpu/online"), Path("/sys/devices/system/cpu/present"))


def stand_in_for(path: Path | None, thread: int) -> bytes | None:
    """What a thread is to read in place of this file, or None if it may read the file itself."""
    with suppress(OSError):
        if path == _CPU_INFO:
            return _description_of(_core_of(thread))
        if path in _CORE_LISTS:
            return b"%d\n" % _core_of(thread)
    return None


def _core_of(thread: int) -> int:
    """The core keeps its real number, since a library may look itself up by what `getcpu` says."""
    return min(os.sched_getaffinity(thread))


@cache
def _description_of(core: int) -> bytes:
    """/proc/cpuinfo without the paragraphs of the other cores."""
    kept = []
    for paragraph in _CPU_INFO.read_bytes().strip().split(b"\n\n"):
        number = re.match(rb"processor\s*: (\d+)", paragraph)
        if not number or int(number[1]) == core:
            kept.append(re.sub(rb"(?m)^((?:siblings|cpu cores)\s*: )\d+", rb"\g<1>1", paragraph))
    return b"\n\n".join(kept) + b"\n\n"
