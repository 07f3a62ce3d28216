import pytest

from tests.games.guided.positions import positions, watched

SIZES = [{}, {"rows": 5, "columns": 3}, {"rows": 6, "columns": 11}, {"rows": 12, "columns": 2}]


def board_of(engine):
    _, rows, columns = engine.get_game().observation_tensor_shape()
    tensor = engine.observation_tensor(0)
    cells = [0 if tensor[at] else 1 if tensor[rows * columns + at] else None for at in range(rows * columns)]
    return [cells[row * columns : (row + 1) * columns] for row in range(rows)]


@pytest.mark.parametrize("parameters", SIZES)
def test_the_state_agrees_with_the_engine(parameters):
    for engine, seat, state in positions("breakthrough", parameters, games=3):
        board = board_of(engine)
        assert state["board"] == board
        assert (state["rows"], state["columns"]) == (len(board), len(board[0]))
        if not engine.history():
            assert state["last_move"] is None
            offered = {}
        else:
            assert state["last_move"] == offered[engine.history()[-1]]
        for move in state["moves"]:
            start, end = [move["from_row"], move["from_column"]], [move["to_row"], move["to_column"]]
            offered[move["action"]] = {"from": start, "to": end}
            after = [list(row) for row in board]
            after[start[0]][start[1]] = None
            after[end[0]][end[1]] = seat
            assert board_of(engine.child(move["action"])) == after
            assert move["captures"] == (board[end[0]][end[1]] is not None)
            assert move["rows_left"] == (end[0] if seat == 1 else len(board) - 1 - end[0])


def test_moves_are_named_as_the_engine_names_them():
    for engine, _, state in positions("breakthrough", games=2):
        for move in state["moves"]:
            text = engine.action_to_string(move["action"])
            assert move["name"] == text[:2] + ("x" if text.endswith("*") else "-") + text[2:4]


@pytest.mark.parametrize("parameters", SIZES)
def test_the_rule_page_gives_the_engines_moves_and_ends(parameters):
    for engine, seat, state in positions("breakthrough", parameters):
        board = state["board"]
        has_won = seat in board[-1 if seat == 0 else 0] or not any(1 - seat in row for row in board)
        assert has_won == (engine.returns()[seat] == 1)
        if engine.is_terminal():
            assert sorted(engine.returns()) == [-1, 1]
            continue
        forward = 1 if seat == 0 else -1
        allowed = {
            (row, column, to)
            for row, owners in enumerate(board)
            for column, owner in enumerate(owners)
            for to in (column - 1, column, column + 1)
            if owner == seat and 0 <= to < len(owners)
            if board[row + forward][to] is None or (to != column and board[row + forward][to] != seat)
        }
        assert allowed == {
            (move["from_row"], move["from_column"], move["to_column"]) for move in state["moves"]
        }


def test_the_ending_says_how_the_game_was_won():
    endings = set()
    for seed in range(30):
        *_, last_move, ending = watched("breakthrough", {"rows": 4, "columns": 2}, seed=seed)["all"]
        assert ending["caption"][:3] == last_move["caption"][:3]
        endings.add(ending["caption"][4:])
    assert endings == {"wins by reaching the far row.", "wins by capturing every piece."}
