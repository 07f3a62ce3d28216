"""Brings a data folder to this version's format: all the way or not at all, and after a copy is kept.

Also what backups share with upgrading: the lock that allows one server, and the checked copy of a database.
"""

import glob
import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

import sqlite_utils
from filelock import FileLock, Timeout

from judge.errors import InputError
from judge.store.migrations import MIGRATIONS

log = logging.getLogger(__name__)


@contextmanager
def sole_server(folder: Path, advice: str = "") -> Iterator[None]:
    """Holds the lock that allows one server on a data folder.

    The kernel lets go of the lock when the process ends, however it ends.
    """
    try:
        held = FileLock(folder / "server.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"A server is already running on the data folder {folder}.{advice}") from None
    with held:
        yield


def has_server(folder: Path) -> bool:
    """Whether a server is running on a data folder."""
    try:
        with sole_server(folder):
            return False
    except InputError:
        return True


def refuse_newer(tables: sqlite_utils.Database, what: str) -> None:
    known = {each.name for each in MIGRATIONS.pending(sqlite_utils.Database(memory=True))}
    if any(each.name not in known for each in MIGRATIONS.applied(tables)):
        raise InputError(f"{what} was written by a newer version of judge. Upgrade judge to open it.")


def upgrade(connection: sqlite3.Connection, folder: Path) -> None:
    tables = sqlite_utils.Database(connection, execute_plugins=False)
    refuse_newer(tables, f"The data folder {folder}")
    if not MIGRATIONS.pending(tables):
        return
    with sole_server(folder, " It is of an earlier version: stop it, so that the data can be upgraded."):
        if MIGRATIONS.applied(tables):
            _keep_copy(connection, folder / f"before-{version('botjudge')}.db")
        with tables.atomic():  # so the earlier version can still open a folder whose upgrade was cut short
            MIGRATIONS.apply(tables)


def _keep_copy(connection: sqlite3.Connection, path: Path) -> None:
    log.warning("Upgrading the data. It is first copied to %s.", path)
    try:
        checked_copy(connection, path).replace(path)
    except (OSError, sqlite3.OperationalError) as error:
        raise InputError(
            f"The data is not upgraded, since its copy {path} could not be written: {error}."
        ) from error


def _remove_copy(unfinished: Path) -> None:
    for suffix in ("", "-journal", "-wal", "-shm"):
        unfinished.with_name(unfinished.name + suffix).unlink(missing_ok=True)


def checked_copy(source: sqlite3.Connection, path: Path) -> Path:
    """Makes a checked copy of a database that is in use.

    The copy is beside `path`, for the caller to move there.
    """
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    for earlier in path.parent.glob(f".{glob.escape(path.name)}.*"):  # of a copy that was killed outright
        if (
            (pid := earlier.suffix[1:]).isdigit()
            and Path("/proc/self").exists()
            and not Path("/proc", pid).exists()
        ):
            _remove_copy(earlier)
    try:
        unfinished.touch(0o600)
        with closing(sqlite3.connect(unfinished)) as copy:
            source.backup(copy)  # in one step, and so of one moment, while writers go on
            copy.execute("PRAGMA journal_mode = DELETE")
            if (verdict := copy.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(f"the database is damaged ({verdict})")
    except BaseException:
        _remove_copy(unfinished)
        raise
    return unfinished
