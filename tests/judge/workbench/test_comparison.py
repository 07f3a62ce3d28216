"""The sequential test, on simulated games whose true effect is known."""

from collections import Counter
from functools import partial
from random import Random

import pytest

from judge.matches.values import derive_seed
from judge.workbench.comparison import NEW, OLD, Comparison, GameResult
from judge.workbench.evidence import Evidence
from tests.support import judge, judge_json
from tests.world import always, charges_to, drops_rounds

RUNS = 400
# Each is a round's values with their chances. A third item says that its games always take the same course.
EVEN = {
    "coin tosses": [(1, 0.25), (0, 0.5), (-1, 0.25)],
    "all or nothing": [(1, 0.5), (-1, 0.5)],
    "small gains and a rare failure": [(0.05, 20 / 21), (-1, 1 / 21)],
    "mostly the same narrow win": [(0.25, 0.8, "same"), (-1, 0.2)],
}
UNEVEN = {
    "winning 55 to 45": [(1, 0.55**2), (0, 2 * 0.55 * 0.45), (-1, 0.45**2)],
    "mostly the same draw": [(0, 0.9, "same"), (1, 0.1)],
}


def simulate(outcomes, seed, max_rounds=1000):
    evidence, random = Evidence(0.1, seatings=1), Random(seed)
    for number, outcome in enumerate(random.choices(outcomes, [each[1] for each in outcomes], k=max_rounds)):
        evidence.add("seating", outcome[2:] or number, outcome[0])
        if evidence.verdict != "undecided":
            break
    return evidence.finding()


@pytest.mark.parametrize("outcomes", EVEN.values(), ids=EVEN)
def test_equal_bots_are_told_apart_at_most_one_time_in_twenty(outcomes):
    findings = [simulate(outcomes, seed, max_rounds=400) for seed in range(RUNS)]
    assert sum(each.verdict in ("better", "worse") for each in findings) <= 0.05 * RUNS
    assert sum(not each.low <= 0 <= each.high for each in findings) <= 0.05 * RUNS


