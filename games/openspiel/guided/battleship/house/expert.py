"""Places its ships at random, and shoots at the square where a ship is most likely to lie.

It counts all the ways in which each ship that is afloat still fits. A way through hits counts far more.
"""

import random
from collections import Counter
from functools import cache

HIT_WEIGHT = 30


@cache
def ways_to_lie(rows, columns, length):
    """Each way is a set of squares."""
    ways = []
    for row in range(rows):
        for column in range(columns):
            if column + length <= columns:
                ways.append({(row, column + at) for at in range(length)})
            if row + length <= rows:
                ways.append({(row + at, column) for at in range(length)})
    return ways


def read_shots(state, seat):
    """The squares that are ruled out, the hits on ships that are afloat, and those ships' lengths."""
    ruled_out, hits, afloat = set(), set(), list(state["ship_lengths"])
    for shot in state["shots"]:
        square = shot["row"], shot["column"]
        if shot["seat"] != seat or square in ruled_out:
            continue
        if shot["answer"] == "miss":
            ruled_out.add(square)
            continue
        hits.add(square)
        if shot["answer"] == "sunk":
            # Nobody says which ship sank. The guess is the longest that fits the hits.
            ways = [way for length in afloat for way in ways_to_lie(state["rows"], state["columns"], length)]
            ship = max((way for way in ways if square in way and way <= hits), key=len, default={square})
            if len(ship) in afloat:
                afloat.remove(len(ship))
            hits -= ship
            ruled_out |= ship
    return ruled_out, hits, afloat


def think(turn):
    state = turn["state"]
    moves = state["moves"]
    random.shuffle(moves)
    if state["phase"] == "placing":
        return moves[0]["action"]
    ruled_out, hits, afloat = read_shots(state, turn["seat"])
    counts = Counter()
    for length in afloat:
        for way in ways_to_lie(state["rows"], state["columns"], length):
            if way.isdisjoint(ruled_out):
                weight = HIT_WEIGHT ** len(way & hits)
                for square in way:
                    counts[square] += weight
    return max(moves, key=lambda move: (not move["repeats"], counts[move["row"], move["column"]]))["action"]
