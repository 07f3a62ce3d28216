"""The one block of 64-bit words that a search works in.

Compiled functions are given its address and nothing else. Handing arrays down a recursion would cost
more than a node does.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from games.reversi.rules import Shape, mask_of
from games.reversi.solver.bits import signed

SHAPES = 5  # of pattern; each comes in four rotations, whose indices share one word
FIRST_STAGE, STAGE_LENGTH = 7, 4  # in empty squares; each stage has weights of its own
UNIT = 16  # an estimate's steps to a disc

# Where things are, in words.
NODES, NODE_LIMIT, CELLS, BOARD, BUCKET_MASK, BUCKETS_AT, STAGES, STAGE_SIZE, CORNERS = range(9)
SHAPE_STARTS = 10
QUADRANTS = 16  # by square
MOVE_LISTS = QUADRANTS + 64  # by empty squares, for the search and then for the estimate
LIST_WORDS = 2 * 40
ROW_INDICES = MOVE_LISTS + 2 * 64 * LIST_WORDS  # by row, and by the discs of one side in it
MOBILITY_WEIGHTS = ROW_INDICES + 8 * 256 * SHAPES  # by empty squares, and by legal moves
WEIGHTS = MOBILITY_WEIGHTS + 64 * 64  # 16 bits each, by stage
BUCKET_WORDS = 8  # one cache line
_FIRST_BUCKETS = 1 << 16


def _pointer_to(kind: Any) -> Callable[[int], Any]:
    def typing(context: Any, address: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.inttoptr(values[0], context.get_value_type(signature.return_type))

        return types.CPointer(kind)(types.int64), emit

    return cast(Callable[[int], Any], intrinsic(typing))


words_at, shorts_at = _pointer_to(types.int64), _pointer_to(types.int16)


def _prefetch(context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, option = ir.PointerType(ir.IntType(8)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, option, option, option])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", (), kind)
        builder.call(function, [builder.inttoptr(values[0], pointer), option(0), option(3), option(1)])
        return context.get_dummy_value()

    return types.none(types.int64), emit


prefetch = cast(Callable[[int], None], intrinsic(_prefetch))
"""Starts to bring an address into the cache."""


def patterns(size: int) -> list[list[list[int]]]:
    """The patterns, in each rotation: a corner, an edge with its X-squares, two rows and a diagonal."""
    line = range(size)
    shapes = [
        [(x, y) for x in range(3) for y in range(3)],
        [*((x, 0) for x in line), (1, 1), (size - 2, 1)],
        [(x, 1) for x in line],
        [(x, 2) for x in line],
        [(x, x) for x in line],
    ]
    found = []
    for cells in shapes:
        turns = [cells]
        while len(turns) < 4:
            turns.append([(size - 1 - y, x) for x, y in turns[-1]])
        found.append([[8 * y + x for x, y in turn] for turn in turns])
    return found


def weights_file(shape: Shape) -> Path:
    return Path(__file__).with_name(f"weights-{shape}.npz")


class Memory:
    def __init__(self, shape: Shape, buckets: int, stages: int | None = None) -> None:
        """With `stages`, there is room for that many, and the shipped weights are left out."""
        shapes = patterns(shape.rows) if shape.rows == shape.columns > 4 else []
        sizes = [3 ** len(turns[0]) for turns in shapes]
        saved = dict(np.load(weights_file(shape))) if shapes and stages is None else {}
        stages = len(saved["patterns"]) if saved else stages or 0
        buckets_at = -(-(WEIGHTS + stages * sum(sizes) // 4 + 1) // BUCKET_WORDS) * BUCKET_WORDS
        spare = np.zeros(buckets_at + (buckets + 1) * BUCKET_WORDS, np.int64)
        self.words = words = spare[-spare.ctypes.data // 8 % BUCKET_WORDS :]
        self.address, self._buckets = words.ctypes.data, buckets
        words[[CELLS, BOARD]] = len(shape.squares), signed(mask_of(shape))
        words[[BUCKET_MASK, BUCKETS_AT, STAGE_SIZE]] = (
            min(buckets, _FIRST_BUCKETS) - 1,
            buckets_at,
            sum(sizes),
        )
        words[SHAPE_STARTS : SHAPE_STARTS + len(sizes)] = np.cumsum([0, *sizes])[:-1]
        words[CORNERS] = signed((1 | 1 << shape.columns - 1) * (1 | 1 << 8 * shape.rows - 8))
        self._mark_quadrants(shape)
        self._index_rows(shapes)
        self.mobility = words[MOBILITY_WEIGHTS:WEIGHTS].reshape(64, 64)
        self.weights = (
            words[WEIGHTS:buckets_at].view(np.int16)[: stages * sum(sizes)].reshape(stages, sum(sizes))
        )
        if saved:
            self.weights[:], self.mobility[:], words[STAGES] = saved["patterns"], saved["mobility"], stages

    def use_buckets(self, count: int) -> None:
        """Lets the table grow, since a page costs more to touch than a small search gains by it.

        An entry that is then in the wrong bucket is only lost: it holds its whole position.
        """
        self.words[BUCKET_MASK] |= min(1 << count.bit_length() - 1, self._buckets) - 1

    def _mark_quadrants(self, shape: Shape) -> None:
        def quadrant(square: int) -> tuple[bool, bool]:
            return 2 * (square % 8) < shape.columns, 2 * (square // 8) < shape.rows

        for square in shape.squares:
            together = sum(1 << other for other in shape.squares if quadrant(other) == quadrant(square))
            self.words[QUADRANTS + square] = signed(together)

    def _index_rows(self, shapes: list[list[list[int]]]) -> None:
        """A pattern's index is a number in base 3, so it is the sum of what each row adds to it."""
        table = self.words[ROW_INDICES:MOBILITY_WEIGHTS].view(np.uint16).reshape(8, 256, SHAPES, 4)
        discs = np.arange(256, dtype=np.uint16)
        for shape, turns in enumerate(shapes):
            for turn, squares in enumerate(turns):
                for digit, square in enumerate(squares):
                    table[square // 8, :, shape, turn] += (discs >> square % 8 & 1) * 3**digit
