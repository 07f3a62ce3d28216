"""Against what the official tester recorded."""

import json

from games.snake.answers import BadAnswer, is_complete, read_moves
from games.snake.cases import case_for
from games.snake.rules import score_of


def lines_of(reference_data, name):
    return [json.loads(line) for line in (reference_data / "snake" / name).read_bytes().splitlines()]


def verdict(seed, output, strict):
    case = case_for(seed)
    try:
        return score_of(case, read_moves(output, case.size, strict)), None, None
    except BadAnswer as error:
        return -1, error.reason, error.move


def test_every_case(reference_data):
    cases = lines_of(reference_data, "cases.jsonl")
    assert cases
    for each in cases:
        assert case_for(each["seed"]) == (each["N"], each["V"], each["snake"])


def test_every_scored_answer(reference_data):
    answers = lines_of(reference_data, "scored.jsonl")
    assert answers
    for each in answers:
        output = each["output"].encode()
        assert verdict(each["seed"], output, True) == (each["score"], each["reason"], each["at_move"]), each[
            "label"
        ]
        if each["score"] > 0:
            assert verdict(each["seed"], output, False)[0] == each["score"]
            assert is_complete(output + b"\n", each["N"], True)
