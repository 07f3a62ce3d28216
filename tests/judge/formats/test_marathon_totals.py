import pytest

from judge.formats import Column, Fixture, Score
from judge.formats.marathon import Marathon
from tests.judge.formats.test_formats import field_of


def played(scores):
    return {
        Fixture((player,), f"System {case}"): Score((score,), (1,))
        for player, own in scores.items()
        for case, score in enumerate(own, 1)
        if score is not None
    }


def standings(scores, rank_by="score", **game):
    format = Marathon(system=len(scores[1]), rank_by=rank_by)
    rows = format.standings(field_of(len(scores), **game), played(scores))
    return [(row.player, row.figures["score"]) for row in rows]


def test_a_large_case_outweighs_small_ones_only_in_a_total():
    scores = {1: (10, 10, 500), 2: (1, 1, 1000)}
    assert standings(scores) == [(2, 1002), (1, 520)]
    assert [player for player, _ in standings(scores, "relative")] == [1, 2]


@pytest.mark.parametrize(
    ("game", "scores", "expected"),
    [
        ({}, {1: (4, 5), 2: (-1, 10), 3: (-1, -1)}, [(2, 10), (1, 9), (3, 0)]),
        ({}, {1: (3, 4), 2: (4, 3)}, [(1, 7), (2, 7)]),
        (
            {"lower_is_better": True},
            {1: (-1, -1), 2: (-1, 1), 3: (90, 90), 4: (5, 6), 5: (2, None)},
            [(4, 11), (3, 180), (2, 1), (5, 2), (1, 0)],
        ),
        ({"has_signed_scores": True}, {1: (-5, None), 2: (-5, -9), 3: (-1, 2)}, [(3, 1), (2, -14), (1, -5)]),
    ],
)
def test_a_case_without_a_valid_score_never_helps(game, scores, expected):
    assert standings(scores, **game) == expected


def test_the_rule_the_intervals_and_a_baseline_agree_with_the_ranks():
    format = Marathon(system=5, rank_by="score")
    field = field_of(3, lower_is_better=True)
    results = played({1: (1, 1, 1, 1, -1), 2: (50,) * 5, 3: (7, 8, 9, 7, 8), 9: (20,) * 5})
    rows = format.standings(field, results)
    assert [row.player for row in rows] == [3, 2, 1]
    assert list((-format.noise(field, results).scores).argsort()) == [2, 1, 0]
    baseline = format.baseline_row(field, results, rows, 9)
    assert (baseline.below, baseline.figures["score"]) == (1, 100)
    assert "lowest total score wins. A bot with fewer invalid answers ranks higher" in format.describe(field)


def test_the_worst_cases_are_those_that_cost_the_most_points():
    results = played({1: (1, 900, -1, 5), 2: (10, 1000, 1, 5)})
    setbacks = Marathon(system=4, rank_by="score").setbacks(field_of(2), results, 1)
    assert [each.label for each in setbacks] == ["System 3", "System 2", "System 1"]


@pytest.mark.parametrize(("total", "text"), [(26527700.0, "26,527,700"), (0, "0"), (0.1 + 0.2, "0.3")])
def test_a_total_has_the_decimals_that_it_needs(total, text):
    assert Column("score", "Total score", None).text({"score": total}) == text
