"""Each version of an uploaded game gets a number, and records who uploaded it and what it changed.

Until now every upload was put in use at once, so that order is the order of the uploads.
"""

import tomllib
from typing import Any

import msgspec
from sqlite_utils import Database

from judge.store.migrations.scripts import run_script

_MOST_NAMES = 100


def migrate(db: Database) -> None:
    run_script(
        db,
        """
        ALTER TABLE uploaded_games ADD number INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE uploaded_games ADD turn INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE uploaded_games ADD title TEXT NOT NULL DEFAULT '';
        ALTER TABLE uploaded_games ADD uploader TEXT NOT NULL DEFAULT '';
        ALTER TABLE uploaded_games ADD uploader_id INTEGER REFERENCES users;
        ALTER TABLE uploaded_games ADD size INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE uploaded_games ADD changes JSON TEXT
        """,
    )
    for (name,) in db.execute("SELECT DISTINCT name FROM uploaded_games").fetchall():
        _describe_versions(db, name)
    db.execute("CREATE UNIQUE INDEX uploaded_games_by_number ON uploaded_games (name, number)")


def _describe_versions(db: Database, name: str) -> None:
    sql = "SELECT id, bundle, referee, uploaded_at FROM uploaded_games WHERE name = ? ORDER BY id"
    last_files: dict[str, bytes] = {}
    last_referee = ""
    for number, (id, bundle, referee, at) in enumerate(db.execute(sql, [name]).fetchall(), 1):
        (packed,) = db.execute("SELECT data FROM blobs WHERE digest = ?", [bundle]).fetchone()
        files: dict[str, bytes] = msgspec.msgpack.decode(packed)["files"]
        title = tomllib.loads(files["game.toml"].decode()).get("title") or name
        changes = _changes(number - 1, last_files, files, referee != last_referee) if number > 1 else None
        db.execute(
            """UPDATE uploaded_games SET number = ?, turn = ?, title = ?, size = ?, changes = ?,
                uploader = ?, uploader_id = ? WHERE id = ?""",
            [number, number, title, sum(map(len, files.values())), changes, *_uploader(db, name, at), id],
        )
        last_files = files
        last_referee = referee


def _changes(since: int, old: dict[str, bytes], new: dict[str, bytes], alters_results: bool) -> str:
    differing = {name: "added" for name in new if name not in old}
    differing |= {name: "changed" for name in new if name in old and new[name] != old[name]}
    differing |= {name: "removed" for name in old if name not in new}
    files = dict(sorted(differing.items())[:_MOST_NAMES])
    changes = {"since": since, "files": files, "count": len(differing), "alters_results": alters_results}
    return msgspec.json.encode(changes).decode()


def _uploader(db: Database, name: str, at: float) -> Any:
    """The words and the account for who made an upload, from the entry that followed it in the audit log."""
    sql = """
        SELECT actor, user_id FROM audit LEFT JOIN mentions ON entry_id = audit.id AND role = 'actor'
        WHERE slug = '' AND at >= ? AND instr(json_extract(facts, '$.text'), ?) = 1 ORDER BY id LIMIT 1"""
    return db.execute(sql, [at, f"Uploaded the game {name},"]).fetchone() or ("", None)
