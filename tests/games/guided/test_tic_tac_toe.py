from functools import cache

import pyspiel

from tests.games.guided.positions import positions, watched

SEATS = {".": None, "x": 0, "o": 1}


def board_of(engine):
    return [[SEATS[sign] for sign in row] for row in str(engine).split()]


def test_the_state_agrees_with_the_engine():
    for engine, seat, state in positions("tic_tac_toe"):
        assert state["board"] == board_of(engine)
        assert state["last_move"] == (list(divmod(engine.history()[-1], 3)) if engine.history() else None)
        for move in state["moves"]:
            row, column = move["row"], move["column"]
            assert state["board"][row][column] is None
            assert board_of(engine.child(move["action"]))[row][column] == seat
            assert move["name"] == "abc"[column] + "123"[row]
            assert move["lines"] == 2 + [row == column, row + column == 2].count(True)


def test_a_game_without_a_mistake_is_a_draw():
    start = pyspiel.load_game("tic_tac_toe").new_initial_state()
    states = {str(start): start}

    @cache
    def worth(text):
        state = states[text]
        if state.is_terminal():
            return state.returns()[0]
        children = {str(child): child for child in map(state.child, state.legal_actions())}
        states.update(children)
        best = max if state.current_player() == 0 else min
        return best(map(worth, children))

    assert worth(str(start)) == 0


def test_the_winning_line_is_drawn_only_at_a_win():
    for seed in range(20):
        *before, _, ending = watched("tic_tac_toe", seed=seed)["all"]
        assert not any(frame["lines"] for frame in before)
        assert bool(ending["lines"]) == ending["caption"].endswith("wins.")
