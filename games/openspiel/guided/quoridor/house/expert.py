"""Walks a shortest way while it leads the race. Otherwise it tries the walls near its opponent's pawn.

It measures both players' ways with each of those walls, by a breadth-first search.
"""

import random

NEAR = 2  # squares from the opponent's pawn
DANGER = 3  # steps from the opponent's goal


def closed_by(wall):
    """The steps that a wall stops, each from one square to another."""
    row, column = wall["row"], wall["column"]
    if wall["direction"] == "horizontal":
        pairs = [((row, each), (row + 1, each)) for each in (column, column + 1)]
    else:
        pairs = [((each, column), (each, column + 1)) for each in (row, row + 1)]
    return {*pairs, *((second, first) for first, second in pairs)}


def steps_to_goal(state, seat, closed):
    start = tuple(state["pawns"][seat])
    steps = {start: 0}
    waiting = [start]
    for square in waiting:  # the list grows while the loop runs
        row, column = square
        if row == state["goal_rows"][seat]:
            return steps[square]
        for beside in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            is_on_the_board = 0 <= beside[0] < state["size"] and 0 <= beside[1] < state["size"]
            if is_on_the_board and beside not in steps and (square, beside) not in closed:
                steps[beside] = steps[square] + 1
                waiting.append(beside)
    raise AssertionError("A legal wall always leaves a way.")


def think(turn):
    state, seat = turn["state"], turn["seat"]
    moves = state["moves"]
    random.shuffle(moves)
    best = max((move for move in moves if not move["direction"]), key=lambda move: move["steps_saved"])
    own, other = state["steps_to_goal"][seat], state["steps_to_goal"][1 - seat]
    if own == best["steps_saved"] or own + 1 < other:
        return best["action"]  # it wins now, or leads by enough

    closed = {step for wall in state["walls"] for step in closed_by(wall)}
    row, column = state["pawns"][1 - seat]
    # A wall costs a turn, so it must gain more than a step does, unless the race is nearly lost.
    best_lead = other - own + (best["steps_saved"] if other > DANGER else 0)
    for move in moves:
        is_near = abs(move["row"] + 0.5 - row) < NEAR and abs(move["column"] + 0.5 - column) < NEAR
        if move["direction"] and is_near:
            with_wall = closed | closed_by(move)
            lead = steps_to_goal(state, 1 - seat, with_wall) - steps_to_goal(state, seat, with_wall)
            if lead > best_lead:
                best, best_lead = move, lead
    return best["action"]
