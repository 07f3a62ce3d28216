"""Makes and restores backups. A backup is one database file, and is moved into place only once it is whole.

The data folder's `libraries` are in a table that only a backup has. Each file there is cut into parts, since
a library may be larger than SQLite allows for one value. Files keep their times, by which Python trusts its
bytecode: without them, a bot would compile a large library on its own clock at every start.
"""

import os
import sqlite3
import stat
import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import sqlite_utils

from judge.errors import InputError
from judge.store.database import FILE_NAME, Database
from judge.store.migrations.upgrading import checked_copy, refuse_newer
from submissions.libraries import UNFINISHED, stamp_of

LIBRARIES_FOLDER = "libraries"
_PART_BYTES = 16 << 20


class Needs(NamedTuple):
    """What the site in a backup takes from the machine that it runs on."""

    games: dict[str, str]  # the installed game of each contest, by its slug
    languages: list[str]  # of its programs
    libraries: list[tuple[str, str]]  # each one that it offered, after its language


class Restored(NamedTuple):
    set_aside: list[Path]  # where what was there has been put
    has_libraries: bool
    needs: Needs


def back_up(db: Database, path: Path, replace: bool) -> None:
    libraries = db.folder / LIBRARIES_FOLDER
    if path.resolve().parent == db.folder and path.name.startswith(FILE_NAME):
        raise InputError(f"{path} is the database itself. Name a file elsewhere.")
    if path.resolve().is_relative_to(libraries.resolve()):
        raise InputError(f"{path} is among the libraries, which bots can read. Name a file elsewhere.")
    if path.exists() and not replace:
        raise InputError(f"{path} exists. Name another file, or add --force to replace it.")
    try:
        copy = checked_copy(db.connection, path)
        try:
            with closing(sqlite3.connect(copy)) as backup:
                stamp = stamp_of(libraries)
                _pack_libraries(backup, libraries)
            if stamp_of(libraries) != stamp:
                raise InputError("The libraries were changed during the backup. Run it again.")
            copy.replace(path)
        finally:
            copy.unlink(missing_ok=True)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{path} could not be written: {error}.") from error


def restore(path: Path, folder: Path, replace: bool) -> Restored:
    """Puts a backup in place in a data folder. No server may be running on that folder."""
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
            return _put_in_place(copy, folder, f"The backup {path}")
        finally:
            copy.unlink(missing_ok=True)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{path} cannot be restored: {error}.") from error


def _put_in_place(copy: Path, folder: Path, title: str) -> Restored:
    """Moves a backup's content into the data folder, the database last.

    The folder is not touched until all is unpacked.
    """
    database = folder / FILE_NAME
    libraries = folder / LIBRARIES_FOLDER
    aside = f"replaced-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
    set_aside = []
    with tempfile.TemporaryDirectory(prefix=".restoring-", dir=folder) as scratch:
        unpacked = Path(scratch, libraries.name)
        with closing(sqlite3.connect(copy)) as backup:
            tables = sqlite_utils.Database(backup, execute_plugins=False)
            refuse_newer(tables, title)
            needs = _needs_of(tables)
            has_libraries = _unpack_libraries(backup, unpacked)
        if has_libraries:
            if libraries.exists() or libraries.is_symlink():
                set_aside.append(libraries.rename(folder / f"{aside}-libraries"))
            unpacked.rename(libraries)
    if database.exists():
        set_aside.append(_move_database(database, folder / f"{aside}.db"))
    copy.replace(database)
    return Restored(set_aside, has_libraries, needs)


def _move_database(present: Path, aside: Path) -> Path:
    for suffix in ("-wal", "-shm", ""):
        if (part := present.with_name(present.name + suffix)).exists():
            part.rename(aside.with_name(aside.name + suffix))
    return aside


def _needs_of(tables: sqlite_utils.Database) -> Needs:
    """Reads what a backup needs from the machine.

    The backup may be of any earlier format, and is not upgraded for this.
    """
    games = dict(tables.execute("SELECT slug, json_extract(config, '$.game') FROM contests").fetchall())
    uploaded = {row["name"] for row in tables["uploaded_games"].rows}
    languages = [name for (name,) in tables.execute("SELECT DISTINCT language FROM programs")]
    libraries = tables.execute(
        """SELECT json_extract(report.value, '$.name'), library.value
        FROM facts, json_each(facts.value) AS report, json_each(report.value, '$.libraries') AS library
        WHERE facts.name = 'languages'"""
    )
    installed = {slug: game for slug, game in games.items() if game not in uploaded}
    return Needs(installed, languages, libraries.fetchall())


# The libraries in a backup


def _pack_libraries(backup: sqlite3.Connection, folder: Path) -> None:
    with backup:
        backup.execute("DROP TABLE IF EXISTS library_files")
        if folder.is_dir():
            backup.execute("CREATE TABLE library_files (path BLOB, mode INTEGER, data BLOB, time_ns INTEGER)")
            rows = _library_rows(folder, folder, [])
            backup.executemany("INSERT INTO library_files VALUES (?, ?, ?, ?)", rows)


def _library_rows(root: Path, folder: Path, above: list[Path]) -> Iterator[tuple[bytes, int, bytes, int]]:
    """The table rows for the files below a folder.

    A link that leads out of the root is followed, since another machine will not have its target.
    """
    above = [*above, folder.resolve()]
    for path in sorted(folder.iterdir()):
        name = os.fsencode(path.relative_to(root))
        if path == root / UNFINISHED:
            continue
        if _is_inner_link(root, path):
            yield name, stat.S_IFLNK, os.fsencode(path.readlink()), 0
        elif path.is_file():
            status = path.stat()
            with path.open("rb") as file:
                yield name, status.st_mode, file.read(_PART_BYTES), status.st_mtime_ns
                while part := file.read(_PART_BYTES):
                    yield name, status.st_mode, part, status.st_mtime_ns
        elif path.is_dir() and not any(each.is_relative_to(path.resolve()) for each in above):
            yield name, stat.S_IFDIR, b"", 0
            yield from _library_rows(root, path, above)


def _is_inner_link(root: Path, path: Path) -> bool:
    if not (path.is_symlink() and path.exists()) or path.readlink().is_absolute():
        return False
    target = Path(os.path.normpath(path.parent.relative_to(root) / path.readlink()))
    return ".." not in target.parts and (root / target).exists() and path.samefile(root / target)


def _unpack_libraries(backup: sqlite3.Connection, folder: Path) -> bool:
    """Moves the files out of a copy of a backup into a new folder. False if it has none."""
    if not backup.execute("SELECT 1 FROM sqlite_master WHERE name = 'library_files'").fetchone():
        return False
    folder.mkdir()
    root = folder.resolve()
    for name, mode, data, *time_ns in backup.execute("SELECT * FROM library_files ORDER BY rowid"):
        path = root / os.fsdecode(name)
        if not path.resolve().is_relative_to(root):
            raise sqlite3.DatabaseError(f"its file {os.fsdecode(name)!r:.100} is outside its libraries")
        if stat.S_ISDIR(mode):
            path.mkdir()
        elif stat.S_ISLNK(mode):
            path.symlink_to(os.fsdecode(data))
        else:
            with path.open("ab") as file:
                file.write(data)
            path.chmod(0o755 if mode & stat.S_IXUSR else 0o644)
            if time_ns:  # earlier backups have no times
                os.utime(path, ns=(time_ns[0], time_ns[0]))
    backup.execute("PRAGMA secure_delete = OFF")  # or all those bytes would be written twice more
    backup.execute("DROP TABLE library_files")
    backup.execute("VACUUM")
    return True
