"""The organizer's libraries are in a backup, and a host that lacks one is blamed in place of the bot."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from judge.store import Database, backups, notices, uploads
from judge.work.local import LocalExecutor
from judge.work.worker import Setup
from submissions.libraries import UNFINISHED
from tests.server import Server
from tests.support import judge
from tests.world import World

HELPER = "def move():\n    return 'attack'\n"
USES_IT = {
    "imports it": "import helper\ndef think(*_):\n    return helper.move()\n",
    "can do without": "try:\n    from helper import move\nexcept ImportError:\n    move = lambda: 'charge'\n"
    "def think(*_):\n    return move()\n",
    "loads it by a name that it makes": "def think(*_):\n    return __import__('hel' + 'per').move()\n",
}
CHARGES = "def think(*_):\n    return 'charge'  # and needs no helper\n"
LACKS = "lacks libraries for Python that bots were offered: helper"


def add_helper(data):
    (data / "libraries/python").mkdir(parents=True)
    (data / "libraries/python/helper.py").write_text(HELPER)


@pytest.fixture
def site(tmp_path):
    """A world whose workers have its data folder's libraries, as a server's do."""
    add_helper(data := tmp_path / "data")
    with LocalExecutor(Setup.for_data(data), jobs=1) as executor:
        world = World(data, executor)
        world.add_contest(settings={"stateful": True, "rounds": 2}, stages=[{"format": "league"}])
        yield world


def enter(world, **bots):
    ids = world.enter(**{name: ("bot.py", text.encode()) for name, text in bots.items()})
    world.settle()
    assert {world.person(name).submission(id)["status"] for name, id in ids.items()} == {"accepted"}


def verdicts(db):
    return {verdict for (verdict,) in db.connection.execute("SELECT verdict FROM seats")}


def test_a_restored_site_has_its_libraries_and_the_same_winner(site, tmp_path):
    enter(site, plain=CHARGES, best=USES_IT["imports it"])
    judge("backup", tmp_path / "monday.db", "--data", site.folder)
    site.close()
    expected = site.hidden_standings()
    assert expected[0]["name"] == "best"

    restored = judge("restore", tmp_path / "monday.db", "--data", tmp_path / "restored")
    assert ("with its libraries" in restored.stdout, restored.stderr) == (True, "")
    shutil.rmtree(site.folder / "libraries")
    with LocalExecutor(Setup.for_data(tmp_path / "restored"), jobs=1) as executor:
        again = World(tmp_path / "restored", executor, is_new=False)
        again.now, again.organizer = site.now, again.visitor(again, site.organizer.user)
        again.close()
        assert again.hidden_standings() == expected


@pytest.mark.parametrize("how", USES_IT)
def test_a_missing_library_is_the_hosts_fault_until_it_is_back(site, how):
    enter(site, plain=CHARGES, best=USES_IT[how])
    shutil.rmtree(site.folder / "libraries")
    earlier = site.count_results()
    site.close()
    assert site.count_results() == earlier
    assert LACKS in site.organizer.text("/contests/cup/desk")

    add_helper(site.folder)
    site.restart()
    site.settle()
    assert (site.hidden_standings()[0]["name"], verdicts(site.db)) == ("best", {"ok"})


def test_a_version_that_no_longer_builds_for_lack_of_a_library_is_not_blamed(site):
    (header := site.folder / "libraries/c/tactics.h").parent.mkdir()
    header.write_text('#define MOVE "\\"attack\\""\n')
    bot = b"""#include <stdio.h>
        #define HEADER <tactics.h>
        #include HEADER
        int main() { for (int c; (c = getchar()) != EOF;) if (c == 10) puts(MOVE), fflush(stdout); }"""
    site.person("best").submit(("bot.c", bot))
    enter(site, plain=CHARGES)
    header.unlink()
    site.close()
    assert "libraries for C that bots were offered: tactics" in site.organizer.text("/contests/cup/desk")
    assert verdicts(site.db) == {"ok"}


def test_a_library_that_nobody_uses_can_be_taken_away(site):
    enter(site, plain=CHARGES, flaky="def think(hp, mp, *_):\n    return 'charge' if mp < 3 else 1 / 0\n")
    shutil.rmtree(site.folder / "libraries")
    late = site.person("late").submit(("bot.py", USES_IT["imports it"].encode()))
    site.close()
    assert "helper is not in the upload" in site.person("late").submission(late)["message"]
    assert len(site.hidden_standings()) == 2
    assert notices.faults(site.db, site.contest().id) == []


def test_a_worker_without_the_libraries_blames_no_bot_and_leaves_the_work_to_one_that_has_them(
    tmp_path, cluster, monkeypatch
):
    """Here the server has none, and only a worker's own folder has them."""
    add_helper(tmp_path / "own")
    cluster.start_redis()
    monkeypatch.setenv("JUDGE_LIBRARIES", str(tmp_path / "own/libraries"))
    equipped = cluster.start_worker()
    monkeypatch.delenv("JUDGE_LIBRARIES")
    with Server(data := tmp_path / "data", "--redis", cluster.url) as server:
        server.add_contest(
            'slug = "cup"\ngame = "duragonball"\npublish = "live"\n[settings]\nstateful = true'
        )
        server.desk().wait_for_words("/contests/cup/desk", equipped.name)
        server.desk().wait_for_words("/contests/cup/desk", cluster.start_worker().name)
        server.upload("cup", server.add_user("ann")["token"], "bot.py", USES_IT["imports it"].encode())
        for name in ("bob", "cy", "di"):
            server.upload("cup", server.add_user(name)["token"], "bot.py", CHARGES.encode())
        assert server.complete_standings("cup", 4)[0]["name"] == "ann"
        assert notices.faults(Database(data), 1) == []

        equipped.terminate()
        equipped.wait()
        server.upload("cup", server.add_user("ed")["token"], "bot.py", CHARGES.encode())
        server.desk().wait_for_words("/contests/cup/desk", LACKS)
        assert verdicts(Database(data)) == {"ok"}


