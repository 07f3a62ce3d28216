"""The position and its endings, with Stockfish's move generator as a second opinion."""

import re
import subprocess
from itertools import takewhile
from random import Random

import pytest

from games.chess.rules import OPENINGS, ChessPosition, opening_for


def after(moves, fen=None):
    position = ChessPosition(fen)
    for move in moves.split():
        assert position.allows(move), move
        position.play(move)
    return position


@pytest.mark.parametrize("seed", range(4))
def test_stockfish_agrees_on_every_position_of_a_random_game(seed):
    position, chance, pipe = ChessPosition(), Random(seed), subprocess.PIPE
    with subprocess.Popen("/usr/games/stockfish", stdin=pipe, stdout=pipe, text=True, bufsize=1) as engine:
        while not position.ending:
            engine.stdin.write(f"position startpos moves {' '.join(position.moves)}\nd\ngo perft 1\n")
            answer = "".join(takewhile(lambda line: "Nodes searched" not in line, engine.stdout))
            assert re.search("Fen: (.*)", answer)[1] == position.fen
            assert sorted(re.findall(r"(\w+): 1\n", answer)) == position.legal_moves()
            position.play(chance.choice(position.legal_moves()))


@pytest.mark.parametrize(
    ("fen", "moves", "ending"),
    [
        (None, "f2f3 e7e5 g2g4 d8h4", "checkmate"),
        ("7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "f1f7", "stalemate"),
        (None, "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1", None),
        (None, "g1f3 g8f6 f3g1 f6g8 " * 2, "repetition"),
        # The first of the three still had the right to castle, or to take en passant.
        ("4k3/8/8/8/8/8/8/4K2R w K - 0 1", "h1h2 e8e7 h2h1 e7e8 " * 2, None),
        ("4k3/8/8/8/3p4/8/4P3/4K3 w - - 0 1", "e2e4 " + "e8e7 e1e2 e7e8 e2e1 " * 2, None),
        # Here that pawn is pinned, so there was no such right.
        ("3k4/8/8/8/3p4/8/4P3/3RK3 w - - 0 1", "e2e4 " + "d8d7 e1e2 d7d8 e2e1 " * 2, "repetition"),
        ("7k/8/6K1/8/8/8/P7/1R6 w - - 98 80", "b1b2", None),
        ("7k/8/6K1/8/8/8/P7/1R6 w - - 99 80", "b1b2", "fifty_moves"),
        ("7k/8/6K1/8/8/8/P7/1R6 w - - 99 80", "a2a3", None),
        ("7k/8/6K1/8/8/8/P7/1R6 w - - 99 80", "b1b8", "checkmate"),
        ("7k/8/8/8/8/8/r7/K7 w - - 0 1", "a1a2", "insufficient_material"),
        ("7k/8/8/8/8/8/r7/KN6 w - - 0 1", "a1a2", "insufficient_material"),
        ("6bk/8/8/8/8/8/r7/KB6 w - - 0 1", "b1a2", "insufficient_material"),
        ("5b1k/8/8/8/8/8/r7/KB6 w - - 0 1", "b1a2", None),
        ("7k/8/8/8/8/8/r7/KNN5 w - - 0 1", "a1a2", None),
        ("6nk/8/8/8/8/8/r7/KN6 w - - 0 1", "a1a2", None),
    ],
)
def test_endings(fen, moves, ending):
    position = after(moves, fen)
    assert (position.ending, bool(position.legal_moves())) == (ending, not ending)


@pytest.mark.parametrize(
    ("move", "san"),
    [("e1g1", "O-O"), ("e1c1", "O-O-O"), ("e5d6", "exd6"), ("b7b8q", "b8=Q+"), ("b7a8n", "bxa8=N")],
)
def test_special_moves_are_named_as_in_uci(move, san):
    assert ChessPosition("r3k3/1P6/8/3pP3/8/8/8/R3K2R w KQ d6 0 2").san(move) == san


@pytest.mark.parametrize("move", ["e4", "Nf3", "e2e5", "e2e4q", "e2e4 ", "0000", "", None, 1, ["e2e4"]])
def test_nothing_else_is_a_move(move):
    assert not ChessPosition().allows(move)


@pytest.mark.parametrize(
    ("white", "black", "could"),
    [
        ("1", "q", False),
        ("P", "1", True),
        ("N", "q", False),
        ("N", "r", True),
        ("B", "r", False),
        ("B", "p", True),
    ],
)
def test_who_could_still_mate(white, black, could):
    fen = f"7k/{black}7/8/8/8/8/1{white}6/7K w - - 0 1".replace("/17/", "/8/").replace("/116/", "/8/")
    assert ChessPosition(fen).could_mate(0) == could


def test_the_openings_are_legal_distinct_and_all_drawn():
    assert len({after(" ".join(each.moves)).squares() for each in OPENINGS}) == len(OPENINGS) >= 50
    assert all(len(each.moves) == 8 and each.name for each in OPENINGS)
    assert set(map(opening_for, range(1000))) == set(OPENINGS)
