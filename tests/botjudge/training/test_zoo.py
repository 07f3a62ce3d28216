"""`botjudge.pettingzoo_env`, held to PettingZoo's own tests."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import botjudge
from botjudge import InputError, pettingzoo_env

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")  # advice, such as against masks

SQUARES = [f"{column}{row}" for column in "abcd" for row in "1234"]
GAMES = {
    "openspiel.connect_four": {},
    "openspiel.goofspiel": {},
    "openspiel.leduc_poker": {"seats": 3},
    "openspiel.blackjack": {},
    "openspiel.pig": {"settings": {"parameters": {"winscore": 10}}},
    "duragonball": {"settings": {"rounds": 1}, "observe": lambda *given: given[:4]},
    "monopoly": {
        "settings": {"deals": 1, "max_rounds": 10},
        "observe": lambda question, land, state: state["cash"],
        "moves": [True, False, *range(15)],
    },
    "reversi": {"settings": {"size": 4}, "observe": lambda text: ["black" in text, 1], "moves": SQUARES},
}


@pytest.mark.parametrize("game", GAMES)
def test_it_passes_pettingzoos_tests(game):
    make = partial(pettingzoo_env, game, **GAMES[game])
    api_test(make(), num_cycles=100)
    seed_test(make, num_cycles=100)


@pytest.mark.parametrize("game", ["openspiel.connect_four", "openspiel.goofspiel", "openspiel.leduc_poker"])
def test_a_bot_that_takes_the_observer_along_plays_the_episodes_match(tmp_path, game):
    zoo = pettingzoo_env(game)
    (tmp_path / "observer.py").write_text(zoo.observer_source)
    (tmp_path / "main.py").write_text(
        "import observer\ndef think(turn):\n    numbers = observer.observe(turn)\n"
        "    print(total := sum(numbers.nonzero()[0].tolist()))\n"
        '    return turn["actions"][total % len(turn["actions"])]\n'
    )
    match = botjudge.play(game, [tmp_path, tmp_path], 9, {"games": 1})
    zoo.reset(seed=9)
    totals, rewards = {agent: [] for agent in zoo.agents}, {}
    for agent in zoo.agent_iter():
        seen, rewards[agent], is_over, _, _ = zoo.last()
        legal, total = seen["action_mask"].nonzero()[0], int(seen["observation"].nonzero()[0].sum())
        totals[agent] += [] if is_over else [str(total)]
        zoo.step(None if is_over else legal[total % len(legal)])
    assert [(rewards[agent], totals[agent]) for agent in zoo.possible_agents] == [
        (seat.score, seat.log.split()) for seat in match.seats
    ]


def test_a_forbidden_action_loses_as_in_a_match_and_what_is_no_action_is_refused():
    zoo = pettingzoo_env("openspiel.tic_tac_toe")
    zoo.reset()
    for wrong in (9, -1, None, 1.5):
        with pytest.raises(InputError, match="from 0 to 8"):
            zoo.step(wrong)
    zoo.step(np.array(4))
    assert zoo.observe("player_1")["action_mask"].tolist() == [1, 1, 1, 1, 0, 1, 1, 1, 1]
    zoo.step(4)
    assert zoo.rewards == {"player_0": 1, "player_1": -1}


def test_a_seed_repeats_the_later_episodes_too_and_they_differ():
    def deals():
        zoo.reset(seed=3)
        return [zoo.reset() or zoo.last()[0]["observation"].tobytes() for _ in range(10)]

    zoo = pettingzoo_env("openspiel.leduc_poker")
    assert deals() == deals() and len(set(deals())) > 1


@pytest.mark.parametrize(
    ("game", "given", "words"),
    [
        ("duragonball", {}, "Give `observe`"),
        ("monopoly", {"observe": lambda *_: [1]}, "Give one as `moves`"),
        ("duragonball", {"observe": lambda *_: [1], "moves": ["block", "block"]}, "once"),
        ("duragonball", {"observe": lambda *_: [1], "moves": ["dance"]}, "none of this turn's"),
        ("duragonball", {"observe": lambda *given: [1] * (1 + len(given[4]))}, "one shape"),
    ],
)
def test_what_is_missing_or_wrong_is_named(game, given, words):
    with pytest.raises(InputError, match=words):
        zoo = pettingzoo_env(game, **given)
        zoo.reset()
        zoo.step(0)
        zoo.step(0)


def test_nothing_else_needs_pettingzoo_and_its_absence_is_explained():
    script = """import sys
sys.modules["pettingzoo"] = sys.modules["gymnasium"] = None
from botjudge import *
env("duragonball")
try: pettingzoo_env("duragonball")
except InputError as error: print(error)"""
    assert "pip install pettingzoo" in subprocess.check_output([sys.executable, "-c", script], text=True)
