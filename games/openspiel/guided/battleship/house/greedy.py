"""Places its ships at random. It shoots at a new square beside a hit if there is one, and else at random."""

import random


def think(turn):
    moves = turn["state"]["moves"]
    random.shuffle(moves)
    return max(moves, key=lambda move: (not move["repeats"], move["hits_beside"] > 0))["action"]
