"""Simulated annealing on the snake's path.

A digit's place depends on its distance from the head, so a change moves every digit between its two ends.
All changes are therefore kept to a short stretch. The first path is grown by adding bumps, which makes it
branch like a tree, so that cells near each other on the board tend to be near each other in the snake.
"""

import math
import os
import time

import numpy as np
from numba import njit

EMPTY, WALL = -1, -2
SPAN = 56  # the longest stretch that one change may move
FILLS = 0.99, 0.88  # of the board at first, in turn; small boards gain by some room
# The first and last temperature by V, as shares of what the best cell can earn.
HEATS = {2: (0.45, 0.08), 3: (0.25, 0.03), 4: (0.16, 0.012), 5: (0.11, 0.006)}
USUAL_HEATS = 0.09, 0.003


@njit(inline="always")
def draw(state):
    state ^= state << np.uint64(13)
    state ^= state >> np.uint64(7)
    return state ^ state << np.uint64(17)


@njit(inline="always")
def below(state, shift, bound):
    """One draw serves several choices, each from 16 bits of it."""
    return np.int64(state >> np.uint64(shift) & np.uint64(0xFFFF)) * bound >> 16


@njit(inline="always")
def side_of(step, width, flip):
    return (width if step * step == 1 else 1) * (2 * flip - 1)


@njit
def grow(path, index, width, wanted, state):
    """Makes a random path of about `wanted` cells, with the head first. Returns its length."""
    centre = len(index) // 2
    following = np.zeros(len(index), np.int64)
    cells = np.zeros(len(index), np.int64)
    index[index != WALL] = EMPTY
    cells[0], cells[1], following[centre + 1] = centre + 1, centre, centre
    index[centre] = index[centre + 1] = 0
    length = 2
    for _ in range(400 * wanted):
        state = draw(state)
        slot = below(state, 0, length)
        cell, after = cells[slot], following[cells[slot]]
        if not after or length >= wanted:
            continue
        side = side_of(after - cell, width, below(state, 16, 2))
        if index[cell + side] == EMPTY and index[after + side] == EMPTY:
            following[cell], following[cell + side], following[after + side] = (
                cell + side,
                after + side,
                after,
            )
            cells[length], cells[length + 1] = cell + side, after + side
            index[cell + side] = index[after + side] = 0
            length += 2
        elif following[after] and length > wanted // 2:
            corner = cell + following[after] - after
            if index[corner] != EMPTY:
                continue
            following[cell], following[corner] = corner, following[after]
            index[corner], index[after] = 0, EMPTY
            cells[np.argmax(cells == after)] = corner
    cell = centre + 1
    for at in range(length):
        path[at], index[cell] = cell, at
        cell = following[cell]
    return length


@njit(inline="always")
def place(board, matches, cell, digit, width, worth):
    """Puts a digit on a cell, and returns the change of the score. The digit 0 is worth nothing."""
    old = board[cell]
    change, equal = -worth[old, matches[cell]], 0
    for near in (cell - 1, cell + 1, cell - width, cell + width):
        there, before = board[near], matches[near]
        after = before + (there == digit) - (there == old)
        change += worth[there, after] - worth[there, before]
        matches[near] = after
        equal += there == digit
    board[cell], matches[cell] = digit, equal
    return change + worth[digit, equal]


@njit
def lay_out(path, length, digits, board, matches, width, worth):
    board[:], matches[:] = 0, 4
    score = 0
    for at in range(length):
        score += place(board, matches, path[at], digits[at], width, worth)
    return score


@njit(inline="always")
def copy(source, start, stop, step, target, count):
    for at in range(start, stop, step):
        target[count] = source[at]
        count += 1
    return count


