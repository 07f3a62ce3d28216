"""A released data folder has the same boards, and the same place in its show, in whichever phase it was."""

import fcntl
import gzip
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib.metadata import version

import pytest

from judge.archive import checking, packing
from judge.errors import InputError
from judge.people import accounts
from judge.store import Database
from tests.released.make_phases import FOLDER, rest_of_show, seen_of
from tests.released.test_promises import has_all_of
from tests.world import Visitor, World

every_format = pytest.mark.parametrize(
    "name", sorted(path.name.split(".")[0] for path in FOLDER.glob("*.db.gz"))
)


def unpacked(name, folder):
    folder.mkdir()
    (folder / "judge.db").write_bytes(gzip.decompress((FOLDER / f"{name}.db.gz").read_bytes()))
    return json.loads(gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()))


@every_format
def test_every_contest_is_as_it_was_and_goes_on_as_it_would_have(name, tmp_path, executor):
    facts = unpacked(name, tmp_path / "data")
    world = World(tmp_path / "data", executor, is_new=False)
    world.now = facts["now"]
    world.people = {
        who: Visitor(world, accounts.find(world.db, email)) for who, email in facts["emails"].items()
    }
    world.organizer = world.people["organizer"]
    if name == "format-1":  # which had two faults
        del facts["seen"]["cheat-pending"], facts["shows"]["cheat-pending"]  # it changed a shown place
        for row in facts["seen"]["reopened"]["hidden"]:  # it went on exporting a board that was dropped
            row.clear()
    for slug, seen in facts["seen"].items():  # before the scheduler has run
        assert has_all_of(world.show(slug), seen["show"]), slug
    drawn = {slug for slug in facts["seen"] if world.contest(slug).stage.state == "drawn"}
    assert drawn == ({"ruling-pending", "unplayed"} if name == "format-1" else {"unplayed"})

    world.settle()
    for slug, seen in facts["seen"].items():
        now = seen_of(world, slug)
        assert has_all_of(now, seen), slug
        assert now["boards"].keys() == seen["boards"].keys()
    assert not any(row["final"] for row in world.hidden_standings("reopened"))
    for slug, views in facts["shows"].items():
        assert has_all_of(rest_of_show(world, slug), views), slug
        if views:
            (tmp_path / "a.zip").write_bytes(world.archive(slug))
            with packing.Reader(tmp_path / "a.zip") as archive:
                assert checking.first_flaw(archive, None, None) is None
    rest_of_show(world, "cheat-pending")
    podium = world.show("cheat-pending")
    ranks = [place["rank"] for place in podium["places"] if place["name"] not in podium["disqualified"]]
    assert ranks == [1, 2, 3, 5]


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return list(db.iterdump())


KILLED_AFTER = """
import os, pathlib, sys
from judge.store import Database, migrations
step = migrations.MIGRATIONS._migrations[int(sys.argv[2])]
run = step.fn
step.fn = lambda db: (db.execute("PRAGMA cache_size = 1"), run(db), os.kill(os.getpid(), 9))
Database(pathlib.Path(sys.argv[1]))
"""


@pytest.mark.parametrize("step", [2, 5, -1])
def test_an_upgrade_that_is_killed_changes_nothing_and_the_next_keeps_a_copy(tmp_path, step):
    unpacked("format-1", data := tmp_path / "data")
    before = dump(data / "judge.db")
    assert subprocess.run([sys.executable, "-c", KILLED_AFTER, data, str(step)]).returncode == -9
    assert dump(data / "judge.db") == before
    assert Database(data).value("SELECT count() FROM stages WHERE state = 'revealed'") == 4
    (copy,) = data.glob("before-*.db")
    assert dump(copy) == before and copy.stat().st_mode & 0o777 == 0o600
    copy.unlink()
    Database(data)
    assert not copy.exists()


def test_a_new_folder_gets_no_copy(tmp_path):
    Database(tmp_path)
    assert [path.name for path in tmp_path.glob("*.db")] == ["judge.db"]


def test_data_is_not_upgraded_under_an_earlier_server_or_without_its_copy(tmp_path):
    unpacked("format-1", data := tmp_path / "data")
    before = dump(data / "judge.db")
    with (data / "server.lock").open("w") as lock:  # as the first release holds it
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(InputError, match="earlier version: stop it"):
            Database(data)
    (data / f"before-{version('botjudge')}.db").mkdir()
    with pytest.raises(InputError, match="not upgraded, since its copy"):
        Database(data)
    assert dump(data / "judge.db") == before
