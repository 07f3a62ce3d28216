from itertools import pairwise

import pyspiel
import pytest

from games import load_game
from games.openspiel.guided.hex import winning_chain
from tests.games.guided.positions import positions

SEATS = {".": None, **dict.fromkeys("xXyz", 0), **dict.fromkeys("oOpq", 1)}


def board_of(engine):
    return [[SEATS[sign] for sign in row.split()] for row in str(engine).splitlines()]


def swap_or_any(turn, chance):
    return turn["actions"][-1] if "swap" in turn["names"] else chance.choice(turn["actions"])


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"board_size": 5, "swap": True},
        {"num_rows": 3, "num_cols": 6, "string_rep": "explicit"},
        {"board_size": 4, "num_rows": 6, "swap": True},
    ],
)
def test_the_state_agrees_with_the_engine(parameters):
    for engine, seat, state in positions("hex", parameters, games=4 if parameters else 1, choose=swap_or_any):
        assert state["board"] == board_of(engine)
        assert (state["rows"], state["columns"]) == (len(state["board"]), len(state["board"][0]))
        if engine.history():
            row, column = state["last_move"]
            assert state["board"][row][column] == engine.full_history()[-1].player
        for move in state["moves"][-12:]:
            assert board_of(engine.child(move["action"]))[move["row"]][move["column"]] == seat
            assert move["is_swap"] == (engine.action_to_string(move["action"]) == "swap")
            if "string_rep" not in parameters:
                assert move["name"].lower() == engine.action_to_string(move["action"])


def test_a_game_ends_with_a_chain_of_the_winners_between_its_sides():
    for engine, _, state in positions("hex", {"num_rows": 4, "num_cols": 5}, games=30):
        chain = winning_chain(state["board"])
        assert bool(chain) == engine.is_terminal()
        if chain:
            winner = engine.returns().index(1)
            assert {state["board"][row][column] for row, column in chain} == {winner}
            assert (chain[0][winner], chain[-1][winner]) == (0, [3, 4][winner])
            assert all(abs(b[0] - a[0] + b[1] - a[1]) <= 1 for a, b in pairwise(chain))


def test_the_swap_mirrors_the_first_stone():
    engine = pyspiel.load_game("hex(board_size=3,swap=True)").new_initial_state().child(1).child(9)
    assert board_of(engine) == [[None] * 3, [1, None, None], [None] * 3]
    assert engine.current_player() == 0


def test_the_page_has_the_true_size():
    page = load_game("openspiel.hex").rule_page({"parameters": {"board_size": 7}})
    assert "**7 rows** of **7 cells**" in page and "= `11`" not in page
