"""Plays a card only when it is sure to fit. Otherwise it gives a random hint, or discards a random card."""

import random


def think(turn):
    moves = turn["state"]["moves"]
    safe = [move for move in moves if move["safe"]]
    harmless = [move for move in moves if not move["risky"]]
    return random.choice(safe or harmless or moves)["action"]
