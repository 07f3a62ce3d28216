"""Makes the weights: `python -m games.reversi.solver.train SIZE`, in a few minutes.

Positions come from games of mixed quality. Those of the last stage are solved exactly. Each earlier stage is
labelled by a search that ends in the stage after it, so all that the weights know comes from the solver.
"""

import sys
from typing import Any

import numpy as np
from numba import njit

from games.reversi.rules import Position, Shape
from games.reversi.solver import search
from games.reversi.solver.bits import but_lowest, count, flips, legal, lowest, right, signed
from games.reversi.solver.estimate import INFINITY, indices, look_ahead
from games.reversi.solver.memory import (
    FIRST_STAGE,
    NODE_LIMIT,
    SHAPE_STARTS,
    SHAPES,
    STAGE_LENGTH,
    STAGES,
    UNIT,
    Memory,
    weights_file,
)

STAGE_COUNTS = {6: 7, 8: 5}
SAMPLES = 600_000
RATES = (0.012, 0.006, 0.003, 0.0015)


@njit  # type: ignore[untyped-decorator]
def _wander(own: int, other: int, empty: int, empties: int) -> tuple[int, int, int]:
    """Each side is somewhere between careful and random, as the two sides of a proof are."""
    care = np.random.random(2)
    while count(empty) > empties:
        moves = legal(own, other, empty)
        if not moves and not legal(other, own, empty):
            break
        is_careful, best, least = np.random.random() < 1.3 * care[count(empty) & 1], -1, 1e9
        while moves:
            square = lowest(moves)
            moves = but_lowest(moves)
            cost = 3 * np.random.random()
            if is_careful:
                turned = flips(own, other, square)
                cost += count(legal(other ^ turned, own | turned | 1 << square, empty ^ 1 << square))
            if cost < least:
                best, least = square, cost
        if best >= 0:
            turned = flips(own, other, best)
            own, other, empty = own | turned | 1 << best, other ^ turned, empty ^ 1 << best
        own, other = other, own
    return own, other, empty


@njit  # type: ignore[untyped-decorator]
def _sample(at: int, start: Any, stage: int, shape_starts: Any, features: Any, labels: Any) -> None:
    np.random.seed(stage)
    for row in range(len(labels)):
        own = other = empty = empties = 0
        while count(empty) != empties or not legal(own, other, empty):
            empties = min(
                FIRST_STAGE + stage * STAGE_LENGTH + np.random.randint(STAGE_LENGTH), count(start[2])
            )
            mirrored = np.random.randint(2)
            own, other, empty = _wander(start[mirrored], start[1 - mirrored], start[2], empties)
        if stage:
            labels[row] = look_ahead(at, own, other, empty, STAGE_LENGTH, -INFINITY, INFINITY)
        else:
            lower, upper = -64, 64
            while lower < upper:
                middle = (lower + upper) // 4 * 2 + 1
                found = search.test(at, own, other, empty, middle)
                lower, upper = (found, upper) if found > middle else (lower, found)
            labels[row] = UNIT * lower
        for shape, packed in enumerate(indices(at, own, other)):
            for turn in range(4):
                features[row, 4 * shape + turn] = shape_starts[shape] + (right(packed, 16 * turn) & 0xFFFF)
        features[row, -1] = -64 * 64 + 64 * empties + count(legal(own, other, empty))


@njit  # type: ignore[untyped-decorator]
def _descend(weights: Any, features: Any, labels: Any, rate: float) -> float:
    squares = 0.0
    for row in range(len(labels)):
        error = labels[row] - weights[features[row]].sum()
        for feature in features[row]:
            weights[feature] += rate * error
        squares += error * error
    return float(np.sqrt(squares / len(labels)) / UNIT)


def train(size: int) -> None:
    shape = Shape(size, size)
    memory, start = Memory(shape, 1 << 16, STAGE_COUNTS[size]), Position.start(shape)
    memory.words[NODE_LIMIT] = 1 << 62
    weights = np.zeros(memory.weights.shape[1] + 64 * 64)  # each stage starts from the one before
    mobility = weights[-64 * 64 :].reshape(64, 64)
    features, labels = np.zeros((SAMPLES, 4 * SHAPES + 1), np.int32), np.zeros(SAMPLES)
    words = signed(start.own), signed(start.other), signed(start.empty)
    for stage in range(STAGE_COUNTS[size]):
        _sample(memory.address, words, stage, memory.words[SHAPE_STARTS:], features, labels)
        error = [_descend(weights, features, labels, rate) for rate in RATES][-1]
        first = FIRST_STAGE + stage * STAGE_LENGTH
        for later in range(first + STAGE_LENGTH, 64):
            mobility[later] = mobility[later - 2]
        mobility[:FIRST_STAGE] = mobility[FIRST_STAGE]
        memory.weights[stage] = np.round(weights[: -64 * 64] / 2) * 2  # coarser steps pack smaller
        memory.mobility[:], memory.words[STAGES] = np.round(mobility), stage + 1
        print(f"{first} to {first + STAGE_LENGTH - 1} empty squares: off by {error:.1f} discs", flush=True)
    np.savez_compressed(
        weights_file(shape), patterns=memory.weights, mobility=memory.mobility.astype(np.int16)
    )


if __name__ == "__main__":
    train(int(sys.argv[1]))
