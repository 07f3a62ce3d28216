"""A person's game of format 2 opens whole, now that a game may belong to no contest."""

import shutil
import sqlite3
from contextlib import closing

from judge.store import Database
from tests.released.make import FOLDER

ROW = (7, 1, "key", 1, "version:1", 1, 0, "waiting", 3, 10.0, 20.0, '{"seed":1}', '["b1"]', b"record")


def test_a_game_under_way_is_kept_and_still_goes_with_its_contest(tmp_path):
    shutil.copytree(FOLDER / "format-2/data", tmp_path / "data")
    with closing(sqlite3.connect(tmp_path / "data/judge.db")) as old, old:
        old.execute(f"INSERT INTO person_games VALUES ({', '.join('?' for _ in ROW)})", ROW)
    db = Database(tmp_path / "data")
    with closing(sqlite3.connect(tmp_path / "data/judge.db")) as new:
        assert new.execute("SELECT * FROM person_games").fetchall() == [ROW]
    db.write("UPDATE person_games SET owner = NULL")
    db.write("DELETE FROM contests WHERE id = 1")
    assert db.value("SELECT count() FROM person_games") == 0
