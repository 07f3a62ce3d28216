"""A game that is missing, broken, changed or stuck stops its own contests, and nothing else."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from judge.contests.uploads import upload_trials
from judge.health import status
from judge.matches import isolation, live_match, watchdog
from judge.matches.trials import Trial
from judge.matches.values import AT_HOME, Match
from judge.scheduler import contest_state
from judge.store import Database, uploads
from judge.work import local
from judge.work.local import LocalExecutor
from judge.work.tasks import Check, Checked, HostFault, Play, Played, perform
from judge.work.worker import Setup
from tests.server import Server, wait_for
from tests.speed import forking
from tests.stand_ins import GAME, says
from tests.support import judge, judge_json, make_match
from tests.world import always


@pytest.fixture
def site(plugin, tmp_path):
    """A server with an open and a finished contest of the plug-in, and one of another game."""
    with Server(tmp_path / "data") as server:
        server.tokens = {name: server.add_user(name)["token"] for name in ("low", "high", "late")}
        for slug, game in (("open", "dice"), ("done", "dice"), ("other", "duragonball")):
            text = f'slug = "{slug}"\ngame = "{game}"\npublish = "live"\n[[stages]]\nformat = "knockout"'
            (tmp_path / "a.toml").write_text(text if slug == "done" else text.partition("[")[0])
            judge("contest", "add", tmp_path / "a.toml", "--data", server.data)
        server.ids = {
            slug: [
                server.upload(slug, server.tokens[name], "a.js", says(number).encode())[1]["id"]
                for name, number in (("low", 1), ("high", 5))
            ]
            for slug in ("open", "done")
        }
        server.complete_standings("open", 2)
        desk = server.desk()
        desk.post("/contests/done/desk/close")
        desk.wait_for_words("/contests/done/desk", "Present the finals")
        desk.post("/contests/done/desk/stages/0/reveal")
        yield server


def other_contest_is_judged(site):
    for name, action in (("low", "charge"), ("high", "attack")):
        site.upload("other", site.tokens[name], "a.js", always(action).encode())
    return site.complete_standings("other", 2)


def finished_contest_stands(site, tmp_path, why):
    desk, token, id = site.desk(), site.tokens["high"], site.ids["done"][1]
    assert [row["name"] for row in site.standings("done")["standings"]] == ["high", "low"]
    assert "Version 1 has 2 rounds" in desk.text("/contests/done/rules")
    report = site.request(f"/api/v1/submissions/{id}/report", token)[1]
    assert (report["matches"], report["opponents"][0]["ahead"]) == (3, 3)
    key = site.request(f"/api/v1/submissions/{id}/matches", token)[1]["matches"][0]["key"]
    assert why in desk.text(f"/contests/done/matches/{key}")
    assert why in json.loads(desk.get(f"/submissions/{id}/replay.json"))["unplayable"]
    for _ in range(3):
        desk.post("/contests/done/show/remote", move="back")
    assert site.request("/api/v1/contests/done/show")[1]["kind"] == "bracket"
    judge("export", "done", tmp_path / "done.zip", "--force", "--data", site.data)
    assert "Traceback" not in judge("verify", tmp_path / "done.zip", status=2).stderr


@pytest.mark.parametrize("fault", ["uninstalled", "broken"])
def test_a_contest_rests_while_its_game_is_missing_or_broken(site, plugin, tmp_path, fault):
    plugin.uninstall() if fault == "uninstalled" else plugin.install(epilogue="import no_such_module")
    site.restart()
    assert site.health("contest open rests") == 200
    assert ("no_such_module" in json.dumps(site.request("/healthz")[1]), "rests" in site.output) == (
        False,
        True,
    )
    desk = site.desk()
    for page in ("/desk", "/desk/accounts", "/contests/open/desk", "/contests/other/desk/edit"):
        assert (
            "There is no game called 'dice'" if fault == "uninstalled" else "no_such_module"
        ) in desk.text(page)
    for page in ("", "/rules", "/leaderboard", "/submit", "/show", "/desk/edit", "/desk/entrants", "/bots/1"):
        assert "Dice" in desk.text(f"/contests/open{page}") or page == "/show"
    assert "Dice" in desk.text("/")
    assert 'judge_problems{kind="contest"} 2.0' in site.request("/metrics")[1].decode()
    status, late = site.upload("open", site.tokens["late"], "a.js", says(9).encode())
    assert (status, other_contest_is_judged(site)[0]["name"]) == (201, "high")
    assert site.request(f"/api/v1/submissions/{late['id']}", site.tokens["late"])[1]["status"] == "queued"
    assert "once the organizer has mended" in desk.text(f"/submissions/{late['id']}")
    finished_contest_stands(site, tmp_path, "missing or broken")

    plugin.install()
    site.health("contest open rests", is_there=False)
    assert site.complete_standings("open", 3)[0]["name"] == "late"
    assert judge_json("verify", tmp_path / "done.zip")["ok"]


@pytest.mark.parametrize(
    ("change", "why"),
    [({"version": 2}, "has rules version 2"), ({"setting": "throws"}, "no longer takes the settings")],
)
def test_an_upgraded_game_takes_over_by_a_rejudge(site, plugin, tmp_path, change, why):
    plugin.install(**change, quirk="moves = [-move for move in moves]")
    site.restart()
    assert site.health(f"installed game dice {why}") == 200
    site.upload("open", site.tokens["late"], "a.js", says(3).encode())
    other_contest_is_judged(site)
    desk = site.desk()
    assert "Start and apply a rejudge" in desk.text("/contests/open/desk")
    desk.post("/contests/open/desk/rejudge/start")
    desk.wait_for_words("/contests/open/desk", "Preview the rank changes")
    desk.post("/contests/open/desk/rejudge/apply")
    assert [row["name"] for row in site.complete_standings("open", 3)] == ["low", "late", "high"]
    assert (
        site.health("contest", is_there=False),
        Database(site.data).value("SELECT count() FROM host_faults"),
    ) == (200, 0)
    finished_contest_stands(site, tmp_path, why)
    plugin.install()
    assert judge_json("verify", tmp_path / "done.zip")["ok"]


QUIRKS = """if 11 in moves:
            while True: pass
        if 12 in moves: sum(range(10**18))
        while 13 in moves: totals.append("x" * 10**6 + str(len(totals)))
        while 14 in moves: yield [Call(0, 1.0, lambda move: None, ())]"""


@pytest.mark.parametrize(
    ("number", "words"),
    [
        (11, r"ran for 3 s .*judge_dice/__init__.py, line \d+"),
        (12, "ran for 6 s"),
        (13, "MB of memory"),
        (14, "over 5,000 answers"),
    ],
)
def test_a_referee_that_would_never_end_is_a_host_fault(
    plugin, workshop, cache_folder, monkeypatch, number, words
):
    assert (watchdog.STUCK_S, local.FROZEN_S) == (15, 20)
    if number == 11:
        forking.shorten(monkeypatch, {"judge.matches.watchdog:STUCK_S": 3})
    if number == 12:
        monkeypatch.setattr(local, "FROZEN_S", 6)
    plugin.install(quirk=QUIRKS, epilogue="object.__setattr__(GAME, 'max_answers', 5000)")
    with LocalExecutor(Setup(str(cache_folder), memory_mb=2048), jobs=4) as executor:

        def play(number):
            programs = make_match(workshop, "duragonball", [("a.js", says(number))] * 2).programs
            executor.submit(
                Play.for_one(AT_HOME, [Match("dice", 1, {"memory_mb": 256}, programs, 1)]), number
            )
            return wait_for(lambda: executor.collect(None))[0][1]

        fault = play(number)
        assert (fault.kind, bool(re.search(words, fault.reason))) == ("referee", True), fault
        assert play(1).results[0].scores == (2, 2)


def test_slow_answers_do_not_put_off_the_end_of_a_referee_that_asks_for_ever(plugin, tmp_path):
    plugin.install(quirk=QUIRKS)
    for number in (1, 14):
        (tmp_path / f"{number}.py").write_text(f"def think():\n    sum(range(50_000))\n    return {number}")
    refusal = judge("play", "dice", tmp_path / "14.py", tmp_path / "1.py", status=1).stderr
    assert "would ask for over 500,000 answers" in refusal


def test_a_long_match_is_not_taken_for_a_loop(arena, workshop, monkeypatch):
    match = make_match(workshop, "duragonball", [("a.js", always("charge"))] * 2, rounds=5)
    plain = arena.play_one(match)
    monkeypatch.setattr(live_match, "_LONG_S", 0.001)
    monkeypatch.setattr(live_match, "_CLOCK_EVERY", 1)
    assert arena.play_one(match).checksum == plain.checksum


# It is stuck in native code, as in a long sum, but takes no core while the real limits run out.
DEADLOCK = """
import ctypes
def deadlock():
    mutex = ctypes.create_string_buffer(100)
    for _ in range(2):
        ctypes.PyDLL(None).pthread_mutex_lock(mutex)
