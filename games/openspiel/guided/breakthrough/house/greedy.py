"""Wins if it can, else captures if it can, and else moves the piece that is nearest to the far row."""

import random


def think(turn):
    moves = turn["state"]["moves"]
    random.shuffle(moves)
    best = max(moves, key=lambda move: (move["rows_left"] == 0, move["captures"], -move["rows_left"]))
    return best["action"]
