"""The data folder's database, for any number of threads and processes.

`Database` is the connection, and `Listing` a query that is read a page at a time. `Receipts` are the uploads
that have been received and are not stored yet.
"""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar
from weakref import WeakSet

import msgspec
from filelock import FileLock

from judge.errors import InputError, StoreError
from judge.store.migrations.upgrading import upgrade
from judge.text.names import name_key
from judge.work.disk import why_unwritable

FILE_NAME = "judge.db"
BUSY_S = 60
RESTORE_ADVICE = "Put a backup in its place with `judge restore FILE --force`, which keeps the damaged file."

DatabaseError = sqlite3.DatabaseError

RecordT = TypeVar("RecordT", bound=msgspec.Struct)

sqlite3.register_converter("JSON", msgspec.json.decode)


class Database:
    def __init__(self, folder: Path, clock: Callable[[], float] = time.time) -> None:
        self.folder = folder.resolve()
        self.now = clock
        self.receipts = Receipts(clock)
        self.damage = self.write_error = ""  # what SQLite last said of each, for as long as it holds
        self._threads = threading.local()
        self._writer = threading.Lock()  # SQLite's own wait for a writer sleeps for far too long
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.folder / "migration.lock"):
                self._create_if_missing()
                self.connection.execute("PRAGMA journal_mode = WAL")
                upgrade(self.connection, self.folder)
        except (OSError, sqlite3.DatabaseError) as error:
            self.note_error(error)
            self._refuse_if_damaged()
            if trouble := why_unwritable(self.folder):
                raise InputError(
                    f"The data folder {folder} cannot be opened: its disk is {trouble}."
                ) from error
            raise InputError(f"The data folder {folder} cannot be opened: {error}.") from error

    @staticmethod
    def existing(folder: Path) -> "Database":
        """The database, for a command that would have nothing to do in a new folder."""
        if not (folder / FILE_NAME).exists():
            raise InputError(f"There is no data in {folder}. Name the data folder with --data.")
        return Database(folder)

    def _create_if_missing(self) -> None:
        """Creates the database file.

        A new file appears whole, so an empty file can only be what is left of an old one.
        """
        path = self.folder / FILE_NAME
        unfinished = self.folder / f".{FILE_NAME}.new"
        if not path.exists():
            unfinished.touch(mode=0o600)
            with closing(sqlite3.connect(unfinished)) as new:
                new.execute("PRAGMA user_version = 0")  # which writes its header
            unfinished.replace(path)
        elif not path.stat().st_size:
            self.damage = "it is empty"
            self._refuse_if_damaged()

    def note_error(self, error: Exception) -> None:
        """Remembers an error if it means that the file is damaged."""
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            self.damage = str(error)

    def require_sound(self) -> None:
        """Reads every page, which takes about a second for each few hundred MB."""
        try:
            if (verdict := self.value("PRAGMA quick_check(1)")) != "ok":
                self.damage = " ".join(verdict.split())
        except sqlite3.DatabaseError as error:
            self.damage = str(error)
        self._refuse_if_damaged()

    def _refuse_if_damaged(self) -> None:
        if self.damage:
            raise InputError(
                f"The database {self.folder / FILE_NAME} is damaged: {self.damage}. {RESTORE_ADVICE}"
            )

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._threads, "connection"):
            opened = sqlite3.connect(
                self.folder / FILE_NAME,
                timeout=BUSY_S,
                detect_types=sqlite3.PARSE_DECLTYPES,
                isolation_level=None,
            )
            opened.create_function("name_key", 1, name_key, deterministic=True)
            opened.execute("PRAGMA foreign_keys = ON")
            opened.execute("PRAGMA synchronous = FULL")  # what was acknowledged survives a power cut
            self._threads.connection = opened
        connection: sqlite3.Connection = self._threads.connection
        return connection

    @property
    def rows_written(self) -> int:
        """How many rows this thread has inserted, updated or deleted so far."""
        return self.connection.total_changes

    def before_commit(self, action: Callable[[], None] | None) -> None:
        """Sets what this thread does at the end of every transaction that has changed something."""
        self._threads.before_commit = action

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock at once, so that what is read inside stays true. It may be nested."""
        connection = self.connection
        if connection.in_transaction:
            yield
            return
        with self._writer:
            try:
                changes = connection.total_changes
                connection.execute("BEGIN IMMEDIATE")
                yield
                has_changed = connection.total_changes != changes
                if has_changed and (action := getattr(self._threads, "before_commit", None)):
                    action()
                connection.commit()
                if has_changed:
                    self.write_error = ""
            except sqlite3.OperationalError as error:
                self.write_error = str(error)
                raise StoreError(f"The database could not be written: {error}.") from error
            finally:
                connection.rollback()

    def vacuum(self) -> None:
        """Writes the whole file anew. This process's other writers wait for it, however long it takes."""
        with self._writer:
            self.connection.execute("VACUUM")

    def write(self, sql: str, *values: object) -> sqlite3.Cursor:
        with self.transaction():
            return self.connection.execute(sql, list(map(_storable, values)))

    def insert(self, table: str, on_conflict: str = "ABORT", /, **values: object) -> int:
        """Inserts a row. Returns its id, or 0 if the row was ignored."""
        columns = ", ".join(values)
        marks = ", ".join("?" * len(values))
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


class Listing(Generic[RecordT]):
    """The rows of a query, read a page at a time. `text` is the SQL of what a search looks through."""

    def __init__(self, db: Database, kind: type[RecordT], sql: str, text: str, *values: object) -> None:
        self._db = db
        self._kind = kind
        self._sql = sql
        self._text = text
        self._values = values

    def containing(self, words: str) -> "Listing[RecordT]":
        sql = f"SELECT * FROM ({self._sql}) WHERE instr(name_key({self._text}), ?)"
        return Listing(self._db, self._kind, sql, self._text, *self._values, name_key(words))

    def __len__(self) -> int:
        return int(self._db.value(f"SELECT count() FROM ({self._sql})", *self._values))

    def __getitem__(self, span: slice) -> list[RecordT]:
        return self._db.all(
            self._kind, f"{self._sql} LIMIT ? OFFSET ?", *self._values, span.stop - span.start, span.start
        )


def _storable(value: object) -> object:
    is_json = isinstance(value, list | tuple | dict | msgspec.Struct)
    return msgspec.json.encode(value).decode() if is_json else value


@dataclass(eq=False)
class Receipt:
    at: float


class Receipts:
    """The uploads that have been received and are not stored yet. Deadlines and daily boards wait for them.

    They are known only in memory: an upload that is lost with the process was never acknowledged.
    """

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._open: WeakSet[Receipt] = WeakSet()  # weak, so that a dropped connection cannot hold up a lock

    def issue(self) -> Receipt:
        with self._lock:
            receipt = Receipt(self._clock())
            self._open.add(receipt)
        return receipt

    def close(self, receipt: Receipt) -> None:
        with self._lock:
            self._open.discard(receipt)

    def stored_until(self) -> float:
        """The instant before which every upload has been stored or refused."""
        with self._lock:
            return min([self._clock(), *(each.at for each in self._open)])
