"""Walks a shortest way to its goal, and never places a wall."""

import random


def think(turn):
    steps = [move for move in turn["state"]["moves"] if move["direction"] is None]
    random.shuffle(steps)
    return max(steps, key=lambda move: move["steps_saved"])["action"]
