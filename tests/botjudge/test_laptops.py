"""An entrant's commands without what only Linux has. `make test-wine` points them at Windows' Python instead."""

import os
import shlex
import subprocess
from functools import partial
from pathlib import Path

import pytest

from games import load_game
from tests import support
from tests.released.make import FOLDER
from tests.server import Server

PROGRAM = shlex.split(os.environ.get("LAPTOP_JUDGE", "")) or support.JUDGE
WITHOUT_POSIX = {
    "PYTHONPATH": str(Path(__file__).parents[1] / "without_posix"),
    "PYTHONIOENCODING": "cp1252",  # as when Windows redirects a stream
}
UNCONFINED = {"JUDGE_NO_SANDBOX": "1"}


@pytest.fixture
def on_laptop(tmp_path):
    def run(how, *arguments, env=UNCONFINED, **options):
        system = WITHOUT_POSIX if PROGRAM is support.JUDGE else {}
        env = {**os.environ, **system, **env}
        return how(*arguments, program=PROGRAM, cwd=tmp_path, env=env, stdin=subprocess.DEVNULL, **options)

    return run


@pytest.fixture
def judge(on_laptop):
    return partial(on_laptop, support.judge)


@pytest.fixture
def judge_json(on_laptop):
    return partial(on_laptop, support.judge_json)


def test_help_lists_every_command(judge):
    listed = judge("--help", env={}).stdout.partition("Commands:")[2].split()
    assert {"play", "serve", "snake", "submit", "view", "worker"} <= set(listed)


def test_bots_run_only_once_the_sandbox_is_waived(judge, judge_json):
    for env in ({}, {"JUDGE_NO_SANDBOX": "0"}):
        refusal = judge("play", "snake", "house:spiral", env=env, status=2).stderr
        assert "--no-sandbox" in refusal and "JUDGE_NO_SANDBOX" in refusal
    suggested = judge_json("new", "snake", env={})["play"].split()[1:]
    assert "Warning: without the sandbox" in judge(*suggested, env={}).stderr


@pytest.mark.parametrize("command", ["serve", "demo", "doctor", "worker --redis redis://127.0.0.1:1"])
def test_what_needs_linux_explains_wsl2_and_docker(judge, tmp_path, command):
    refusal = judge(*command.split(), status=2).stderr
    assert "WSL2" in refusal and "Docker" in refusal
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("language", ["python", "javascript", "typescript"])
@pytest.mark.parametrize("game", ["duragonball", "snake"])
def test_a_starter_plays_as_it_does_in_the_sandbox(judge_json, arena, tmp_path, game, language):
    bots = [judge_json("new", game, "--language", language)["path"], *["house:random"] * (game != "snake")]
    seats = judge_json("play", game, *bots, "--seed", 1)["seats"]
    confined = support.play(arena, game, tmp_path / bots[0], *bots[1:])
    assert [(seat["score"], seat["faults"]) for seat in seats] == [(score, []) for score in confined.scores]


def test_a_replay_is_reproduced_viewed_and_verified(judge, judge_json, tmp_path):
    (tmp_path / "机器人 é.py").write_bytes(
        (load_game("reversi").folder / "starters/starter.py").read_bytes().replace(b"\n", b"\r\n")
    )
    table = judge("play", "reversi", "机器人 é.py", "house:random", "--replay", "a.replay").stdout
    assert "机器人 é" in table
    found = judge_json("reproduce", "a.replay", "机器人 é.py", "--seat", 1)
    assert (found["first_difference"], found["moves"] > 10) == (None, True)
    assert judge_json("verify", "a.replay", env={})["ok"]
    judge("view", "a.replay", env={})
    assert "<script" in (tmp_path / "a.html").read_text()


def test_a_bot_finds_the_organizers_library_without_a_link(judge_json, tmp_path):
    (tmp_path / "libraries/javascript/greeting").mkdir(parents=True)
    (tmp_path / "libraries/javascript/greeting/index.js").write_text('console.error("hello");')
    starter = (load_game("snake").folder / "starters/starter.js").read_text()
    (tmp_path / "bot.js").write_text(f'require("greeting");\n{starter}')
    (seat,) = judge_json("play", "snake", "bot.js", "--libraries", "libraries")["seats"]
    assert (seat["faults"], seat["log"]) == ([], "hello\n")


def test_an_archive_is_verified(judge_json, tmp_path):
    archive = next(FOLDER.glob("format-1/*.zip"))
    (tmp_path / "archive.zip").write_bytes(archive.read_bytes())
    assert judge_json("verify", "archive.zip", env={})["ok"]


def test_workers_play_a_league_a_comparison_and_a_marathon(judge_json):
    league = ("league", "duragonball", "house:predictor", "house:mirror", "house:random", "--seed", 1)
    assert judge_json(*league)["standings"] == support.judge_json(*league)["standings"]
    compared = judge_json("compare", "duragonball", "house:predictor", "house:random", "--seed", 1)
    assert compared["verdict"] == "better"
    marathon = judge_json("marathon", "snake", "house:spiral", "house:random", "--seeds", "1-2")
    assert [row["bot"] for row in marathon["standings"]] == ["spiral", "random"]


def test_a_folder_is_submitted(judge, tmp_path):
    (tmp_path / "bot").mkdir()
    (tmp_path / "bot/main.js").write_text('function think() { return "charge"; }')
    with Server(tmp_path / "data") as server:
        server.add_contest('slug = "cup"\ngame = "duragonball"')
        token = server.add_user("ann")["token"]
        done = judge("submit", "bot", "--to", f"{server.url}/contests/cup", "--token", token, env={})
    assert done.stdout.startswith("Accepted")
