import pyspiel
import pytest

from games import load_game
from tests.games.guided.positions import positions

SIZES = [{}, {"board_size": 3, "wall_count": 2}, {"board_size": 4}, {"board_size": 5, "wall_count": 7}]
AROUND = ((-1, 0), (1, 0), (0, -1), (0, 1))


def read_tensor(engine):
    """The pawns, the places with a piece of wall, and the walls left. Places count squares and grooves."""
    width = 2 * engine.get_game().get_parameters()["board_size"] - 1
    tensor = engine.observation_tensor(0)
    planes = [tensor[at : at + width**2] for at in range(0, len(tensor), width**2)]
    pawns = [[each // 2 for each in divmod(plane.index(1), width)] for plane in planes[:2]]
    rows = str(engine).splitlines()[2:-1]
    walled = {(y, x) for y in range(width) for x in range(width) if rows[y][3 + 2 * x] in "|-+"}
    return pawns, walled, [plane[0] for plane in planes[-2:]]


def places_of(wall):
    y, x = 2 * wall["row"] + 1, 2 * wall["column"] + 1
    return {(y, x + at) if wall["direction"] == "horizontal" else (y + at, x) for at in (-1, 0, 1)}


def neighbours(square, size, walled):
    row, column = square
    return {
        (row + down, column + right)
        for down, right in AROUND
        if 0 <= row + down < size and 0 <= column + right < size
        if (2 * row + down, 2 * column + right) not in walled
    }


def distance(square, goal, size, walled):
    reached = edge = {tuple(square)}
    steps = 0
    while edge and not any(row == goal for row, _ in edge):
        edge = {each for square in edge for each in neighbours(square, size, walled)} - reached
        reached = reached | edge
        steps += 1
    return steps if edge else None


def moves_by_the_rules(state, seat, walled):
    size = state["size"]
    own, other = tuple(state["pawns"][seat]), tuple(state["pawns"][1 - seat])
    squares = neighbours(own, size, walled)
    if other in squares:
        beyond = neighbours(other, size, walled) - {own}
        behind = 2 * other[0] - own[0], 2 * other[1] - own[1]
        squares = (squares - {other}) | ({behind} if behind in beyond else beyond)
    moves = {(*square, None) for square in squares}
    for row in range(size - 1 if state["walls_left"][seat] else 0):
        for column in range(size - 1):
            for direction in ("horizontal", "vertical"):
                places = places_of({"row": row, "column": column, "direction": direction})
                ways = zip(state["pawns"], state["goal_rows"], strict=True)
                if not places & walled and all(distance(*way, size, walled | places) for way in ways):
                    moves.add((row, column, direction))
    return moves


@pytest.mark.parametrize("parameters", [*SIZES, {"wall_count": 0, "board_size": 5}])
def test_the_state_agrees_with_the_engine(parameters):
    for engine, seat, state in positions("quoridor", parameters, games=2):
        size, goals = state["size"], state["goal_rows"]
        pawns, walled, walls_left = read_tensor(engine)
        assert (state["pawns"], state["walls_left"]) == (pawns, walls_left)
        assert {place for wall in state["walls"] for place in places_of(wall)} == walled
        steps = [distance(pawns[each], goals[each], size, walled) for each in (0, 1)]
        assert state["steps_to_goal"] == steps
        assert state["moves_left"] == 4 * size**2 - len(engine.history())
        if not engine.history():
            assert state["last_move"] is None
            offered, walls = {}, []
        else:
            assert state["last_move"] == offered[engine.history()[-1]]
            if state["last_move"]["direction"] and state["last_move"] not in walls:
                walls.append(state["last_move"])
        assert state["walls"] == walls
        for move in state["moves"]:
            row, column, direction = move["row"], move["column"], move["direction"]
            offered[move["action"]] = {"seat": seat, "row": row, "column": column, "direction": direction}
            assert move["name"] == engine.action_to_string(move["action"])
            assert move["name"] == "abcdefghi"[column] + str(row + 1) + (direction or "")[:1]
            after = steps[seat] if direction else distance((row, column), goals[seat], size, walled)
            assert move["steps_saved"] == steps[seat] - after


@pytest.mark.parametrize("parameters", SIZES[1:])
def test_the_rule_page_gives_the_engines_moves_and_ends(parameters):
    """OpenSpiel warns of this game. Its fault is in the pass, which two players never need."""
    for engine, seat, state in positions("quoridor", parameters, games=25):
        if engine.is_terminal():
            has_won = state["pawns"][seat][0] == state["goal_rows"][seat] and state["moves_left"] > 0
            assert (engine.returns()[seat] == 1) == has_won
            assert any(engine.returns()) == (state["moves_left"] > 0)
        else:
            moves = {(move["row"], move["column"], move["direction"]) for move in state["moves"]}
            assert moves == moves_by_the_rules(state, seat, read_tensor(engine)[1])
            assert any(direction is None for *_, direction in moves)


def test_reaching_the_goal_with_the_last_move_is_a_draw():
    engine = pyspiel.load_game("quoridor", {"board_size": 3}).new_initial_state()
    for name in ["a3", "c1", *["b3", "b1", "a3", "c1"] * 7, "b3", "b1", "a3", "b2", "a2", "b3"]:
        engine.apply_action(engine.string_to_action(name))
    assert read_tensor(engine)[0][1] == [2, 1] and engine.is_terminal() and engine.returns() == [0, 0]


def test_the_rule_page_has_the_true_number_of_walls():
    page = load_game("openspiel.quoridor").rule_page
    assert "Walls for each player: **10**" in page()
    assert "Walls for each player: **6**" in page({"parameters": {"board_size": 7}})
    assert "**no walls**" in page({"parameters": {"wall_count": 0}})