@pytest.mark.parametrize("outcomes", UNEVEN.values(), ids=UNEVEN)
def test_an_effect_of_the_margin_is_nearly_always_found(outcomes):
    verdicts = Counter(simulate(outcomes, seed, max_rounds=2000).verdict for seed in range(RUNS // 2))
    assert verdicts["same"] + verdicts["worse"] <= 0.05 * RUNS // 2
    assert verdicts["better"] >= 0.9 * RUNS // 2


def test_it_stops_sooner_the_clearer_the_answer():
    chances = (1.0, 0.8, 0.6)
    games = [
        sum(simulate([(1, chance), (-1, 1 - chance)], seed).games for seed in range(30)) / 30
        for chance in chances
    ]
    assert games[0] < 20 < games[1] < 100 < games[2] < 800


@pytest.mark.parametrize(("seats", "field"), [(1, 0), (2, 0), (2, 3), (4, 0), (6, 2)])
def test_both_versions_get_the_same_seeds_and_seats(seats, field):
    comparison = Comparison(seats, field, partial(derive_seed, b""), 400)
    fixtures = list(comparison.unplayed({}))
    for first, second in zip(fixtures[::2], fixtures[1::2], strict=True):
        assert comparison.seed_of(first) == comparison.seed_of(second)
        assert first.players.index(NEW) == second.players.index(OLD)
        assert [each for each in first.players if each > OLD] == [
            each for each in second.players if each > OLD
        ]
    assert len(set(map(comparison.seed_of, fixtures))) == 200
    assert {each.players.index(NEW) for each in fixtures if NEW in each.players} == set(range(seats))


def test_a_seats_advantage_cancels_out():
    comparison = Comparison(2, 0, partial(derive_seed, b""), 400)
    first_seat_wins = {game: GameResult((1, 0), (1, 2), str(game)) for game in range(400)}
    assert comparison.finding(first_seat_wins).verdict == "same"


@pytest.mark.parametrize(
    ("new", "old", "lower", "effect"), [(50, 100, False, -0.5), (50, 100, True, 0.5), (-1, 9, True, -1)]
)
def test_alone_the_effect_is_the_share_of_the_better_score(new, old, lower, effect):
    comparison = Comparison(1, 0, partial(derive_seed, b""), 100, lower_is_better=lower)
    played = {game: GameResult(((new, old)[game % 2],), (1,), str(game)) for game in range(100)}
    assert comparison.finding(played).effect == effect


def test_deterministic_bots_count_each_game_once(tmp_path):
    for name, text in (("new", charges_to(2)), ("old", always("charge")), ("rival", always("attack"))):
        (tmp_path / f"{name}.js").write_text(text)
    found = judge_json("compare", "duragonball", "new.js", "old.js", cwd=tmp_path)
    assert (found["verdict"], found["deterministic"], found["games"]) == ("better", True, 2)
    assert found["low"] == found["high"] == 1
    words = judge("compare", "duragonball", "new.js", "old.js", "--against", "rival.js", cwd=tmp_path).stdout
    assert "only 4 of the" in words


def test_the_number_of_jobs_changes_nothing_and_a_limit_leaves_it_undecided():
    command = ("compare", "duragonball", "house:gambler", "house:random", "--seed", 3, "--max-games", 8)
    one, two = (judge_json(*command, "--jobs", jobs) for jobs in (1, 2))
    assert one == two
    assert (one["verdict"], one["games"]) == ("undecided", 8)


def test_a_program_is_the_same_as_itself():
    assert judge_json("compare", "snake", "house:random", "house:random")["verdict"] == "same"


# Each gives the score of a bot that is alone, and has the same mean whatever it is given.
SCORES = {
    "even": lambda random, _: random.randrange(100),
    "steady against streaky": lambda random, is_new: 50 if is_new else random.choice((10, 90)),
    "small gains and a rare failure": lambda random, is_new: 100 * (random.random() > 0.05) if is_new else 95,
    "a long tail": lambda random, _: random.lognormvariate(0, 1.5),
    "a long tail against none": lambda random, is_new: random.expovariate(1) if is_new else 1,
}


def by_score(score_of, seed, games):
    random, comparison = Random(seed), Comparison(1, 0, lambda *_: 0, games, by="score")
    return comparison.finding(
        {game: GameResult((score_of(random, game % 2 == 0),), (1,), str(game)) for game in range(games)}
    )


@pytest.mark.parametrize("score_of", SCORES.values(), ids=SCORES)
def test_equal_scores_are_told_apart_at_most_one_time_in_twenty(score_of):
    findings = [by_score(score_of, seed, 400) for seed in range(RUNS // 2)]
    assert sum(each.verdict in ("better", "worse") for each in findings) <= 0.05 * RUNS // 2
    assert sum(not each.score_low <= 0 <= each.score_high for each in findings) <= 0.05 * RUNS // 2


def test_a_gain_in_score_is_found_and_lies_in_its_interval():
    findings = [
        by_score(lambda random, is_new: random.randrange(90) + 10 * is_new, x, 1000) for x in range(100)
    ]
    assert sum(each.verdict == "better" for each in findings) >= 95
    assert sum(each.score_low <= 10 <= each.score_high for each in findings) >= 95


@pytest.mark.parametrize("noise", ["", "Math.random() < 0.02 ? 'block' :"], ids=["deterministic", "random"])
def test_bots_that_win_the_same_matches_but_not_the_same_rounds_are_told_apart(tmp_path, noise):
    for name, text in (("sound", drops_rounds(0, noise)), ("buggy", drops_rounds(3, noise))):
        (tmp_path / f"{name}.js").write_text(text)
    command = ("compare", "duragonball", "sound.js", "buggy.js", "--against", "house:charger", "--seed", 1)
    found = judge_json(*command, cwd=tmp_path)
    assert (found["verdict"], found["effect"], found["score_verdict"]) == ("same", 0, "better")
    assert 0 < found["score_low"] <= found["score_difference"] == 3 <= found["score_high"]
    assert "but sound scores clearly better than buggy" in judge(*command, cwd=tmp_path).stdout
    assert judge_json(*command, "--by", "score", cwd=tmp_path)["verdict"] == "better"


def test_faults_are_counted_for_each_version(tmp_path):
    (tmp_path / "flaky.js").write_text(
        "function think(a, b, c, d, e, old) { return old.length ? oops : 'attack' }"
    )
    command = ("compare", "duragonball", "flaky.js", "house:random", "--max-games", 4)
    found = judge_json(*command, cwd=tmp_path)
    assert (found["new_faults"], found["old_faults"]) == (4, 0)
    assert "faults in 4 games of flaky, and in 0 of random" in judge(*command, cwd=tmp_path).stdout
