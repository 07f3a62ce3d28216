"""Finds the way between its two sides that needs the fewest new stones, and plays somewhere on it.

It never tries to stop its opponent.
"""

import heapq
import random

NEIGHBOURS = [(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)]


def distances(costs, side):
    """For each cell, how many new stones a chain from the side to that cell needs: Dijkstra's algorithm."""
    found = {}
    queue = sorted((costs[cell], cell) for cell in side)
    while queue:
        distance, (row, column) = heapq.heappop(queue)
        if (row, column) in found:
            continue
        found[row, column] = distance
        for down, right in NEIGHBOURS:
            cell = (row + down, column + right)
            if cell in costs and cell not in found:
                heapq.heappush(queue, (distance + costs[cell], cell))
    return found


def think(turn):
    state, seat = turn["state"], turn["seat"]
    costs = {}
    for row, owners in enumerate(state["board"]):
        for column, owner in enumerate(owners):
            if owner != 1 - seat:
                costs[row, column] = 1 if owner is None else 0
    # Seat 0 crosses the rows and seat 1 the columns, so cell[seat] is how far across a cell is.
    last = state["rows"] - 1 if seat == 0 else state["columns"] - 1
    from_start = distances(costs, [cell for cell in costs if cell[seat] == 0])
    from_end = distances(costs, [cell for cell in costs if cell[seat] == last])

    def length(move):
        cell = (move["row"], move["column"])
        return from_start.get(cell, len(costs)) + from_end.get(cell, len(costs))

    moves = [move for move in state["moves"] if not move["is_swap"]]
    random.shuffle(moves)
    return min(moves, key=length)["action"]
