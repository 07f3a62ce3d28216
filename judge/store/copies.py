"""Backups. Each is a whole database file, which is moved into its place only once it is checked."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import sqlite_utils

from judge.errors import InputError
from judge.store.database import FILE_NAME, Database
from judge.store.snapshots import checked_copy
from judge.store.upgrading import refuse_newer


def back_up(db: Database, path: Path, replace: bool) -> None:
    if path.resolve().parent == db.folder and path.name.startswith(FILE_NAME):
        raise InputError(f"{path} is the database itself. Name a file elsewhere.")
    if path.exists() and not replace:
        raise InputError(f"{path} exists. Name another file, or add --force to replace it.")
    try:
        checked_copy(db.connection, path).replace(path)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{path} could not be written: {error}.") from error


def restore(path: Path, folder: Path, replace: bool) -> Path | None:
    """No server may be running. Returns where the data that was there has been put."""
    present = folder / FILE_NAME
    if present.exists() and not replace:
        raise InputError(
            f"{folder} holds data. Restore into a new folder, or add --force to set that data aside."
        )
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as source:
            tables = sqlite_utils.Database(source, execute_plugins=False)
            if not {"contests", "recordings"} <= set(tables.table_names()):
                raise sqlite3.DatabaseError("it is some other database")
            copy = checked_copy(source, present)
        try:
            with closing(sqlite3.connect(copy)) as checked:
                refuse_newer(sqlite_utils.Database(checked, execute_plugins=False), f"The backup {path}")
            aside = _set_aside(present) if present.exists() else None
            copy.replace(present)
        finally:
            copy.unlink(missing_ok=True)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{path} cannot be restored: {error}.") from error
    return aside


def _set_aside(present: Path) -> Path:
    aside = present.with_name(f"replaced-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db")
    for suffix in ("-wal", "-shm", ""):
        if (part := present.with_name(present.name + suffix)).exists():
            part.rename(aside.with_name(aside.name + suffix))
    return aside
