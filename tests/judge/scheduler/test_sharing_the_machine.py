"""Slow bots, long jobs and large bots cost only themselves."""

import json
import os
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from games.monopoly.board import DEFAULT
from judge.contests.uploads import upload_trials
from judge.health import status
from judge.labs import Unfinished
from judge.labs.monopoly import runs
from judge.labs.monopoly.config import to_text
from judge.matches.arena import Arena
from judge.matches.seats import warm_bots
from judge.matches.trials import Trial
from judge.matches.values import Budget
from judge.store import uploads
from judge.work import machine
from tests.server import Server, wait_for
from tests.speed import forking
from tests.stand_ins import says
from tests.support import make_match
from tests.world import always, charges_to

SLOW = 'function think() { for (const end = Date.now() + 900; Date.now() < end; ); return "block"; }'


@pytest.mark.parametrize("on_redis", [False, True])
def test_a_newcomer_plays_while_the_only_worker_is_in_a_slow_match(tmp_path, cluster, monkeypatch, on_redis):
    forking.shorten(monkeypatch, {"judge.matches.trials:TRIAL_CPU_S": 2})
    if on_redis:
        cluster.start_redis()
        cluster.start_worker()
    with Server(tmp_path / "data", *(("--redis", cluster.url) if on_redis else ("--jobs", 1))) as server:
        server.add_contest('slug = "cup"\ngame = "duragonball"\npublish = "live"')
        token, desk = server.add_user("slow")["token"], server.desk()
        id = server.upload("cup", token, "a.js", SLOW.encode())[1]["id"]
        for mp in range(3):
            server.upload("cup", server.add_user(f"quick{mp}")["token"], "a.js", charges_to(mp).encode())
        verdict = wait_for(
            lambda: (found := server.request(f"/api/v1/submissions/{id}", token)[1])["message"] and found
        )
        assert (verdict["warning"], "so a match can take" in verdict["message"]) == (True, True)
        desk.wait_for_words(
            "/contests/cup/desk", "The bots that cost most Bot In a match Of the time to go slow"
        )

        server.upload("cup", server.add_user("newcomer")["token"], "a.js", always("attack").encode())
        wait_for(
            lambda: [
                row
                for row in server.standings("cup")["standings"]
                if (row["name"], row["pending"]) == ("newcomer", 2)
            ]
        )
        assert [row["pending"] for row in server.standings("cup")["standings"] if row["name"] == "slow"] == [
            8
        ]
        wait_for(lambda: server.request("/api/v1/contests/cup/desk", desk.token)[1]["matches_remaining"] == 8)
        # Short enough for the spare worker even where the bot gets a tenth of a core.
        desk.post("/contests/cup/desk/match-limit", match_s="0.2")
        desk.wait_for_words("/contests/cup/desk", "Preview the rank changes")
        desk.post("/contests/cup/desk/rejudge/apply")
        server.complete_standings("cup", 5)


def test_a_late_batch_of_quick_bots_is_finished_unless_it_is_on_the_spare_worker(arena):
    matches = [make_match(arena.workshop, "duragonball", ["house:random"] * 2, seed) for seed in range(5)]
    assert all(arena.play(matches, Budget(0)))
    assert not any(arena.play(matches, Budget(0, is_strict=True)))


def test_the_estimate_counts_each_bots_own_time_and_no_match_twice(quick):
    quick.add_contest()
    for id in quick.enter(**{f"bot{number}": says(number) for number in range(20)}).values():
        upload_trials.conclude(
            quick.db, submission := uploads.by_id(quick.db, id), Trial(accepted=True, message="")
        )
    quick.db.write("UPDATE players SET match_s = 450 WHERE id = ?", submission.player)
    quick.set_time("2027-04-14 10:00")  # the daily board and the hidden live one now lack the same matches
    quick.executor.has_room = lambda urgent=False: False

    def estimate():
        quick.scheduler.step(0)
        return [each for each in status.read(quick.db).progress if each.seconds_left]

    progress = wait_for(estimate)[0]
    assert progress.seconds_left == pytest.approx(
        38 * 450, rel=0.01
    )  # slow matches get one of the two workers
    assert progress.costliest[0].entrant == submission.entrant_id
    assert quick.organizer.api("/contests/cup/desk").json["matches_remaining"] == 380


