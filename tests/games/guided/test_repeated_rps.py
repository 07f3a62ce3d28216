import subprocess
import sys

import pyspiel

from games import load_game
from tests.games.guided.positions import positions, watched


def test_the_state_agrees_with_the_engine():
    utilities = pyspiel.load_matrix_game("matrix_rps").row_utilities()
    asked = list(positions("repeated_rps", games=1))
    for engine, seat, state in asked[:20] + asked[20::99] + asked[-2:]:
        throws = [engine.history()[0::2], engine.history()[1::2]]
        assert (state["round"], state["rounds"]) == (len(throws[0]), 1000)
        assert state["throws"] == ["".join("RPS"[action] for action in own) for own in throws]
        assert state["counts"] == [[own.count(action) for action in range(3)] for own in throws]
        assert state["last_move"] == (engine.history()[-2:] or None)
        results = [utilities[first][second] for first, second in zip(*throws, strict=True)]
        assert state["wins"] == [results.count(1), results.count(-1)]
        assert state["wins"][seat] - state["wins"][1 - seat] == engine.returns()[seat]
        for move in state["moves"]:
            name = engine.action_to_string(seat, move["action"])
            assert (move["name"], move["letter"]) == (name, name[0])
            results = [utilities[move["action"]][theirs] for theirs in throws[1 - seat]]
            assert (move["would_win"], move["would_lose"]) == (results.count(1), results.count(-1))
    assert asked[-1].state["round"] == 1000


def test_the_rounds_and_the_result_are_told_in_words():
    frames = watched("repeated_rps", choose=lambda turn, chance: turn["seat"])[None]
    assert frames[1]["caption"] == "Round 1: {1} wins with paper."
    assert frames[-1]["caption"] == "{1} wins by 1000 rounds to 0."


def test_a_house_bot_does_not_throw_the_same_in_every_match():
    """Each run is a new process, as in a match, in which the generator starts afresh."""
    bot = load_game("openspiel.repeated_rps").house_bot_text("r226bot")
    first_throws = """
import sys
random.seed(sys.argv[1])
turn = {"seat": 0, "history": [], "spec": "repeated_game(stage_game=matrix_rps(),num_repetitions=1000)"}
for _ in range(40):
    turn["history"].append([think(turn), 0])
print(turn["history"])
"""
    command = [sys.executable, "-c", bot + first_throws]
    assert subprocess.check_output([*command, "1"]) != subprocess.check_output([*command, "2"])
