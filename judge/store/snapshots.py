"""A whole and checked copy of a database that is in use."""

import glob
import os
import sqlite3
from contextlib import closing
from pathlib import Path


def _remove(unfinished: Path) -> None:
    for suffix in ("", "-journal", "-wal", "-shm"):
        unfinished.with_name(unfinished.name + suffix).unlink(missing_ok=True)


def checked_copy(source: sqlite3.Connection, path: Path) -> Path:
    """A copy beside `path`, for the caller to move there."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    for earlier in path.parent.glob(f".{glob.escape(path.name)}.*"):  # of a copy that was killed outright
        if (
            (pid := earlier.suffix[1:]).isdigit()
            and Path("/proc/self").exists()
            and not Path("/proc", pid).exists()
        ):
            _remove(earlier)
    try:
        unfinished.touch(0o600)
        with closing(sqlite3.connect(unfinished)) as copy:
            source.backup(copy)  # in one step, and so of one moment, while writers go on
            copy.execute("PRAGMA journal_mode = DELETE")
            if (verdict := copy.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(f"the database is damaged ({verdict})")
    except BaseException:
        _remove(unfinished)
        raise
    return unfinished
