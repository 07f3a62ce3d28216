"""`judge marathon` is a report on the same tournament that `judge tournament` plays."""

import pytest

from tests.support import judge_json


def test_a_marathon_on_a_tournaments_seeds_has_its_standings_and_its_worst_cases():
    bots = ("snake", "house:random", "house:spiral")
    general = judge_json("tournament", *bots, "--format", "marathon", "--option", "system=3", "--seed", 5)
    seeds = [str(each["seed"]) for each in general["worst"]]
    assert len(seeds) == 3

    report = judge_json("marathon", *bots, "--seeds", ",".join(reversed(seeds)))
    assert (report["standings"], report["worst"]) == (general["standings"], general["worst"])
    shares = {str(case["seed"]): case["relative"] for case in report["cases"] if case["bot"] == "random"}
    assert [shares[seed] for seed in seeds] == sorted(shares.values())
    (own,) = (row for row in report["standings"] if row["bot"] == "random")
    assert own["score"] == pytest.approx(sum(shares.values()) / 3, abs=0.001)
