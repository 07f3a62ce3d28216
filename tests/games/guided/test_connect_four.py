import pytest

from tests.games.guided.positions import positions, watched

SEATS = {".": None, "x": 0, "o": 1}


@pytest.mark.parametrize("parameters", [{}, {"rows": 4, "columns": 9, "x_in_row": 3}])
def test_the_state_agrees_with_the_engine(parameters):
    for engine, _, state in positions("connect_four", parameters):
        assert state["board"] == [[SEATS[sign] for sign in row] for row in str(engine).split()]
        assert (state["rows"], state["columns"]) == (len(state["board"]), len(state["board"][0]))
        for move in state["moves"]:
            after = str(engine.child(move["action"])).split()
            assert state["board"][move["row"]][move["column"]] is None
            assert after[move["row"]][move["column"]] != "."


def test_the_winning_line_is_drawn_only_at_a_win():
    for seed in range(20):
        *before, winning_move, ending = watched("connect_four", seed=seed)["all"]
        assert not any(frame["lines"] for frame in before)
        assert bool(ending["lines"]) == ending["caption"].endswith("wins.")
        assert ending["caption"] in ("It is a draw.", f"{winning_move['caption'][:3]} wins.")
