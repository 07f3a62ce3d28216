"""Takes another move if it can, and else puts as many seeds as it can in its store."""

import random


def think(turn):
    moves = turn["state"]["moves"]
    random.shuffle(moves)
    return max(moves, key=lambda move: (move["moves_again"], move["gain"]))["action"]
