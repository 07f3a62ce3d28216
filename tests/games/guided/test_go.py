import pyspiel
import pytest

from games import load_game
from games.openspiel.guided.go import Go
from games.openspiel.parameters import defaults_of
from tests.games.guided.positions import positions, watched

SEATS = {"+": None, "X": 0, "O": 1}


def board_of(engine):
    rows = [line.split() for line in str(engine).splitlines()[1:]]
    return [[SEATS[sign] for sign in row[1]] for row in rows if len(row) == 2]


def count(board, seat):
    return sum(row.count(seat) for row in board)


def beside(board, row, column):
    around = {(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)}
    return {(row, column) for row, column in around if 0 <= row < len(board) and 0 <= column < len(board)}


def liberties_of(board, row, column):
    seat = board[row][column]
    group = set()
    touched = {(row, column)}
    while new := {(row, column) for row, column in touched if board[row][column] == seat} - group:
        group |= new
        touched |= {near for stone in new for near in beside(board, *stone)}
    return sum(board[row][column] is None for row, column in touched)


def played(names, **parameters):
    """The guide of a game on a small board, after these moves."""
    parameters = {"board_size": 5, **parameters}
    engine = pyspiel.load_game("go", parameters).new_initial_state()
    guide = Go(engine, defaults_of("go") | parameters)
    for name in names.split():
        action = legal_moves(guide)[name]
        guide.follow({engine.current_player(): action})
        engine.apply_action(action)
    return guide


def legal_moves(guide):
    seat = guide.engine.current_player()
    return {guide.move(seat, action).name: action for action in guide.engine.legal_actions()}


@pytest.mark.parametrize(
    ("parameters", "games"),
    [({}, 1), ({"board_size": 5}, 10), ({"board_size": 2}, 20), ({"handicap": 5, "max_game_length": 9}, 1)],
)
def test_the_state_agrees_with_the_engine(parameters, games):
    for engine, seat, state in positions("go", parameters, games=games):
        board = board_of(engine)
        assert (state["board"], state["size"]) == (board, len(board))
        assert state["moves_left"] == engine.get_game().max_game_length() - len(engine.history())
        names = [engine.action_to_string(0, action)[2:] for action in engine.history()[-2:]]
        assert state["passes"] == (names.count("PASS") if names[-1:] == ["PASS"] else 0)
        if state["last_move"]:
            row, column = state["last_move"]
            assert names[-1] == f"{'abcdefghjklmnopqrst'[column]}{len(board) - row}"
        else:
            assert names[-1:] in ([], ["PASS"])
        assert state["ko"] not in [[move["row"], move["column"]] for move in state["moves"] if state["ko"]]
        for move in state["moves"][:: 1 if len(board) < 9 else 150]:
            assert move["name"].lower() == engine.action_to_string(move["action"])[2:].lower()
            assert move["is_pass"] == (move["name"] == "Pass")
            if move["is_pass"]:
                continue
            child = engine.child(move["action"])
            after = board_of(child)
            row, column = move["row"], move["column"]
            assert (board[row][column], after[row][column]) == (None, seat)
            assert move["captures"] == count(board, 1 - seat) - count(after, 1 - seat)
            assert move["liberties"] == liberties_of(after, row, column)
            assert move["fills_eye"] == ({board[a][b] for a, b in beside(board, row, column)} == {seat})
            assert move["repeats"] == (child.is_terminal() and child.returns() == [0, 0])


KO = "B3 C3 C4 D4 C2 D2 A1 E3 D3"


def test_a_ko_is_forbidden_for_one_turn():
    guide = played(KO)
    assert guide.known_to(1)["ko"] == [2, 2] and "C3" not in legal_moves(guide)
    guide = played(f"{KO} E5 A5")
    assert guide.known_to(1)["ko"] is None and "C3" in legal_moves(guide)


def test_suicide_is_forbidden():
    assert "A1" not in legal_moves(played("A2 E5 B1"))


def test_a_repeated_board_is_a_draw():
    guide = played("A1 B2 B1 A2 A1 B1 A1", board_size=2)
    assert guide.engine.is_terminal() and guide.engine.returns() == [0, 0]
    assert guide.ending() == "The board is the same as before, so it is a draw."


@pytest.mark.parametrize(
    ("moves", "parameters", "lead"),
    [
        ("C3 Pass Pass", {}, 25),
        ("C1 Pass C2 Pass C3 Pass C4 Pass C5 A1 Pass Pass", {}, 14),  # A1 spoils the left side
        ("Pass Pass", {"board_size": 19, "handicap": 3}, 358),
        ("C3 Pass Pass", {"handicap": 10}, -35),
        ("C3 B3 D3", {"max_game_length": 3}, 1),
    ],
)
def test_points_are_counted_as_the_page_says(moves, parameters, lead):
    """The komi that makes the engine call a draw is Black's exact lead."""
    level = played(moves, komi=float(lead), **parameters)
    assert level.engine.is_terminal() and level.engine.returns() == [0, 0]
    assert level.ending() == "It is a draw."
    assert played(moves, komi=lead + 2.5, **parameters).ending() == "{1} wins by 2.5 points."


def test_the_margin_of_a_random_game_is_the_engines():
    for seed in range(10):
        _, *captions, ending = [
            frame["caption"] for frame in watched("go", {"board_size": 5}, seed=seed)["all"]
        ]
        names = ["Pass" if "passes" in caption else caption.split()[-1].rstrip(".") for caption in captions]
        margin = float(ending.split()[3]) if "wins" in ending else 0
        komi = 7.5 + margin if ending.startswith("{0}") else 7.5 - margin
        assert played(" ".join(names), komi=komi).engine.returns() == [0, 0]


def test_the_page_has_the_true_size_and_handicap():
    game = load_game("openspiel.go")
    page = game.rule_page({"parameters": {"board_size": 9}})
    assert "**9 by 9 points**" in page and "**162 moves**" in page
    page = game.rule_page({"parameters": {"handicap": 2}})
    assert "D4, Q16" in page and "**9.5 points**" in page
