"""A game of one's own: from `judge new-game` to a verified contest, and what the kit catches."""

import dataclasses
import random
import sys
from pathlib import Path

import pytest

import games.registry
from games import Call, Fault, Outcome, Settings, load_game
from judge.matches import replays
from judge.plugins import conformance
from tests.drawing import viewer_of
from tests.server import Server, wait_for
from tests.support import install, judge, judge_json, play

STAGES = """
[[stages]]
format = "marathon"
provisional = 5
system = 5
[[stages]]
format = "tables"
automatic = true
games = 4
[[stages]]
format = "league"
automatic = true
[[stages]]
format = "knockout"
automatic = true
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """Runs judge in another environment, which has the plug-in, built and installed from a new folder."""
    folder = tmp_path_factory.mktemp("plugin")
    judge("new-game", "high-roller", cwd=folder)
    assert len((folder / "high-roller/judge_high_roller/__init__.py").read_text().splitlines()) < 100
    programs = install(folder / "env", folder / "high-roller")
    (next(folder.glob("env/lib/*/site-packages")) / "judge.pth").write_text(
        str(Path(games.__file__).parents[1])
    )
    return {"program": [programs / "python", "-P", "-m", "botjudge"], "cwd": folder}


def test_the_new_game_passes_the_kit_and_works_in_every_command(own):
    name, bots = "high-roller", ("house:careful", "house:random")
    assert judge_json("check-game", name, **own)["ok"]
    bot = judge_json("new", name, **own)["path"]
    judge("play", name, bot, bots[1], "--replay", "match.replay", **own)
    assert judge_json("reproduce", "match.replay", bot, "--seat", 1, **own)["first_difference"] is None
    judge("view", "match.replay", **own)
    assert "plain-viewer" in (own["cwd"] / "match.html").read_text()
    assert judge_json("league", name, bot, *bots, **own)["matches"] == 6
    assert "rating" in judge_json("league", name, *bots, "--tables", **own)["standings"][0]
    assert len(judge_json("knockout", name, *bots, **own)["standings"]) == 2
    assert judge_json("marathon", name, *bots, "--seeds", "1-30", **own)["standings"][0]["bot"] == "careful"
    assert judge_json("compare", name, *bots, "--seed", 1, **own)["verdict"] == "better"
    assert len(judge_json("fairness", name, "--rounds", 5, **own)["seats"]) == 2


def test_a_contest_runs_on_it_through_every_format(own, new_page):
    with Server(own["cwd"] / "data", program=own["program"]) as server:
        (own["cwd"] / "own.toml").write_text(
            f'slug = "own"\ngame = "high-roller"\npublish = "live"\n{STAGES}'
        )
        judge("contest", "add", "own.toml", "--data", server.data, **own)
        for pot in (5, 20, 40):
            text = f"function think(pot) {{ return pot < {pot} ? 'roll' : 'hold' }}"
            server.upload("own", server.add_user(f"holds{pot}")["token"], "bot.js", text.encode())
        server.complete_standings("own", 3)
        page, boss = new_page(), server.add_user("boss", is_organizer=True)
        server.sign_in(page, boss["email"], boss["password"])
        page.goto(f"{server.url}/contests/own/desk")
        page.get_by_role("button", name="Close entries now").click()
        page.get_by_role("button", name="Confirm").click()
        page.get_by_role("link", name="Present the finals").click()

        def step():
            page.wait_for_timeout(400)  # or it would be a double tap
            with page.expect_response(lambda response: response.request.method == "POST"):
                page.get_by_role("button", name="Next").click()
            return server.request("/api/v1/contests/own")[1]["phase"] == "over"

        wait_for(step)
        page.goto(f"{server.url}/contests/own/leaderboard")
        page.get_by_role("link", name="holds20").click()
        page.get_by_role("link", name="Watch").first.click()
        assert "Scores:" in viewer_of(page).locator(".plain-viewer").inner_text()
        assert b"10 turns" in server.request("/contests/own/rules")[1]
        judge("export", "own", "--data", server.data, **own)
    assert judge_json("verify", "own.zip", **own)["ok"]
    assert "no game called 'high-roller'" in judge("verify", own["cwd"] / "own.zip", status=2).stderr


@pytest.mark.parametrize(("name", "words"), [("Chess!", "will not do"), ("snake", "installed already")])
def test_a_bad_name_is_refused(tmp_path, name, words):
    assert words in judge("new-game", name, cwd=tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == []


def ask(check=lambda move: None):
    return [Call(seat, 1, check, (9, 0, 9, 0, [], [])) for seat in (0, 1)]


def sound(table):
    return Outcome([move == "attack" for move in (yield ask())])


def unseeded(table):
    yield ask()
    return Outcome([random.random(), 0])


def trusting(table):
    return Outcome([0 if isinstance(move, Fault) else len(move) for move in (yield ask())])


def blind_to_faults(table):
    return Outcome([len(move) for move in (yield ask())])


def insistent(table):
    while any(isinstance(move, Fault) for move in (yield ask())):
        pass
    return Outcome([0, 0])


def shy(table):
    yield ask()
    return Outcome([table.watched, 0])


def reuses_its_frame(table):
    table.show(frame := {"kind": "turn", "moves": []})
    frame["moves"] += map(str, (yield ask()))
    return Outcome([0, 0])


def hides_without_saying(table):
    table.show({"kind": "ace"}, lambda seat: {"kind": "card"})
    return (yield from sound(table))


class Unbounded(Settings, frozen=True):
    rounds: int = 3
    think_s: float = 1.0


@pytest.mark.parametrize(
    ("changes", "check", "words"),
    [
        ({"referee": unseeded}, conformance.plays_the_same_match_on_the_same_seed, "differed"),
        ({"referee": unseeded}, conformance.replays_to_the_same_result, "does not hold"),
        ({"referee": sound}, conformance.replays_in_another_process, "does not hold"),
        ({"referee": shy}, conformance.replays_to_the_same_result, "Being watched"),
        (
            {"referee": reuses_its_frame},
            conformance.leaves_its_frames_as_they_were_shown,
            "Frame 1 was changed",
        ),
        ({"referee": hides_without_saying}, conformance.leaves_its_frames_as_they_were_shown, "declare"),
        ({"referee": trusting}, conformance.refuses_forged_moves, "raised TypeError"),
        ({"referee": blind_to_faults}, conformance.survives_a_bot_that_fails_at_once, "in blind_to_faults"),
        ({"referee": insistent}, conformance.ends_whenever_all_bots_fail, "goes on asking"),
        (
            {"settings": Unbounded},
            conformance.has_bounded_and_described_settings,
            "Describe the setting rounds",
        ),
        ({"sparring_partner": "nobody"}, conformance.is_declared_in_full, "no bot called nobody"),
    ],
)
def test_the_kit_catches_a_broken_game(arena, monkeypatch, changes, check, words):
    broken = installed(monkeypatch, **changes)
    monkeypatch.setattr(conformance, "CHECKS", [check])
    ((_, problem),) = conformance.run(broken, arena)
    assert words in problem


def installed(monkeypatch, **changes):
    """In this process only, in the place of Duragonball."""
    game = dataclasses.replace(load_game("duragonball"), **changes)
    for module in list(sys.modules.values()):
        if getattr(module, "__name__", "").startswith("judge.") and hasattr(module, "load_game"):
            monkeypatch.setattr(module, "load_game", lambda name: game)
    return game


def test_a_game_that_shows_nothing_is_shown_as_its_moves(arena, monkeypatch):
    installed(monkeypatch, referee=sound)
    result = play(arena, "duragonball", "house:berserker", ("bot.js", "throw 1"))
    frames = replays.watch(replays.unpack(result.replay)).frames
    assert frames == ['Seat 1: "attack"', "Seat 2: crash", "Scores: 1, 0"]
