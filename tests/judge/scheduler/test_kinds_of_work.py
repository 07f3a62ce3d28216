"""Every kind of work goes through one loop, which keeps an error to the work that raised it."""

import sqlite3
from collections.abc import Callable
from typing import NamedTuple

import msgspec
import pytest
from msgspec.structs import replace

from games.monopoly.board import DEFAULT
from judge.contests.setup import editing, game_checks, uploading_games
from judge.labs.monopoly.config import to_text
from judge.matches.folders.bundles import read_path
from judge.matches.values import Match
from judge.practice import bot_inputs
from judge.scheduler.kinds import KINDS
from judge.scheduler.kinds.trials import Trials
from judge.scheduler.scheduler import Scheduler
from judge.scheduler.stored_jobs import ServerJobs
from judge.store import jobs, notices, practice, reversi, uploads
from judge.work.tasks import (
    Advance,
    CheckGame,
    Compute,
    Computed,
    GameCheck,
    HostFault,
    MadeFiles,
    MakeCases,
    MakeInput,
    perform,
)
from tests.games.folders.private_games import TESTER, game_with_tester
from tests.stand_ins import GAME, says
from tests.web.replay.test_bot_inputs import add_contest
from web.archive.job import Exports

ALL_KINDS = {kind.title: kind for kind in (*KINDS, Exports)}


class Work(NamedTuple):
    ask: Callable  # asks for some, as a user does
    is_done: Callable


def has_finished(kind):
    return lambda world: [each.status for each in jobs.of_kind(world.db, kind)] == ["done"]


def ask_for_matches(world):
    world.organizer.do("/contests/cup/desk/rejudge/start")


def ask_for_a_comparison(world):
    ann = world.person("ann")
    new, old = (each.id for each in uploads.of_entrant(world.db, ann.entrant().id))
    ann.do("/contests/cup/comparisons", new=new, old=old)


def has_compared(world):
    (comparison,) = practice.comparisons_of(world.db, world.person("ann").entrant().id)
    return not comparison.is_running and comparison.finding is not None


def ask_for_a_check(world):
    bundle = read_path(game_with_tester(world.folder.parent / "second", tester=TESTER + "# changed"))
    uploading_games.upload(world.db, bundle, "a test")


def ask_for_late_games(world):
    contest = world.contest("late")
    editing.save(world.db, contest, "a test", replace(contest.config, baselines=("house:random",)))


WORK = {
    "trials": Work(
        lambda world: world.person("cy").submit(says(None)),
        lambda world: not uploads.waiting(world.db),
    ),
    "games against people": Work(
        lambda world: world.person("ann").do("/contests/duel/play"),
        lambda world: world.db.value("SELECT state FROM person_games") == "waiting",
    ),
    "checks of games": Work(ask_for_a_check, has_finished(game_checks.JOB_KIND)),
    "bots' inputs": Work(
        lambda world: jobs.start(world.db, jobs.BOT_INPUT, {"contest_id": world.contest().id}),
        has_finished(jobs.BOT_INPUT),
    ),
    "example cases": Work(
        lambda world: world.stranger.api("/contests/solo/cases.zip"), has_finished(jobs.EXAMPLE_CASES)
    ),
    "Reversi positions": Work(
        lambda world: world.stranger.api("/labs/reversi/position?size=4"), has_finished("reversi")
    ),
    "matches": Work(
        ask_for_matches,
        lambda world: "Preview the rank changes" in world.organizer.text("/contests/cup/desk"),
    ),
    "late uploads": Work(
        ask_for_late_games, lambda world: world.db.value("SELECT count() FROM late_scores") == 2
    ),
    "comparisons": Work(ask_for_a_comparison, has_compared),
    "Monopoly runs": Work(
        lambda world: world.organizer.do(
            "/labs/monopoly", kind="simulate", games="10", config=to_text(DEFAULT)
        ),
        has_finished("monopoly"),
    ),
    "Reversi solves": Work(
        lambda world: world.organizer.do("/labs/reversi/solves", size="4"),
        lambda world: reversi.solves(world.db)[0].state == "done" and has_finished("solve")(world),
    ),
    "searches for similar sources": Work(
        lambda world: world.organizer.do("/contests/cup/desk/similar/start"), has_finished("similarity")
    ),
    "exports": Work(
        lambda world: world.organizer.do("/contests/over/desk/archive/start"),
        lambda world: world.organizer.get("/contests/over/desk/archive.zip").status_code == 200,
    ),
}


