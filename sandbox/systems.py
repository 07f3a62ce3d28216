"""Whether this kind of system can confine a program at all. `probes.py` tries whether this machine does."""

import sys
from importlib import import_module


def has_sandbox() -> bool:
    """Whether this is Linux, with the standard modules that confinement is written in."""
    try:
        for name in ("fcntl", "resource", "termios"):
            import_module(name)
    except ImportError:
        return False
    return sys.platform == "linux"
