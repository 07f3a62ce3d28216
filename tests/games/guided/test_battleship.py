import re

import pytest

from tests.games.guided.positions import positions, watched

SMALL = {"board_height": 3, "board_width": 4, "ship_sizes": "[1; 3;2]", "ship_values": "[1;2.5;4]"}
PARAMETERS = [
    {},
    {**SMALL, "num_shots": 20},
    {**SMALL, "num_shots": 10, "allow_repeated_shots": False, "loss_multiplier": 0.5},
]
ANSWERS = {"W": "miss", "H": "hit", "S": "sunk"}


def own_sea(engine, seat):
    """The engine's signs: a letter for each ship, a capital where it is hit, and a star for a miss."""
    rows = re.findall(r"\|(.*)\|", engine.observation_string(seat).partition("shot outcomes")[0])
    return {(row, column): sign for row, signs in enumerate(rows) for column, sign in enumerate(signs)}


def shots_of(engine, seat):
    found = re.findall(r"/shot_(\d+)_(\d+):(\w)", engine.information_state_string(seat))
    return [
        {"seat": seat, "row": int(row), "column": int(column), "answer": ANSWERS[sign]}
        for row, column, sign in found
    ]


def sunk_ships(engine, seat):
    signs = set(own_sea(engine, seat).values())
    return [ord(sign) - ord("A") for sign in signs if sign.isupper() and sign.lower() not in signs]


@pytest.mark.parametrize("parameters", PARAMETERS)
def test_the_state_agrees_with_the_engine(parameters):
    for engine, seat, state in positions("battleship", parameters, games=6 if parameters else 1):
        settings = engine.get_game().get_parameters()
        rows, columns = range(settings["board_height"]), range(settings["board_width"])
        assert (state["rows"], state["columns"]) == (len(rows), len(columns))
        assert state["ship_lengths"] == ([1, 3, 2] if parameters else [2, 3, 3, 4, 5])
        assert state["ships"][1 - seat] is None
        for sign, ship in zip("abcde", state["ships"][seat], strict=False):
            down, right = (0, 1) if ship["direction"] == "horizontal" else (1, 0)
            squares = [(ship["row"] + at * down, ship["column"] + at * right) for at in range(ship["length"])]
            assert squares == [
                square for square, each in own_sea(engine, seat).items() if each.lower() == sign
            ]
        assert len(state["ships"][seat]) == state["ships_placed"][seat]
        for each in (0, 1):
            shots = shots_of(engine, each)
            answers = {(shot["row"], shot["column"]): shot["answer"] for shot in shots}
            assert state["shots"][each::2] == shots
            assert state["seas"][1 - each] == [[answers.get((row, at)) for at in columns] for row in rows]
            assert state["shots_left"][each] == settings["num_shots"] - len(shots)
            assert state["ships_lost"][each] == len(sunk_ships(engine, each))
            assert state["ships_placed"][each] == len(
                re.findall("/[hv]_", engine.information_state_string(each))
            )


@pytest.mark.parametrize("parameters", PARAMETERS)
def test_the_moves_agree_with_the_engine(parameters):
    for engine, seat, state in positions("battleship", parameters, games=6 if parameters else 1):
        answers = {(shot["row"], shot["column"]): shot["answer"] for shot in shots_of(engine, seat)}
        for move in state["moves"]:
            row, column = move["row"], move["column"]
            text = engine.action_to_string(move["action"])
            assert text.endswith(f"({row}, {column})") and (move["direction"] or "shoot") in text
            assert state["phase"] == ("shooting" if "shoot" in text else "placing")
            assert move["name"].split("-")[0] == "ABCDEFGHIJ"[column] + str(row + 1)
            assert move["repeats"] == ((row, column) in answers)
            assert not move["repeats"] or parameters.get("allow_repeated_shots", True)
            beside = [answer for at, answer in answers.items() if abs(at[0] - row) + abs(at[1] - column) == 1]
            assert move["hits_beside"] == beside.count("hit")


@pytest.mark.parametrize("parameters", PARAMETERS[1:])
def test_the_game_ends_and_is_scored_as_the_rule_page_says(parameters):
    for engine, seat, state in positions("battleship", parameters, games=20):
        assert engine.is_terminal() == (state["shots_left"] == [0, 0] or 3 in state["ships_lost"])
        if engine.is_terminal():
            lost = [sum(state["ship_values"][ship] for ship in sunk_ships(engine, each)) for each in (0, 1)]
            assert (
                engine.returns()[seat] == lost[1 - seat] - parameters.get("loss_multiplier", 1) * lost[seat]
            )


def test_ships_are_drawn_only_for_their_owner_and_shots_for_everyone():
    frames = watched("battleship")
    for viewer, owners in {"all": {0, 1}, None: set(), 0: {0}, 1: {1}}.items():
        assert {area["seat"] for frame in frames[viewer] for area in frame["areas"]} == owners
        named = {int(frame["caption"][1]) for frame in frames[viewer] if "a ship on" in frame["caption"]}
        assert named == owners
        assert [frame["grid"] for frame in frames[viewer]] == [frame["grid"] for frame in frames["all"]]