"""


def test_a_stuck_referee_holds_up_no_other_contest_and_hangs_no_page(site, plugin):
    plugin.install(quirk="if 12 in moves or table.watched: deadlock()", epilogue=DEADLOCK)
    site.restart()
    site.upload("open", site.tokens["late"], "a.js", says(12).encode())
    desk, replay = site.desk(), f"/submissions/{site.ids['open'][0]}/replay.json"
    with ThreadPoolExecutor() as visitors:
        watching = visitors.submit(desk.get, replay)
        other_contest_is_judged(site)
        assert "was ended" in json.loads(watching.result())["unplayable"]
    assert site.health("contest open has a referee that fails") == 200
    assert "without going on" in site.request("/api/v1/contests/open/desk", desk.token)[1]["host_faults"][0]


@pytest.fixture
def change_game():
    """Changes the stand-in game until the test ends."""
    before = dict(vars(GAME))
    yield vars(GAME).update
    vars(GAME).update(before)


def problems(world):
    return " ".join(world.stranger.get("/healthz").json["problems"])


def test_a_final_that_can_no_longer_be_shown_waits_for_the_presenter(quick, change_game):
    quick.add_contest(stages=[{"format": "knockout"}])
    quick.enter(a=says(1), b=says(9))
    quick.close()
    seen = [quick.step()]
    while seen[-1]["kind"] != "play":
        seen.append(quick.step())
    change_game(rules_version=2)
    quick.restart()
    assert quick.show() | {"at": 0} == seen[-2] | {"at": 0}
    assert quick.step()["kind"] == "result"


def test_a_stage_with_a_date_starts_on_the_upgraded_game(quick, change_game):
    quick.add_contest(
        stages=[{"format": "league", "advance": 2}, {"format": "knockout", "opens": "2027-04-20T10:00:00Z"}]
    )
    quick.enter(a=says(1), b=says(5), c=says(9))
    quick.close()
    quick.organizer.do("/contests/cup/desk/stages/0/reveal")
    change_game(rules_version=2)
    quick.restart()
    quick.settle("2027-04-21 10:00")
    assert (quick.contest().stage.number, quick.contest().epoch.rules) == (1, 2)


def test_a_rejudge_from_before_the_upgrade_is_to_be_discarded(quick, change_game):
    quick.add_contest(publish="live")
    quick.enter(a=says(1), b=says(5))
    quick.settle()
    quick.organizer.do("/contests/cup/desk/rejudge/start")
    change_game(rules_version=2)
    quick.restart()
    assert "Discard the rejudge" in problems(quick)
    assert "so discard it" in quick.organizer.text("/contests/cup/desk")
    for action in ("discard", "start", "apply"):
        quick.organizer.do(f"/contests/cup/desk/rejudge/{action}")
        quick.settle()
    assert problems(quick) == ""


def failing(world, monkeypatch, fault_of):
    collect = world.executor.collect

    def collect_or_fail(timeout_s):
        if (tasks := world.executor._tasks) and (fault := fault_of(tasks[0][0])):
            return [(tasks.pop(0)[1], fault)]
        return collect(timeout_s)

    monkeypatch.setattr(world.executor, "collect", collect_or_fail)


def test_a_large_league_whose_every_match_fails_is_named_at_once(quick, monkeypatch):
    quick.add_contest(publish="live")
    quick.enter(**{f"bot{number}": says(number) for number in range(100)})
    for upload in uploads.waiting(quick.db):
        upload_trials.conclude(quick.db, upload, Trial(accepted=True, message=""))
    with monkeypatch.context() as patch:
        failing(quick, patch, lambda task: isinstance(task, Play) and HostFault("It broke."))
        quick.settle()
        assert "has work that keeps failing" in problems(quick)
        assert not status.read(quick.db).parked
    wait_for(lambda: quick.scheduler.step(0) and quick.count_results())
    assert "failing" not in problems(quick)


def test_an_ended_referee_is_no_problem_once_its_upload_is_rejected(quick, monkeypatch):
    quick.add_contest()
    id = quick.person("a").submit(says(7))
    failing(quick, monkeypatch, lambda task: HostFault("It looped.", "referee"))
    quick.settle()
    assert "referee that fails" in problems(quick)
    quick.organizer.do(f"/contests/cup/desk/uploads/{id}/reject")
    monkeypatch.setattr(contest_state, "monotonic", lambda: time.monotonic() + 60)
    quick.settle()
    assert problems(quick) == ""


def test_referees_that_fit_only_a_few_at_a_time_are_no_fault(plugin, tmp_path):
    plugin.install(quirk="kept = b'x' * 40_000_000")
    with Server(tmp_path / "data", "--jobs", 1, "--memory", 700) as server:
        stages = '[[stages]]\nformat = "league"\nlegs = 40'
        (tmp_path / "cup.toml").write_text(f'slug = "cup"\ngame = "dice"\npublish = "live"\n{stages}')
        judge("contest", "add", tmp_path / "cup.toml", "--data", server.data)
        for number in (1, 2):
            server.upload("cup", server.add_user(f"bot{number}")["token"], "a.js", says(number).encode())
        server.complete_standings("cup", 2)
        assert Database(server.data).value("SELECT count() FROM host_faults") == 0


def test_a_slow_referee_that_goes_on_is_not_ended(quick, arena, change_game, monkeypatch):
    def slow(table, referee=GAME.referee):
        turns, moves = referee(table), None
        while True:
            time.sleep(0.3)
            try:
                moves = yield turns.send(moves)
            except StopIteration as end:
                return end.value

    change_game(referee=slow)
    monkeypatch.setattr(watchdog, "STUCK_S", 1)
    matches = [make_match(arena.workshop, GAME.name, [("a.js", says(1))] * 2, rounds=n) for n in (1, 8)]
    assert isinstance(perform(Play.for_one(AT_HOME, matches[:1] * 8), arena, lambda: None), Played)
    assert isinstance(perform(Check(matches[1], AT_HOME), arena, lambda: None), Checked)


def test_a_call_that_had_to_be_ended_bars_only_itself():
    helper = isolation._Helper()
    for arguments in [(3 << 30,)] * 2:
        with pytest.raises(isolation.RefereeEnded):
            helper.call(bytearray, arguments)
        assert helper.call(bytearray, (1,)) == b"\0"
    helper._stop()
