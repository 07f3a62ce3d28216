"""The copies of an erased person's data that lie outside the database's tables.

An erasure lists them in its own transaction. If it is then cut short, the server finishes it.
"""

import mmap
from collections.abc import Collection
from pathlib import Path

from filelock import FileLock
from msgspec import Struct
from msgspec.structs import replace

from judge.store import Database, erasure, facts, jobs
from judge.store.database import FILE_NAME
from sandbox import Site
from submissions import Workshop

_FACT = "erasure_leftovers"
_OWN_COPIES = ("before-*.db*", "replaced-*.db*", ".*.db.*")  # of upgrades, restores and unfinished backups
_BUILDING_S = 600  # a build that is under way may write its files again for so long


class _Leftovers(Struct, frozen=True):
    digests: list[str] = []  # of programs and their large files
    copies: list[str] = []  # names of files in the data folder
    is_compacted: bool = False
    erased_at: float = 0.0
    due_at: float | None = None  # until then, further erasures gather for one compaction


def copies_with(db: Database, addresses: Collection[str]) -> tuple[list[str], list[str]]:
    """The other files of the data folder that have one of the addresses: judge's own, and the organizer's."""
    own = []
    foreign = []
    for path in sorted(db.folder.iterdir()):
        if path.is_file() and not path.name.startswith(FILE_NAME) and _contains(path, addresses):
            if any(map(path.match, _OWN_COPIES)):
                own.append(path.name)
            else:
                foreign.append(path.name)
    return own, foreign


def _contains(path: Path, addresses: Collection[str]) -> bool:
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(address.encode()) >= 0 for address in addresses)


def note(db: Database, digests: Collection[str], copies: Collection[str], wait_s: float = 0) -> None:
    """Lists an erasure's leftovers. With `wait_s` they may stay that long, unless earlier ones are due."""
    earlier = facts.get(db, _FACT, _Leftovers) or _Leftovers(is_compacted=True)
    if not wait_s:
        due_at = None
    elif earlier.is_compacted:
        due_at = db.now() + wait_s
    else:
        due_at = earlier.due_at
    left = _Leftovers([*earlier.digests, *digests], [*earlier.copies, *copies], False, db.now(), due_at)
    facts.put(db, _FACT, left)


def remove(db: Database) -> None:
    """Removes what erasures have left, if anything. It raises `StoreError` if it must be called again."""
    if facts.get(db, _FACT, _Leftovers):
        with FileLock(db.folder / "erasure.lock"):  # or the server would compact it again beside a command
            _remove(db, facts.get(db, _FACT, _Leftovers) or _Leftovers(is_compacted=True))


def _remove(db: Database, left: _Leftovers) -> None:
    jobs.drop_outdated(db)  # such as archives
    # Someone else may have sent one of the programs since.
    Workshop(Site(db.folder / "cache")).forget(erasure.not_stored(db, left.digests))
    if not left.is_compacted:
        if left.due_at and db.now() < left.due_at:
            return
        for name in left.copies:
            for suffix in ("", "-wal", "-shm"):
                (db.folder / f"{name}{suffix}").unlink(missing_ok=True)
        erasure.compact(db)
    with db.transaction():
        if facts.get(db, _FACT, _Leftovers) != left:  # another erasure has added to it
            return
        if db.now() > left.erased_at + _BUILDING_S:
            facts.delete(db, _FACT)
        elif not left.is_compacted:
            facts.put(db, _FACT, replace(left, copies=[], is_compacted=True))
