"""Plays the end of a game perfectly, by trying every order in which the last lines can be drawn.

Before that it closes boxes, and gives away as few as it can. A position is its open boxes, and a box is the
set of its missing lines.
"""

import random
from collections import defaultdict
from functools import lru_cache

PERFECT_LINES = 12
MAX_BOXES = 6  # with more open boxes than this, the search would be slow


def draw(boxes, line):
    """How many boxes a line closes, and the boxes that are still open after it."""
    still_open = tuple(box - {line} for box in boxes if box != {line})
    return len(boxes) - len(still_open), still_open


def lead_after(boxes, line):
    """How many more of the open boxes a player gets than the opponent, by starting with this line."""
    closed, still_open = draw(boxes, line)
    return closed + best_lead(still_open) if closed else -best_lead(still_open)


@lru_cache(10_000)
def best_lead(boxes):
    return max((lead_after(boxes, line) for line in frozenset().union(*boxes)), default=0)


def given_away(boxes, line):
    """How many boxes can be closed one after another, once this line is drawn."""
    _, left = draw(boxes, line)
    while last_lines := [min(box) for box in left if len(box) == 1]:
        _, left = draw(left, last_lines[0])
    return len(boxes) - len(left)


def think(turn):
    moves = turn["state"]["moves"]
    missing = defaultdict(set)
    for move in moves:
        for row, column in move["boxes"]:
            missing[row, column].add(move["action"])
    boxes = tuple(frozenset(missing[box]) for box in sorted(missing))
    random.shuffle(moves)
    if len(moves) <= PERFECT_LINES and len(boxes) <= MAX_BOXES:
        return max(moves, key=lambda move: lead_after(boxes, move["action"]))["action"]
    best = max(moves, key=lambda move: (move["closes"], -move["opens"]))
    if best["opens"] and not best["closes"]:
        best = min(moves, key=lambda move: given_away(boxes, move["action"]))
    return best["action"]
