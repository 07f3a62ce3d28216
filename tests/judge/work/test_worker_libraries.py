"""Workers on Redis get the server's libraries by themselves."""

import os
import random
import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from judge.store import Database, notices
from judge.work import tasks
from judge.work.remote import library_copies, library_sets
from judge.work.remote.client import RemoteExecutor
from judge.work.remote.library_copies import LibraryCopies
from judge.work.remote.library_sets import LibraryFile
from judge.work.worker import Setup
from tests.server import Server, wait_for
from tests.support import judge, make_match
from tests.wheels import Index

CONTEST = 'slug = "cup"\ngame = "duragonball"\npublish = "live"\n[settings]\nstateful = true\nrounds = 1\n'
BOT = "import net\nassert net.VERSION == {!r}\ndef think(*_):\n    return 'charge'\n"


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def net_for(tag):
    return {
        "python/net.py": b"VERSION = '1.0'",
        "python/net-1.0.dist-info/METADATA": b"Name: net\nVersion: 1.0\n",
        "python/net-1.0.dist-info/WHEEL": f"Tag: {tag}\n".encode(),
    }


def verdict_of(server, token, name, data, slug="cup"):
    path = f"/api/v1/submissions/{server.upload(slug, token, name, data)[1]['id']}"
    wait_for(lambda: server.request(path, token)[1]["status"] in ("accepted", "rejected"))
    return server.request(path, token)[1]["status"]


@contextmanager
def following(cluster, tmp_path, own=None):
    """A server's executor and a worker's copies, without the rest of either."""
    cluster.start_redis()
    stop = threading.Event()
    copies = LibraryCopies(cluster.connection, Setup(str(tmp_path / "worker"), libraries=own), stop)
    threading.Thread(target=copies.keep_up, daemon=True).start()
    with closing(RemoteExecutor(cluster.url, tmp_path / "libraries")) as executor:

        def wait(check):
            return wait_for(lambda: executor.collect(0.05) or check())

        yield copies, wait
    stop.set()


def test_a_library_that_is_added_or_changed_reaches_a_running_worker(tmp_path, cluster, monkeypatch):
    index = Index(tmp_path / "index", monkeypatch)
    cluster.start_redis()
    cluster.start_worker()
    with Server(data := tmp_path / "data", "--redis", cluster.url) as server:
        server.add_contest(CONTEST)
        token = server.add_user("ann")["token"]
        assert verdict_of(server, token, "bot.py", BOT.format("1.0").encode()) == "rejected"
        for version in ("1.0", "2.0"):
            index.publish("net", version)
            judge("add-library", f"net=={version}", "--data", data)
            assert verdict_of(server, token, "bot.py", BOT.format(version).encode()) == "accepted"
            assert f"net {version}" in server.desk().text("/contests/cup/rules")
        assert notices.faults(Database(data), 1) == []


def test_a_worker_that_cannot_use_them_takes_only_other_work_and_health_says_why(tmp_path, cluster):
    write(libraries := tmp_path / "data/libraries", net_for("cp311-cp311-win_amd64"))
    cluster.start_redis()
    worker = cluster.start_worker()
    with Server(tmp_path / "data", "--redis", cluster.url) as server:
        server.add_contest(CONTEST)
        server.add_contest('slug = "plain"\ngame = "duragonball"')
        token = server.add_user("ann")["token"]
        assert server.health("The server's libraries do not run on a worker") == 200
        _, sent = server.upload("cup", token, "bot.py", BOT.format("1.0").encode())
        server.desk().wait_for_words("/contests/cup/desk", f"{worker.name} cannot get the server's libraries")
        assert "made for cp311-cp311-win_amd64" in server.desk().text("/contests/cup/desk")
        assert (
            verdict_of(server, token, "bot.py", b"def think(*_):\n    return 'charge'", "plain") == "accepted"
        )
        path = f"/api/v1/submissions/{sent['id']}"
        assert server.request(path, token)[1]["status"] in ("queued", "checking")

        write(libraries, net_for("py3-none-any"))
        os.utime(libraries / "python/net.py", (1, 1))
        wait_for(lambda: server.request(path, token)[1]["status"] == "accepted")
        server.health("do not run on a worker", is_there=False)


