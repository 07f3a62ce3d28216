"""Hits whenever it can, and else bears off or leaves few blots. It does not look at where its blots are."""

import random


def think(turn):
    moves = turn["state"]["moves"]
    random.shuffle(moves)
    return max(moves, key=lambda move: (move["hits"], move["borne_off"], -move["blots"]))["action"]
