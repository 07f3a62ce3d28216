"""Fetches PettingZoo, and the packages that one of its environments needs."""

import shutil
from importlib.metadata import distributions, version
from pathlib import Path

from judge.importing.game_draft import GameDraft
from judge.importing.pettingzoo.catalogue import ZooEntry

_PETTINGZOO = "pettingzoo>=1.28,<2"
# RLCard is published only as source, and building it runs its setup.py. So only this one file is taken.
_RLCARD = "rlcard==1.2.0"
_RLCARD_SHA256 = "d8e74211cecb44e9b1ee37c18a9014fa5c5549af5f4fc25cd643eb591e15520b"
_UNUSED = ("pygame/docs", "pygame/examples", "pygame/tests", "pygame-stubs", "include", "open_spiel")


def install_game(draft: GameDraft, libraries: Path, entry: ZooEntry) -> None:
    """Installs the package that has the environment's source."""
    draft.install_python(libraries, _PETTINGZOO, "pygame-ce", f"numpy=={version('numpy')}")
    _uninstall_numpy(libraries)
    if entry.distribution != "pettingzoo":
        draft.install_python(libraries, entry.distribution, with_dependencies=False)


def install_its_needs(draft: GameDraft, libraries: Path, entry: ZooEntry) -> None:
    """Installs the rest. Their own dependencies are for parts that no environment uses."""
    if wheels := [name for name in entry.further_packages if name != "rlcard"]:
        draft.install_python(libraries, *wheels, with_dependencies=False)
    if "rlcard" in entry.further_packages:
        draft.build_python(libraries, _RLCARD, _RLCARD_SHA256)
    for name in _UNUSED:
        shutil.rmtree(libraries / name, ignore_errors=True)


def _uninstall_numpy(libraries: Path) -> None:
    """Removes numpy, since every Python program has judge's."""
    [numpy] = distributions(name="numpy", path=[str(libraries)])
    for top in {file.parts[0] for file in numpy.files or ()} - {".."}:
        shutil.rmtree(libraries / top, ignore_errors=True)
