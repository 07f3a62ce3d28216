"""Avoids squares where its piece can be captured at once, makes kings, and else plays at random."""

import random


def think(turn):
    moves = turn["state"]["moves"]
    random.shuffle(moves)
    return max(moves, key=lambda move: move["crowns"] - 2 * move["exposed"])["action"]