@pytest.fixture
def busy(quick, warm_arena, monkeypatch, tmp_path):
    """A site with work of every kind waiting. People's games and the labs' tasks are really done.

    Tasks that need a game folder's programs get a ready answer. Their own tests run them.
    """
    ready_answers = {
        CheckGame: Computed(msgspec.to_builtins(GameCheck())),
        MakeInput: MadeFiles([b"read"]),
        MakeCases: MadeFiles([b"case"]),
    }
    monkeypatch.setattr(bot_inputs, "task_for", lambda db, job: MakeInput(Match.of(GAME, {}), b"", 0))
    collect = quick.executor.collect

    def collect_any(timeout_s):
        if quick.executor._tasks and isinstance(quick.executor._tasks[0][0], Advance | Compute):
            task, offer = quick.executor._tasks.pop(0)
            for program in task.match.sources if isinstance(task, Advance) else ():
                warm_arena.workshop.keep(uploads.source(quick.db, program))
            return [(offer, perform(task, warm_arena, lambda: None))]
        if quick.executor._tasks and type(quick.executor._tasks[0][0]) in ready_answers:
            task, offer = quick.executor._tasks.pop(0)
            return [(offer, ready_answers[type(task)])]
        return collect(timeout_s)

    monkeypatch.setattr(quick.executor, "collect", collect_any)
    quick.add_contest(slug="over", stages=[{"format": "league"}])
    quick.enter("over", ann=says(9), bob=says(1))
    quick.finish("over")
    quick.add_contest(slug="duel", game="duragonball")
    add_contest(
        quick.db,
        game_with_tester(tmp_path / "first"),
        slug="solo",
        stages=[{"format": "marathon", "examples": 1}],
    )
    quick.add_contest(slug="late", stages=[{"format": "league"}], marks={"entered": 1, "late_days": 1})
    quick.close("late")
    quick.enter("late", ann=says(9))
    quick.add_contest(publish="live")
    quick.enter(ann=says(1))
    quick.enter(ann=says(9), bob=says(1))
    quick.settle()
    for work in WORK.values():
        work.ask(quick)
    return quick


def undone(world):
    return [title for title, work in WORK.items() if not work.is_done(world)]


def problems(world):
    return " ".join(world.stranger.get("/healthz").json["problems"])


def test_every_kind_gets_done(busy):
    assert undone(busy) == list(ALL_KINDS)
    busy.settle()
    assert (undone(busy), problems(busy)) == ([], "")


ERRORS = {
    "wanted": ZeroDivisionError("Injected"),
    "task_for": FileNotFoundError("Injected"),
    "take_in": sqlite3.IntegrityError("Injected"),
}


@pytest.mark.parametrize("step", ERRORS)
@pytest.mark.parametrize("title", ALL_KINDS)
def test_an_error_in_one_kind_of_work_stops_only_that_work(busy, monkeypatch, title, step):
    def fail(*_):
        raise ERRORS[step]

    monkeypatch.setattr(ALL_KINDS[title], step, fail)
    busy.settle()
    assert undone(busy) == [title]
    health = busy.stranger.get("/healthz")
    assert (health.status_code, "Injected" in health.text) == (200, False)
    assert f"keeps failing on {title}" in problems(busy)
    assert "Injected" in busy.organizer.text("/desk")


