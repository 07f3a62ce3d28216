"""A referee's clock for a whole turn: answers of several lines, and a bank of extra time."""

import pytest

from judge.errors import RefereeFault
from judge.matches import replays
from tests.games.folders.support import BURN, game_with
from tests.support import play_folder, verdicts

UNTIL_GO = """answers = []
for turn in range(3):
    say(ask=[{"seat": 0, "text": "turn", "until": "go"}])
    answers.append(hear())
say(show=answers, scores=[1])
"""
LINE_BY_LINE = """answers = []
for turn in range(3):
    text = "turn"
    while True:
        say(ask=[{"seat": 0, "text": text}])
        text = ""
        answers.append(hear())
        if answers[-1].get("move", "go") == "go": break
say(show=answers, scores=[1])
"""
WITH_A_BANK = """say(clock={"bank_s": 0.5})
answers = []
for seconds in (0, 0.3, 0, 0.3, 0.3):
    say(ask=[{"seat": 0, "args": [seconds]}])
    answers.append(hear())
say(show=answers, scores=[round(1000 * answers[1]["bank_s"])])
"""


def orders(seconds_for_each):
    loop = f"while True:\n    input()\n    for line in range(4):\n        burn({seconds_for_each})\n        print('order')\n    print('go')"
    return "bot.py", BURN + loop


def shown(result):
    return replays.watch(replays.unpack(result.replay)).frames[0]


def test_an_answer_ends_at_its_terminator_however_that_is_spaced(arena, tmp_path):
    bot = r"""input(); print("ago\ngo on\r\n go \r")
input(); print("go")
input(); print("last\ngo", end="")"""
    result = play_folder(arena, game_with(tmp_path, UNTIL_GO), ("bot.py", bot))
    assert [each["move"] for each in shown(result)] == ["ago\ngo on\n go", "go", "last\ngo"]


@pytest.mark.parametrize("referee", [UNTIL_GO, LINE_BY_LINE], ids=["until", "line by line"])
def test_all_lines_of_a_turn_share_one_limit(arena, tmp_path, referee):
    game = game_with(tmp_path, referee)
    assert verdicts(play_folder(arena, game, orders(0.06), think_s=0.1)) == ["timeout"]
    in_time = play_folder(arena, game, orders(0.03), think_s=0.2)
    assert verdicts(in_time) == []
    assert in_time.seats[0].slowest_s >= 0.1


def test_a_bot_that_is_told_something_new_has_a_new_limit(arena, tmp_path):
    referee = """for turn in range(4):
    say(tell=0, text="turn", ask=[{"seat": 0, "text": ""}])
    hear()
say(scores=[1])"""
    bot = ("bot.py", BURN + "while True: input(); burn(0.1); print(1)")
    assert verdicts(play_folder(arena, game_with(tmp_path, referee), bot, think_s=0.2)) == []


def test_time_past_the_limit_comes_out_of_the_bank_until_that_is_empty(arena, tmp_path):
    game = game_with(tmp_path, WITH_A_BANK, head="seats = 1")
    think = "import os\ndef think(seconds):\n    burn(seconds)\n    return os.environ['JUDGE_LIMIT_S']"
    result = play_folder(arena, game, ("bot.py", BURN + think), think_s=0.1)
    first, second, third, fourth, fifth = shown(result)
    assert first == {"move": "0.1", "cpu_s": 0, "bank_s": 0.5}
    assert second["cpu_s"] >= 0.299 and second["bank_s"] == pytest.approx(0.6 - second["cpu_s"])
    assert third["bank_s"] == second["bank_s"]
    assert "move" in fourth and fourth["bank_s"] < 0.11
    assert (fifth["fault"], fifth["bank_s"]) == ("timeout", 0)
    assert "left of its extra time" in result.seats[0].faults[0].detail
    assert replays.first_flaw(replays.unpack(result.replay)) is None  # though its score depends on the clock


def test_a_referee_that_asks_for_no_clock_is_told_of_none(arena, tmp_path):
    result = play_folder(arena, game_with(tmp_path, UNTIL_GO), ("bot.py", "while True: input(); print('go')"))
    assert shown(result) == [{"move": "go"}] * 3
    assert replays.unpack(result.replay).clocks_ms == []


def test_a_games_own_setting_can_be_the_limit(arena, tmp_path):
    head = 'seats = 1\nstyle = "program"\nlimit_setting = "actTimeout"\n[settings]\nactTimeout = 2'
    game = game_with(tmp_path, UNTIL_GO, head=head)
    result = play_folder(arena, game, orders(0.06), actTimeout=0.1)
    assert verdicts(result) == ["timeout"]
    assert "think_s" not in replays.unpack(result.replay).match.settings


def test_a_question_with_both_a_count_and_a_terminator_is_the_referees_fault(arena, tmp_path):
    game = game_with(tmp_path, 'say(ask=[{"seat": 0, "text": "", "until": "go", "lines": 2}])')
    with pytest.raises(RefereeFault, match="not both"):
        play_folder(arena, game, orders(0))
