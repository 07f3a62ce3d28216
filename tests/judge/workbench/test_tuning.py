"""judge tune, on bots whose best parameters are known."""

import json
import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from judge.errors import InputError
from judge.workbench.search_space import read_parameter
from tests.server import wait_for
from tests.support import JUDGE, judge, judge_json

# The nearer to DEPTH=7, RATE=0.01 and MODE=deep, the more rounds it wins, and the others are drawn.
PEAKED = """function think(hp, mp, you_hp, you_mp, history, old) {
  const { DEPTH = 1, RATE = 1, MODE = "fast" } = PARAMS;
  const miss = Math.abs(DEPTH - 7) + 2 * Math.abs(Math.log10(RATE) + 2) + 3 * (MODE !== "deep");
  if (history.length) return history[0][0];
  return Math.random() < 1 / (1 + miss) ? "attack" : "charge";
}"""
# Its spiral is whole only if TURN is 1 on a small board, and 3 on a large one.
SNAKE = """import os
n = int(input())
moves = "".join("RULD"[run % 4] * (run // 2 + 1) for run in range(2 * n))[: n * n - 1]
if os.environ.get("TURN") != ("1" if n < 25 else "3"):
    moves = "X"
print(len(moves), *moves, sep="\\n")
"""
SPACE = ("--param", "DEPTH=1:10", "--param", "RATE=0.0001:1:log", "--param", "MODE=fast,deep,wide")
COMMAND = ("tune", "duragonball", "bot.js", *SPACE, "--against", "house:charger", "--by", "score")


@pytest.fixture
def home(tmp_path):
    (tmp_path / "bot.js").write_text(PEAKED)
    return tmp_path


def test_it_finds_a_known_optimum_and_confirms_it(home):
    found = judge_json(*COMMAND, "--games", 2000, "--seed", 1, "--jobs", 2, cwd=home)
    best, confirmation = found["best"], found["confirmation"]
    assert (best["DEPTH"], best["MODE"]) == (7, "deep") and 0.005 < best["RATE"] < 0.02
    assert found["dropped"] > 0
    assert (confirmation["verdict"], confirmation["played"]) == ("better", 400)
    assert (home / "bot-tuning.png").read_bytes().startswith(b"\x89PNG")


def test_the_luck_of_a_search_is_not_reported_as_a_gain(home):
    command = ("tune", "duragonball", "house:random", "--param", "IDLE=0.0:1", "--games", 400, "--seed", 1)
    done = judge(*command, "--set", "rounds=1", "--json", cwd=home)
    confirmation = json.loads(done.stdout)["confirmation"]
    assert confirmation["low"] <= 0 <= confirmation["high"]
    assert "never names IDLE" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_search_goes_on_to_the_same_end(home, number):
    command = (*COMMAND, "--games", "240", "--seed", "2", "--jobs", "1", "--json")
    env = {**os.environ, "XDG_CACHE_HOME": str(home / "cache")}
    # A shell starts its background jobs with Ctrl-C ignored, and their children inherit that.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*JUDGE, *command], cwd=home, env=env, stdout=subprocess.PIPE, preexec_fn=heed_ctrl_c
    ) as first:
        wait_for(lambda: any(each.stat().st_size > 3000 for each in home.glob("cache/judge/runs/*")))
        first.send_signal(number)
        assert not first.communicate()[0]
    resumed = judge(*command, cwd=home, env=env)
    assert "Resuming after" in resumed.stderr
    assert resumed.stdout == judge(*command, cwd=home, env=env).stdout


def test_a_marathon_is_tuned_for_each_range_of_cases(home):
    (home / "bot.py").write_text(SNAKE)
    command = ("tune", "snake", "bot.py", "--param", "TURN=1:3", "--per", "N=25", "--games", 80, "--seed", 1)
    found = {each["cases"]: each["best"] for each in judge_json(*command, cwd=home)["ranges"]}
    assert found == {"N below 25": {"TURN": 1}, "N from 25": {"TURN": 3}}
    assert "case parameter" in judge(*command, "--per", "M", cwd=home, status=2).stderr


def test_it_runs_on_other_machines(home, cluster):
    cluster.start_redis()
    cluster.start_worker()
    command = (*COMMAND, "--games", 40, "--seed", 1)
    assert judge_json(*command, "--redis", cluster.url, cwd=home) == judge_json(*command, cwd=home)


def test_without_optuna_it_says_what_to_install(home):
    script = "import sys, botjudge.cli; sys.modules['optuna'] = None; botjudge.cli.main()"
    done = judge(*COMMAND, program=[sys.executable, "-c", script], cwd=home, status=2)
    assert "pip install optuna" in done.stderr


@pytest.mark.parametrize("text", ["X", "X=1", "X=3:1", "X=0:1:log", "X=a:b", "X=nan:1", "1X=0:1", "X=0:1:2"])
def test_a_range_that_is_none_is_refused(text):
    with pytest.raises(InputError):
        read_parameter(text)
