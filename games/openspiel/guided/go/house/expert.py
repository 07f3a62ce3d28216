"""Fights for liberties: it joins and helps its own weak groups, and presses on its opponent's.

It does not look ahead, and knows nothing of territory.
"""

import random
from functools import cache


@cache
def neighbours(point, size):
    row, column = point
    around = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
    return [(row, column) for row, column in around if 0 <= row < size and 0 <= column < size]


def groups_on(board):
    """For each stone, its group: the seat, the number of liberties, and the first stone as a name."""
    size = len(board)
    groups = {}
    for first in [(row, column) for row in range(size) for column in range(size)]:
        seat = board[first[0]][first[1]]
        if seat is None or first in groups:
            continue
        stones, liberties, unvisited = {first}, set(), [first]
        while unvisited:
            for row, column in neighbours(unvisited.pop(), size):
                if board[row][column] is None:
                    liberties.add((row, column))
                elif board[row][column] == seat and (row, column) not in stones:
                    stones.add((row, column))
                    unvisited.append((row, column))
        groups.update(dict.fromkeys(stones, (seat, len(liberties), first)))
    return groups


def danger(liberties):
    return 12 / liberties**2


def worth(move, groups, seat, size):
    """A pass is worth 0, so a move that is worth less is never made."""
    if move["is_pass"]:
        return 0
    if move["repeats"] or (move["liberties"] == 1 and not move["captures"]):
        return -1
    beside = {groups[near] for near in neighbours((move["row"], move["column"]), size) if near in groups}
    own = [liberties for owner, liberties, _ in beside if owner == seat]
    others = [liberties for owner, liberties, _ in beside if owner != seat]
    if move["fills_eye"] and min(own) > 1:
        return -1
    safety = sum(danger(liberties) for liberties in own) - danger(move["liberties"])
    attack = sum(danger(liberties - 1) - danger(liberties) for liberties in others if liberties > 1)
    growth = move["liberties"] - max(own, default=4)
    contact = 4 * len(own) + 2 * len(others)
    return 20 + 5 * move["captures"] + safety + attack / 2 + 2 * growth + contact + random.random() / 10


def think(turn):
    state = turn["state"]
    groups = groups_on(state["board"])
    return max(state["moves"], key=lambda move: worth(move, groups, turn["seat"], state["size"]))["action"]
