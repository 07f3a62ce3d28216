"""The lab's solver as a GTP program. It plays a proven best move whenever its clock allows the proof.

Its note for each move says whether the move is proven. It is built with the files of the solver that the
game's `house_bot_files` names, and numba compiles those once, during the build.
"""

import sys
from time import process_time

from games.reversi.rules import SQUARES, Position, Shape, name_of, squares_in
from games.reversi.solver import book
from games.reversi.solver.engine import Engine, OutOfNodes

TABLE_MB = 64  # with numba, that fits a bot's default memory
MOST_EMPTIES = 26  # with more empty squares, no proof is tried
GUESSING_DEPTH = 6
SHARE_OF_CLOCK = 1 / 6  # of the seconds left, for one proof
MOST_SECONDS = {4: 15, 6: 15, 8: 3}  # for one proof, by size. On 8x8 the first few tries fail anyway
FIRST_NODES, MOST_NODES = 200_000, 4_000_000  # between two looks at the clock


def prove(engine, position, seconds):
    """A best square and the position's value, or None if the proof takes too long."""
    if position.empty.bit_count() > MOST_EMPTIES:
        return None
    deadline = process_time() + seconds
    nodes = FIRST_NODES
    while True:
        engine.allow(nodes)
        try:
            value = engine.value(position)
        except OutOfNodes:  # the engine's table keeps the work done, so the next try goes on from there
            if process_time() >= deadline:
                return None
            nodes = min(2 * nodes, MOST_NODES)
        else:
            return engine.best_square(position, value), value


def choose(engine, position, seconds):
    """A square, and a note about it."""
    if proven := book.look_up(position) or prove(engine, position, seconds):
        square, value = proven
        return square, f"{name_of(square)} is proven best, for {value:+d}."
    guesses = {
        square: -engine.estimate(position.after(square), GUESSING_DEPTH)
        for square in squares_in(position.legal())
    }
    square = max(guesses, key=guesses.get)
    return square, f"{name_of(square)} is a best effort, for about {round(guesses[square]):+d}."


def with_turn_of(colour, position):
    """Passes are never sent, so each command's colour says whose turn it is."""
    return position if position.is_black == (colour == "black") else position.passed()


def main():
    seconds_left = 0.0
    for line in sys.stdin:
        answer = ""
        match line.split():
            case ["boardsize", size]:
                shape = Shape(int(size), int(size))
                engine = Engine(shape, TABLE_MB)
            case ["clear_board"]:
                position = Position.start(shape)
            case ["time_left", _, seconds, _]:
                seconds_left = float(seconds)
            case ["play", colour, move]:
                position = with_turn_of(colour, position).after(SQUARES[move])
            case ["genmove", colour]:
                position = with_turn_of(colour, position)
                seconds = min(seconds_left * SHARE_OF_CLOCK, MOST_SECONDS[shape.rows])
                square, note = choose(engine, position, seconds)
                position = position.after(square)
                answer = f"{name_of(square)} {note}"
        print(f"= {answer}\n", flush=True)


if __name__ == "__main__":
    main()
