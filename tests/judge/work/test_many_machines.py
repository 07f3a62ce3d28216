"""Faults of workers, of the server and of Redis. None may change a result."""

import resource
import select
import signal
import socket
from contextlib import closing

import pytest
from rq import Callback, Queue
from rq.serializers import JSONSerializer
from rq.suspension import resume, suspend
from rq.webhook import Webhook

from games.monopoly.board import DEFAULT
from judge.labs.monopoly.config import to_text
from judge.matches.values import AT_HOME
from judge.store import Database
from judge.work.remote.client import RemoteExecutor
from judge.work.tasks import Play
from tests.cluster import PASSWORD
from tests.server import Server, wait_for
from tests.stand_ins import says
from tests.support import judge, judge_json, make_match
from tests.world import SECRET, World, always

CONTEST = 'slug = "cup"\ngame = "duragonball"\npublish = "live"\n[settings]\nrounds = 1\n'
# Slow enough to be caught at work, and ruled by chance, so that a match played twice or on another seed would show.
DAWDLER = """function think(hp, mp) {{ for (let n = 0, x = 0; n < 1e6; n++) x += n % 3;
    return Math.random() < {} ? "attack" : "charge"; }}"""
BOTS = {f"bot{number}": DAWDLER.format(0.3 + number / 50) for number in range(4)}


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
    wait_for(lambda: worker.name in cluster.rq_info() and not cluster.holds_work(worker))


def kill_the_server(cluster, server, worker):
    server.stop(signal.SIGKILL)
    server.start()


def kill_redis(cluster, server, worker):
    cluster.kill_redis()
    wait_for(lambda: "Redis cannot be reached" in server.output)
    cluster.start_redis()


def empty_redis(cluster, server, worker):
    cluster.connection.flushall()


def fill_the_disk(cluster, server, worker):
    unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    token = server.add_user("unlucky")["token"]
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (50_000, unlimited[1]))
    status, answer = server.upload("cup", token, "bot.js", always("attack").encode())
    assert (status, "Nothing was saved" in answer["error"]) == (503, True)
    assert server.health("cannot be written") == 503
    assert server.request("/contests/cup/leaderboard")[0] == 200
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
    server.health("cannot be written", is_there=False)


