"""Gives each move points, without searching.

It captures the nearest attackers, moves only to squares that it guards as often as its opponent attacks them,
and keeps its back row at home for as long as it can.
"""

import random


def diagonal_neighbours(board, row, column, seat):
    """How many pieces a seat has in this row, one column to the left or the right."""
    if not 0 <= row < len(board):
        return 0
    return sum(board[row][each] == seat for each in (column - 1, column + 1) if 0 <= each < len(board[row]))


def points(board, seat, move):
    row, column, rows_left = move["to_row"], move["to_column"], move["rows_left"]
    forward = row - move["from_row"]
    attackers = diagonal_neighbours(board, row + forward, column, 1 - seat)
    guards = diagonal_neighbours(board, row - forward, column, seat)
    if column != move["from_column"]:
        guards -= 1  # the piece that moves no longer guards the square
    rows_from_home = len(board) - 1 - rows_left

    if rows_left == 0:
        return 10_000
    if move["captures"] and rows_from_home == 1:
        return 5_000  # that piece would win with its next move
    if rows_left == 1 and not attackers:
        return 1_000  # nothing can stop this piece
    total = rows_from_home
    if move["captures"]:
        total += 100 + 5 * rows_left
    if attackers > guards:
        total -= 100
    if rows_from_home == 1:
        total -= 20
    return total + 2 * guards


def think(turn):
    state = turn["state"]
    moves = state["moves"]
    random.shuffle(moves)
    return max(moves, key=lambda move: points(state["board"], turn["seat"], move))["action"]
