"""Never loses: it tries every way in which the game can go on, which is called minimax.

Among equally good moves it plays at random.
"""

import random
from functools import cache

# The cells are numbered from 0 to 8, row by row.
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


@cache
def worth(cells, seat, cell):
    """The seat's score if it marks this cell, and both play their best from then on."""
    after = (*cells[:cell], seat, *cells[cell + 1 :])
    if any(after[a] == after[b] == after[c] == seat for a, b, c in LINES):
        return 1
    replies = [reply for reply in range(9) if after[reply] is None]
    if not replies:
        return 0
    return -max(worth(after, 1 - seat, reply) for reply in replies)


def think(turn):
    cells = tuple(cell for row in turn["state"]["board"] for cell in row)
    moves = turn["state"]["moves"]
    random.shuffle(moves)
    best = max(moves, key=lambda move: worth(cells, turn["seat"], 3 * move["row"] + move["column"]))
    return best["action"]
