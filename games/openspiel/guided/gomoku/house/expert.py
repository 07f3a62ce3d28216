"""Looks at every window: a straight row of points that is just long enough to win.

A window with stones of only one player can still become that player's line, and each stone makes it worth
much more. The bot plays the point whose windows are worth the most, to itself and to its opponent.
"""

import random
from collections import Counter
from functools import cache


@cache
def windows(size, length, wraps):
    """Each window, as its points. A point is the number row * size + column."""
    found = []
    for first in range(size * size):
        for down, right in [(0, 1), (1, 0), (1, 1), (1, -1)]:
            points = [(first // size + step * down, first % size + step * right) for step in range(length)]
            if wraps or all(0 <= row < size and 0 <= column < size for row, column in points):
                found.append([row % size * size + column % size for row, column in points])
    return found


def think(turn):
    state, seat = turn["state"], turn["seat"]
    size, length = state["size"], state["in_a_row"]
    owners = [owner for row in state["board"] for owner in row]
    worths = Counter()
    for window in windows(size, length, state["wraps"]):
        stones = [owners[point] for point in window]
        own, other = stones.count(seat), stones.count(1 - seat)
        if own == 0 or other == 0:
            for point in window:
                worths[point] += 2 * 8**own if other == 0 else 8**other

    def worth(move):
        """Tuples are compared from the left: winning comes first, and then stopping a win."""
        sign = state["line_score"]
        wins = 1 if move["own_line"] == length else 0
        stops_a_win = 1 if move["opponent_line"] == length else 0
        return sign * wins, sign * stops_a_win, sign * worths[move["row"] * size + move["column"]]

    random.shuffle(state["moves"])
    return max(state["moves"], key=worth)["action"]
