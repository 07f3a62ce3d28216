"""Null-window alpha-beta to the end of the game.

Each function answers whether the value is above `alpha`. An answer above it is a lower bound, and any other
is an upper bound.
"""

from games.reversi.solver.bits import (
    but_lowest,
    compiled,
    count,
    final_value,
    flips,
    legal,
    lowest,
    right,
    stable,
    times,
)
from games.reversi.solver.estimate import INFINITY, guess, look_ahead, pick
from games.reversi.solver.memory import (
    BOARD,
    BUCKET_MASK,
    BUCKET_WORDS,
    BUCKETS_AT,
    CELLS,
    CORNERS,
    LIST_WORDS,
    MOVE_LISTS,
    NODE_LIMIT,
    NODES,
    QUADRANTS,
    STAGES,
    UNIT,
    prefetch,
    words_at,
)

# From how many empty squares on each device pays.
_ORDERED, _GUESSED, _TABLED, _PROBED_AHEAD, _SEARCHED_AHEAD = 6, 10, 8, 10, 17
_NO_MOVE, _NO_BOUND = 64, 100
_MOBILITY_COST = 44  # in an estimate's steps: of two good moves, the one with fewer replies is proven sooner


@compiled()
def _last(own: int, other: int, square: int) -> int:
    lead = count(own) - count(other)
    turned = flips(own, other, square)
    if turned:
        return lead + 1 + 2 * count(turned)
    turned = flips(other, own, square)
    if turned:
        return lead - 1 - 2 * count(turned)
    return lead + 1 if lead > 0 else lead - 1


@compiled()
def _first_of_two(at: int, own: int, other: int, square: int, last: int) -> int:
    turned = flips(own, other, square)
    words_at(at)[NODES] += turned != 0
    return -_last(other ^ turned, own | turned | 1 << square, last) if turned else -_NO_BOUND


@compiled()
def _last_two(at: int, own: int, other: int, empty: int, alpha: int) -> int:
    one, two, sign = lowest(empty), lowest(but_lowest(empty)), 1
    for _ in range(2):
        best = _first_of_two(at, own, other, one, two)
        if best <= alpha:
            best = max(best, _first_of_two(at, own, other, two, one))
        if best > -_NO_BOUND:
            return sign * best
        own, other, alpha, sign = other, own, -alpha - 1, -1
    return final_value(own, other, empty)


@compiled(6)
def _few_left(at: int, own: int, other: int, empty: int, odd: int, alpha: int) -> int:
    """Three or more are empty. Quadrants with an `odd` number come first: the last move there is ours."""
    words, best = words_at(at), -_NO_BOUND
    words[NODES] += 1
    moves = empty if count(empty) <= 3 else legal(own, other, empty)
    for group in (moves & odd, moves & ~odd):
        while group:
            square = lowest(group)
            group = but_lowest(group)
            turned = flips(own, other, square)
            if turned:
                mine, rest = own | turned | 1 << square, empty ^ 1 << square
                if but_lowest(but_lowest(rest)):
                    value = -_few_left(
                        at, other ^ turned, mine, rest, odd ^ words[QUADRANTS + square], -alpha - 1
                    )
                else:
                    words[NODES] += 1
                    value = -_last_two(at, other ^ turned, mine, rest, -alpha - 1)
                if value > alpha:
                    return value
                best = max(best, value)
    if best > -_NO_BOUND:
        return best
    if not legal(other, own, empty):
        return final_value(own, other, empty)
    return -_few_left(at, other, own, empty, odd, -alpha - 1)


@compiled()
def _bucket(at: int, own: int, other: int) -> int:
    words = words_at(at)
    mixed = times(own ^ right(own, 29), 0x2545F4914F6CDD1D) ^ times(
        other ^ right(other, 31), 0x5851F42D4C957F2D
    )
    start: int = words[BUCKETS_AT] + BUCKET_WORDS * (right(mixed, 36) & words[BUCKET_MASK])
    return start


@compiled()
def _recall(at: int, own: int, other: int) -> tuple[int, int, int]:
    """The known lower bound, upper bound and best move. An entry holds its whole position."""
    words, bucket = words_at(at), _bucket(at, own, other)
    for entry in (bucket, bucket + 3):
        if words[entry] == own and words[entry + 1] == other:
            facts = words[entry + 2]
            return (facts & 255) - 128, (facts >> 8 & 255) - 128, facts >> 16 & 255
    return -_NO_BOUND, _NO_BOUND, _NO_MOVE


