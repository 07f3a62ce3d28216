from functools import cache

import pyspiel
import pytest

from games import load_game
from tests.games.guided.positions import positions, watched

SEATS = {".": None, "b": 0, "w": 1}


def board_of(engine):
    return [[SEATS[sign] for sign in row] for row in str(engine).split()[1:]]


@cache
def windows_through(point, length, size, wraps):
    found = []
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        for first in range(1 - length, 1):
            cells = [
                (point[0] + step * down, point[1] + step * right) for step in range(first, first + length)
            ]
            if wraps or all(0 <= at < size for cell in cells for at in cell):
                found.append({(row % size, column % size) for row, column in cells} - {point})
    return found


def longest(state, seat, point):
    return max(
        length
        for length in range(1, state["in_a_row"] + 1)
        for window in windows_through(point, length, state["size"], state["wraps"])
        if all(state["board"][row][column] == seat for row, column in window)
    )


@pytest.mark.parametrize(
    ("parameters", "games"),
    [
        ({}, 1),
        ({"size": 5, "connect": 4, "anti": True}, 5),
        ({"size": 6, "wrap": True}, 5),
        ({"size": 3, "wrap": True}, 5),
    ],
)
def test_the_state_agrees_with_the_engine(parameters, games):
    for engine, seat, state in positions("gomoku", parameters, games=games):
        assert state["board"] == board_of(engine)
        history = engine.history()
        assert state["last_move"] == (list(divmod(history[-1], state["size"])) if history else None)
        for move in state["moves"][:: 1 if parameters else 20]:
            child = engine.child(move["action"])
            point = move["row"], move["column"]
            assert engine.action_to_string(move["action"]) == "{},{}".format(*point)
            assert move["own_line"] == longest(state, seat, point)
            assert move["opponent_line"] == longest(state, 1 - seat, point)
            assert child.returns()[seat] == (
                state["line_score"] if move["own_line"] == state["in_a_row"] else 0
            )


def test_a_line_of_six_wins():
    engine = pyspiel.load_game("gomoku").new_initial_state()
    for action in (0, 100, 1, 102, 2, 104, 4, 106, 5, 108, 3):
        engine.apply_action(action)
    assert engine.returns() == [1, -1]


def test_the_stones_of_a_line_that_wraps_are_marked():
    for seed in range(5):
        ending = watched("gomoku", {"size": 6, "connect": 4, "wrap": True}, seed=seed)["all"][-1]
        signs = [ending["grid"][row][column] for row, column in ending["last"]]
        assert len(signs) >= 4 and set(signs) == {"x" if ending["caption"].startswith("{0}") else "o"}


def test_three_dimensions_are_not_guided():
    assert not load_game("openspiel.gomoku").under({"parameters": {"dims": 3, "size": 5}}).is_guided
