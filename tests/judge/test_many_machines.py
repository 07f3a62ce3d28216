"""Faults of workers, of the server and of Redis. None may change a result."""

import json
import re
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing

import msgspec
import pytest

from judge.store import Database, results
from judge.work.executor import WorkerInfo
from judge.work.remote import wire
from judge.work.remote.client import RemoteExecutor
from judge.work.tasks import Play
from tests.cluster import PASSWORD, Cluster
from tests.server import Server, wait_for
from tests.support import JUDGE, judge, judge_json, make_match
from tests.world import SECRET, World, always, house

CONTEST = 'slug = "cup"\ngame = "duragonball"\npublish = "live"\n[settings]\nrounds = 1\n'
# Slow enough to be caught at work, and ruled by chance, so that a match played twice or on another seed would show.
DAWDLER = """function think(hp, mp) {{ for (let n = 0, x = 0; n < 1e6; n++) x += n % 3;
    return Math.random() < {} ? "attack" : "charge"; }}"""
BOTS = {f"bot{number}": DAWDLER.format(0.3 + number / 50) for number in range(4)}


@pytest.fixture
def cluster(tmp_path):
    with closing(Cluster(tmp_path)) as cluster:
        yield cluster


def open_contest(server):
    server.add_contest(CONTEST)
    Database(server.data).write("UPDATE contests SET secret = ?", SECRET)
    return {name: server.add_user(name)["token"] for name in BOTS}


def upload_all(server, tokens):
    for name, token in tokens.items():
        assert server.upload("cup", token, "bot.js", BOTS[name].encode())[0] == 201


def all_results(data):
    return sorted(Database(data).rows("SELECT players, label, score FROM results"))


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, executor):
    world = World(tmp_path_factory.mktemp("calm"), executor)
    world.add_contest(publish="live", settings={"rounds": 1})
    world.enter(**BOTS)
    world.settle()
    return world.standings(), all_results(world.folder)


def kill_a_worker(cluster, server, worker):
    worker.kill()
    cluster.start_worker()


def stop_a_worker(cluster, server, worker):
    worker.terminate()
    assert worker.wait(60) == 0
    cluster.start_worker()


def freeze_a_worker_until_its_work_is_redone(cluster, server, worker):
    worker.send_signal(signal.SIGSTOP)
    cluster.start_worker()
    server.complete_standings("cup", len(BOTS))
    worker.send_signal(signal.SIGCONT)
    wait_for(lambda: cluster.holds_work(worker) is False)


def kill_the_server(cluster, server, worker):
    server.stop(signal.SIGKILL)
    server.start()


def kill_redis(cluster, server, worker):
    cluster.kill_redis()
    wait_for(lambda: "Redis cannot be reached" in server.output)
    cluster.start_redis()


def fill_the_disk(cluster, server, worker):
    unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    token = server.add_user("unlucky")["token"]
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (50_000, unlimited[1]))
    status, answer = server.upload("cup", token, "bot.js", always("attack").encode())
    assert (status, "Nothing was saved" in answer["error"]) == (503, True)
    wait_for(lambda: "The scheduler failed" in server.output)
    assert server.request("/contests/cup/leaderboard")[0] == 200
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)


@pytest.mark.parametrize(
    "fault",
    [
        kill_a_worker,
        stop_a_worker,
        freeze_a_worker_until_its_work_is_redone,
        kill_the_server,
        kill_redis,
        fill_the_disk,
    ],
)
def test_a_fault_changes_nothing(cluster, tmp_path, undisturbed, fault):
    cluster.start_redis()
    with Server(tmp_path / "data", "--redis", cluster.url) as server:
        upload_all(server, open_contest(server))
        worker, db = cluster.start_worker(), Database(server.data)
        wait_for(
            lambda: db.value("SELECT count() FROM roster_events") == len(BOTS) and cluster.holds_work(worker)
        )
        assert db.value("SELECT count() FROM results") < 12
        fault(cluster, server, worker)
        assert (server.complete_standings("cup", len(BOTS)), all_results(server.data)) == undisturbed
        assert PASSWORD not in server.output
        if fault is stop_a_worker:
            assert db.value("SELECT count() FROM host_faults") == 0


