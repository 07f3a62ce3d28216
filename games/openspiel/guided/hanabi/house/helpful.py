"""Plays a card that is sure to fit. Otherwise it hints at a card that fits, or discards a random card."""

import random


def think(turn):
    moves = turn["state"]["moves"]
    safe = [move for move in moves if move["safe"]]
    helpful = [move for move in moves if move["helps"]]
    discards = [move for move in moves if move["kind"] == "discard"]
    hints = [move for move in moves if move["kind"] == "hint"]
    return random.choice(safe or helpful or discards or hints or moves)["action"]
