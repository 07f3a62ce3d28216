"""`botjudge`. tests/test_installing.py runs its docs."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import botjudge
import games
from tests.support import judge_json

BOTS = ["house:gambler", "house:random"]


def test_a_match_has_the_keys_and_values_of_the_command():
    printed, match = (
        judge_json("play", "duragonball", *BOTS, "--seed", 7),
        botjudge.play("duragonball", BOTS, 7),
    )
    assert all(hasattr(match, key) for key in printed)
    for seat, own in zip(printed["seats"], match.seats, strict=True):
        assert all(hasattr(own, key) for key in seat)
        assert [own.bot, own.score, own.rank, own.moves] == [
            seat[x] for x in ("bot", "score", "rank", "moves")
        ]


def test_a_tournament_and_a_comparison_are_those_of_the_commands():
    league = botjudge.tournament("duragonball", BOTS, "league", seed=3)
    assert league.standings == judge_json("league", "duragonball", *BOTS, "--seed", 3)["standings"]
    found = botjudge.compare("duragonball", *BOTS, seed=3, max_games=20)
    printed = judge_json("compare", "duragonball", *BOTS, "--seed", 3, "--max-games", 20)
    assert (found.effect, found.score_low) == (printed["effect"], printed["score_low"])


def test_threads_get_what_one_thread_would():
    def frames(seed):
        return botjudge.play("duragonball", BOTS, seed, {"rounds": 1}).replay.frames

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(frames, (1, 2, 1, 2)))
    assert together == [frames(1), frames(2)] * 2 and together[0] != together[1]


def test_it_works_within_an_event_loop_and_without_a_file_as_in_a_notebook():
    script = f"""import asyncio, botjudge, os, signal
async def cell():
    before = os.sched_getaffinity(0), signal.getsignal(signal.SIGINT)
    print(botjudge.play("duragonball", {BOTS}, 7).seed, before == (os.sched_getaffinity(0), signal.getsignal(2)))
asyncio.run(cell())"""
    assert subprocess.check_output([sys.executable, "-"], input=script, text=True) == "7 True\n"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: botjudge.play("duragonball", "house:random"), "as a list"),
        (lambda: botjudge.play("duragonball", BOTS[:1]), "seats 2"),
        (lambda: botjudge.play("duragonbal", BOTS), "duragonball"),
        (lambda: botjudge.play("duragonball", ["gone.js", "gone.js"]), "gone.js"),
        (lambda: botjudge.play("duragonball", BOTS, settings={"round": 1}), "rounds"),
        (lambda: botjudge.tournament("duragonball", BOTS, "leage"), "league"),
        (lambda: botjudge.compare("duragonball", *BOTS, by="luck"), "luck"),
        (lambda: botjudge.read_replay(__file__), "replay"),
        (lambda: botjudge.Client("example.org"), "contest's page"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(botjudge.InputError, match=words):
        call()


def test_it_has_every_name_that_a_game_needs_and_all_are_documented():
    assert all(getattr(botjudge, name) is getattr(games, name) for name in games.__all__)
    assert all(getattr(botjudge, name).__doc__ for name in set(botjudge.__all__) - set(games.__all__))


@pytest.mark.parametrize("own", ["games.py", "games/__init__.py", "judge.py", "sandbox.py", "submissions.py"])
def test_a_file_beside_the_script_that_hides_one_of_our_packages_is_named(tmp_path, own):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).write_text("class TicTacToe: ...\n")
    (tmp_path / "train.py").write_text("import botjudge\nprint('imported')\nbotjudge.play\n")
    done = subprocess.run([sys.executable, "train.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "imported\n"
    hider = tmp_path / own.removesuffix("/__init__.py")
    assert done.stderr.splitlines()[-1].startswith(f"ImportError: {hider} hides judge's own package")


def test_a_plain_folder_with_the_name_of_one_of_our_packages_hides_nothing(tmp_path):
    for name in ("games", "submissions"):
        (tmp_path / name).mkdir()
    (tmp_path / "web.py").write_text("raise SystemExit('This is never imported.')\n")
    (tmp_path / "train.py").write_text("import botjudge\nprint(botjudge.play.__name__)\n")
    assert subprocess.check_output([sys.executable, "train.py"], cwd=tmp_path) == b"play\n"
