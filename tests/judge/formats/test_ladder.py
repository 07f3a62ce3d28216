"""The formats `ladder` and `gauntlet`, on simulated results."""

import statistics
from collections import Counter
from functools import partial
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

from judge.formats import Field, Fixture, Score, read_format
from judge.formats.gauntlet import Gauntlet
from judge.formats.ladder import FAR_AHEAD, STILL_NEW, RatingLadder
from judge.formats.rating.bradley_terry import as_margin
from judge.formats.rating.history import ResultHistory
from judge.formats.values import Focus
from judge.matches.values import derive_seed

WIN = Score((1, 0), (1, 2))


def field_of(players, entrants=None, **more):
    players = tuple(players)
    owners = {player: player for player in (*players, *more.get("fillers", ()), *more.get("baselines", ()))}
    seed = partial(derive_seed, b"a secret")
    return Field(players=players, entrants=owners | (entrants or {}), seeding=players, seed=seed, **more)


def open_field(players, **more):
    return field_of(players, locked=False, history=ResultHistory(), **more)


def outcome(fixture, elo, random):
    """A finishing order in which each pair's odds are those of its ratings."""
    showings = [elo[each] / 173.7 - np.log(-np.log(random.random())) for each in fixture.players]
    return Score(tuple(showings), tuple(1 + sum(other > own for other in showings) for own in showings))


def play(format, field, elo, results=None, seed=1):
    """Plays until nothing is lacking. Returns all results, and this call's fixtures in order."""
    results = dict(results or {})
    random = Random(seed)
    played = []
    while fixtures := list(format.fixtures(field, results)):
        for fixture in fixtures:
            assert fixture not in results
            results[fixture] = outcome(fixture, elo, random)
            if field.history is not None:
                field.history.add(fixture, results[fixture])
        played += fixtures
    return results, played


def games_of(fixtures):
    return Counter(player for fixture in fixtures for player in fixture.players)


@pytest.fixture(scope="module")
def settled():
    """Sixty bots from 0 to 1,180 Elo, each with its first games played. Bot 60 is yet to come."""
    elo = [20 * each for each in range(60)] + [900]
    results, _ = play(RatingLadder(), open_field(range(60)), elo)
    return elo, results


def test_a_new_version_plays_near_ratings_until_its_interval_is_narrow(settled):
    elo, results = settled
    field = field_of(range(61), locked=False, history=ResultHistory(results.items()))
    _, played = play(RatingLadder(), field, elo, results)
    own = [each for each in played if 60 in each.players]
    assert len(own) > 0.9 * len(played) and 80 < len(own) < 130
    gaps = [abs(elo[sum(each.players) - 60] - 900) for each in own[20:]]
    assert statistics.mean(gaps) < 170
    assert abs(sum(each.players[0] == 60 for each in own) - len(own) / 2) <= 4
    rows = {row.player: row for row in RatingLadder().standings(field, {})}
    (information,) = field.history.standing([60]).information
    assert as_margin(1 / information) <= 75 and not rows[60].pending
    assert 75 < rows[60].figures["margin"] < 95  # with the doubt about the scale of so wide and small a field
    assert abs(rows[60].figures["rating"] - rows[45].figures["rating"]) < 150


def test_a_lucky_newcomer_does_not_top_the_board(settled):
    _, results = settled
    lucky = {Fixture((60, 55), f"new.0.{number}"): WIN for number in range(3)}
    rows = RatingLadder().standings(field_of(range(61), locked=False), results | lucky)
    (newcomer,) = (row for row in rows if row.player == 60)
    assert newcomer.figures["rating"] > rows[0].figures["rating"]
    assert newcomer.rank > 5 and newcomer.note == STILL_NEW


def test_the_daily_budget_is_spread_over_the_hours_and_goes_to_close_high_ranks(settled):
    elo, results = settled
    field = field_of(range(60), locked=False, history=ResultHistory(results.items()))
    by_hour = []
    for hour in range(480_000, 480_024):
        results, played = play(RatingLadder(), replace(field, hour=hour), elo, results, seed=hour)
        by_hour.append([each for each in played if each.label.startswith("h")])
    assert [len(each) for each in by_hour] == [5] * 24
    games = games_of(each for hour in by_hour for each in hour)
    assert sum(games[player] for player in range(45, 60)) > 2 * sum(games[player] for player in range(15))