def test_commands_give_the_same_over_redis_with_tls_and_bots_never_see_its_address(cluster, tmp_path):
    cluster.start_redis(tls=True)
    cluster.start_worker()
    league = ["league", "duragonball", "house:random", "house:gambler", "house:predictor", "--seed", 3]
    assert judge_json(*league, "--redis", cluster.url) == judge_json(*league)
    solve = ["reversi", "solve", "--size", 4, "--task-empties", 10, "--data", tmp_path / "data"]
    assert judge_json(*solve, "--redis", cluster.url)["value"] == -10
    (tmp_path / "nosy.py").write_text(
        "import os, sys\nprint(os.environ, sys.argv, file=sys.stderr)\nprint(0)"
    )
    log = judge_json("play", "snake", tmp_path / "nosy.py", "--redis", cluster.url)["seats"][0]["log"]
    assert ("JUDGE_SEED" in log, PASSWORD in log) == (True, False)
    wrong = judge(*league, "--redis", cluster.url.replace(PASSWORD, "hunter2"), status=2).stderr
    assert ("cannot be used" in wrong, "hunter2" in wrong) == (True, False)
    (tmp_path / "a.c").write_text("int main() {}")
    assert "lacks c" in judge("play", "snake", tmp_path / "a.c", "--redis", cluster.url, status=1).stderr


def test_the_organizer_is_told_what_no_worker_can_take(cluster, tmp_path):
    cluster.start_redis()
    with closing(RemoteExecutor(cluster.url)) as executor:
        world = World(tmp_path / "data", executor)
        world.add_contest(
            game="snake", publish="live", stages=[{"format": "marathon", "examples": 0, "provisional": 1}]
        )
        id = world.enter(a=("a.c", b'#include <stdio.h>\nint main() { puts("0"); }'))["a"]
        world.settle()
        assert "No worker is connected" in world.organizer.text("/contests/cup/desk")
        worker = cluster.start_worker()
        wait_for(
            lambda: world.settle() or f"{worker.name} lacks c." in world.organizer.text("/contests/cup/desk")
        )
        assert world.person("a").submission(id)["status"] == "queued"
        cluster.start_worker(with_compilers=True)
        wait_for(lambda: world.settle() or world.names() == ["a"])


def test_deciding_matches_leave_out_a_worker_of_unusual_speed(cluster, workshop):
    """The stations here are only heartbeats, since one machine has no workers of different speeds."""
    cluster.start_redis()
    with closing(RemoteExecutor(cluster.url)) as executor:
        for count in (1, 2):
            for name, speed in {"slow": 5, "usual": 20, "also-usual": 22}.items():
                worker = WorkerInfo(name=name, jobs=1, speed=speed, games={"duragonball": 1})
                cluster.connection.hset(
                    wire.STATIONS, name, msgspec.json.encode(wire.Heartbeat(wire.PROTOCOL, count, worker, []))
                )
            executor._look()
        assert [each.name for each in executor.workers if each.is_outlier] == ["slow"]
        match = make_match(workshop, "duragonball", ["house:random"] * 2)

        def queued():
            return [len(wire.queue_of(name, cluster.connection)) for name in ("slow", "usual", "also-usual")]

        for ticket in range(3):
            executor.submit(Play([match], deciding=True), ticket)
        assert queued() == [0, 1, 1]
        executor.submit(Play([match]), 3)
        assert (queued(), executor.has_room()) == ([1, 1, 1], False)
        assert json.loads(wire.queue_of("slow", cluster.connection).jobs[0].data)


