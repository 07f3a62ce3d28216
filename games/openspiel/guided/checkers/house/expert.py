"""Looks three turns ahead, and further while there are captures, by minimax with alpha-beta pruning.

A position is a dictionary from (row, column) to (seat, is_king). It is judged by counting the pieces.
"""

import math
import random

DEPTH = 3
MOST_DEPTH = 8  # with the captures
MAN, KING, WIN = 100, 150, 100_000
UP, DOWN = [(-1, -1), (-1, 1)], [(1, -1), (1, 1)]


def is_empty(size, pieces, square):
    return square not in pieces and 0 <= square[0] < size[0] and 0 <= square[1] < size[1]


def legal_moves(size, pieces, seat, jumping=None):
    """Each move is its start, its end, and the square that it jumps over or None."""
    steps, jumps = [], []
    for start in [jumping] if jumping else pieces:
        owner, is_king = pieces[start]
        if owner != seat:
            continue
        for down, right in UP + DOWN if is_king else (UP, DOWN)[seat]:
            near = start[0] + down, start[1] + right
            far = near[0] + down, near[1] + right
            if is_empty(size, pieces, near):
                steps.append((start, near, None))
            elif near in pieces and pieces[near][0] != seat and is_empty(size, pieces, far):
                jumps.append((start, far, near))
    return jumps if jumps or jumping else steps


def judge(size, pieces, seat):
    """The seat's lead. Men are worth more as they advance, and the leader's kings as they close in."""
    worth = [0, 0]
    for (row, _), (owner, is_king) in pieces.items():
        worth[owner] += KING if is_king else MAN + (row if owner == 1 else size[0] - 1 - row)
    leader = 0 if worth[0] > worth[1] else 1
    prey = [square for square, (owner, _) in pieces.items() if owner != leader]
    for square, piece in pieces.items():
        if piece == (leader, True):
            worth[leader] -= min((math.dist(square, other) for other in prey), default=0)
    return (worth[seat] - worth[1 - seat]) / sum(worth)  # so the leader likes to exchange pieces


def worth_of(size, pieces, seat, move, depth, floor, ceiling):
    """What a move is worth to the seat that makes it. Only values between floor and ceiling matter."""
    start, end, jumped = move
    after = dict(pieces)
    was_king = after.pop(start)[1]
    is_crowned = not was_king and end[0] == (0 if seat == 0 else size[0] - 1)
    after[end] = seat, was_king or is_crowned
    if jumped:
        del after[jumped]
        if not is_crowned and (jumps := legal_moves(size, after, seat, end)):
            return max(worth_of(size, after, seat, jump, depth, floor, ceiling) for jump in jumps)
    replies = legal_moves(size, after, 1 - seat)
    if not replies:
        return WIN - depth
    must_capture = replies[0][2] is not None
    if depth >= (MOST_DEPTH if must_capture else DEPTH):
        return judge(size, after, seat)
    for reply in replies:
        ceiling = min(ceiling, -worth_of(size, after, 1 - seat, reply, depth + 1, -ceiling, -floor))
        if ceiling <= floor:
            break
    return ceiling


def think(turn):
    state = turn["state"]
    size = state["rows"], state["columns"]
    pieces = {
        (row, column): (owner, [row, column] in state["kings"])
        for row, owners in enumerate(state["board"])
        for column, owner in enumerate(owners)
        if owner is not None
    }
    moves = state["moves"]
    random.shuffle(moves)
    best, best_worth = moves[0], -math.inf
    for move in moves:
        start, end = (move["from_row"], move["from_column"]), (move["to_row"], move["to_column"])
        jumped = ((start[0] + end[0]) // 2, (start[1] + end[1]) // 2) if move["captures"] else None
        worth = worth_of(size, pieces, turn["seat"], (start, end, jumped), 1, best_worth, math.inf)
        if worth > best_worth:
            best, best_worth = move, worth
    return best["action"]
