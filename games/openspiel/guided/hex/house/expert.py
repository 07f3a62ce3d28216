"""Plays the cell that is on the best ways across for both players, so that it builds and blocks at once.

It measures a way by "two-distance", an idea of Jack van Rijswijck's. The opponent can always block your
best neighbour, so a cell is one step further from a side than its second best neighbour.
"""

import random

NEIGHBOURS = [(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)]
FAR = 1000


def links_of(state, seat):
    """For each empty cell, the empty cells and the sides that it touches, also through the seat's stones."""
    board = state["board"]
    owners = {(row, column): owner for row, line in enumerate(board) for column, owner in enumerate(line)}
    # Seat 0 crosses the rows and seat 1 the columns, so cell[seat] is how far across a cell is.
    last = state["rows"] - 1 if seat == 0 else state["columns"] - 1
    links = {}
    for first in [cell for cell, owner in owners.items() if owner is None]:
        links[first] = set()
        chain = [first]
        for row, column in chain:  # the list grows
            for down, right in NEIGHBOURS:
                cell = (row + down, column + right)
                if cell[seat] < 0:
                    links[first].add("start")
                elif cell[seat] > last:
                    links[first].add("end")
                elif cell not in owners or cell in chain:
                    continue
                elif owners[cell] is None:
                    links[first].add(cell)
                elif owners[cell] == seat:
                    chain.append(cell)
    return links


def two_distances(links, side):
    queue = [cell for cell in links if side in links[cell]]
    found = dict.fromkeys(queue, 1)
    reached_once = set()
    for near in queue:  # the list grows, with the nearest cells first
        for cell in links[near] - {"start", "end"}:
            if cell in reached_once and cell not in found:
                found[cell] = found[near] + 1
                queue.append(cell)
            reached_once.add(cell)
    return found


def think(turn):
    state, seat = turn["state"], turn["seat"]
    own, other = links_of(state, seat), links_of(state, 1 - seat)
    maps = [two_distances(links, side) for links in (own, other) for side in ("start", "end")]

    def length(move):
        cell = (move["row"], move["column"])
        if own[cell] >= {"start", "end"}:  # it wins at once
            return 0
        return sum(distances.get(cell, FAR) for distances in maps)

    moves = [move for move in state["moves"] if not move["is_swap"]]
    random.shuffle(moves)
    return min(moves, key=length)["action"]
