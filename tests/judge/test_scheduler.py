"""The scheduler against faults of the host."""

import os
import signal
from collections import Counter

import pytest

from judge.formats.league import League
from judge.matches.values import Result, SeatReport
from judge.scheduler.scheduler import Batch
from judge.store import notices, results
from judge.store.results import Pool
from judge.work import local
from judge.work.backlog import MAX_MATCHES, Backlog, Costs
from tests.judge.test_formats import field_of
from tests.stand_ins import says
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
    world.enter(**dict(list(BOTS.items())[:3]))
    world.settle()
    world.enter(bot3=BOTS["bot3"])
    run_until_a_batch_is_out(world)
    pool = Pool(world.contest().stage.epoch, 0, False)
    stored = {fixture for fixture, _ in results.scores(world.db, pool)}
    world.restart()
    world.handed_out.clear()
    world.settle()
    assert [(row["name"], row["points"]) for row in world.standings()] == expected
    again = [fixture for _, fixture in world.handed_out]
    assert (6 <= len(stored) < 12, len(again), stored & set(again)) == (True, 12 - len(stored), set())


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


def under_a_large_league(quick, slug):
    """The stand-in finishes tasks in the order in which they are handed out, so the counts are exact."""
    quick.add_contest(slug=slug, stages=[{"format": "league", "legs": 1000}])
    quick.enter(slug, **{f"bot{number}": says(number) for number in range(4)})
    while not quick.count_results():
        quick.scheduler.step(0)
    quick.handed_out.clear()


def test_an_upload_is_tried_at_once_under_a_large_league_and_entrants_take_turns(quick):
    under_a_large_league(quick, "cup")
    flood = [quick.person("flooder").submit(says(1, number)) for number in range(8)]
    newcomer = quick.person("newcomer")
    id = newcomer.submit(says(2))
    assert newcomer.submission(id)["place_in_queue"] == 2
    while newcomer.submission(id)["status"] != "accepted":
        quick.scheduler.step(0)
    assert quick.handed_out == []  # no match went out ahead of it
    assert [quick.person("flooder").submission(each)["status"] for each in flood].count("accepted") == 1


def test_a_small_contest_and_a_rejudge_take_their_share_and_no_more(quick):
    under_a_large_league(quick, "large")
    quick.organizer.do("/contests/large/desk/rejudge/start")
    quick.add_contest(publish="live")
    quick.enter(a=says(1), b=says(2))
    while len(quick.names()) < 2:
        quick.scheduler.step(0)
    epochs, large = Counter(pool.epoch for pool, _ in quick.handed_out), quick.contest("large").stage
    assert (epochs[quick.contest().stage.epoch], epochs[large.rejudge_epoch]) == (2, 0)
    assert 0 < epochs[large.epoch] <= 5 * MAX_MATCHES  # of the 6,000


def test_a_slow_bots_matches_wait_until_the_others_are_out():
    costs = Costs("function")
    costs.learn((1, 2), Result((0, 0), (1, 1), [SeatReport(wall_s=500), SeatReport(wall_s=0.01)], b"", ""))
    backlog = Backlog(League().fixtures(field_of(4), {}), costs)
    batches = list(iter(backlog.take, []))
    assert [{1 in fixture.players for fixture in batch} for batch in batches] == [{False}] + [{True}] * 6
    assert [costs.is_unusually_slow(batch[0]) for batch in batches[:2]] == [False, True]
