"""Rank intervals, on simulated contests whose true order is known."""

from random import Random

import pytest

from games import load_game
from judge.formats import Roll, Score, read_format
from judge.formats.noise import SETTLED_LEAD


def duel(strengths):
    def play(random, players):
        first, second = (strengths[each] for each in players)
        return Score((0, 0), (1, 2) if random.random() < first / (first + second) else (2, 1))

    return play


def table(strengths):
    def play(random, players):
        times = [random.expovariate(strengths[each]) for each in players]
        return Score((0,) * len(times), tuple(1 + sorted(times).index(each) for each in times))

    return play


def case(strengths):
    return lambda random, players: Score((10 + strengths[players[0]] + 8 * random.random(),), (1,))


def board(game, name, options, play, size, seed):
    """The players from the first down, with their certainties."""
    game, random = load_game(game), Random(seed)
    format = read_format(name, options, game.seats)
    field = format.field(game, Roll.of_size(size), lambda *labels: 1)
    results = {fixture: play(random, fixture.players) for fixture in format.fixtures(field, {})}
    order = [row.player for row in format.standings(field, results)]
    return list(zip(order, format.noise(field, results).certainties(order), strict=True))


CONTESTS = [
    ("duragonball", "league", {"legs": 1}, duel),
    ("duragonball", "league", {"legs": 4}, duel),
    ("monopoly", "tables", {"games": 24}, table),
    ("snake", "marathon", {"system": 20}, case),
]


@pytest.mark.parametrize(("game", "name", "options", "kind"), CONTESTS)
def test_intervals_hold_the_true_rank_and_still_say_something(game, name, options, kind):
    strengths = [1.3**-player * 8 for player in range(12)]
    lines = [line for seed in range(60) for line in board(game, name, options, kind(strengths), 12, seed)]
    assert sum(each.best <= player + 1 <= each.worst for player, each in lines) >= 0.93 * len(lines)
    assert sum(each.worst - each.best for _, each in lines) / len(lines) < 8


@pytest.mark.parametrize(("game", "name", "options", "kind"), CONTESTS)
@pytest.mark.parametrize("size", [4, 8])
def test_a_boundary_among_equals_is_seldom_called_clear(game, name, options, kind, size):
    leads = [board(game, name, options, kind([1] * size), size, seed)[0][1].lead for seed in range(100)]
    assert sum(lead >= SETTLED_LEAD for lead in leads) <= 6


def test_bots_that_always_play_the_same_game_have_sure_ranks():
    def stronger_wins(random, players):
        return Score((0, 0), (1, 2) if players[0] < players[1] else (2, 1))

    lines = board("duragonball", "league", {}, stronger_wins, 30, 0)
    assert all(each.best == each.worst and each.lead >= SETTLED_LEAD for _, each in lines)


def test_four_times_the_legs_give_twice_the_lead():
    """Which is what the desk's estimate of the legs needed rests on."""
    leads = [
        sum(
            board("duragonball", "league", {"legs": legs}, duel([3, 2]), 2, seed)[0][1].lead
            for seed in range(80)
        )
        for legs in (100, 400)
    ]
    assert leads[1] / leads[0] == pytest.approx(2, rel=0.15)
