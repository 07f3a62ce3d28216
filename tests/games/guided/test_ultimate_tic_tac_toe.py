import re

from tests.games.guided.positions import positions

NAME = "ultimate_tic_tac_toe"
SEATS = {".": None, "x": 0, "o": 1}


def board_of(engine):
    rows = [line.replace(" ", "") for line in str(engine).splitlines() if re.fullmatch("[.xo ]+", line)]
    return [[SEATS[sign] for sign in row] for row in rows]


def winner_of(square):
    diagonals = [[square[at][at] for at in range(3)], [square[at][2 - at] for at in range(3)]]
    lines = [set(line) for line in (*square, *zip(*square, strict=True), *diagonals)]
    return next((seat for seat in (0, 1) if {seat} in lines), None)


def winners_in(board):
    corners = [(top, left) for top in (0, 3, 6) for left in (0, 3, 6)]
    return [winner_of([row[left : left + 3] for row in board[top : top + 3]]) for top, left in corners]


def is_choosing(engine):
    return engine.action_to_string(engine.legal_actions()[0]).startswith("Choose")


def test_the_state_agrees_with_the_engine():
    before = board_of(next(positions(NAME)).engine)
    for engine, _, state in positions(NAME):
        board = board_of(engine)
        assert state["board"] == board
        assert state["winners"] == winners_in(board)
        cells = [[row, column] for row in range(9) for column in range(9)]
        if new := [
            [row, column] for row, column in cells if before[row][column] is None is not board[row][column]
        ]:
            assert [state["last_move"]] == new
        before = board
        if engine.is_terminal():
            assert (state["open_boards"], state["current_board"]) == ([], None)
        elif is_choosing(engine):
            assert (state["open_boards"], state["current_board"]) == (engine.legal_actions(), None)
        else:
            assert f"Local board {state['current_board']}:" in engine.action_to_string(
                engine.legal_actions()[0]
            )


def test_the_moves_agree_with_the_engine():
    for engine, seat, state in positions(NAME, games=4):
        for move in state["moves"]:
            child = engine.child(move["action"])
            if is_choosing(engine):
                assert (child.current_player(), board_of(child)) == (seat, state["board"])
                assert (move["small_board"], move["cell"]) == (move["action"], None)
                continue
            row, column = move["row"], move["column"]
            assert (state["board"][row][column], board_of(child)[row][column]) == (None, seat)
            assert (move["small_board"], move["cell"]) == (
                row // 3 * 3 + column // 3,
                row % 3 * 3 + column % 3,
            )
            assert move["wins_board"] == (winners_in(board_of(child)) != state["winners"])
            if not child.is_terminal():
                assert move["gives_choice"] == is_choosing(child)


def test_only_a_line_of_small_boards_wins():
    uneven_draws = 0
    for engine, _, state in positions(NAME, games=30):
        if engine.is_terminal():
            winners = state["winners"]
            winner = winner_of([winners[:3], winners[3:6], winners[6:]])
            assert engine.returns() == {0: [1, -1], 1: [-1, 1], None: [0, 0]}[winner]
            uneven_draws += winner is None and winners.count(0) != winners.count(1)
    assert uneven_draws
