"""A version of an uploaded game as a zip. Each is made once, and kept in the cache."""

from pathlib import Path

from filelock import FileLock

from judge.store import Database, uploads
from judge.store.uploads import GameVersion


def _folder(db: Database) -> Path:
    return db.folder / "cache" / "game-zips"


def zip_of(db: Database, version: GameVersion, for_entrants: bool) -> Path:
    """The zip's file. One for entrants lacks the private house bots."""
    path = _folder(db) / f"{version.bundle}-{'entrants' if for_entrants else 'whole'}.zip"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # a whole class may ask at once
            if not path.exists():
                game = uploads.load_version(db, version)
                unfinished = path.with_suffix(".new")
                unfinished.write_bytes(game.for_entrants() if for_entrants else game.as_zip())
                unfinished.replace(path)
    return path


def forget(db: Database, version: GameVersion) -> None:
    for path in _folder(db).glob(f"{version.bundle}-*"):
        path.unlink(missing_ok=True)