@compiled()
def _remember(at: int, own: int, other: int, lower: int, upper: int, move: int, empties: int) -> None:
    """A bucket's first entry keeps the larger search, and its second the latest."""
    words, entry = words_at(at), _bucket(at, own, other)
    if words[entry] != own or words[entry + 1] != other:
        if empties < words[entry + 2] >> 24:
            entry += 3
        else:
            for part in range(3):
                words[entry + 3 + part] = words[entry + part]
    words[entry], words[entry + 1] = own, other
    words[entry + 2] = lower + 128 | upper + 128 << 8 | move << 16 | empties << 24


@compiled()
def _order_key(at: int, own: int, other: int, empty: int, alpha: int) -> int:
    """A move's sort key, from the position in which the opponent wants more than `alpha`. Lowest first."""
    words, moves = words_at(at), legal(own, other, empty)
    empties, replies = count(empty), count(moves)
    if not own:
        return -INFINITY
    if empties < _GUESSED or not words[STAGES]:
        return replies + count(moves & words[CORNERS]) - count(other & words[CORNERS])
    if empties < _SEARCHED_AHEAD:
        return guess(at, own, other, empties, replies) + _MOBILITY_COST * replies
    depth, margin = (empties - _SEARCHED_AHEAD) // 2 + 1, 12 * UNIT
    value = look_ahead(at, own, other, empty, depth, UNIT * alpha - 2 * margin, UNIT * alpha + margin)
    return value + _MOBILITY_COST * replies


@compiled(5)
def test(at: int, own: int, other: int, empty: int, alpha: int) -> int:
    """Past the node limit it returns nonsense, and remembers none of it."""
    words, empties = words_at(at), count(empty)
    if empties < 2:
        return _last(own, other, lowest(empty)) if empty else final_value(own, other, 0)
    if empties == 2:
        return _last_two(at, own, other, empty, alpha)
    if words[CELLS] - 2 * count(other) + empties <= alpha or not own:
        ceiling: int = words[CELLS] - 2 * count(stable(other, empty, words[BOARD])) if own else -words[CELLS]
        if ceiling <= alpha or not own:
            return ceiling
    if empties < _ORDERED:
        odd, rest = 0, empty
        while rest:
            odd ^= words[QUADRANTS + lowest(rest)]
            rest = but_lowest(rest)
        return _few_left(at, own, other, empty, odd, alpha)

    words[NODES] += 1
    lower, upper, first = _recall(at, own, other) if empties >= _TABLED else (-_NO_BOUND, _NO_BOUND, _NO_MOVE)
    if lower > alpha or upper <= alpha:
        return lower if lower > alpha else upper
    moves = legal(own, other, empty)
    if not moves:
        return (
            -test(at, other, own, empty, -alpha - 1)
            if legal(other, own, empty)
            else final_value(own, other, empty)
        )

    start = end = MOVE_LISTS + empties * LIST_WORDS
    while moves:
        square = lowest(moves)
        moves = but_lowest(moves)
        turned = flips(own, other, square)
        words[end], words[end + 1] = square, turned
        end += 2
        if empties > _TABLED:
            prefetch(at + 8 * _bucket(at, other ^ turned, own | turned | 1 << square))
    for place in range(start, end if end - start > 2 else start, 2):
        square, turned = words[place], words[place + 1]
        if square == first:
            words[place] |= -2 * INFINITY << 6
        else:
            words[place] |= (
                _order_key(at, other ^ turned, own | turned | 1 << square, empty ^ 1 << square, -alpha - 1)
                << 6
            )

    for place in range(start, end if empties >= _PROBED_AHEAD else start, 2):
        turned = words[place + 1]
        value = -_recall(at, other ^ turned, own | turned | 1 << (words[place] & 63))[1]
        if value > alpha:
            return value

    best = -_NO_BOUND
    for place in range(start, end, 2):
        square, turned = pick(at, place, end)
        value = -test(at, other ^ turned, own | turned | 1 << square, empty ^ 1 << square, -alpha - 1)
        best = max(best, value)
        if empties >= _TABLED and words[NODES] > words[NODE_LIMIT]:
            return 0
        if value > alpha:
            first = square
            break
    if empties >= _TABLED:
        _remember(
            at, own, other, best if best > alpha else lower, upper if best > alpha else best, first, empties
        )
    return best


@compiled(5)
def perft(at: int, own: int, other: int, empty: int, depth: int) -> int:
    """Lines of that many plies. A pass is a ply, and a finished game is a leaf."""
    if not depth:
        return 1
    moves, total = legal(own, other, empty), 0
    if not moves:
        return perft(at, other, own, empty, depth - 1) if legal(other, own, empty) else 1
    if depth == 1:
        return count(moves)
    while moves:
        square = lowest(moves)
        moves = but_lowest(moves)
        turned = flips(own, other, square)
        total += perft(at, other ^ turned, own | turned | 1 << square, empty ^ 1 << square, depth - 1)
    return total