def test_a_bot_with_games_under_way_holds_up_no_other_newcomer(settled):
    _, results = settled
    field = field_of(range(62), locked=False, history=ResultHistory(results.items()))
    waiting = replace(field, unfinished={Fixture((60, 3), "new.0.1")})
    assert all(61 in each.players for each in RatingLadder().fixtures(waiting, {}) if 60 in each.players)
    assert games_of(RatingLadder().fixtures(waiting, {}))[61] >= 4


def test_results_against_replaced_versions_count_and_those_of_struck_ones_do_not():
    results = {Fixture((0, 9), f"new.0.{number}"): WIN for number in range(20)}
    results |= {Fixture((9, 1), f"new.0.{number}"): WIN for number in range(20)}
    field = field_of([1, 0], locked=False)
    first, second = RatingLadder().standings(field, results)
    assert (first.player, first.figures["wins"], second.figures["losses"]) == (0, 20, 20)
    assert {
        row.figures["games"] for row in RatingLadder().standings(replace(field, struck=(9,)), results)
    } == {0}


def test_ratings_that_follow_each_result_stay_with_a_fit_to_them_all(settled):
    _, results = settled
    history = ResultHistory()
    for number, (fixture, score) in enumerate(results.items()):
        history.add(fixture, score)
        if number > len(results) - 100:
            followed = history.standing(range(60))
    shuffled = Random(1).sample(list(results.items()), len(results))
    exact = ResultHistory(shuffled).standing(range(60), is_exact=True)
    assert np.abs(followed.strength - exact.strength).max() * 173.7 < 5
    assert (followed.records == exact.records).all()


@pytest.mark.parametrize("seats", [2, 4])
def test_intervals_hold_about_as_often_as_they_say(seats):
    elo = np.random.default_rng(seats).normal(0, 300, 150)
    field = open_field(range(150), seats=seats)
    play(RatingLadder(margin=100), field, elo)
    rows = RatingLadder(margin=100).standings(field, {})
    assert 0.9 <= statistics.fmean(held_among(rows, elo)) < 1


def two_groups(gap, seed):
    """The truth and the rows of ten bots, and ten more that are `gap` Elo better."""
    elo = np.random.default_rng(seed).normal(0, 100, 20) + np.repeat([0, gap], 10)
    field = open_field(range(20))
    play(RatingLadder(), field, elo, seed=seed)
    return elo, RatingLadder().standings(field, {})


def held_among(rows, elo):
    offset = statistics.fmean(row.figures["rating"] - elo[row.player] for row in rows)
    return [abs(row.figures["rating"] - offset - elo[row.player]) <= row.figures["margin"] for row in rows]


@pytest.mark.parametrize("gap", [500, 800])
def test_intervals_hold_where_few_games_link_two_groups(gap):
    held = []
    for seed in range(20):
        elo, rows = two_groups(gap, seed)
        ends = [0, *(row.rank for row in rows if row.note == FAR_AHEAD), len(rows)]
        for start, end in pairwise(ends):
            held += held_among(rows[start:end], elo)
    assert statistics.fmean(held) > 0.9


def test_a_gap_that_no_result_limits_is_marked_and_intervals_hold_on_each_side():
    held = []
    for seed in range(5):
        elo, rows = two_groups(3000, seed)
        assert [row.rank for row in rows if row.note == FAR_AHEAD] == [10]
        held += held_among(rows[:10], elo) + held_among(rows[10:], elo)
    assert 0.9 <= statistics.fmean(held) < 1


def test_few_games_between_near_ratings_do_not_squeeze_the_scale():
    elo = np.random.default_rng(3).normal(0, 300, 400)
    field = field_of(range(400))
    results, _ = play(RatingLadder(games=16), field, elo)
    rows = RatingLadder(games=16).standings(field, results)
    offset = statistics.fmean(row.figures["rating"] - elo[row.player] for row in rows)
    assert abs(statistics.fmean(row.figures["rating"] - offset - elo[row.player] for row in rows[:40])) < 50


def test_an_entrants_bots_never_meet_and_only_the_best_is_ranked():
    field = open_field(range(5), entrants={0: 7, 1: 7, 2: 7, 3: 8, 4: 8})
    format = RatingLadder(bots=3, margin=150)
    _, played = play(format, field, [0, 900, 0, 400, 0])
    assert all(field.entrants[each.players[0]] != field.entrants[each.players[1]] for each in played)
    assert [(row.rank, row.player) for row in format.standings(field, {})] == [(1, 1), (2, 3)]
    assert [each["player"] for each in format.details(field, {})["bots"]] == [0, 1, 2, 3, 4]


