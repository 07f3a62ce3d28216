"""The job object by which Windows ends our programs when we end."""

import ctypes
import struct
import sys
from functools import cache

assert sys.platform == "win32"

_EXTENDED_LIMITS = 9
_KILL_ON_CLOSE = 0x2000
_EXTENDED_LIMITS_BYTES = 144  # the size of JOBOBJECT_EXTENDED_LIMIT_INFORMATION, on 64 bits
_FLAGS_AT = 16  # the offset of its flags
_THIS_PROCESS = ctypes.c_void_p(-1)


@cache
def end_children_with_us() -> None:
    """Joins a job, as all that we start then does. Its one handle closes when this process ends.

    Should Windows refuse, programs are still ended one by one, unless we are killed first.
    """
    kernel = ctypes.WinDLL("kernel32")
    kernel.CreateJobObjectW.restype = ctypes.c_void_p
    job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
    limits = ctypes.create_string_buffer(_EXTENDED_LIMITS_BYTES)
    struct.pack_into("I", limits, _FLAGS_AT, _KILL_ON_CLOSE)
    kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
    kernel.AssignProcessToJobObject(job, _THIS_PROCESS)
