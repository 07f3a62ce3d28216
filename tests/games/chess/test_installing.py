"""Chess needs an extra, and nothing else does."""

import tomllib
from pathlib import Path

import pytest

from games.openspiel import REQUIREMENT
from tests.server import Server
from tests.support import judge, judge_json


@pytest.fixture
def without_openspiel(tmp_path, monkeypatch):
    (folder := tmp_path / "hidden").mkdir()
    (folder / "pyspiel.py").write_text("raise ModuleNotFoundError(\"No module named 'pyspiel'\")")
    monkeypatch.setenv("PYTHONPATH", str(folder))


def test_the_command_that_is_named_installs_the_extra():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    assert project["optional-dependencies"]["openspiel"] == [REQUIREMENT]


def test_entrants_are_told_to_install_it(world):
    world.add_contest(game="chess")
    assert f'.whl" "{REQUIREMENT}"' in world.stranger.text("/contests/cup/install")


def test_without_it_chess_says_so_and_other_games_play(without_openspiel):
    for command in (["play", "chess", "house:random", "house:random"], ["check-game", "chess"]):
        (message,) = judge(*command, status=2).stderr.splitlines()
        assert f"pip install {REQUIREMENT}" in message
    assert judge_json("play", "reversi", "house:random", "house:random")["seats"]


def test_without_it_the_demo_and_the_desk_work(without_openspiel, tmp_path):
    with Server(tmp_path / "demo", command="demo") as demo:
        slugs = {each["slug"] for each in demo.request("/api/v1/contests")[1]["contests"]}
        assert "reversi" in slugs and "chess" not in slugs
        desk = demo.desk()
        assert "Reversi" in desk.text("/desk") and "Create the contest" in desk.text("/desk/new")
    assert "Traceback" not in demo.output
