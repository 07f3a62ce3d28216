"""The connection to the data folder's database, for any number of threads and processes."""

import fcntl
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import sqlite_utils

from judge.errors import InputError, StoreError
from judge.store.migrations import MIGRATIONS
from judge.store.receipts import Receipts

FILE_NAME = "judge.db"
_BUSY_S = 60

RecordT = TypeVar("RecordT", bound=msgspec.Struct)

sqlite3.register_converter("JSON", msgspec.json.decode)


class Database:
    def __init__(self, folder: Path, clock: Callable[[], float] = time.time) -> None:
        self.folder = folder.resolve()
        self.now = clock
        self.receipts = Receipts(clock)
        self._threads = threading.local()
        self._writer = threading.Lock()  # SQLite's own wait for a writer sleeps for far too long
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with (self.folder / "migration.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                (self.folder / FILE_NAME).touch(mode=0o600)
                self._migrate()
        except (OSError, sqlite3.DatabaseError) as error:
            raise InputError(f"The data folder {folder} cannot be opened: {error}.") from error

    @staticmethod
    def existing(folder: Path) -> "Database":
        """The database, for a command that would have nothing to do in a new folder."""
        if not (folder / FILE_NAME).exists():
            raise InputError(f"There is no data in {folder}. Name the data folder with --data.")
        return Database(folder)

    def _migrate(self) -> None:
        self.connection.execute("PRAGMA journal_mode = WAL")
        tables = sqlite_utils.Database(self.connection, execute_plugins=False)
        refuse_newer(tables, f"The data folder {self.folder}")
        MIGRATIONS.apply(tables)

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._threads, "connection"):
            opened = sqlite3.connect(
                self.folder / FILE_NAME, _BUSY_S, sqlite3.PARSE_DECLTYPES, isolation_level=None
            )
            opened.execute("PRAGMA foreign_keys = ON")
            opened.execute("PRAGMA synchronous = FULL")  # what was acknowledged survives a power cut
            self._threads.connection = opened
        connection: sqlite3.Connection = self._threads.connection
        return connection

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock at once, so that what is read inside stays true. It may be nested."""
        connection = self.connection
        if connection.in_transaction:
            yield
            return
        with self._writer:
            try:
                connection.execute("BEGIN IMMEDIATE")
                yield
                connection.commit()
            except sqlite3.OperationalError as error:
                raise StoreError(f"The database could not be written: {error}.") from error
            finally:
                connection.rollback()

    def write(self, sql: str, *values: object) -> sqlite3.Cursor:
        with self.transaction():
            return self.connection.execute(sql, list(map(_storable, values)))

    def insert(self, table: str, on_conflict: str = "ABORT", /, **values: object) -> int:
        """The new row's id, or 0 if it was ignored."""
        columns, marks = ", ".join(values), ", ".join("?" * len(values))
        sql = f"INSERT OR {on_conflict} INTO {table} ({columns}) VALUES ({marks})"
        cursor = self.write(sql, *values.values())
        return (cursor.rowcount and cursor.lastrowid) or 0

    def update(self, table: str, id: int, /, **values: object) -> None:
        changes = ", ".join(f"{column} = ?" for column in values)
        self.write(f"UPDATE {table} SET {changes} WHERE id = ?", *values.values(), id)

    def rows(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, list(map(_storable, values)))

    def value(self, sql: str, *values: object) -> Any:
        found = self.rows(sql, *values).fetchall()
        return found[0][0] if found else None

    def all(self, kind: type[RecordT], sql: str, *values: object) -> list[RecordT]:
        cursor = self.rows(sql, *values)
        names = [column[0] for column in cursor.description]
        return [msgspec.convert(dict(zip(names, row, strict=True)), kind, strict=False) for row in cursor]

    def one(self, kind: type[RecordT], sql: str, *values: object) -> RecordT | None:
        return next(iter(self.all(kind, sql, *values)), None)


def refuse_newer(tables: sqlite_utils.Database, what: str) -> None:
    known = {each.name for each in MIGRATIONS.pending(sqlite_utils.Database(memory=True))}
    if any(each.name not in known for each in MIGRATIONS.applied(tables)):
        raise InputError(f"{what} was written by a newer version of judge. Upgrade judge to open it.")


def _storable(value: object) -> object:
    is_json = isinstance(value, list | tuple | dict | msgspec.Struct)
    return msgspec.json.encode(value).decode() if is_json else value