@pytest.mark.parametrize(
    "values",
    [
        {"kind": "simulate", "games": 12_000},
        {"kind": "sweep", "games": 6000, "parameter": "toll", "values": [0.1, 0.2]},
        {"kind": "balance", "effort": 0.002},
    ],
)
def test_a_lab_run_in_slices_gives_what_it_gives_whole(monkeypatch, values):
    monkeypatch.setattr(runs, "SLICE_S", 0)
    request = runs.Request(config=to_text(DEFAULT), **values)
    answer, progress = runs.work(msgspec.to_builtins(request)), []
    while isinstance(answer, Unfinished):
        progress.append(answer.progress)
        answer = runs.work(msgspec.to_builtins(request), json.loads(json.dumps(answer.state)))
    assert (answer, len(progress) > 1, progress == sorted(progress), progress[-1] <= 1) == (
        runs.run(request),
        True,
        True,
        True,
    )


def test_bots_that_keep_much_memory_take_turns_within_the_budget(workshop, arena, monkeypatch):
    hog = "function think(hp, mp) {{ if (hp == 25 && !mp) new Uint8Array(120e6).fill(1); return Math.random() < 0.{} ? 'attack' : 'charge'; }}"
    bots = [("a.js", hog.format(number)) for number in range(3, 9)]
    matches = [
        make_match(workshop, "duragonball", [bots[at], bots[at - 1]], rounds=1) for at in range(len(bots))
    ]
    held, make_room = [], warm_bots.WarmBots.make_room

    def watched(self, *arguments, **options):
        held.append(self._held_mb())
        make_room(self, *arguments, **options)

    monkeypatch.setattr(warm_bots.WarmBots, "make_room", watched)
    unbounded, most_mb = [each.checksum for each in arena.play(matches)], max(held)
    arena.close()
    held.clear()
    with Arena(workshop, bots_mb=400) as bounded:
        assert [each.checksum for each in bounded.play(matches)] == unbounded
    assert max(held) < 400 + 256 < most_mb  # one bot may grow past the budget before that is seen


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/pod/box",
            "sys/fs/cgroup/pod/box/cpu.max": "max 100000",
            "sys/fs/cgroup/pod/cpu.max": "250000 100000",
            "sys/fs/cgroup/pod/box/memory.max": "max",
            "sys/fs/cgroup/memory.max": str(2 << 30),
        },
        {
            "proc/self/cgroup": "0::/system.slice/judge.service",
            "sys/fs/cgroup/system.slice/judge.service/cpu.max": "200000 100000",
            "sys/fs/cgroup/system.slice/judge.service/memory.max": str(8 << 30),
            "sys/fs/cgroup/system.slice/judge.service/memory.high": str(2 << 30),
            "sys/fs/cgroup/system.slice/memory.high": "max",
        },
        {
            "proc/self/cgroup": "4:memory:/docker/a\n1:cpu,cpuacct:/docker/a",
            "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "200000",
            "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": str(2 << 30),
        },
    ],
    ids=["version 2", "memory.high", "version 1"],
)
def test_a_containers_limits_count_on_a_large_machine(tmp_path, monkeypatch, files):
    monkeypatch.setattr(machine, "usable_cores", lambda: list(range(64)))
    assert machine.core_count(tmp_path) == 64
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert (machine.core_count(tmp_path), machine.memory_mb(tmp_path)) == (2, 2048)


def test_little_memory_means_fewer_workers(monkeypatch):
    monkeypatch.setattr(machine, "core_count", lambda: 64)
    assert [machine.capacity(None, megabytes, True).jobs for megabytes in (512, 2048, 2**16)] == [1, 3, 64]
    jobs, bots_mb = machine.capacity(2, 2048, True)
    assert machine.SERVER_MB + (jobs + 1) * machine.WORKER_MB + (jobs + 0.5) * bots_mb < 2048


def test_the_limit_of_a_real_cgroup_is_read():
    own = dict(line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().split())
    controller, name = ("memory", "memory.limit_in_bytes") if "memory" in own else ("", "memory.max")
    group = Path("/sys/fs/cgroup", controller, own[controller].lstrip("/"), f"judge-test-{os.getpid()}")
    try:
        group.mkdir()
    except OSError:
        pytest.skip("no cgroup can be made here")
    try:
        if not (group / name).exists():
            pytest.skip("a cgroup made here gets no memory controller")
        (group / name).write_text(str(700 << 20))
        script = f"import judge.work.machine as m; m.Path('{group}/cgroup.procs').write_text('0'); print(m.memory_mb())"
        assert subprocess.check_output([sys.executable, "-c", script]) == b"700\n"
    finally:
        group.rmdir()
