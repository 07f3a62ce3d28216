"""Each upload of a game folder. Its files are stored as a bot's are, by digest."""

from functools import lru_cache

from msgspec import Struct

from judge.folders.game import FolderGame, game_of
from judge.store import uploads
from judge.store.database import Database


class GameVersion(Struct, frozen=True):
    id: int
    name: str
    bundle: str  # the digest of all its files
    referee: str  # of those that can change a result
    uploaded_at: float


def add(db: Database, game: FolderGame) -> None:
    bundle, referee = uploads.keep_source(db, game.bundle), uploads.keep_source(db, game.rules)
    db.insert("uploaded_games", name=game.name, bundle=bundle, referee=referee, uploaded_at=db.now())


def versions(db: Database, name: str) -> list[GameVersion]:
    """The newest first."""
    return db.all(GameVersion, "SELECT * FROM uploaded_games WHERE name = ? ORDER BY id DESC", name)


def names(db: Database) -> list[str]:
    return [name for (name,) in db.rows("SELECT DISTINCT name FROM uploaded_games ORDER BY name")]


def find(db: Database, name: str, referee: str = "") -> FolderGame | None:
    """The newest version, or the newest that has this referee."""
    for version in versions(db, name):
        if referee in ("", version.referee):
            if not _game(db, version.bundle).folder.exists():  # the cache may be emptied at any time
                _game.cache_clear()
            return _game(db, version.bundle)
    return None


@lru_cache(16)
def _game(db: Database, bundle: str) -> FolderGame:
    return game_of(uploads.source(db, bundle), db.folder / "cache")
