"""Captures as many stones as it can. Otherwise it plays at random, but not where its stone is in danger.

It passes rather than fill its own eyes.
"""

import random


def worth(move):
    if move["is_pass"]:
        return 0
    if move["captures"] and not move["repeats"]:
        return 1 + move["captures"]
    if move["fills_eye"] or move["repeats"] or move["liberties"] == 1:
        return -1
    return 1


def think(turn):
    moves = turn["state"]["moves"]
    random.shuffle(moves)
    return max(moves, key=worth)["action"]