@pytest.mark.parametrize("title", ALL_KINDS)
def test_a_failing_task_is_tried_three_times_and_then_parked_or_given_up(busy, monkeypatch, title):
    attempts = []

    def failing(collect):
        def collect_or_fail(*timeout_s):
            for offer, result in collect(*timeout_s):
                if offer.kind.title == title:
                    attempts.extend(offer.kind.pieces(offer.item))
                    yield offer, HostFault("Injected")
                else:
                    yield offer, result

        return lambda *timeout_s: list(collect_or_fail(*timeout_s))

    with monkeypatch.context() as patch:
        for runner in (busy.executor, busy.job_runner):
            patch.setattr(runner, "collect", failing(runner.collect))
        busy.settle()
    assert undone(busy) == [title]
    assert max(map(attempts.count, attempts)) == 3
    for slug in ("cup", "late"):
        busy.organizer.do(f"/contests/{slug}/desk/retry")
    busy.settle()
    assert undone(busy) == ([] if title in ("trials", "matches", "late uploads") else [title])


def test_one_upload_that_breaks_the_scheduler_holds_up_no_other(quick, monkeypatch):
    quick.add_contest(publish="live")
    ids, task_for = quick.enter(odd=says(5), ann=says(9), bob=says(1)), Trials.task_for
    monkeypatch.setattr(
        Trials, "task_for", lambda self, each: 1 / (each.id != ids["odd"]) and task_for(self, each)
    )
    quick.settle()
    assert quick.names() == ["ann", "bob"]
    assert quick.person("odd").submission(ids["odd"])["status"] == "queued"


def test_a_paused_contest_plays_nothing_of_any_kind_and_holds_up_no_other_work(busy):
    busy.scheduler._plan()
    for state in busy.scheduler._load.contests.values():
        state.pause_for_referee("It looped.")
        notices.add_fault(busy.db, state.id, "It looped.")
    busy.settle()
    assert undone(busy) == [
        "trials",
        "games against people",
        "bots' inputs",
        "example cases",
        "matches",
        "late uploads",
        "comparisons",
    ]
    for slug in ("cup", "duel", "solo", "late"):
        busy.organizer.do(f"/contests/{slug}/desk/retry")
    busy.settle()
    assert undone(busy) == []


def test_a_contest_whose_game_has_changed_plays_no_game_against_a_person(busy):
    busy.db.write("UPDATE epochs SET rules = rules + 1 WHERE contest_id = ?", busy.contest("duel").id)
    busy.db.write("UPDATE contests SET revision = revision + 1 WHERE slug = 'duel'")
    busy.settle()
    assert busy.db.value("SELECT state FROM person_games") == "thinking"
    assert undone(busy) == ["games against people"]


def test_workers_go_to_the_kinds_in_their_order(busy, monkeypatch):
    handed_out, submit = [], busy.executor.submit

    def noted(task, offer, priority):
        handed_out.append(offer.kind.title)
        submit(task, offer, priority)

    monkeypatch.setattr(busy.executor, "submit", noted)
    monkeypatch.setattr(busy.executor, "has_room", lambda urgent=False: not busy.executor.in_flight)
    busy.settle()
    on_workers = [title for title, kind in ALL_KINDS.items() if not kind.runs_on_server]
    assert handed_out == sorted(handed_out, key=on_workers.index)
    assert set(handed_out) == set(on_workers)


def test_a_contests_game_against_a_person_goes_ahead_of_visitors_exhibitions(quick):
    duel = quick.add_contest(slug="duel", game="duragonball")
    quick.stranger.do("/games/reversi/play")
    quick.now += 1
    quick.person("ann").do("/contests/duel/play")
    assert [game.contest_id for game in practice.thinking_games(quick.db)] == [None, duel.id]
    quick.executor.collect = lambda timeout_s: []
    quick.scheduler.step(0)
    assert quick.executor.in_flight[0].contest_id == duel.id


class Counts(ServerJobs):
    """A new kind of work, whole."""

    title = name = "counts"

    @staticmethod
    def run(db, job, report):
        return {"rows": db.value(f"SELECT count() FROM {job.argument['table']}")}


def test_a_new_kind_is_one_class(quick):
    good, bad = (jobs.start(quick.db, "counts", {"table": table}) for table in ("users", "absent"))
    Scheduler(quick.db, quick.executor, quick.job_runner, [Counts]).settle()
    assert jobs.by_id(quick.db, good.id).value == {"rows": 1}
    assert jobs.by_id(quick.db, bad.id).error == "OperationalError: no such table: absent"