def test_an_interrupted_league_goes_on_where_it_stopped(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    league = [
        "league",
        "duragonball",
        "house:random",
        "house:predictor",
        "--legs",
        "1000",
        "--set",
        "rounds=1",
    ]
    with subprocess.Popen([*JUDGE, *league, "--jobs", "1"], stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: [path for path in tmp_path.glob("judge/runs/*") if path.stat().st_size > 1000])
        process.kill()
    resumed = judge(*league, "--json")
    assert "Going on after" in resumed.stderr
    result = json.loads(resumed.stdout)
    assert result == judge_json(*league, "--seed", result["seed"])


def test_a_backup_restores_to_the_same_standings_and_replays(world, tmp_path):
    world.add_contest(publish="live", replays="public")
    world.enter(a=house("random"), b=house("gambler"))
    world.settle()
    judge("backup", tmp_path / "copy.db", "--data", world.folder)
    assert "exists" in judge("backup", tmp_path / "copy.db", "--data", world.folder, status=2).stderr
    judge("restore", tmp_path / "copy.db", "--data", tmp_path / "restored")
    replay = f"/contests/cup/matches/{world.db.value('SELECT key FROM results')}/replay.gz"
    expected = world.standings(), world.stranger.get(replay).data
    world.folder = tmp_path / "restored"
    world.restart()
    assert (world.standings(), world.app.test_client().get(replay).data) == expected


def test_a_restore_never_overwrites_silently_and_refuses_what_is_no_backup(world, tmp_path):
    data, copy = ("--data", world.folder), tmp_path / "copy.db"
    judge("backup", copy, *data)
    world.person("later")
    assert "holds data" in judge("restore", copy, *data, status=2).stderr
    (tmp_path / "cut.db").write_bytes(copy.read_bytes()[:20_000])
    (tmp_path / "text.db").write_text("hello")
    for name in ("cut.db", "text.db"):
        assert "cannot be restored" in judge("restore", tmp_path / name, "--force", *data, status=2).stderr
    world.db.connection.close()
    judge("restore", copy, "--force", *data)
    counts = [
        sqlite3.connect(next(world.folder.glob(name))).execute("SELECT count() FROM users").fetchone()
        for name in ("judge.db", "replaced-*.db")
    ]
    assert counts == [(1,), (2,)]


def test_data_from_a_newer_version_is_refused(world, tmp_path):
    judge("backup", tmp_path / "copy.db", "--data", world.folder)
    for path in (tmp_path / "copy.db", world.folder / "judge.db"):
        with closing(sqlite3.connect(path, isolation_level=None)) as raw:
            raw.execute(
                "INSERT INTO _sqlite_migrations (migration_set, name, applied_at) VALUES ('judge', 'm999', '')"
            )
    assert "newer version" in judge("contest", "list", "--data", world.folder, status=2).stderr
    assert (
        "newer version" in judge("restore", tmp_path / "copy.db", "--data", tmp_path / "new", status=2).stderr
    )


def test_old_logs_are_dropped_and_replays_stay(world):
    world.add_contest(publish="live")
    world.enter(a='function think() { console.log("chatter"); return "attack"; }', b=always("charge"))
    world.settle()
    page = f"/contests/cup/matches/{world.db.value('SELECT key FROM results')}"
    results.drop_some_logs(world.db, world.now - 1)
    assert "chatter" in world.person("a").text(page)
    results.drop_some_logs(world.db, world.now + 1)
    assert "chatter" not in world.person("a").text(page)
    assert world.person("a").get(f"{page}/replay.json").json["frames"]
    assert world.db.value("SELECT max(length(replay)) FROM recordings") < 1000


def test_metrics_tell_strangers_nothing_of_the_queue(world):
    world.add_contest()
    world.enter(a=always("attack"))
    world.scheduler.step(0)
    assert "judge_worker_slots 2.0" in world.stranger.get("/metrics").text
    assert "waiting" not in world.stranger.get("/metrics").text
    assert (
        "judge_uploads_waiting 1.0"
        in world.stranger.get("/metrics", headers={"Authorization": f"Bearer {world.organizer.token}"}).text
    )


def test_behind_a_tls_proxy_with_logs_as_json(cluster, tmp_path):
    cluster.start_redis()
    options = (
        "--redis",
        cluster.url,
        "--url",
        "https://cup.example.org",
        "--trusted-proxy",
        "127.0.0.1",
        "--json-logs",
    )
    with Server(tmp_path / "data", *options) as server:
        proxied = {
            "Host": "cup.example.org",
            "X-Forwarded-Proto": "https",
            "Referer": "https://cup.example.org/signin",
        }
        page = server.request("/signin", **proxied)[1].decode()
        cookie = server.last_headers["Set-Cookie"]
        assert "; Secure" in cookie
        token = re.search(r'csrf_token" value="([^"]+)', page)[1]
        form = f"csrf_token={token}&email=a@example.org&password=guess"

        def guess(address):
            return server.request(
                "/signin",
                None,
                form.encode(),
                Cookie=cookie.partition(";")[0],
                **proxied,
                **{"X-Forwarded-For": address},
            )[0]

        assert [*(guess("192.0.2.1") for _ in range(11)), guess("192.0.2.2")][-3:] == [400, 429, 400]
        worker = cluster.start_worker()
        line = wait_for(lambda: [each for each in server.output.splitlines() if worker.name in each])[0]
        assert json.loads(line)["worker"] == worker.name
