"""Faults of the machine are named, with their remedy, for as long as they last."""

import os
import resource
import socket
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from judge.health import checks
from judge.scheduler import scheduler
from judge.work import local
from tests.server import Server, wait_for
from tests.support import JUDGE, judge
from tests.world import always

CONTEST = 'slug = "cup"\ngame = "duragonball"\npublish = "live"\n[settings]\nrounds = 1'


def enter_two(server):
    for action in ("attack", "charge"):
        assert (
            server.upload("cup", server.add_user(action)["token"], "a.js", always(action).encode())[0] == 201
        )


@pytest.mark.parametrize("limit", [8192, 1024])
def test_a_crowd_of_idle_connections_stops_nothing(tmp_path, limit):
    ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(ceiling, 8192), ceiling))
    limited = ["/bin/sh", "-c", f'ulimit -n {min(limit, ceiling)} && exec "$@"', "sh", *JUDGE]
    with Server(tmp_path / "data", program=limited) as server, ExitStack() as crowd:
        server.add_contest(CONTEST)
        for _ in range(1100):
            crowd.enter_context(socket.create_connection(("127.0.0.1", int(server.port))))
        enter_two(server)  # only now do the workers start, on descriptors past 1,024 if there are any
        assert server.complete_standings("cup", 2)[0]["name"] == "attack"
        assert server.request("/healthz") == (200, {"ok": True, "problems": []})
        assert len(server.output) < 2000


@pytest.fixture
def small_disk(tmp_path):
    """Mounts a tmpfs on a folder."""
    with ExitStack() as mounts:

        def mount(folder):
            folder.mkdir(parents=True)
            if subprocess.run(
                ["mount", "-t", "tmpfs", "-o", "size=40m", "judge-test", folder], capture_output=True
            ).returncode:
                pytest.skip("a tmpfs cannot be mounted here")
            mounts.callback(subprocess.run, ["umount", "--lazy", folder], check=True)
            return folder

        yield mount


def fill(folder):
    with pytest.raises(OSError, match="No space"):
        (folder / "ballast").write_bytes(bytes(50 << 20))


@pytest.mark.parametrize(("where", "trouble"), [("", "full"), ("cache", "full"), ("cache", "read-only")])
def test_a_disk_that_takes_nothing_is_named_and_judging_goes_on_after_it(
    tmp_path, small_disk, where, trouble
):
    disk = small_disk(tmp_path / "data" / where)

    def set_state(is_well):
        if trouble == "full":
            (disk / "ballast").unlink() if is_well else fill(disk)
        else:
            # The kernel refuses while the server has a file open there, as it has for each health check.
            remount = ["mount", "-o", f"remount,{'rw' if is_well else 'ro'}", disk]
            wait_for(lambda: subprocess.run(remount).returncode == 0)

    with Server(tmp_path / "data") as server:
        server.add_contest(CONTEST)
        desk = server.desk()
        if not where:
            enter_two(server)
        set_state(False)
        if where:
            enter_two(server)
        words = f"The disk of the {where or 'data folder'} is {trouble}"
        assert server.health(words) == 503
        assert words in desk.text("/contests/cup/desk/entrants")
        assert "judge_up 0.0" in server.request("/metrics")[1].decode()
        set_state(True)
        assert server.complete_standings("cup", 2)[0]["points"] == 6
        wait_for(lambda: server.request("/healthz")[1] == {"ok": True, "problems": []})
    set_state(False)
    refusal = judge("serve", "--data", server.data, "--port", 0, status=2).stderr
    assert (f"is {trouble}" in refusal, "libseccomp" in refusal) == (True, False)


def damage(path, table):
    with closing(sqlite3.connect(path)) as raw:
        raw.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        (page,), (size,) = (
            raw.execute(sql).fetchone()
            for sql in (f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'", "PRAGMA page_size")
        )
    script = f"file = open({str(path)!r}, 'r+b'); file.seek({(page - 1) * size}); file.write(b'x' * {size})"
    subprocess.run(
        [sys.executable, "-c", script], check=True
    )  # closing it here would drop this process's locks


@pytest.mark.parametrize("how", ["a page", "emptied"])
def test_a_damaged_database_is_named_at_the_start_with_the_way_back(world, tmp_path, how):
    world.add_contest()
    data = ("--data", world.folder)
    judge("backup", tmp_path / "copy.db", *data)
    world.db.connection.close()
    damage(world.folder / "judge.db", "recordings") if how == "a page" else os.truncate(
        world.folder / "judge.db", 0
    )
    refusal = judge("serve", "--port", 0, *data, status=2).stderr
    assert ("is damaged" in refusal, "judge restore FILE --force" in refusal) == (True, True)
    judge("restore", tmp_path / "copy.db", "--force", *data)
    assert "cup" in judge("contest", "list", *data).stdout


def test_damage_that_a_page_meets_goes_on_the_list(world):
    world.add_contest()
    damage(world.folder / "judge.db", "announcements")
    world.restart()
    assert world.stranger.get("/contests/cup").status_code == 503
    health = world.stranger.get("/healthz")
    assert (health.status_code, "database is damaged" in health.json["problems"][0]) == (503, True)


def test_a_stalled_scheduler_and_a_clock_that_jumped_are_named_until_it_is_over(quick, monkeypatch):
    def problems():
        answer = quick.stranger.get("/healthz")
        return answer.status_code, [" ".join(each.split()[:8]) for each in answer.json["problems"]]

    quick.scheduler._stepped_at -= scheduler.STALLED_S
    assert problems() == (503, ["The scheduler has stalled, so nothing is being"])
    quick.settle()
    quick.now += 40 * 86_400
    assert problems() == (200, ["The server's clock has jumped 40 days ahead."])
    monkeypatch.setattr(checks, "CLOCK_NOTICE_S", 0)
    assert problems() == (200, [])


def test_a_kernel_that_does_not_count_waiting_is_named(world, monkeypatch):
    assert local.counts_waiting()
    monkeypatch.setattr(world.executor, "_sees_waiting", False)
    assert "waited for a core" in world.stranger.get("/healthz").json["problems"][0]


def test_a_worker_with_a_full_disk_takes_no_work_and_is_named(cluster, small_disk, tmp_path, monkeypatch):
    cluster.start_redis()
    with monkeypatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(cache := small_disk(tmp_path / "cache")))
        cluster.start_worker()
    with Server(tmp_path / "data", "--redis", cluster.url) as server:
        fill(cache)
        assert server.health("worker cannot write") == 503
        cluster.start_worker()
        wait_for(lambda: server.health("worker cannot write") == 200)
        server.add_contest('slug = "cup"\ngame = "duragonball"\npublish = "live"')
        for action in ("attack", "charge"):
            server.upload("cup", server.add_user(action)["token"], "a.js", always(action).encode())
        server.complete_standings("cup", 2)
        assert "host fault" not in server.output
        (cache / "ballast").unlink()
        server.health("worker cannot write", is_there=False)
