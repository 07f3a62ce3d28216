"""Closes a box whenever it can. Otherwise it tries not to draw the third side of a box."""

import random


def think(turn):
    moves = turn["state"]["moves"]
    random.shuffle(moves)
    return max(moves, key=lambda move: (move["closes"], -move["opens"]))["action"]
