"""Answer files: which case each is for, and whatever a game does with one."""

import pytest

from judge.contests.uploads.answer_files import case_of
from judge.errors import InputError
from judge.matches import isolation
from tests.server import Server
from tests.submissions.test_uploads import zipped
from tests.support import judge

OUTPUT_ONLY = """
slug = "cup"
game = "{}"
publish = "live"
[[stages]]
format = "marathon"
examples = 5
output_only = true
"""

FUSSY_GAME = """
import sys
from pathlib import Path
from games import Game, InvalidMove, Outcome, Prompt, Reply, Settings

class Fussy(InvalidMove):
    def __init__(self, what, why):
        super().__init__(f"{what} is {why}.")
        self.unpicklable = lambda: None

class Bug(Exception):
    def __init__(self, one, two):
        super().__init__(one + two)

def parse(raw):
    if raw == b"fussy":
        raise Fussy("That", "no number")
    if raw == b"bug":
        raise Bug("off by ", "one")
    if raw == b"exit":
        sys.exit("bye")
    return Reply(int(raw))

def referee(table):
    (move,) = yield [Prompt(seat=0, limit_s=1.0, check=lambda move: None, text=b"?", parse=parse, whole_run=True)]
    return Outcome([move if isinstance(move, int) else -1])

GAME = Game(
    name="dice", title="Dice", summary="Name a number.", folder=Path(__file__).parent,
    rules_version=1, style="program", seats=range(1, 2), settings=Settings, referee=referee,
)
"""


@pytest.mark.parametrize(
    "name",
    [
        "3.out",
        "out2/0003.txt",
        "3 (1).out",
        "3(2) (1).out",
        "3 - Copy (2).out",
        "3 copy 2.out",
        "case3_v2.txt",
        "V2-3.txt",
        "3_try2.out",
        "ahc008_seed3.txt",
        "case 3, score 1179.txt",
        "3.out.txt",
        "3_3.out",
    ],
)
def test_a_name_stands_for_its_case(name):
    assert case_of(name, range(1, 11)) == 3


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("2_3.out", "is it for case 2 or 3?"),
        ("3 2.out", "is it for case 2 or 3?"),
        ("30_3.out", "is it for case 3 or 30?"),
        ("case2_seed3.out", "is it for case 2 or 3?"),
        ("answer (3).txt", "must have the number of its case"),
        ("answer_v3.txt", "must have the number of its case"),
        ("11.out", "from 1 to 10"),
    ],
)
def test_a_name_that_leaves_doubt_is_not_guessed_at(name, words):
    with pytest.raises(InputError, match=words):
        case_of(name, range(1, 11))


def test_a_real_server_scores_the_valid_answers_and_explains_the_others(tmp_path, plugin):
    (plugin.folder / "judge_dice/__init__.py").write_text(FUSSY_GAME)
    for game in ("snake", "dice"):
        (tmp_path / f"{game}.toml").write_text(OUTPUT_ONLY.format(game).replace("cup", game))
        judge("contest", "add", tmp_path / f"{game}.toml", "--data", tmp_path / "data")
    with Server(tmp_path / "data") as server:
        token = server.add_user("ann")["token"]
        answers = {"1 (2).out": b"2\nL\nU\n", "case2_v3.txt": b"0", "3.out": b"nonsense"}
        status, verdict = server.upload("snake", token, "all.zip", zipped(answers))
        assert (status, verdict["status"]) == (201, "accepted")
        for words in ("Case 1: 35,", "Case 2: 2,", "3.out, for case 3: unreadable: the first line must be"):
            assert words in verdict["message"]
        assert server.complete_standings("snake", 1)[0]["bests"] == 2

        # Alone, an invalid answer is explained too, and the earlier one for its case stays.
        for answer, words in (
            (b"2\nL\nR\n", "case 1: self_collision"),
            (b"\xff\x00\xfe", "case 1: unreadable"),
        ):
            status, verdict = server.upload("snake", token, "1.out", answer)
            assert (status, verdict["status"], words in verdict["message"]) == (201, "rejected", True)
        assert server.complete_standings("snake", 1)[0]["bests"] == 2

        answers = {"1.out": b"fussy", "2.out": b"bug", "3.out": b"exit", "4.out": b"7", "5.out": b"9"}
        status, verdict = server.upload("dice", token, "all.zip", zipped(answers))
        assert (status, verdict["status"]) == (201, "accepted")
        for words in ("case 1: That is no number.", "Bug('off by one')", "SystemExit('bye')", "Case 5: 9,"):
            assert words in verdict["message"]


def test_a_value_that_cannot_be_read_back_is_the_games_failure():
    helper = isolation._Helper()
    with pytest.raises(isolation.RefereeEnded, match="referee failed: TypeError"):
        helper.call(eval, ("__import__('games.snake.answers').snake.answers.BadAnswer('a', 'b')",))
    helper._stop()
