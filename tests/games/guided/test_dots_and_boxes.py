import pytest

from tests.games.guided.positions import positions

NAME = "dots_and_boxes"
PARTS = ("horizontal", "vertical", "boxes")


def parts_of(engine, rows, columns):
    """The tensor has a plane for nobody and for each seat, with the three parts at each dot."""
    tensor = engine.observation_tensor(0)
    plane = len(tensor) // 3

    def owner(part, row, column):
        return (None, 0, 1)[tensor[3 * (row * (columns + 1) + column) + part :: plane].index(1)]

    sizes = ((rows + 1, columns), (rows, columns + 1), (rows, columns))
    return {
        PARTS[part]: [[owner(part, row, column) for column in range(width)] for row in range(height)]
        for part, (height, width) in enumerate(sizes)
    }


def sides_in(parts):
    across, down = parts["horizontal"], parts["vertical"]
    return {
        (row, column): 4
        - [across[row][column], across[row + 1][column], *down[row][column : column + 2]].count(None)
        for row, boxes in enumerate(parts["boxes"])
        for column in range(len(boxes))
    }


def engine_name(line):
    return f"({line['direction'][0]},{line['row']},{line['column']})"


@pytest.mark.parametrize("parameters", [{}, {"num_rows": 2, "num_cols": 4}, {"num_rows": 3, "num_cols": 1}])
def test_the_state_agrees_with_the_engine(parameters):
    for engine, seat, state in positions(NAME, parameters, games=5):
        size = state["rows"], state["columns"]
        parts = parts_of(engine, *size)
        sides = sides_in(parts)
        assert {part: state[part] for part in PARTS} == parts
        assert [count for row in state["sides"] for count in row] == list(sides.values())
        assert state["scores"] == [str(engine).count("1"), str(engine).count("2")]
        if engine.history():
            assert engine.action_to_string(0, engine.history()[-1]).endswith(engine_name(state["last_move"]))
        for move in state["moves"]:
            child = engine.child(move["action"])
            changed = {
                box: count for box, count in sides_in(parts_of(child, *size)).items() if count > sides[box]
            }
            assert engine.action_to_string(move["action"]).endswith(engine_name(move))
            assert move["boxes"] == [list(box) for box in changed]
            assert (move["closes"], move["opens"]) == (
                [*changed.values()].count(4),
                [*changed.values()].count(3),
            )
            assert child.is_terminal() or (child.current_player() == seat) == (move["closes"] > 0)


@pytest.mark.parametrize("by_margin", [False, True])
def test_the_score_is_as_the_page_says(by_margin):
    for engine, seat, state in positions(NAME, {"utility_margin": by_margin}, games=20):
        if engine.is_terminal():
            lead = state["scores"][seat] - state["scores"][1 - seat]
            assert sum(state["scores"]) == 4
            assert engine.returns()[seat] == (lead if by_margin else max(-1, min(1, lead)))