@pytest.mark.parametrize(
    "fault",
    [
        kill_a_worker,
        stop_a_worker,
        freeze_a_worker_until_its_work_is_redone,
        kill_the_server,
        kill_redis,
        empty_redis,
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
    cluster.start_redis()
    slow, *usual = (cluster.start_worker(speed=speed) for speed in (5, 20, 22))
    with closing(RemoteExecutor(cluster.url)) as executor:
        wait_for(lambda: executor.collect(0.1) or executor.jobs == 3)
        assert [each.name for each in executor.workers if each.is_outlier] == [slow.name]
        match = make_match(workshop, "duragonball", ["house:random"] * 2, rounds=1)
        executor.supply(match.programs[0], workshop.source)
        for each in usual:
            each.send_signal(signal.SIGSTOP)
        for priority in ("deciding", "boards"):
            executor.submit(Play.for_one(AT_HOME, [match]), priority, priority)
        assert [ticket for ticket, _ in wait_for(lambda: executor.collect(0.1))] == ["boards"]
        listens = {
            line.split()[1].partition(".")[0]: line
            for line in cluster.rq_info().splitlines()
            if line.startswith("worker")
        }
        assert ("judge:boards:" in listens[slow.name], "judge:deciding:" in listens[slow.name]) == (
            True,
            False,
        )
        usual[0].send_signal(signal.SIGCONT)
        ((ticket, result),) = wait_for(lambda: executor.collect(0.1))
        assert (ticket, result.results[0].moves > 0) == ("deciding", True)


def test_rq_info_tells_the_truth_and_a_job_can_name_nothing_to_call(cluster, tmp_path):
    cluster.start_redis()
    worker = cluster.start_worker(jobs=2)
    wait_for(lambda: cluster.rq_info().count(f"worker {worker.name}") == 2)
    with socket.create_server(("127.0.0.1", 0)) as hook:
        queue, mark = Queue("judge:idle", cluster.connection, serializer=JSONSerializer), tmp_path / "ran"
        webhook = Webhook(f"http://127.0.0.1:{hook.getsockname()[1]}/", "failed")
        job = queue.enqueue("os.mkdir", str(mark), on_failure=Callback("os.abort"), webhooks=[webhook])
        wait_for(lambda: job.is_failed)
        assert "could not begin a task" in job.latest_result().exc_string
        assert "queue judge:idle 0, 0 executing, 0 finished, 1 failed" in cluster.rq_info()
        assert (mark.exists(), select.select([hook], [], [], 0.5)[0], worker.poll()) == (False, [], None)
    worker.terminate()
    assert (worker.wait(60), "worker" in cluster.rq_info()) == (0, False)


def test_a_plug_in_game_and_a_lab_run_on_rq_workers(cluster, plugin, tmp_path):
    cluster.start_redis()
    worker = cluster.start_worker()
    with Server(tmp_path / "data", "--redis", cluster.url) as server:
        (tmp_path / "cup.toml").write_text('slug = "cup"\ngame = "dice"\npublish = "live"')
        judge("contest", "add", tmp_path / "cup.toml", "--data", server.data)
        for number in (1, 2):
            server.upload("cup", server.add_user(f"bot{number}")["token"], "a.js", says(number).encode())
        assert [row["name"] for row in server.complete_standings("cup", 2)] == ["bot2", "bot1"]
        desk = server.desk()
        desk.post("/labs/monopoly", kind="simulate", games="6000", config=to_text(DEFAULT))
        desk.wait_for_words("/labs/monopoly/runs/1", "Start a contest on this board")
        assert all(
            words in cluster.rq_info()
            for words in ("judge:boards:dice@1:javascript", "judge:idle:monopoly@lab")
        )
        assert worker.name in desk.text("/desk")


def set_password(cluster, password):
    cluster.connection.config_set("requirepass", password)
    cluster.connection.client_kill_filter(_type="normal", skipme=True)


def test_each_refusal_of_redis_is_named_and_clears_itself(cluster, tmp_path):
    cluster.start_redis()
    admin = cluster.connection = cluster.connection.client()  # one connection, which stays signed in
    with (
        socket.create_server(("127.0.0.1", 0)) as primary,
        Server(tmp_path / "data", "--redis", cluster.url) as server,
    ):
        tokens = open_contest(server)
        server.health("No worker is connected")
        upload_all(server, dict(list(tokens.items())[:2]))
        wait_for(lambda: server.health("No worker is connected") == 503)
        worker = cluster.start_worker()
        refusals = {
            "refuses our password": (
                lambda: set_password(cluster, "new"),
                lambda: set_password(cluster, PASSWORD),
            ),
            "is full": (lambda: admin.config_set("maxmemory", 1), lambda: admin.config_set("maxmemory", 0)),
            "read-only replica": (
                lambda: admin.replicaof(*primary.getsockname()),
                lambda: admin.replicaof("NO", "ONE"),
            ),
        }
        for words, (begin, end) in refusals.items():
            assert server.health("No worker", is_there=False) == 200
            connections = {each["id"] for each in admin.client_list()} - {str(admin.client_id())}
            begin()
            assert server.health(words) == 503
            wait_for(lambda words=words: words in worker.log.read_text() and words in server.output)
            # After a failover the address leads to another machine, so no connection may be kept.
            wait_for(lambda old=connections: not old & {each["id"] for each in admin.client_list()})
            end()
            server.health(words, is_there=False)
        server.complete_standings("cup", 2)

        suspend(admin)
        assert server.health("rq resume") == 503
        upload_all(server, dict(list(tokens.items())[2:3]))
        resume(admin)
        server.complete_standings("cup", 3)
        suspend(admin)
        wait_for(lambda: not cluster.holds_work(worker))
        worker.terminate()
        assert worker.wait(60) == 0
