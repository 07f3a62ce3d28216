import json
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.reversi.notation import read_line, read_position
from games.reversi.rules import Position, Shape, mask_of, squares_in
from games.reversi.solver import bits
from games.reversi.solver.engine import Engine, OutOfNodes, perft
from tests.games.reversi.test_game import SHAPES, plain_flips, positions

engine_for = cache(lambda shape: Engine(shape, 16))


def value_at_the_end_of(position, line):
    end = read_line(position, "".join(line))[-1][1]
    assert not end.legal()
    return end.final_value() * (1 if end.is_black == position.is_black else -1)


def test_perft_to_depth_10():
    assert [perft(Position.start(Shape(8, 8)), depth) for depth in range(1, 11)] == [
        4,
        12,
        56,
        244,
        1396,
        8200,
        55092,
        390216,
        3005288,
        24571284,
    ]
    assert perft(Position.start(Shape(6, 6)), 10) == 14976792
    assert perft(Position.start(Shape(4, 4)), 30) == 60060


@pytest.mark.parametrize(("size", "value"), [("4", -10), ("4x6", 16), ("4x8", 32)])
def test_small_boards(size, value):
    position = read_position(size, None)
    engine = engine_for(position.shape)
    assert engine.value(position) == value == value_at_the_end_of(position, engine.line(position, value))


def test_ffo_1_to_19(reference_data):
    problems = list(map(json.loads, (reference_data / "reversi" / "ffo.jsonl").read_text().splitlines()))[:19]
    for each in problems:
        position = read_position(None, each["board"], each["side_to_move"])
        engine = engine_for(position.shape)
        line = engine.line(position, value := engine.value(position))
        assert (value, value_at_the_end_of(position, line), line[0] in each["best_moves"]) == (
            each["score"],
            each["score"],
            True,
        )


@given(positions())
def test_the_compiled_bitboards_agree_with_a_plain_reference(position):
    own, other, empty = map(bits.signed, (position.own, position.other, position.empty))
    flips = {square: plain_flips(position, square) for square in squares_in(position.empty)}
    assert bits.legal(own, other, empty) % 2**64 == sum(1 << square for square in flips if flips[square])
    assert {square: bits.flips(own, other, square) % 2**64 for square in flips} == flips


@given(positions("XXXXXXO-"), st.randoms(use_true_random=False))
def test_a_stable_disc_is_never_turned(position, chance):
    stable = bits.stable(*map(bits.signed, (position.own, position.empty, mask_of(position.shape)))) % 2**64
    while (position := position.settled()).legal():
        position = position.after(chance.choice(list(squares_in(position.legal()))))
        assert position.discs[0] & stable == stable


def plain_value(position, alpha=-99, beta=99):
    if not position.legal():
        return (
            -plain_value(position.passed(), -beta, -alpha)
            if position.passed().legal()
            else position.final_value()
        )
    for square in squares_in(position.legal()):
        if (alpha := max(alpha, -plain_value(position.after(square), -beta, -alpha))) >= beta:
            break
    return alpha


@given(st.sampled_from(SHAPES), st.integers(0, 9), st.randoms(use_true_random=False))
def test_the_value_agrees_with_plain_alpha_beta(shape, empties, chance):
    position = Position.start(shape)
    while position.empty.bit_count() > empties and (position := position.settled()).legal():
        position = position.after(chance.choice(list(squares_in(position.legal()))))
    assert engine_for(shape).value(position) == plain_value(position)


def test_a_search_that_runs_out_of_nodes_leaves_nothing_false_behind():
    engine, position = Engine(Shape(6, 4), 16), read_position("4x6", None)
    for nodes in range(0, 9000, 1000):
        engine.allow(nodes)
        with pytest.raises(OutOfNodes):
            engine.value(position)
    engine.allow(None)
    assert engine.value(position) == 16