def test_a_backup_of_the_last_release_names_what_it_lacks_and_its_versions_keep_their_claim(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "released/format-2/data/judge.db", backup := tmp_path / "old.db")
    report = '[{"name": "python", "title": "Python", "ok": true, "version": "3", "flags": "", "detail": "", "libraries": ["numpy 1.0", "helper.py"]}]'
    with closing(sqlite3.connect(backup)) as old, old:
        old.execute("INSERT INTO facts VALUES ('languages', ?)", [report])
        old.execute("UPDATE contests SET config = json_set(config, '$.game', 'maze')")
        old.execute("INSERT INTO programs (digest, language) VALUES ('0', 'lua')")
        versions = "SELECT program FROM players JOIN roster_events ON player = players.id JOIN programs ON digest = program"
        python = [digest for (digest,) in old.execute(f"{versions} WHERE language = 'python'")]
    warning = judge("restore", backup, "--data", tmp_path / "data").stderr
    for words in (
        "The game maze, of",
        "language lua is missing",
        "for Python are missing: helper. Put them in",
    ):
        assert words in warning
    found = uploads.libraries_of(Database(tmp_path / "data"), python)
    assert {tuple(each.libraries) for each in found} == {("numpy 1.0", "helper.py")}


def test_libraries_come_back_as_they_were_and_others_are_set_aside(tmp_path, monkeypatch):
    monkeypatch.setattr(backups, "_PART_BYTES", 1000)
    db, libraries, elsewhere = (
        Database(tmp_path / "data"),
        tmp_path / "data/libraries",
        tmp_path / "elsewhere",
    )
    files = {
        "lua.toml": b"title = 'Lua'",
        "c/large.a": os.urandom(4500),
        "c/empty.h": b"",
        "c/이름\udcff": b"1",
    }
    for path, data in [
        *((libraries / name, data) for name, data in files.items()),
        (elsewhere / "x/cli.js", b"2"),
    ]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    (libraries / "c/large.a").chmod(0o755)
    os.utime(libraries / "c/large.a", (1000, 1000))
    (libraries / UNFINISHED / "draft").mkdir(parents=True)
    (libraries / "javascript").symlink_to(elsewhere)
    (elsewhere / "cli").symlink_to("x/cli.js")
    (elsewhere / "loop").symlink_to(tmp_path)
    backups.back_up(db, tmp_path / "monday.db", False)
    shutil.rmtree(elsewhere)

    add_helper(new := tmp_path / "new")
    (aside,) = backups.restore(tmp_path / "monday.db", new, False).set_aside
    assert (aside / "python/helper.py").read_text() == HELPER
    assert {name: (new / "libraries" / name).read_bytes() for name in files} == files
    assert os.access(new / "libraries/c/large.a", os.X_OK)
    assert (new / "libraries/c/large.a").stat().st_mtime == 1000  # by which Python trusts its bytecode
    assert not (new / "libraries" / UNFINISHED).exists()
    link = new / "libraries/javascript/cli"
    assert (link.is_symlink(), link.read_bytes()) == (True, b"2")
    assert not Database(new).value("SELECT count() FROM sqlite_master WHERE name = 'library_files'")


def test_a_backup_whose_files_lead_outside_is_refused_and_changes_nothing(tmp_path):
    add_helper(tmp_path / "data")
    backups.back_up(Database(tmp_path / "data"), backup := tmp_path / "monday.db", False)
    with closing(sqlite3.connect(backup)) as changed, changed:
        changed.execute("INSERT INTO library_files VALUES (?, 33188, ?, 0)", [b"../../stray", b"1"])
    assert "outside its libraries" in judge("restore", backup, "--data", tmp_path / "new", status=2).stderr
    assert {path.name for path in (tmp_path / "new").iterdir()} <= {"server.lock"}
