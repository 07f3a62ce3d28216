import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.snake.answers import BadAnswer, is_complete, read_moves
from games.snake.cases import case_for, parameters_of
from games.snake.rules import STEPS, path_of, score_of
from tests.games.snake.test_official_data import verdict
from tests.support import judge, judge_json, play


@pytest.mark.parametrize(
    ("seed", "size", "kinds", "start"),
    [(1, 7, 3, "3444433322"), (2, 49, 8, "2264964675"), (3, 41, 7, "5665644657"), (5, 15, 2, "2332333322")],
)
def test_known_cases(seed, size, kinds, start):
    assert (parameters_of(seed), case_for(seed).digits[:10]) == ({"N": size, "V": kinds}, start)


@pytest.mark.parametrize(("moves", "score"), [("", 3), ("L", 7), ("LU", 35), ("LURRD", 178)])
def test_worked_scores(moves, score):
    assert score_of(case_for(1), moves) == score


@pytest.mark.parametrize(
    ("output", "strict", "forgiving"),
    [
        (b"2\rLeft\r\nU \nnever read", 35, 35),
        ("+０2\nL\nU".encode(), 35, 35),
        (b"-0", 3, 3),
        (b"\xef\xbb\xbf2\nL\nU\n", "unreadable", 35),
        ("2\r\nL\r\nU\r\n".encode("utf-16"), "unreadable", 35),
        ("2\nL\nU\n".encode("utf-16-be"), "unreadable", 35),
        ("2\nL\nU\n".encode("utf-16-le"), "unreadable", 35),
        (b"\n 2 \n\nL\n\nU\n", "unreadable", 35),
        (b"2\nl\n U\n", "bad_direction", 35),
        (b"", "unreadable", "unreadable"),
        (b"1_0\n", "unreadable", "unreadable"),
        (b"9" * 5000 + b"\n", "unreadable", "unreadable"),
        (b"3\nL\nU\n", "unreadable", "unreadable"),
        (b"2147483647\n", "unreadable", "too_many_moves"),
        (b"49\n" + b"L\n" * 49, "too_many_moves", "too_many_moves"),
        (b"5\nL\nL\nL\nL\n?\n", "out_of_bounds", "out_of_bounds"),
        (b"2\nL\nR\n", "self_collision", "self_collision"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_reading_an_answer(output, strict, forgiving):
    assert [reason or score for score, reason, _ in (verdict(1, output, mode) for mode in (True, False))] == [
        strict,
        forgiving,
    ]


outputs = st.lists(
    st.sampled_from([b"0", b"2", b"3", b"L", b"U", b"r", b" ", b"\n", b"\n", b"\r", b"\r\n", b"\xff"]),
    max_size=14,
).map(b"".join)


@given(outputs, outputs, st.booleans())
def test_an_answer_is_cut_off_only_once_nothing_more_could_change_its_score(output, more, strict):
    if is_complete(output, 7, strict):
        assert verdict(1, output, strict)[0] == verdict(1, output + more, strict)[0]


@given(st.text("LRUD", max_size=30), st.integers(1, 50), st.sampled_from(["\n", "\r\n", "\r"]))
def test_the_scorer_agrees_with_counting_pairs(letters, seed, ending):
    case = case_for(seed)
    try:
        path = path_of(case.size, letters)
    except BadAnswer as error:
        letters = letters[: error.move - 1]
        path = path_of(case.size, letters)
    digits = [int(case.digits[len(letters) - step]) for step in range(len(path))]
    earned = list(digits)
    for one, (row, column) in enumerate(path):
        for other, cell in enumerate(path):
            if (cell[0] - row, cell[1] - column) in STEPS.values() and digits[one] == digits[other]:
                earned[one] *= digits[one]
    assert score_of(
        case, read_moves(ending.join([str(len(letters)), *letters]).encode(), case.size, True)
    ) == sum(earned)


def test_an_absurd_count_is_refused_without_waiting_and_the_exit_status_is_ignored(arena):
    assert (
        "too_many_moves"
        in play(arena, "snake", ("a.py", "print(2**31 - 1)\nwhile True: pass")).seats[0].faults[0].detail
    )
    assert play(arena, "snake", ("a.py", "print('2\\nL\\nU', end=''); raise SystemExit(9)")).scores == (35,)


def test_the_annealer_is_far_ahead_of_the_spiral(arena):
    assert play(arena, "snake", "house:spiral").scores == (1179,)
    assert play(arena, "snake", "house:annealer", case_s=5).scores[0] > 3 * 1179


def test_the_commands_for_one_case():
    assert judge("snake", "case", -5).stdout == case_for(-5).text
    assert judge_json("snake", "score", 1, "-", input="2\nl\nu\n")["score"] == 35
    invalid = judge_json("snake", "score", 1, "-", "--set", "strict=true", input="2\nL\nu\n")
    assert [invalid[key] for key in ("score", "reason", "at_move")] == [-1, "bad_direction", 2]
    assert judge("snake", "case", 0).stdout == case_for(0).text != case_for(1).text


def test_the_local_tester_compares_programs_and_keeps_the_best_scores(tmp_path):
    (tmp_path / "=lazy.py").write_text("print(0 if input() == '7' else 'oops')")
    (tmp_path / "best.json").write_text('{"1": 2358, "9": 5}')
    arguments = ["marathon", "snake", "=lazy.py", "house:spiral", "--seeds", "1-2", "--best", "best.json"]
    result = judge_json(*arguments, cwd=tmp_path)
    assert [(row["bot"], row["score"]) for row in result["standings"]] == [
        ("spiral", 75),
        ("=lazy", pytest.approx(150 / 2358)),
    ]
    assert [(each["seed"], each["score"], each["verdict"]) for each in result["cases"]] == [
        (1, 3, "ok"),
        (1, 1179, "ok"),
        (2, -1, "invalid_move"),
        (2, 127477, "ok"),
    ]
    assert (result["breakdown"][0]["groups"], result["breakdown"][0]["scores"][0]["scores"]) == (
        ["7", "49"],
        [50, 100],
    )
    bests = json.loads((tmp_path / "best.json").read_text())
    assert bests.pop("game")["name"] == "snake"
    assert bests == {"1": 2358, "2": 127477, "9": 5}
    assert judge(*arguments, "--csv", cwd=tmp_path).stdout.splitlines()[1].startswith("1,'=lazy,3,")
    assert "N 49 (1)" in judge(*arguments, cwd=tmp_path).stdout


def test_seed_0_plays_and_the_local_tester_adds_scores_up():
    scores = [judge_json("play", "snake", "house:spiral", "--seed", 0)["seats"][0]["score"], 1179]
    result = judge_json("marathon", "snake", "house:spiral", "--seeds", "0-1", "--rank-by", "score")
    assert [(each["seed"], each["score"]) for each in result["cases"]] == list(enumerate(scores))
    assert result["standings"][0]["score"] == sum(scores)


@pytest.mark.parametrize(
    ("seeds", "words"),
    [("5-1", "rising ranges"), ("1-99999999", "limit is 10,000"), ("x", "not 'x'")],
)
def test_senseless_seeds_are_named(seeds, words):
    assert words in judge("marathon", "snake", "house:spiral", "--seeds", seeds, status=2).stderr
