import json
import subprocess
import sys

from games import load_game
from judge.matches.replays import unpack
from tests.support import judge, judge_json, play
from tests.world import always

ECHO = """
import json, os, sys
for line in sys.stdin:
    sys.stderr.write(line)
    if json.loads(line)["type"] == "tick":
        print(json.dumps({"command": "left"}), flush=True)
"""


def saved(tmp_path, result):
    (tmp_path / "match.replay").write_bytes(result.replay)
    return tmp_path / "match.replay"


def test_the_first_difference_is_named_with_its_input(arena, tmp_path):
    path = saved(tmp_path, play(arena, "duragonball", ("a.js", always("charge")), ("b.js", always("block"))))
    (tmp_path / "bot.py").write_text("def think(hp, mp, *rest):\n    return 'charge' if mp < 3 else [][mp]\n")
    found = judge_json("reproduce", path, tmp_path / "bot.py", "--seat", 1, status=1)
    assert found["first_difference"] == {"move": 4, "recorded": "charge", "now": {"fault": "crash"}}
    assert "Line 2: IndexError" in judge("reproduce", path, tmp_path / "bot.py", "--seat", 1, status=1).stdout
    _, mp, _, _, history, old_games = json.loads(judge("reproduce", path, "--seat", 1, "--dump", 4).stdout)
    assert (mp, history, old_games) == (3, [["charge", "block"]] * 3, [])


def test_a_fault_that_happens_again_is_no_difference(arena, tmp_path):
    (tmp_path / "bot.js").write_text(always("Attack"))
    path = saved(tmp_path, play(arena, "duragonball", "house:random", tmp_path / "bot.js"))
    assert judge_json("reproduce", path, tmp_path / "bot.js", "--seat", 2)["first_difference"] is None


def test_a_programs_dump_is_byte_for_byte_what_it_read(arena, tmp_path):
    """The clock readings in it too."""
    result = play(arena, "paperio", "house:random", ("bot.py", ECHO), ticks=20)
    moves = result.seats[1].moves
    dumped = judge("reproduce", saved(tmp_path, result), "--seat", 2, "--dump", moves).stdout
    assert dumped.count("time_left") == moves
    assert result.seats[1].log.startswith(dumped)


def test_a_dump_and_its_seed_repeat_the_move_outside_the_judge(arena, tmp_path):
    result = play(arena, "snake", "house:random")
    done = judge("reproduce", saved(tmp_path, result), "--dump", 1)
    seed = done.stderr.split("JUDGE_SEED=")[1].strip()
    program = [sys.executable, "-P", load_game("snake").house_bots()["random"]]
    output = subprocess.check_output(program, input=done.stdout, text=True, env={"JUDGE_SEED": seed})
    assert "".join(output.split()[1:]) == unpack(result.replay).moves[0]


def test_wrong_calls_say_what_would_do(arena, tmp_path):
    path = saved(tmp_path, play(arena, "duragonball", "house:random", "house:random", rounds=1))
    assert "one of: 1, 2" in judge("reproduce", path, "house:random", "--seat", 3, status=2).stderr
    assert "There is no move 999" in judge("reproduce", path, "--seat", 1, "--dump", 999, status=2).stderr
    assert "not a replay" in judge("reproduce", __file__, "house:random", status=2).stderr
