"""The house bot `solver`. Known values: 4x4 ends 3 to 11 with two squares empty, and 6x6 ends 16 to 20."""

import json
import runpy
from functools import cache
from random import Random

import pytest

from games import load_game
from games.reversi.notation import read_position
from games.reversi.rules import Position, Shape, name_of, squares_in
from games.reversi.solver import book
from games.reversi.solver.engine import Engine
from judge import demo
from judge.contests.contest import find
from judge.labs.reversi import tasks
from judge.store import entrants
from judge.workbench.lineup import local_setup, make_lineup
from tests.support import play

GAME = load_game("reversi")
choose = runpy.run_path(str(GAME.house_bots()["solver"]))["choose"]


def replies(position):
    return [position.after(square) for square in squares_in(position.legal())]


@cache
def minimax(position):
    if position.legal():
        return max(-minimax(after) for after in replies(position))
    return -minimax(position.passed()) if position.passed().legal() else position.final_value()


@pytest.mark.parametrize("is_black", [True, False], ids=["black", "white"])
def test_on_4x4_it_has_a_best_answer_to_every_line_of_play(is_black):
    start = Position.start(Shape(4, 4))
    engine, waiting, asked = Engine(start.shape, 16), [start], 0
    while waiting:
        position = waiting.pop().settled()
        if position.is_black != is_black:
            waiting += replies(position)
        elif position.legal():
            square, note = choose(engine, position, 1)
            assert -minimax(position.after(square)) == minimax(position)
            assert f"proven best, for {minimax(position):+d}" in note
            waiting.append(position.after(square))
            asked += 1
    assert minimax(start) == -10 and asked > 20


@pytest.mark.parametrize(("size", "empties"), [(6, 21), (8, 17)])
def test_it_plays_a_move_that_the_explorer_proves_best(size, empties):
    random, engine = Random(size), Engine(Shape(size, size), 16)
    for _ in range(3):
        position = Position.start(Shape(size, size))
        while position.empty.bit_count() > empties:
            position = random.choice(replies(position)).settled()
        board = position._replace(is_black=True).cells()
        explored = tasks.work({"step": "analyse", "size": str(size), "board": board})
        square, note = choose(engine, position, 60)
        assert f"proven best, for {explored['value']:+d}" in note
        assert -engine.value(position.after(square)) == explored["value"]


def test_it_plays_a_published_best_move_in_ffo_1_to_19(reference_data):
    engine = Engine(Shape(8, 8), 16)
    for line in (reference_data / "reversi" / "ffo.jsonl").read_text().splitlines()[:19]:
        problem = json.loads(line)
        square, note = choose(engine, read_position(None, problem["board"], problem["side_to_move"]), 60)
        assert name_of(square) in problem["best_moves"] and f"{problem['score']:+d}" in note


def test_the_book_answers_every_opening_of_6x6_and_never_gives_value_away():
    start = Position.start(book.SHAPE)
    waiting = [(start, -4), *((after, 4) for after in replies(start))]
    assert [book.look_up(position)[1] for position, _ in waiting] == [value for _, value in waiting]
    while waiting:
        position, promised = waiting.pop()
        square, value = book.look_up(position)
        later = replies(position.after(square))
        assert value >= promised
        if later[0].empty.bit_count() >= book.FEWEST_EMPTIES:
            assert value == min(book.look_up(each)[1] for each in later)
            waiting += [(each, value) for each in later]


@pytest.mark.parametrize(("size", "scores"), [(4, (3, 13)), (6, (16, 20))])
def test_in_the_sandbox_it_reaches_the_known_value_by_proven_moves(arena, size, scores):
    result = play(arena, "reversi", "house:solver", "house:solver", size=size, opening=0, game_s=120)
    assert result.scores == scores
    notes = [note for seat in result.seats for note in seat.notes.values()]
    assert len(notes) == result.played_moves and all("proven best" in note for note in notes)


def test_on_8x8_with_a_short_clock_it_makes_a_best_effort_and_wins(arena):
    result = play(arena, "reversi", "house:solver", "house:greedy", game_s=3)
    first, *_, last = result.seats[0].notes.values()
    assert "best effort" in first and "proven best" in last
    assert (result.ranks, result.seats[0].faults) == ((1, 2), [])


def test_it_plays_only_where_it_is_named():
    assert make_lineup("reversi", [], 1, {}, local_setup()).names == ["greedy", "random", "search"]
    assert make_lineup("reversi", ["house:solver"], 1, {}, local_setup()).names == ["solver"]


def test_neither_the_demo_nor_a_rehearsal_enters_it(world, monkeypatch):
    monkeypatch.setattr(demo, "working_games", lambda: [GAME])
    demo.prepare(world.db)
    world.organizer.do("/contests/reversi/desk/rehearse")
    for slug in ("reversi", "reversi~rehearsal"):
        names = " ".join(entrants.names(world.db, find(world.db, slug).id).values())
        assert "search" in names and "solver" not in names
