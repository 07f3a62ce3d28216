"""The scheduler against faults of the host."""

import os
import signal
from collections import Counter

import pytest

from judge.formats.league import League
from judge.formats.tables import Tables
from judge.matches.values import Result, SeatReport
from judge.scheduler.kinds.matches import Batch
from judge.store import results
from judge.store.results import Pool
from judge.work import local
from judge.work.backlog import MAX_MATCHES, Backlog, Costs
from judge.work.tasks import HostFault
from tests.judge.formats.test_formats import field_of
from tests.stand_ins import says
from tests.world import charges_to

BOTS = {f"bot{mp}": charges_to(mp) for mp in range(4)}


def run_until_a_batch_is_out(world):
    while not any(isinstance(ticket.item, Batch) for ticket in world.executor.in_flight):
        world.scheduler.step(0)


def undisturbed(world):
    world.add_contest(slug="calm", publish="live")
    world.enter("calm", **BOTS)
    world.settle()
    return [(row["name"], row["points"]) for row in world.standings("calm")]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_killed_or_frozen_worker_costs_no_bot_anything(world, monkeypatch, number):
    expected = undisturbed(world)
    world.add_contest(publish="live")
    world.enter(**BOTS)
    run_until_a_batch_is_out(world)
    for worker in world.executor._all:
        if worker.tickets:
            os.kill(worker._process.pid, number)
    with monkeypatch.context() as patch:
        if number == signal.SIGSTOP:
            patch.setattr(local, "FROZEN_S", 0.5)
        while world.executor.in_flight:
            for ticket, result in world.executor.collect(0.1):
                world.scheduler._take_in(ticket, result)
    world.settle()
    assert [(row["name"], row["points"]) for row in world.standings()] == expected
    assert world.count_results() == 24
    assert ("A worker died" if number == signal.SIGKILL else "A worker was frozen") in world.organizer.text(
        "/contests/cup/desk"
    )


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


def test_work_that_keeps_failing_is_parked_until_the_organizer_retries(quick, monkeypatch):
    quick.add_contest(publish="live")
    quick.enter(a=says(9), b=says(1))
    collect = quick.executor.collect

    def failing(timeout_s):
        return [
            (ticket, HostFault("No luck.") if isinstance(ticket.item, Batch) else result)
            for ticket, result in collect(0)
        ]

    with monkeypatch.context() as patch:
        patch.setattr(quick.executor, "collect", failing)
        quick.settle()
    assert (quick.count_results(), len(quick.handed_out)) == (0, 2 * 3)
    assert all(
        words in quick.organizer.text("/contests/cup/desk")
        for words in ("2 tasks cannot be done", "No luck.")
    )
    assert "keeps failing" in quick.stranger.get("/healthz").json["problems"][0]
    quick.organizer.do("/contests/cup/desk/retry")
    quick.settle()
    assert (quick.names(), quick.stranger.get("/healthz").json["problems"]) == (["a", "b"], [])


def test_an_error_in_one_contest_stops_no_other(quick, monkeypatch):
    quick.add_contest(slug="odd", publish="live", stages=[{"format": "tables"}])
    quick.add_contest(publish="live")
    for slug in ("odd", "cup"):
        quick.enter(slug, a=says(9), b=says(1))
    monkeypatch.setattr(Tables, "fixtures", lambda *_: 1 / 0)
    quick.settle()
    assert quick.names() == ["a", "b"]
    health = quick.stranger.get("/healthz")
    assert (health.status_code, "ZeroDivision" in health.text, "contest odd" in health.text) == (
        200,
        False,
        True,
    )
    assert "ZeroDivisionError" in quick.organizer.api("/contests/odd/desk").json["host_faults"][0]


def test_an_entrant_is_next_however_many_uploads_another_has_waiting(quick):
    quick.add_contest()
    flood = [quick.person("flooder").submit(says(1, number)) for number in range(50)]
    while quick.person("flooder").submission(flood[10])["status"] != "accepted":
        quick.scheduler.step(0)
    id = quick.person("newcomer").submit(says(2))
    assert quick.person("newcomer").submission(id)["place_in_queue"] == 1
    quick.scheduler.step(0)
    assert quick.person("newcomer").submission(id)["status"] == "checking"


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
    costs = Costs(is_stateless=True)
    costs.learn((1, 2), Result((0, 0), (1, 1), [SeatReport(wall_s=500), SeatReport(wall_s=0.01)], b"", ""))
    backlog = Backlog(League().fixtures(field_of(4), {}), costs)
    batches = list(iter(backlog.take, []))
    assert [{1 in fixture.players for fixture in batch} for batch in batches] == [{False}] + [{True}] * 6
    assert [costs.is_unusually_slow(batch[0].players) for batch in batches[:2]] == [False, True]
