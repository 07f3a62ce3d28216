"""No process serves two audiences, so a bot has nowhere to carry what it saw in a hidden match."""

from collections import defaultdict
from contextlib import closing

import psutil
import pytest

from judge.contests.boards.audiences import BoardAudiences
from judge.contests.boards.plan import current_target
from judge.matches import waiting_games
from judge.matches.arena import Arena
from judge.matches.person import GameSoFar
from judge.store import results, uploads
from judge.work.local import LocalExecutor
from judge.work.remote.client import RemoteExecutor
from judge.work.tasks import Advance
from judge.work.worker import Setup
from tests.server import wait_for
from tests.support import make_match, play
from tests.world import World, always, house

# Every process has its builtins at an address of its own.
NAMES_ITS_PROCESS = ("bot.py", b"def think(*a):\n    print(id(len))\n    return 'charge'")


@pytest.fixture(params=["local", "redis"])
def one_worker(request, tmp_path, cache_folder):
    if request.param == "local":
        executor = LocalExecutor(Setup(str(cache_folder)), jobs=1)
    else:
        cluster = request.getfixturevalue("cluster")
        cluster.start_redis()
        cluster.start_worker()
        executor = RemoteExecutor(cluster.url)
        wait_for(lambda: executor.collect(0.1) or executor.jobs)
    with closing(executor):
        yield World(tmp_path / "data", executor)


def processes_by_audience(world):
    """Of ann and bob, by who can read of each: in their own runs, and in matches by when those come out."""
    db, found = world.db, defaultdict(set)
    for name in ("ann", "bob"):
        for upload in uploads.of_entrant(db, world.person(name).entrant().id):
            found[name, "own runs"].update(uploads.trial(db, upload.id).result.seats[0].log.split())
            for match in results.of_player(db, upload.player):
                shown = "final" if match.locked else "published" if match.is_published else "hidden"
                report = results.recording(db, match).reports[match.players.index(upload.player)]
                found[name, shown].update(report.log.split())
    return found


def test_no_process_of_a_bot_serves_two_audiences(one_worker):
    world = one_worker
    world.add_contest(publish_hour=12, settings={"rounds": 1}, stages=[{"format": "league"}])
    world.set_time("2027-04-13 11:00")
    world.enter(ann=NAMES_ITS_PROCESS, bob=NAMES_ITS_PROCESS, cat=always("attack"))
    world.set_time("2027-04-13 12:30")  # the board is late, so its matches are played beside tomorrow's
    world.enter(dan=always("block"))
    world.settle()
    assert sorted(world.names()) == ["ann", "bob", "cat"]
    world.close()
    world.person("ann").submit(NAMES_ITS_PROCESS, practice="true")
    world.settle()

    found = processes_by_audience(world)
    assert len(found) == 8 and all(found.values())
    assert sum(map(len, found.values())) == len(set().union(*found.values()))


def test_a_bot_stays_warm_for_one_audience(arena):
    match = make_match(arena.workshop, "duragonball", [NAMES_ITS_PROCESS, "house:mirror"], rounds=1)
    first, other, again = (arena.play_one(match, audience=each).seats[0].log for each in (1, 2, 1))
    assert first == again != other


def test_examples_and_secret_cases_have_different_audiences(world):
    world.add_contest(game="snake", stages=[{"format": "marathon", "examples": 2, "provisional": 2}])
    world.enter(ann=house("spiral", "snake"))
    world.settle()
    target = current_target(world.db, world.contest())
    audiences, by_exposure = BoardAudiences(world.db, world.contest(), target), defaultdict(set)
    for fixture in target.format.lacking(target.field, {}):
        by_exposure[target.format.exposure(fixture.label)].add(audiences.of(fixture))
    assert (len(by_exposure["own"]), len(by_exposure["secret"])) == (1, 1)
    assert by_exposure["own"] != by_exposure["secret"]


def test_no_file_that_a_program_writes_is_there_in_its_next_match(arena):
    text = """import os, pathlib, sys, tempfile
import numba

@numba.njit(cache=True)
def one():
    return 1

one()
homes = {os.getcwd(), tempfile.gettempdir(), os.path.dirname(__file__), numba.config.CACHE_DIR or "."}
for home in homes:
    print(pathlib.Path(home, "kept").exists(), file=sys.stderr)
for home in homes:
    try:
        pathlib.Path(home, "kept").touch()
        print("wrote", file=sys.stderr)
    except OSError:
        pass
print(0)
"""
    for _ in range(2):
        assert set(play(arena, "snake", ("a.py", text), case_s=60).seats[0].log.split()) == {"False", "wrote"}


SLOW_COUNTER = """import os, time
calls = []
def think(*a):
    calls.append(1)
    until = time.process_time() + 0.35
    while time.process_time() < until:
        pass
    raise ValueError(f"call {len(calls)} of process {os.getpid()}.")
"""


class PersonsGame:
    def __init__(self, workshop):
        bots = ["house:mirror", ("bot.py", SLOW_COUNTER)]
        self.match, self.record = make_match(workshop, "duragonball", bots, stateful=True), GameSoFar()

    def move(self, arena):
        """How many calls the bot remembers, and its process."""
        self.record, view = arena.step(7, self.match, 0, self.record, ["charge"])
        words = view.fault.detail.partition("ValueError: ")[2].replace(".", " ").split()
        return int(words[1]), int(words[4])


def test_a_slow_bot_remembers_a_whole_game_against_a_person_on_any_worker(workshop, arena):
    game = PersonsGame(workshop)
    with Arena(workshop) as other:
        calls, processes = zip(*map(game.move, [arena] * 4 + [other, arena]), strict=True)
    assert calls == (1, 2, 3, 4, 5, 6)
    assert len(set(processes)) == 2  # each worker kept its own


def test_a_step_whose_result_was_lost_is_played_again_and_an_abandoned_game_is_let_go(
    workshop, arena, monkeypatch
):
    game = PersonsGame(workshop)
    game.move(arena)
    before = game.record
    game.move(arena)
    game.record = before
    calls, process = game.move(arena)
    arena.rest()
    assert (calls, psutil.pid_exists(process)) == (2, True)
    monkeypatch.setattr(waiting_games, "KEPT_S", 0)
    arena.rest()
    assert not psutil.pid_exists(process)


def test_an_idle_worker_ends_the_kept_bot_of_a_program_that_is_erased(tmp_path):
    setup = Setup(str(tmp_path / "cache"))
    game, scratch = PersonsGame(setup.workshop()), tmp_path / "cache" / "scratch"
    with LocalExecutor(setup, jobs=1) as executor:
        executor.submit(Advance(game.match, 7, 0, GameSoFar(), ["charge"]), "ticket")
        wait_for(lambda: executor.collect(0.1))
        assert list(scratch.rglob("*.py"))
        for path in (tmp_path / "cache" / "sources").rglob(f"*{game.match.programs[1]}*"):
            path.unlink()
        wait_for(lambda: not list(scratch.iterdir()))
