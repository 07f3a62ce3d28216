"""Looks four turns ahead, by minimax with alpha-beta pruning, for the greatest lead in the stores.

A board is a list: the 6 pits and the store of the player to move, and then those of the opponent.
"""

import math
import random

DEPTH = 4  # a turn may have several moves
STORE, OTHER_STORE = 6, 13


def sow(board, pit):
    """The board after a move, and whether the player moves again."""
    board = list(board)
    seeds = board[pit]
    board[pit] = 0
    for _ in range(seeds):
        pit = (pit + 1) % OTHER_STORE  # which leaves out the opponent's store
        board[pit] += 1
    opposite = 12 - pit
    if pit < STORE and board[pit] == 1 and board[opposite]:
        board[STORE] += 1 + board[opposite]
        board[pit] = board[opposite] = 0
    return board, pit == STORE


def worth_of(board, pit, depth, floor, ceiling):
    """The lead to which a move leads. Only values between floor and ceiling matter."""
    board, moves_again = sow(board, pit)
    own, other = board[: STORE + 1], board[STORE + 1 :]
    if not any(own[:STORE]) or not any(other[:STORE]):
        return 100 * (sum(own) - sum(other))  # the game is over
    if moves_again:
        return best_worth(board, depth, floor, ceiling)
    if depth == 1:
        return own[STORE] - other[STORE]
    return -best_worth(other + own, depth - 1, -ceiling, -floor)


def best_worth(board, depth, floor, ceiling):
    for pit in reversed(range(STORE)):
        if board[pit] and floor < ceiling:
            floor = max(floor, worth_of(board, pit, depth, floor, ceiling))
    return floor


def think(turn):
    state, seat = turn["state"], turn["seat"]
    board = [*state["pits"][seat], state["stores"][seat], *state["pits"][1 - seat], state["stores"][1 - seat]]
    moves = state["moves"]
    random.shuffle(moves)
    best, floor = moves[0], -math.inf
    for move in moves:
        worth = worth_of(board, move["pit"], DEPTH, floor, math.inf)
        if worth > floor:
            best, floor = move, worth
    return best["action"]
