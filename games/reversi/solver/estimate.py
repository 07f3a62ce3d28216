"""A guess at a position's value, from trained patterns. It orders moves, and never decides a result."""

from games.reversi.solver.bits import but_lowest, compiled, count, final_value, flips, legal, lowest, right
from games.reversi.solver.memory import (
    FIRST_STAGE,
    LIST_WORDS,
    MOBILITY_WEIGHTS,
    MOVE_LISTS,
    NODES,
    ROW_INDICES,
    SHAPE_STARTS,
    SHAPES,
    STAGE_LENGTH,
    STAGE_SIZE,
    STAGES,
    UNIT,
    WEIGHTS,
    shorts_at,
    words_at,
)

INFINITY = 1 << 20


@compiled()
def indices(at: int, own: int, other: int) -> tuple[int, int, int, int, int]:
    """A word per shape, with the indices of its four rotations."""
    words = words_at(at)
    a = b = c = d = e = 0
    for row in range(8):  # whatever the board, so that it is unrolled
        mine = ROW_INDICES + (256 * row + (right(own, 8 * row) & 255)) * SHAPES
        theirs = ROW_INDICES + (256 * row + (right(other, 8 * row) & 255)) * SHAPES
        a += words[mine] + 2 * words[theirs]
        b += words[mine + 1] + 2 * words[theirs + 1]
        c += words[mine + 2] + 2 * words[theirs + 2]
        d += words[mine + 3] + 2 * words[theirs + 3]
        e += words[mine + 4] + 2 * words[theirs + 4]
    return a, b, c, d, e


@compiled()
def guess(at: int, own: int, other: int, empties: int, mobility: int) -> int:
    words = words_at(at)
    if not words[STAGES]:
        return UNIT * mobility
    stage = min(max(empties - FIRST_STAGE, 0) // STAGE_LENGTH, words[STAGES] - 1)
    weights = shorts_at(at + 8 * WEIGHTS + 2 * stage * words[STAGE_SIZE])
    total: int = words[MOBILITY_WEIGHTS + 64 * empties + mobility]
    for shape, packed in enumerate(indices(at, own, other)):
        start = words[SHAPE_STARTS + shape]
        for turn in range(4):
            total += weights[start + (right(packed, 16 * turn) & 0xFFFF)]
    return total


@compiled()
def pick(at: int, place: int, end: int) -> tuple[int, int]:
    """Takes the move with the lowest key out of a list, and returns its square and flips."""
    words = words_at(at)
    best = place
    for other in range(place + 2, end, 2):
        if words[other] < words[best]:
            best = other
    square, turned = words[best] & 63, words[best + 1]
    words[best], words[best + 1] = words[place], words[place + 1]
    return square, turned


@compiled(7)
def look_ahead(at: int, own: int, other: int, empty: int, depth: int, alpha: int, beta: int) -> int:
    """Alpha-beta on guesses. A pass uses up no depth."""
    words, moves, empties = words_at(at), legal(own, other, empty), count(empty)
    words[NODES] += 1
    if not moves:
        if not legal(other, own, empty):
            return UNIT * final_value(own, other, empty)
        return -look_ahead(at, other, own, empty, depth, -beta, -alpha)
    if not depth:
        return guess(at, own, other, empties, count(moves))
    wide = INFINITY + depth  # numba cannot link a function to itself with a constant for an argument
    start = end = MOVE_LISTS + (64 + empties) * LIST_WORDS
    while moves:
        square = lowest(moves)
        moves = but_lowest(moves)
        turned, key = flips(own, other, square), 0
        if depth > 1:
            key = look_ahead(
                at,
                other ^ turned,
                own | turned | 1 << square,
                empty ^ 1 << square,
                max(depth - 5, 0) // 2,
                -wide,
                wide,
            )
        words[end], words[end + 1] = key << 6 | square, turned
        end += 2
    best = -INFINITY
    for place in range(start, end, 2):
        square, turned = pick(at, place, end)
        disc = 1 << square
        best = max(
            best,
            -look_ahead(
                at, other ^ turned, own | turned | disc, empty ^ disc, depth - 1, -beta, -max(alpha, best)
            ),
        )
        if best >= beta:
            break
    return best
