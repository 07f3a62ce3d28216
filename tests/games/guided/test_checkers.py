import pyspiel
import pytest

from tests.games.guided.positions import positions, watched

PLANES = [(0, False), (0, True), (1, False), (1, True)]  # of the engine's tensor: the seat, and whether kings
SIZES = [
    {},
    {"rows": 7, "columns": 7},
    {"rows": 10, "columns": 6, "egocentric": True},
    {"rows": 8, "columns": 5},
]


def pieces_of(engine):
    _, rows, columns = engine.get_game().observation_tensor_shape()
    tensor = engine.observation_tensor(0)
    return {
        divmod(at, columns): piece
        for plane, piece in enumerate(PLANES)
        for at in range(rows * columns)
        if tensor[plane * rows * columns + at]
    }


def ends_of(move):
    return (move["from_row"], move["from_column"]), (move["to_row"], move["to_column"])


def moves_by_the_rules(state, seat):
    steps, jumps = set(), set()
    board = {(row, at): owner for row, owners in enumerate(state["board"]) for at, owner in enumerate(owners)}
    for (row, column), owner in board.items():
        if owner != seat or state["jumping"] not in (None, [row, column]):
            continue
        for down in (-1, 1) if [row, column] in state["kings"] else (2 * seat - 1,):
            for right in (-1, 1):
                near, far = (row + down, column + right), (row + 2 * down, column + 2 * right)
                if board.get(near, "off") is None:
                    steps.add(((row, column), near))
                if board.get(near) == 1 - seat and board.get(far, "off") is None:
                    jumps.add(((row, column), far))
    return jumps or steps


@pytest.mark.parametrize("parameters", SIZES)
def test_the_state_agrees_with_the_engine(parameters):
    for engine, seat, state in positions("checkers", parameters, games=4):
        pieces = pieces_of(engine)
        owners = {square: owner for square, (owner, _) in pieces.items()}
        rows, columns = range(state["rows"]), range(state["columns"])
        assert state["board"] == [[owners.get((row, column)) for column in columns] for row in rows]
        assert state["kings"] == sorted(list(square) for square, (_, is_king) in pieces.items() if is_king)
        for move in state["moves"]:
            start, end = ends_of(move)
            child = engine.child(move["action"])
            after = pieces_of(child)
            assert start in pieces and start not in after and end in after and end not in pieces
            assert move["captures"] == len(pieces) - len(after)
            assert move["crowns"] == (after[end] != pieces[start])
            name = move["name"].replace("x" if move["captures"] else "-", "", 1)
            assert name == engine.action_to_string(move["action"])
            if child.current_player() == 1 - seat:
                replies = map(child.child, child.legal_actions())
                assert move["exposed"] == any(end not in pieces_of(reply) for reply in replies)


def test_the_last_move_and_the_count_for_a_draw_follow_the_game():
    for engine, _, state in positions("checkers", games=3):
        if not engine.history():
            assert (state["last_move"], state["moves_without_capture"]) == (None, 0)
            before, quiet = pieces_of(engine), 0
        elif (pieces := pieces_of(engine)) != before:
            quiet = quiet + 1 if len(pieces) == len(before) else 0
            assert state["moves_without_capture"] == quiet
            assert {tuple(state["last_move"]["to"])} == pieces.keys() - before.keys()
            assert before[tuple(state["last_move"]["from"])][0] == engine.full_history()[-1].player
            before = pieces


@pytest.mark.parametrize("parameters", SIZES)
def test_the_rule_page_gives_the_engines_moves_and_ends(parameters):
    for engine, seat, state in positions("checkers", parameters):
        if not engine.is_terminal():
            assert {ends_of(move) for move in state["moves"]} == moves_by_the_rules(state, seat)
            assert state["moves_without_capture"] < 40
            for move in state["moves"]:
                if engine.child(move["action"]).current_player() == seat:
                    assert move["captures"] and not move["crowns"]
        elif state["moves_without_capture"] == 40:
            assert engine.returns() == [0, 0]
        else:
            assert not moves_by_the_rules(state, engine.returns().index(-1))


def test_steps_of_men_count_toward_the_draw():
    engine = pyspiel.load_game("checkers", {"rows": 30, "columns": 8}).new_initial_state()
    for _ in range(40):  # the armies are too far apart to meet, and no man is crowned
        engine.apply_action(engine.legal_actions()[-1 if engine.current_player() == 0 else 0])
    assert engine.is_terminal() and engine.returns() == [0, 0]
    assert sorted(pieces_of(engine).values()) == [(0, False)] * 12 + [(1, False)] * 12


def test_kings_are_drawn_and_announced():
    frames = watched("checkers")["all"]
    first = next(frame for frame in frames if set("".join(frame["grid"])) & set(frame["kings"]))
    assert first["caption"].endswith("The piece becomes a king.")
