import json
import math
from itertools import chain, repeat

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.monopoly import dice, simulator
from games.monopoly.board import CENTS, DEFAULT, Land, PlayerSetup, Rates, Rules, Scenario
from games.monopoly.parameters import changed
from games.monopoly.rules import GameState
from games.monopoly.summary import summarize
from judge.labs.monopoly.config import ConfigFile
from judge.matches import replays
from tests.support import judge_json, play, verdicts


def finish(game, answers=()):
    """Whatever is not answered is a yes."""
    steps, answers, answer = game.play(), chain(answers, repeat(True)), None
    try:
        while True:
            decision, answer = steps.send(answer), next(answers)
            answer = decision.land if decision.question == "sell" and answer is True else answer
    except StopIteration:
        return game


def duel(cash, lands, **rules):
    """Seat 0 moves one square on to land 0, and seat 1 on to land 8, which nobody can afford."""
    players = (PlayerSetup(cash, 0), PlayerSetup(0, 8), PlayerSetup(0, 0, 1), PlayerSetup(0, 0, 1))
    filled = tuple(lands.get(at, Land("Dear", 10**6)) for at in range(15))
    return Scenario(Rates(0.5, 0.25), players, filled, Rules(1, 1, max_rounds=1, **rules))


def rows_of(board, games=1, seed=1):
    return next(simulator.play_chunks([board], games, seed, keep=True))[2].tolist()


def state(game):
    return [
        *game.cash,
        *game.at,
        *game.playing,
        *(-1 if each is None else each for each in game.owner),
        *game.level,
    ]


SMALL, LARGE = Land("Small", 4, 0), Land("Large", 10, 0, 2, 5)


@pytest.mark.parametrize(
    ("cash", "lands", "after", "owners", "level"),
    [
        (20, {0: Land("Free", 20)}, [0, 0], [0, None, None], 1),
        (24, {0: Land("Free but upgraded", 20, None, 2, 5)}, [24, 0], [None, None, None], 2),
        (11, {0: Land("Own", 20, 0, 2)}, [1, 0], [0, None, None], 3),
        (20, {0: Land("Toll of 20", 20, 1, 2)}, [0, 20], [1, None, None], 2),
        (7, {0: Land("Toll of 10", 20, 1), 1: LARGE, 2: SMALL}, [1, 10], [1, 0, None], 1),
        (1, {0: Land("Toll of 20", 20, 1, 2), 1: LARGE, 2: SMALL}, [0, 20], [1, None, None], 2),
        (10, {0: Land("Toll of 30", 20, 1, 3), 1: LARGE, 2: SMALL}, [0, 10], [1, 1, 1], 3),
    ],
    ids=["buy", "too dear", "upgrade", "toll", "sell the cheapest", "sell in order", "bankrupt"],
)
def test_a_worked_turn(cash, lands, after, owners, level):
    game = finish(GameState(duel(cash, lands), 0))
    assert (game.cash[:2], game.owner[:3], game.level[0]) == ([each * CENTS for each in after], owners, level)
    assert rows_of(game.board)[0][simulator.CASH : simulator.SPENT] == state(game)


def test_players_may_decline_and_choose_what_to_sell():
    assert finish(GameState(duel(20, {0: Land("Free", 20)}), 0), [False]).owner[0] is None
    board = duel(7, {0: Land("Toll of 10", 20, 1), 1: LARGE, 2: SMALL}, sell_order="dearest")
    assert rows_of(board)[0][simulator.CASH : simulator.SPENT] == state(finish(GameState(board, 0), [1]))


@given(
    st.fixed_dictionaries(
        {
            "toll": st.sampled_from([0.13, 0.5, 3]),
            "upgrade": st.sampled_from([0, 0.37]),
            "money2": st.integers(0, 200),
            "price3": st.integers(1, 99),
            "max_step": st.integers(1, 20),
        }
    ),
    st.integers(-(2**63), 2**63 - 1),
)
def test_the_simulator_and_the_rules_agree_on_any_board(changes, seed):
    board = changed(DEFAULT, changes | {"max_rounds": 100})
    for number, row in enumerate(rows_of(board, 2, seed)):
        game = finish(GameState(board, dice.key_of(seed, number)))
        assert (row[simulator.ROUNDS], row[simulator.CASH : simulator.SPENT]) == (game.round, state(game))


