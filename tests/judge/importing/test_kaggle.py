"""Kaggle's environments, from the real package, against the package's own runner."""

import ctypes.util
import io
import json
import os
import re
import shlex
import subprocess
import sys
import tarfile
import tomllib
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

from games import Fault
from judge.errors import InputError
from judge.importing import write_game
from judge.matches import replays
from judge.matches.folders.bundles import read_path
from judge.matches.folders.game import game_of
from judge.matches.game_record import record_of
from judge.work.remote.client import RemoteExecutor
from tests.games.folders.support import BURN
from tests.games.test_game_folders import create, upload
from tests.support import judge, judge_json, play_folder, verdicts
from tests.world import World

LEFTMOST = "def agent(observation):\n    return observation.board.index(0)\n"
IDLE = ("idle.py", "def agent():\n    return []\n")
SEED_OF_A_CONTEST = 2**51 + 12345


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """The folder of an environment's game, which is made once."""

    @cache
    def folder_of(name):
        folder = tmp_path_factory.mktemp("kaggle") / name
        write_game(name, folder, f"kaggle:{name}", print)
        return folder

    return folder_of


def tar_gz(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return "submission.tar.gz", packed.getvalue()


def questions_by_seat(result):
    by_seat = [[] for _ in result.seats]
    for question in replays.Replayer(replays.unpack(result.replay), live=True).questions():
        by_seat[question.ask.seat].append(question)
    return by_seat


def on_kaggle(folder, questions, seed, **configuration):
    """The rewards that Kaggle's runner gives for the same moves, and what it shows each agent."""
    moves = [
        [{} if isinstance(each.answer, Fault) else {"move": each.answer} for each in seat]
        for seat in questions
    ]
    done = subprocess.run(
        [sys.executable, "-B", Path(__file__).with_name("kaggle_runner.py")],
        input=json.dumps({"name": folder.name, "seed": seed, "moves": moves, "configuration": configuration}),
        env={**os.environ, "PYTHONPATH": str(folder / "libraries")},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


def patched(old, patch):
    if isinstance(patch, list):
        return patch[0]
    if isinstance(old, list):
        return [patched(each, patch[str(at)]) if str(at) in patch else each for at, each in enumerate(old)]
    return old | {key: patched(old[key], each) for key, each in patch.items()}


def steps_in(result, viewpoint="all"):
    first, *later = replays.watch(replays.unpack(result.replay), viewpoint).frames
    steps = [first["step"]]
    for frame in later:
        steps.append(patched(steps[-1], frame["changes"]))
    return steps


@pytest.mark.parametrize(
    ("name", "bots", "settings"),
    [
        ("connectx", ["house:random", "starters/main.py"], {}),
        ("connectx", ["house:random", "house:random"], {"columns": 9, "inarow": 5}),
        ("hungry_geese", ["house:greedy", "house:greedy", "house:random", "house:greedy"], {}),
        ("orbit_wars", ["house:starter", "house:random"], {"episodeSteps": 55}),
    ],
)
def test_rewards_and_observations_are_those_of_kaggles_runner(arena, made, name, bots, settings):
    bots = [bot if bot.startswith("house:") else made(name) / bot for bot in bots]
    result = play_folder(arena, made(name), *bots, seed=7, **settings)
    assert [seat.faults for seat in result.seats] == [[]] * len(bots)
    questions = questions_by_seat(result)
    theirs = on_kaggle(made(name), questions, 7, **settings)
    assert list(result.scores) == theirs["rewards"] and any(result.scores)
    assert [[list(each.ask.args) for each in seat] for seat in questions] == theirs["seen"]
    assert [state["reward"] for state in steps_in(result)[-1]] == theirs["rewards"]


def test_the_example_in_the_docs_plays_without_a_fault(made, tmp_path):
    section = (Path(__file__).parents[3] / "docs/bring-your-game.md").read_text().partition("## Kaggle")[2]
    (tmp_path / "goose.py").write_text(re.search(r"```python\n(.*?)```", section, re.S)[1])
    command, _, *words = shlex.split(re.search(r"judge (play .*)", section)[1])
    seats = judge_json(command, made("hungry_geese"), *words, cwd=tmp_path)["seats"]
    assert [seat["faults"] for seat in seats] == [[]] * 4 and seats[0]["score"] > 200


def test_the_others_play_on_in_a_game_that_raises_at_the_seat_of_a_failed_agent(arena, made):
    crashes = ("crashes.py", "def agent():\n    return 1 / 0\n")
    result = play_folder(arena, made("mab"), "house:random", crashes, "house:random", episodeSteps=30, seed=7)
    assert [verdicts(result, seat) for seat in range(3)] == [[], ["crash"], []]
    assert result.ranks[1] == 3
    assert [len(seat) for seat in questions_by_seat(result)] == [29, 1, 29]


def test_agents_that_fail_rank_below_one_whose_reward_is_nothing(arena, made):
    bots = [
        ("crashes.py", "def agent(observation):\n    return 1 / 0\n"),
        ("invalid.py", "def agent():\n    return 'UP'\n"),
        "house:greedy",
        ("nested.py", "def agent():\n    return eval('[' * 100 + ']' * 100)\n"),
    ]
    result = play_folder(arena, made("hungry_geese"), *bots)
    assert result.ranks == (2, 2, 1, 2) and result.scores == (0, 0, 202, 0)
    assert [verdicts(result, seat) for seat in range(4)] == [
        ["crash"],
        ["invalid_move"],
        [],
        ["invalid_move"],
    ]
    assert "main.py, line 2: ZeroDivisionError" in result.seats[0].faults[0].detail
    assert "'UP'" in result.seats[1].faults[0].detail

    result = play_folder(
        arena, made("connectx"), ("full.py", "def agent():\n    return 7\n"), ("a.py", LEFTMOST)
    )
    assert on_kaggle(made("connectx"), questions_by_seat(result), 1)["rewards"] == [None, 0]
    assert result.ranks == (2, 1) and result.scores == (-1, 0)


def test_an_action_that_the_game_cannot_read_fails_only_its_agent(arena, made):
    breaks = ("breaks.py", "def agent():\n    return [[0, 1.0, 'many']]\n")
    result = play_folder(arena, made("orbit_wars"), IDLE, breaks, IDLE, IDLE, episodeSteps=5)
    assert [verdicts(result, seat) for seat in range(4)] == [[], ["invalid_move"], [], []]
    assert [seat.moves for seat in result.seats] == [4, 1, 4, 4]


def test_time_past_the_limit_comes_out_of_the_overage(arena, made):
    slow = f"""{BURN}
def agent(observation):
    print(observation.remainingOverageTime)
    burn(0.4 if observation.step else 0)
    return observation.step % 7
"""
    bots = [("slow.py", slow), ("last.py", "def agent():\n    return 5\n")]
    result = play_folder(arena, made("connectx"), *bots, actTimeout=0.1, remainingOverageTime=0.5)
    first, second, third = map(float, result.seats[0].log.split())
    assert first == second == 0.5 and 0 < third <= 0.2
    assert verdicts(result) == ["timeout"] and result.ranks == (2, 1)
    assert steps_in(result)[-1][0]["status"] == "TIMEOUT"


def test_a_seed_repeats_a_game_that_takes_its_chance_from_the_system(arena, made):
    def played(seed):
        result = play_folder(arena, made("mab"), "house:random", "house:random", seed=seed, episodeSteps=20)
        return steps_in(result)

    assert played(SEED_OF_A_CONTEST) == played(SEED_OF_A_CONTEST) != played(SEED_OF_A_CONTEST + 2**31)


def test_an_agents_own_generators_are_repeatable(arena, made):
    text = "import random, numpy\nprint(random.random(), random.Random().random(), numpy.random.rand())\n"
    bots = [("a.py", text + LEFTMOST)] * 2
    logs = [[seat.log for seat in play_folder(arena, made("connectx"), *bots).seats] for _ in range(2)]
    assert logs[0] == logs[1] and len({*logs[0][0].split(), *logs[0][1].split()}) == 6


def test_hidden_fields_reach_no_agent_and_no_view(arena, made):
    result = play_folder(arena, made("mab"), "house:random", "house:round_robin", episodeSteps=10)
    for seat, questions in enumerate(questions_by_seat(result)):
        observation = questions[-1].ask.args[0]
        assert set(observation) == {"step", "agentIndex", "reward", "lastActions", "remainingOverageTime"}
        assert observation["agentIndex"] == seat and observation["step"] == 8
    assert len(steps_in(result)[-1][0]["observation"]["thresholds"]) == 100
    for viewpoint in (0, 1, "public"):
        step = steps_in(result, viewpoint)[-2]
        assert "thresholds" not in json.dumps(step) and step[0]["observation"]["lastActions"][1] == 7
        for seat, state in enumerate(step):
            assert (
                (state["reward"] is not None) == ("agentIndex" in state["observation"]) == (seat == viewpoint)
            )


def test_a_hidden_seed_stays_hidden_and_three_cannot_play_a_game_for_two_or_four(arena, made):
    result = play_folder(arena, made("orbit_wars"), IDLE, IDLE, seed=987654321, episodeSteps=3)
    frames = replays.watch(replays.unpack(result.replay)).frames
    asked = [each.ask.args for seat in questions_by_seat(result) for each in seat]
    assert len(asked) == 4 and "987654321" not in json.dumps([frames, asked])
    assert record_of(game_of(read_path(made("orbit_wars")))).seats == (2, 4)
    assert "seats 2 or 4, not 3" in judge("play", made("orbit_wars"), *["house:random"] * 3, status=2).stderr


MAIN = """from __future__ import annotations
import copy, ctypes, glob, json, os, pickle, sys
from dataclasses import dataclass
from pathlib import Path
sys.path.append("/kaggle_simulations/agent/lib")
import deep
from kaggle_environments.envs.connectx.connectx import EMPTY

computed = json.loads(open(Path(__file__).with_name("paths.json")).read())["folder"]
assert open(computed + "/column.txt").read() == (Path("/kaggle_simulations") / "agent/column.txt").read_text()
assert os.path.exists("/kaggle_simulations") and glob.glob("/kaggle_simulations/**/deep.py", recursive=True)
assert os.path.exists(computed) and "main.py" in os.listdir(computed)
assert os.path.isfile(os.path.join("/kaggle_simulations", "agent", "column.txt"))
sys.path.append(computed + "/more")
import other
assert ctypes.CDLL(computed + "/native.so").zlibVersion
with open("/tmp/weights", "w") as file:
    file.write("1")

@dataclass
class Memory:
    calls: int = 0

memory = pickle.loads(pickle.dumps(Memory()))

def agent(observation, configuration):
    raise AssertionError("This is not the last callable.")

def any_name(obs, conf):
    import numpy
    memory.calls += 1
    assert obs.board == obs["board"] == copy.deepcopy(obs).board and obs.board[0] == EMPTY
    assert conf.columns == conf["columns"] == 7 and os.path.samefile(conf.__raw_path__, __file__)
    print("call", memory.calls)
    return numpy.int64(deep.column)

if __name__ == "__main__":
    raise AssertionError("Kaggle does not run this.")
"""
# SQLite opens its files natively.
DEEP = """import sqlite3
sqlite3.connect("/kaggle_simulations/agent/empty.db").execute("SELECT * FROM sqlite_master")
column = int(open("/kaggle_simulations/agent/column.txt").read())
"""


def test_an_agent_finds_what_it_finds_on_kaggle(arena, made):
    files = {
        "main.py": MAIN,
        "lib/deep.py": DEEP,
        "more/other.py": "",
        "train.py": "if __name__ == '__main__':\n    input()\n",
        "column.txt": "3",
        "empty.db": b"",
        "paths.json": '{"folder": "/kaggle_simulations/agent"}',
        "native.so": next(Path("/usr/lib").glob(f"*/{ctypes.util.find_library('z')}")).read_bytes(),
    }
    result = play_folder(arena, made("connectx"), tar_gz(files), ("a.py", LEFTMOST))
    assert result.seats[0].faults == [] and result.scores == (1, -1)
    assert result.seats[0].log.split("\n")[:4] == ["call 1", "call 2", "call 3", "call 4"]


def test_a_cell_that_was_copied_from_a_notebook_plays(arena, made):
    cell = f"%%writefile submission.py\n{LEFTMOST}"
    result = play_folder(arena, made("connectx"), ("a.py", cell), tar_gz({"main.py": cell, "notes.txt": "."}))
    assert [seat.faults for seat in result.seats] == [[], []]


def test_an_agent_that_starts_a_program_is_told_that_it_cannot(arena, made):
    texts = [
        "import subprocess\nsubprocess.run(['g++', 'bot.cpp'])",
        "import os\nos.system('g++ bot.cpp')\nopen('a.out')",
        "import multiprocessing\nmultiprocessing.get_context('spawn').Pool(2)",
        "import os, platform\nplatform.processor()\nos.system('chmod +x a')",  # it can do without both
    ]
    bots = [("main.py", f"{text}\ndef agent():\n    return 'EAST'\n") for text in texts]
    *failed, survivor = play_folder(arena, made("hungry_geese"), *bots).seats
    for seat in failed:
        assert "cannot start another program" in seat.faults[0].detail
        assert seat.faults[0].detail.startswith("main.py, line")
    assert survivor.faults == [] and "chmod" in survivor.log


def test_the_folder_has_one_environment_with_its_viewer_rules_and_licence(made):
    folder = made("orbit_wars")
    assert [path.name for path in (folder / "libraries/kaggle_environments/envs").iterdir()] == ["orbit_wars"]
    assert "Apache License" in (folder / "LICENSE").read_text()
    assert "window.kaggle" in (folder / "viewer.html").read_text() and (folder / "viewer.js").exists()
    page = (folder / "rules.md").read_text()
    assert page.startswith("# Orbit Wars") and "| `cometSpeed` | $cometSpeed |" in page
    assert "thresholds` |" not in (made("mab") / "rules.md").read_text()


def test_keys_that_have_no_effect_are_neither_settings_nor_on_the_rule_page(made):
    folder = made("connectx")
    unused = {"runTimeout", "agentTimeout", "timeout"}
    settings = tomllib.loads((folder / "game.toml").read_text())["settings"]
    assert "inarow" in settings and not unused & settings.keys()
    assert not any(f"`{key}`" in (folder / "rules.md").read_text() for key in unused)


@pytest.mark.parametrize(
    ("what", "words"),
    [
        ("conectx", "Did you mean connectx. These are known to work: connectx, .* may be refused: .*lux"),
        ("../x", "not the name"),
        ("rps==0.0.0", "could not fetch"),
    ],
)
def test_an_environment_that_does_not_exist_is_refused(tmp_path, what, words):
    with pytest.raises(InputError, match=words):
        write_game("game", tmp_path / "game", f"kaggle:{what}", print)
    assert list(tmp_path.iterdir()) == []


def test_connectx_goes_from_upload_to_a_verified_archive_on_redis_workers(cluster, made, tmp_path):
    cluster.start_redis()
    cluster.start_worker()
    stacks = tar_gz(
        {
            "main.py": "def act():\n    return int(open('/kaggle_simulations/agent/column.txt').read())\n",
            "column.txt": "6",
        }
    )
    with closing(RemoteExecutor(cluster.url)) as executor:
        world = World(tmp_path / "data", executor)
        upload(world, made("connectx"))
        create(world, "connectx", publish="live")
        world.enter(
            ann=stacks, bob=("main.py", b"def agent(observation):\n    return observation.step % 5\n")
        )
        world.settle()
        world.finish()
        assert world.names() == ["ann", "bob"]
        (path := tmp_path / "cup.zip").write_bytes(world.archive(sources="1"))
    verified = judge_json("verify", path, "--game", made("connectx"))
    assert verified["ok"] and "--game" not in str(verified["unproved"])
