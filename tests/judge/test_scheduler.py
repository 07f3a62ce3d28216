"""The scheduler against faults of the host."""

import os
import signal

import pytest

from judge.formats.league import League
from judge.matches.values import Result, SeatReport
from judge.scheduler.scheduler import Batch
from judge.store import notices
from judge.work import local
from judge.work.backlog import Backlog, Costs
from tests.judge.test_formats import field_of
from tests.world import always, charges_to

BOTS = {f"bot{mp}": charges_to(mp) for mp in range(4)}


def run_until_a_batch_is_out(world):
    while not any(isinstance(ticket, Batch) for ticket in world.executor.in_flight):
        world.scheduler.step(0)


def undisturbed(world):
    world.add_contest(slug="calm", publish="live")
    world.enter("calm", **BOTS)
    world.settle()
    return [(row["name"], row["points"]) for row in world.standings("calm")]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_killed_or_frozen_worker_costs_no_bot_anything(world, monkeypatch, number):
    monkeypatch.setattr(local, "FROZEN_S", 0.5)
    expected = undisturbed(world)
    world.add_contest(publish="live")
    world.enter(**BOTS)
    run_until_a_batch_is_out(world)
    for worker in world.executor._all:
        if worker.tickets:
            os.kill(worker._process.pid, number)
    world.settle()
    assert [(row["name"], row["points"]) for row in world.standings()] == expected
    assert world.count_results() == 24
    assert "A worker died" in world.organizer.text("/contests/cup/desk")


def test_a_restart_plays_only_what_is_missing(world):
    expected = undisturbed(world)
    world.add_contest(publish="live")
    world.enter(**BOTS)
    run_until_a_batch_is_out(world)
    world.restart()
    world.settle()
    assert [(row["name"], row["points"]) for row in world.standings()] == expected
    assert world.count_results() == 24


def test_work_that_keeps_failing_is_parked_until_the_organizer_retries(world):
    contest = world.add_contest(publish="live")
    world.db.write("UPDATE epochs SET rules = 99")
    world.enter(a=always("attack"), b=always("charge"))
    world.settle()
    assert world.count_results() == 0
    assert "version 99 of the rules" in notices.faults(world.db, contest.id)[0].reason
    assert "2 tasks cannot be done" in world.organizer.text("/contests/cup/desk")
    world.db.write("UPDATE epochs SET rules = 1")
    world.organizer.do("/contests/cup/desk/retry")
    world.settle()
    assert world.names() == ["a", "b"]


def test_a_contest_whose_game_is_gone_lies_dormant(world):
    world.add_contest(slug="other", publish="live")
    world.enter("other", a=always("attack"))
    world.db.write("UPDATE contests SET config = json_set(config, '$.game', 'gone')")
    world.add_contest(publish="live")
    world.enter(a=always("attack"))
    world.settle()
    assert (world.names(), world.stranger.get("/contests/other").status_code) == (["a"], 404)


def test_an_upload_is_tried_at_once_under_a_large_league_and_entrants_take_turns(world):
    world.add_contest(stages=[{"format": "league", "legs": 1000}])
    world.enter(**BOTS)
    run_until_a_batch_is_out(world)
    flood = [world.person("flooder").submit(always("attack", number)) for number in range(8)]
    newcomer = world.person("newcomer")
    id = newcomer.submit(always("block"))
    assert newcomer.submission(id)["place_in_queue"] <= 2
    while newcomer.submission(id)["status"] != "accepted":
        world.scheduler.step(0.01)
    assert world.person("flooder").submission(flood[-1])["status"] == "queued"
    assert world.count_results() < 6000


def test_a_small_contest_and_a_rejudge_take_their_share_and_no_more(world):
    world.add_contest(slug="large", stages=[{"format": "league", "legs": 1000}])
    world.enter("large", **BOTS)
    run_until_a_batch_is_out(world)
    world.organizer.do("/contests/large/desk/rejudge/start")
    world.add_contest(publish="live")
    world.enter(a=always("attack"), b=always("charge"))
    while len(world.names()) < 2:
        world.scheduler.step(0.01)
    assert world.count_results() < 6000
    assert (
        world.db.value(
            "SELECT count() FROM results WHERE epoch = ?", world.contest("large").stage.rejudge_epoch
        )
        == 0
    )


def test_a_slow_bots_matches_wait_until_the_others_are_out():
    costs = Costs("function")
    costs.learn((1, 2), Result((0, 0), (1, 1), [SeatReport(wall_s=500), SeatReport(wall_s=0.01)], b"", ""))
    backlog = Backlog(League().fixtures(field_of(4), {}), costs)
    batches = list(iter(backlog.take, []))
    assert [{1 in fixture.players for fixture in batch} for batch in batches] == [{False}] + [{True}] * 6
    assert [costs.is_unusually_slow(batch[0]) for batch in batches[:2]] == [False, True]
