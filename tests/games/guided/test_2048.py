import re

import pyspiel
import pytest

from games import load_game
from tests.games.guided.positions import positions, watched


def board_of(engine):
    return [[int(tile) for tile in row.split()] for row in str(engine).splitlines()]


@pytest.mark.parametrize("parameters", [{}, {"max_tile": 32}, {"max_tile": 10}])
def test_the_state_agrees_with_the_engine(parameters):
    for engine, _, state in positions("2048", parameters, games=4):
        assert (state["board"], state["score"]) == (board_of(engine), engine.returns()[0])
        assert state["goal"] == engine.get_game().get_parameters()["max_tile"]
        steps = [engine.action_to_string(step.player, step.action) for step in engine.full_history()[-2:]]
        assert state["last_move"] == next((step.lower() for step in steps if "added" not in step), None)
        if "added" in steps[-1]:
            row, column = state["new_tile"]
            assert steps[-1] == f"{state['board'][row][column]} added to row {row + 1}, column {column + 1}"
        else:
            assert state["new_tile"] is None
        has_goal = any(state["goal"] in row for row in state["board"])
        is_full = not any(0 in row for row in state["board"])
        if has_goal or state["moves_left"] == 0:
            assert engine.is_terminal()
        elif not is_full:
            assert not engine.is_terminal()
        for move in state["moves"]:
            child = engine.child(move["action"])
            assert move["name"] == engine.action_to_string(move["action"]).lower()
            assert state["board"] != move["board"] == board_of(child)
            assert move["points"] == child.returns()[0] - state["score"]
            assert move["empty_cells"] == str(child).split().count("0")


def test_the_pages_rows_slide_as_in_the_engine():
    examples = re.findall(r"\| `([\d ]+)` \| `([\d ]+)` \| (\d+) \|", load_game("openspiel.2048").rule_page())
    assert len(examples) == 5
    slid = {}
    for engine, _, state in positions("2048", games=60):
        if "left" in [move["name"] for move in state["moves"]]:
            for before, after in zip(state["board"], board_of(engine.child(3)), strict=True):
                slid[" ".join(map(str, before))] = " ".join(map(str, after))
    assert [slid[before] for before, _, _ in examples] == [after for _, after, _ in examples]


def test_a_new_tile_is_a_two_nine_times_in_ten_and_anywhere():
    outcomes = pyspiel.load_game("2048").new_initial_state().chance_outcomes()
    assert [share for _, share in outcomes] == pytest.approx([0.9 / 16, 0.1 / 16] * 16)


def test_each_move_is_one_frame_and_has_its_arrow():
    arrows = {"up": "↑", "right": "→", "down": "↓", "left": "←"}
    asked = []

    def check(table, ask):
        asked.append(ask)
        for choice in ask.choices():
            row, column = map(int, choice.cells[0].split(","))
            assert table.frames[0][-1]["grid"][row][column] == arrows[choice.label]

    _, *moves, _ = watched("2048", on_ask=check)["all"]
    assert len(moves) == len(asked) and all("slides" in frame["caption"] for frame in moves)