def test_a_copy_is_exact_fits_any_redis_and_takes_only_what_is_new(tmp_path, cluster):
    files = {"c/large.a": random.Random(1).randbytes(6 << 20), "c/deep/이름\udcff.h": b"1", "c/empty.h": b""}
    write(libraries := tmp_path / "libraries", {**files, "lua.toml": b"", "private": b"the decoy"})
    (libraries / "c/large.a").chmod(0o755)
    os.utime(libraries / "c/empty.h", (1000, 1000))
    (libraries / "c/inner").symlink_to("deep")
    (libraries / "c/outer.h").symlink_to("../private")
    with following(cluster, tmp_path) as (copies, wait):
        cluster.connection.config_set("maxmemory", "4mb")
        (first,) = wait(lambda: copies.digests)
        copy = Setup("", libraries=copies.folder_with({"c": first})).workshop().libraries
        assert {name: (copy / name).read_bytes() for name in files} == files
        assert os.listdir(copy) == ["c"]  # noqa: PTH208
        assert sorted(path.name for path in (copy / "c").iterdir()) == ["deep", "empty.h", "inner", "large.a"]
        assert (copy / "c/inner").is_symlink() and os.access(copy / "c/large.a", os.X_OK)
        assert (copy / "c/empty.h").stat().st_mtime == 1000

        write(libraries, {"c/new.h": b"2"})
        (second,) = wait(lambda: set(copies.digests) - {first})
        later = Setup("", libraries=copies.folder_with({"c": second})).workshop().libraries
        assert (later / "c/new.h").read_bytes() == b"2"
        assert (later / "c/large.a").samefile(copy / "c/large.a")


def test_a_worker_without_room_says_so_and_goes_on_when_there_is(tmp_path, cluster, monkeypatch):
    write(tmp_path / "libraries", {"c/tactics.h": b""})
    monkeypatch.setitem(library_copies._AGAIN_S, "disk", 0)
    monkeypatch.setattr(library_copies.shutil, "disk_usage", lambda _: SimpleNamespace(free=5 << 20))
    with following(cluster, tmp_path) as (copies, wait):
        (trouble,) = wait(lambda: list(copies.troubles.values()))
        assert (trouble.kind, "has 5 MB" in trouble.detail, copies.digests) == ("disk", True, [])
        monkeypatch.undo()
        wait(lambda: copies.digests and not copies.troubles)


def test_a_library_that_fails_only_on_the_worker_is_found_out_before_any_bot_runs(tmp_path, cluster):
    proven = {
        "python/net.py": b"raise ImportError('This processor lacks AVX.')",
        "python/net-1.0.dist-info/RECORD": b"net.py,,\n",
        "python/net-1.0.dist-info/judge-import-cost.json": b'{"import_mb": 1, "import_s": 0.1}',
    }
    write(tmp_path / "libraries", net_for("py3-none-any") | proven)
    with following(cluster, tmp_path) as (copies, wait):
        (trouble,) = wait(lambda: list(copies.troubles.values()))
        assert (trouble.kind, "lacks AVX" in trouble.detail, copies.digests) == ("unfit", True, [])


def test_a_worker_of_another_kind_uses_its_own_build_of_the_same_versions(tmp_path, cluster):
    write(tmp_path / "libraries", net_for("cp311-cp311-win_amd64"))
    write(own := tmp_path / "own", net_for("py3-none-any"))
    with following(cluster, tmp_path, str(own)) as (copies, wait):
        (digest,) = wait(lambda: copies.digests)
        assert (own / "python").samefile(f"{copies.folder_with({'python': digest})}/python")


@pytest.mark.parametrize(
    "entries",
    [
        [LibraryFile(b"../stray", link=b"x")],
        [LibraryFile(b"up", link=b"..")],
        [LibraryFile(b"up", link=b".."), LibraryFile(b"up/stray", link=b"x")],
    ],
)
def test_a_list_that_leads_out_of_its_folder_is_refused(tmp_path, cluster, monkeypatch, entries):
    write(tmp_path / "libraries", {"c/tactics.h": b""})
    monkeypatch.setattr(library_sets, "entries_in", lambda folder: entries)
    with following(cluster, tmp_path) as (copies, wait):
        wait(lambda: copies.troubles)
        assert (copies.digests, list(tmp_path.rglob("stray"))) == ([], [])


def test_a_match_during_which_the_libraries_change_is_played_again(tmp_path, monkeypatch):
    write(libraries := tmp_path / "libraries", net_for("py3-none-any"))
    workshop = Setup(str(tmp_path / "cache"), libraries=str(libraries)).workshop()
    bots = [("bot.py", BOT.format("1.0")), "house:random"]
    task = tasks.Play.for_one(0, [make_match(workshop, "duragonball", bots, stateful=True, rounds=1)])
    play = tasks._play
    with tasks.Arena(workshop) as arena:
        assert isinstance(tasks.perform(task, arena, lambda: None), tasks.Played)
        monkeypatch.setattr(
            tasks, "_play", lambda *given: (libraries / "python/net.py").unlink() or play(*given)
        )
        assert tasks.perform(task, arena, lambda: None).kind == "handed back"