def test_house_bots_fill_empty_seats_and_a_lone_entrant_waits():
    field = open_field(range(2), seats=4, fillers=(7, 8, 9))
    _, played = play(RatingLadder(margin=200), field, {0: 0, 1: 100, 7: -500, 8: -500})
    assert {frozenset(each.players) for each in played} == {frozenset([0, 1, 7, 8])}
    assert play(RatingLadder(), open_field([0]), [0])[1] == []
    assert RatingLadder().standings(open_field([0]), {})[0].figures["margin"] == 0


def test_the_deciding_rounds_find_the_top_and_go_only_by_their_results():
    elo = [10 * each for each in range(95)] + [1200, 1400, 1600, 1800, 2000]
    field = field_of(range(100))
    format = RatingLadder(top=3)
    results, played = play(format, field, elo)
    assert len(played) == format.match_count(field) == 1900
    assert [row.player for row in format.standings(field, results)[:4]] == [99, 98, 97, 96]
    assert min(games_of(played).values()) >= 7 and games_of(played)[97] > 100
    for count in (1, 150, 1234):
        so_far = {each: results[each] for each in reversed(played[:count])}
        assert list(format.fixtures(field, so_far)) == played[count : count // 100 * 100 + 100]
    _, more = play(RatingLadder(top=3, games=40), field, elo, results)
    assert len(more) == 100
    assert all(map(format.counts(field, None), played)) and not any(map(format.counts(field, None), more))


def test_with_one_seat_a_ladder_is_a_marathon():
    assert read_format("ladder", {}, range(1, 2)).name == "marathon"


def test_a_gauntlet_stops_each_bot_at_the_first_baseline_that_it_does_not_beat():
    elo = {0: -3000, 1: 3000, 2: 9000, 3: 5850, 10: 0, 11: 6000}
    field = field_of(range(4), baselines=(10, 11))
    format = Gauntlet(games=40)
    results, played = play(format, field, elo)
    assert games_of(played) == {0: 40, 1: 80, 2: 80, 3: 80, 10: 160, 11: 120}
    rows = format.standings(field, results)
    assert [(row.player, row.figures["points"]) for row in rows] == [(2, 2), (3, 1), (1, 1), (0, 0)]
    upcoming = {each["player"]: each for each in format.details(field, results)["next"]}
    assert upcoming[1] == {"player": 1, "baseline": 11, "record": [0, 0, 40], "wins_short": 21}
    assert upcoming[3]["wins_short"] == 21 - upcoming[3]["record"][0] and 2 not in upcoming
    assert [format.baseline_row(field, results, rows, each).below for each in (10, 11)] == [3, 1]
    alone = replace(field, players=(3,))
    assert format.standings(alone, results)[0].figures == rows[1].figures


def test_a_gauntlets_deciding_games_have_the_same_luck_for_everyone():
    field = field_of(range(2), baselines=(10,), fillers=(20, 21), seats=3)

    def seeds(field, player):
        fixtures = [each for each in Gauntlet(games=6).fixtures(field, {}) if player in each.players]
        assert Counter(each.players.index(player) for each in fixtures) == {0: 2, 1: 2, 2: 2}
        return [Gauntlet().seed_of(field, each) for each in fixtures]

    assert seeds(field, 0) == seeds(field, 1)
    assert not set(seeds(replace(field, locked=False), 0)) & set(seeds(replace(field, locked=False), 1))


def test_few_games_are_spent_on_results_that_are_foregone():
    elo = [-3000, 0, 20, 40, 3000]
    field = open_field(range(5))
    results, played = play(RatingLadder(), field, elo)
    for hour in range(240):
        results, more = play(RatingLadder(), replace(field, hour=hour), elo, results, seed=hour)
        played += more
    games = games_of(played)
    assert max(games[0], games[4]) < min(games[1], games[2], games[3]) / 4


def test_a_version_in_focus_plays_every_game_and_meets_the_best_or_those_named(settled):
    _, results = settled
    history = ResultHistory(results.items())
    field = field_of(range(61), locked=False, history=history)
    best = RatingLadder().standings(field, {})[0].player
    games = games_of(RatingLadder().matches_of(field, history, Focus(60), 8, True))
    assert (games[60], games[best], games.total()) == (8, 4, 16)
    named = games_of(RatingLadder().matches_of(field, history, Focus(60, (3, 7)), 8, True))
    assert named == {60: 8, 3: 4, 7: 4}