def test_bots_that_always_say_yes_play_the_simulators_games(arena):
    result = play(arena, "monopoly", *["house:eager"] * 4, seed=7, deals=20, rotate=False, max_rounds=10_000)
    frames = replays.watch(replays.unpack(result.replay)).frames
    ends = [(frames[at - 1][0], *frame["winners"]) for at, frame in enumerate(frames) if "winners" in frame]
    assert ends == [tuple(row[:2]) for row in rows_of(DEFAULT, 20, 7)]
    assert play(arena, "monopoly", *["house:eager"] * 4).scores == (5, 5, 5, 5)


def test_a_bot_that_fails_is_not_asked_again_in_that_game(arena):
    result = play(
        arena, "monopoly", ("a.js", "function think() { return 'yes'; }"), *["house:eager"] * 3, deals=1
    )
    assert (verdicts(result), result.scores[0]) == (["invalid_move"] * 4, 0)


def simulate(board, games=20_000, jobs=None):
    return summarize(board, simulator.simulate([board], games, 1, jobs)[0])


def test_the_number_of_cores_changes_no_digit():
    assert simulate(DEFAULT, jobs=1) == simulate(DEFAULT, jobs=5)


def test_the_parameters_that_the_original_left_fixed():
    together = changed(DEFAULT, {f"start{seat}": 0 for seat in range(1, 5)})
    fixed, backwards, by_lot = (
        simulate(changed(together, {"turn_order": order})) for order in ("fixed", "reversed", "random")
    )
    assert fixed.win_rate[0] - fixed.win_rate[3] > 0.05 < backwards.win_rate[3] - backwards.win_rate[0]
    assert by_lot.spreads.win_rate < 0.02
    assert simulate(changed(together, {"turn_order": "rotating"}), 100) != simulate(together, 100)
    assert set(simulate(changed(DEFAULT, {"upgrade_chance": 0, "max_rounds": 50}), 100).mean_level) == {1}
    idle = simulate(changed(DEFAULT, {"buy_chance": 0, "max_rounds": 50}), 100)
    assert (idle.unfinished, idle.rounds_mean, idle.win_rate) == (100, 50, [0] * 4)


@pytest.mark.parametrize("name", ["default", "unbalanced", "auto_balanced"])
def test_a_scenario_agrees_with_the_reference(reference_data, name):
    scenario = json.loads((reference_data / "monopoly" / "reference.json").read_text())["scenarios"][name]
    expected = scenario["reimplementation"] | scenario["reimplementation_with_lands_sold_in_order"]
    found = msgspec.to_builtins(
        simulate(ConfigFile((reference_data / "monopoly" / f"{name}.ini").read_text()).board, 200_000)
    )
    error = 4 * math.sqrt(1 / 200_000 + 1 / expected["games"])
    assert found["rounds_mean"] == pytest.approx(expected["rounds_mean"], abs=error * expected["rounds_sd"])
    for key in ("win_rate", "no_income_rate", "bankruptcies_per_game"):
        assert found[key] == pytest.approx(expected[key], abs=0.55 * error)


def test_fairness_finds_a_favoured_seat_and_no_other():
    unfair = judge_json(
        "fairness",
        "monopoly",
        "house:eager",
        "--set",
        "rotate=false",
        "--set",
        "cash=[100,100,400,100]",
        "--rounds",
        10,
        "--seed",
        1,
    )
    assert [row["low"] > 0 for row in unfair["seats"]] == [False, False, True, False]
    assert judge_json("fairness", "duragonball", "--rounds", 20, "--set", "rounds=1", "--seed", 1)["fair"]
