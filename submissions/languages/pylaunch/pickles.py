"""Finds the classes that a pickle names as `__main__`'s.

A class that is pickled by the script that defines it is recorded as `__main__.NAME`. Here that script is
often not `__main__`: it is imported for its `think`, or by another of the bot's files, or by a game's driver.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any


def finder_in(folder: Path) -> Callable[[str], Any]:
    """A `__getattr__` for the module `__main__`, which looks in the code that is in the bot's folder."""

    def find(name: str) -> Any:
        if not name.startswith("__"):
            for namespace in _namespaces(str(folder)):
                if name in namespace:
                    return namespace[name]
        raise AttributeError(f"module '__main__' has no attribute {name!r}")

    return find


def _namespaces(folder: str) -> Iterator[dict[str, Any]]:
    """The globals of the bot's code that is running, from the innermost, and then of its other modules."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_code.co_filename.startswith(folder):
            yield frame.f_globals
        frame = frame.f_back
    for module in list(sys.modules.values()):
        namespace = getattr(module, "__dict__", {})
        if str(namespace.get("__file__")).startswith(folder):
            yield namespace