@njit(inline="always")
def move_loop(path, index, length, width, first, last, span, state, new):
    """Cuts out the loop path[first:last + 1], and opens it elsewhere into the rest: a double bridge."""
    size = last - first + 1
    turn = below(state, 0, size)
    for attempt in range(min(2 * size, 12)):
        one = first + (turn + attempt // 2) % size
        other = one + 1 if one < last else first
        side = side_of(path[other] - path[one], width, attempt & 1)
        a, b = index[path[one] + side], index[path[other] + side]
        if a < 0 or b < 0 or abs(a - b) != 1 or first <= a <= last or first <= b <= last:
            continue
        at = min(a, b)
        if max(at, last) - min(at, first) > span:
            continue
        count = copy(path, last + 1, at + 1, 1, new, 0)
        if a < b:
            count = copy(path, last, one, -1, new, copy(path, one, first - 1, -1, new, count))
        else:
            count = copy(path, first, one + 1, 1, new, copy(path, one + 1, last + 1, 1, new, count))
        return min(at + 1, first), copy(path, at + 1, first, 1, new, count)
    return 0, 0


@njit(inline="always")
def move_bump(path, index, length, width, first, span, state, new):
    """Takes away the bump path[first:first + 2], and makes one into empty cells nearby."""
    for attempt in range(4):
        at = first + below(state, 16 * attempt, span + 1) - span // 2
        if at < 0 or at >= length - 1 or first - 1 <= at <= first + 1:
            continue
        for flip in range(2):
            side = side_of(path[at + 1] - path[at], width, flip)
            if index[path[at] + side] == EMPTY and index[path[at + 1] + side] == EMPTY:
                count = copy(path, first + 2, at + 1, 1, new, 0)
                new[count], new[count + 1] = path[at] + side, path[at + 1] + side
                return min(at + 1, first), copy(path, at + 1, first, 1, new, count + 2)
    return 0, 0


@njit
def anneal(
    path, index, length, digits, board, matches, width, worth, score, heat, span, steps, state, best, record
):
    """`record` holds the best score and its path's length. Returns the new length, score and state."""
    new, cells, olds = (
        np.empty(len(path), np.int64),
        np.empty(2 * len(path), np.int64),
        np.empty(2 * len(path), np.int64),
    )
    for _ in range(steps):
        state = draw(state)
        at, flip, luck = below(state, 0, length - 1), below(state, 16, 2), below(state, 32, 65536)
        here, after = path[at], path[at + 1]
        side = side_of(after - here, width, flip)
        a, b = index[here + side], index[after + side]
        state = draw(state)
        start, count, growth = 0, 0, 0
        if (
            at == 0 and luck & 1
        ):  # the head turns to another cell, or joins the body and a new head comes free
            way = (1, -1, width, -width)[luck >> 14]
            if 1 < index[here + way] <= span:
                count = copy(path, index[here + way] - 1, -1, -1, new, 0)
            elif index[after + way] == EMPTY:
                new[0], count = after + way, 1
            elif index[here + way] == EMPTY and length <= span:
                new[0], growth = here + way, 1
                count = copy(path, 0, length, 1, new, 1)
            elif 2 < length <= span:
                count, growth = copy(path, 1, length, 1, new, 0), -1
        elif a == EMPTY and b == EMPTY and luck & 2:
            if length - at <= span:
                new[0], new[1] = here + side, after + side
                start, count, growth = at + 1, copy(path, at + 1, length, 1, new, 2), 2
            elif 2 <= at <= span:
                count = copy(path, 2, at + 1, 1, new, 0) + 2
                new[count - 2], new[count - 1] = here + side, after + side
        elif a == EMPTY and b == at + 2:  # a corner is turned over
            new[0], start, count = here + side, at + 1, 1
        elif b >= 0 and a == b + 1 and at + 2 <= b <= at + span:
            if b > at + 2 or luck & 1:
                start, count = move_loop(path, index, length, width, at + 1, b, span, state, new)
            elif length - at <= span and luck & 2:
                start, count, growth = at + 1, copy(path, at + 3, length, 1, new, 0), -2
            else:
                start, count = move_bump(path, index, length, width, at + 1, span, state, new)
        elif a > at + 1 and b == a + 1 and a - at <= span:  # 2-opt
            start, count = at + 1, copy(path, a, at, -1, new, 0)
        if not count:
            continue

        stop, least = start + count - growth, heat * math.log((luck + 0.5) / 65536)
        at_stake = 0
        for old in range(start, stop):
            at_stake += worth[digits[old], matches[path[old]]]
        # Most changes to a rich stretch would ruin it, so few of those are even tried.
        if at_stake > -12 * least and count > 4 and below(state, 48, 16):
            continue
        change = changed = 0
        for at in range(count):
            cell, digit = new[at], digits[start + at]
            if board[cell] != digit:
                cells[changed], olds[changed] = cell, board[cell]
                changed += 1
                change += place(board, matches, cell, digit, width, worth)
        # Cells that are left behind: never more than two, and found by marking those that stay.
        fresh = 0
        for at in range(count):
            fresh += index[new[at]] == EMPTY
        if fresh > growth:
            for at in range(count):
                index[new[at]] += 1 << 20
            for old in range(start, stop):
                if index[path[old]] == old:
                    cells[changed], olds[changed] = path[old], digits[old]
                    changed += 1
                    change += place(board, matches, path[old], 0, width, worth)
            for at in range(count):
                index[new[at]] -= 1 << 20
        if change < least:
            for undone in range(changed):
                place(board, matches, cells[undone], olds[undone], width, worth)
            continue
        if change < 0 and score > record[0]:
            record[0], record[1] = score, length
            best[:length] = path[:length]
        for old in range(start, stop):
            index[path[old]] = EMPTY
        for at in range(count):
            path[start + at], index[new[at]] = new[at], start + at
        length += growth
        score += change
    if score > record[0]:
        record[0], record[1] = score, length
        best[:length] = path[:length]
    return length, score, state


def solve(size, kinds, snake, deadline, seed=1):
    width, top = size + 2, kinds + 1
    digits = np.array([*map(int, snake), 0, 0], np.int64)
    worth = np.array([[digit ** (equal + 1) for equal in range(5)] for digit in range(10)], np.int64)
    index = np.full((width, width), WALL, np.int64)
    index[1:-1, 1:-1] = EMPTY
    index = index.ravel()
    path, best, board, matches = (np.zeros(width * width, np.int64) for _ in range(4))
    record, chance = np.zeros(2, np.int64), np.random.default_rng(seed)
    runs = max(1, round(12_000 / size**3))  # a small board freezes soon, so it is begun many times
    hot, cold = ((1 + 9 / size) * top**5 * share for share in HEATS.get(kinds, USUAL_HEATS))
    for run in range(runs):
        started = time.process_time()
        budget = (deadline - started) / (runs - run)
        state = np.uint64(chance.integers(1, 2**63))
        length = grow(path, index, width, int(FILLS[run % 2] * size * size), state)
        score, done = lay_out(path, length, digits, board, matches, width, worth), 0.0
        while done < 1:
            heat = hot * (cold / hot) ** done
            length, score, state = anneal(
                path,
                index,
                length,
                digits,
                board,
                matches,
                width,
                worth,
                score,
                heat,
                SPAN,
                10_000,
                np.uint64(state),
                best,
                record,
            )
            done = (time.process_time() - started) / budget if budget > 0 else 1
        if time.process_time() > deadline:
            break
    letters = {-1: "L", 1: "R", -width: "U", width: "D"}
    return [letters[step] for step in np.diff(best[: record[1]][::-1])]


if __name__ == "__main__":
    limit_s = float(os.environ.get("JUDGE_LIMIT_S", 10))
    size, kinds, snake = int(input()), int(input()), input().strip()
    moves = solve(size, kinds, snake, 0 if "JUDGE_WARM_UP" in os.environ else 0.97 * limit_s - 0.15)
    print(len(moves), *moves, sep="\n")
