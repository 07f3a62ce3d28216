"""Wins if it can, and stops a win if it must. Otherwise it makes its own line as long as it can."""

import random


def worth(state, move):
    if move["own_line"] == state["in_a_row"]:
        return state["in_a_row"] + 1
    if move["opponent_line"] == state["in_a_row"]:
        return state["in_a_row"]
    return move["own_line"]


def think(turn):
    state = turn["state"]
    random.shuffle(state["moves"])
    return max(state["moves"], key=lambda move: state["line_score"] * worth(state, move))["action"]
