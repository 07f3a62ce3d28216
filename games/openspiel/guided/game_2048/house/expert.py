"""Looks two moves ahead, and takes the average over where the new tile may appear: this is "expectimax".

It likes rows and columns that have empty cells, and whose tiles are in order of size.
"""

from functools import lru_cache
from itertools import pairwise

LOST = -1e9


@lru_cache(50_000)
def slide_left(line):
    waiting = [tile for tile in line if tile]
    tiles = []
    while waiting:
        tile = waiting.pop(0)
        if waiting and waiting[0] == tile:
            tile += waiting.pop(0)
        tiles.append(tile)
    return tuple(tiles + [0] * (4 - len(tiles)))


@lru_cache(50_000)
def line_worth(line):
    rises = sum(max(0, second - first) for first, second in pairwise(line))
    falls = sum(max(0, first - second) for first, second in pairwise(line))
    return 16 * slide_left(line).count(0) - min(rises, falls)


def columns(board):
    return list(zip(*board, strict=True))


def best_reply(board):
    """The worth of the board after the best move. Sliding up is like sliding the columns left."""
    best = LOST
    for lines in (board, columns(board)):
        left = [slide_left(line) for line in lines]
        right = [slide_left(line[::-1])[::-1] for line in lines]
        for after in (left, right):
            if after != lines:
                best = max(best, sum(map(line_worth, after + columns(after))))
    return best


def worth(move):
    """To save time, it expects every new tile to be a 2."""
    total = 0
    for row, tiles in enumerate(move["board"]):
        for column, tile in enumerate(tiles):
            if tile == 0:
                board = [tuple(line) for line in move["board"]]
                board[row] = (*tiles[:column], 2, *tiles[column + 1 :])
                total += best_reply(board)
    return total / move["empty_cells"]


def think(turn):
    return max(turn["state"]["moves"], key=worth)["action"]
