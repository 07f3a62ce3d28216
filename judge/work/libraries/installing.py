"""Adds and removes Python libraries.

The change is made in a copy of the folder, of hard links. That takes the folder's place only once it is
proven, so a failure or an interruption leaves all as it was.
"""

import os
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from judge.errors import InputError
from judge.text.validation import unknown
from judge.work.libraries.fetching import fetch
from judge.work.libraries.packages import folder_in, needed_by, packages_in
from judge.work.libraries.proof import prove
from sandbox import Site
from sandbox.scratch import remove_tree
from submissions import Workshop
from submissions.languages.python import OWN_PACKAGES
from submissions.libraries import UNFINISHED

MAX_NAMES = 100


class _Draft(NamedTuple):
    """A folder of libraries that is being changed."""

    libraries: Path  # it also has room for scratch files

    @property
    def folder(self) -> Path:
        return folder_in(self.libraries)

    def prove(self, names: Collection[str], site: Site, tell: Callable[[str], None]) -> None:
        for name, package in packages_in(self.folder).items():
            if name in names:
                tell(f"Proving {package.title}.")
                package.record_proof(prove(package, Workshop(site, self.libraries)))


def read_requirements(given: Sequence[str]) -> dict[str, Requirement]:
    if len(given) > MAX_NAMES:
        raise InputError(f"That is too many libraries at once: the limit is {MAX_NAMES}.")
    wanted: dict[str, Requirement] = {}
    for text in given:
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            requirement = None
        is_file = text.endswith((".whl", ".zip", ".tar.gz"))
        if not requirement or requirement.url or requirement.marker or requirement.extras or is_file:
            raise InputError(f"{text[:100]!r} is not NAME or NAME==VERSION, such as scikit-learn==1.7.2.")
        name = canonicalize_name(requirement.name)
        if name in OWN_PACKAGES:
            raise InputError(f"{name} comes with judge, and every bot has that version already.")
        if name in wanted:
            raise InputError(f"{name} is named twice.")
        wanted[name] = requirement
    return wanted


def add(
    libraries: Path,
    wanted: dict[str, Requirement],
    indexes: Sequence[str],
    site: Site,
    tell: Callable[[str], None],
) -> None:
    """Adds libraries with what they need. No other package changes its version."""
    with _changing(libraries) as draft:
        before = packages_in(draft.folder)
        fetched = fetch(wanted, before, indexes, draft.libraries, tell)
        new = packages_in(fetched).keys()
        for name in new & before.keys():
            before[name].remove()
        shutil.copytree(fetched, draft.folder, copy_function=os.replace, dirs_exist_ok=True)
        after = packages_in(draft.folder)
        affected = [name for name, each in after.items() if each.cost and needed_by([name], after) & new]
        draft.prove({*wanted, *affected}, site, tell)


def remove(libraries: Path, names: Collection[str]) -> list[str]:
    """Removes libraries, and what only they need. Returns the titles of all that went."""
    installed = packages_in(folder_in(libraries))
    if not installed:
        raise InputError(f"{libraries} has no Python library to remove.")
    if strange := sorted(set(names) - installed.keys()):
        raise unknown("library", strange[0], installed)
    with _changing(libraries) as draft:
        packages = packages_in(draft.folder)
        related = needed_by(names, packages)
        staying = [
            name
            for name, each in packages.items()
            if name not in names and (each.was_asked_for or name not in related)
        ]
        for name in staying:
            if needed := sorted(needed_by([name], packages).intersection(names)):
                raise InputError(f"{name} needs {needed[0]}. Remove both, or neither.")
        leaving = [packages[name] for name in sorted(related - needed_by(staying, packages))]
        for package in leaving:
            package.remove()
    return [package.title for package in leaving]


@contextmanager
def _changing(libraries: Path) -> Iterator[_Draft]:
    folder = folder_in(libraries)
    unfinished = folder.with_name(UNFINISHED)  # on the same disk
    draft = _Draft(unfinished / "draft")
    replaced = unfinished / "replaced"
    try:
        unfinished.mkdir(parents=True, exist_ok=True)
        with FileLock(unfinished / "lock", timeout=0):
            _tidy(draft, replaced, folder)  # after a command that was killed
            try:
                draft.folder.mkdir(parents=True)
                if folder.exists():
                    shutil.copytree(folder, draft.folder, True, copy_function=_link, dirs_exist_ok=True)
                yield draft
                if folder.exists():
                    folder.rename(replaced)
                draft.folder.rename(folder)
            finally:
                _tidy(draft, replaced, folder)
    except Timeout as error:
        raise InputError("Another command is changing these libraries. Wait for it to finish.") from error
    except OSError as error:
        raise InputError(f"{folder} could not be changed, and is as it was: {error!s:.500}") from error


def _tidy(draft: _Draft, replaced: Path, folder: Path) -> None:
    if replaced.exists() and not folder.exists():
        replaced.rename(folder)
    remove_tree(replaced)
    remove_tree(draft.libraries)


def _link(original: str, copy: str) -> None:
    with suppress(OSError):
        os.link(original, copy)
        return
    shutil.copy2(original, copy)  # some file systems have no hard links
