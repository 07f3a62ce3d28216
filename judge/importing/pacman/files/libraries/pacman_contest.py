"""The contest's own modules, for the referee and for the teams' driver. They lie beside this file.

Forks write a name as getLegalActions or as get_legal_actions. Here it is always given in the second form.
"""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

LIBRARIES = Path(__file__).parent
HOME = min(LIBRARIES.glob("**/capture.py"), key=lambda path: len(path.parts)).parent


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


@cache
def module(name: str) -> Any:
    for path in HOME.glob("*.py"):
        if _plain(path.stem) == _plain(name):
            return import_module(".".join(path.relative_to(LIBRARIES).with_suffix("").parts))
    raise ModuleNotFoundError(f"The contest has no module {name}.")


def spelling(owner: object, name: str) -> str:
    """How an object writes the name of one of its public members."""
    if hasattr(owner, name):
        return name
    return next((each for each in dir(owner) if each[0] != "_" and _plain(each) == _plain(name)), name)


def member(owner: object, name: str) -> Any:
    return getattr(owner, spelling(owner, name))
