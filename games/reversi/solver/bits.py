"""Moves, flips and stable discs. Every word is signed, since numba turns mixed signs into floats."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

INNER = 0x7E7E7E7E7E7E7E7E
_NOT_FILE_A, _NOT_FILE_H = ~0x0101010101010101, 0x7F7F7F7F7F7F7F7F


def compiled(arguments: int = 0) -> Callable[[FunctionT], FunctionT]:
    """A function that calls itself must say how many integers it takes. Any other is inlined."""
    signature = [types.int64(*[types.int64] * arguments)] if arguments else []
    options = {"nogil": True, "_nrt": False, "error_model": "numpy", "forceinline": not arguments}
    return cast(Any, njit(*signature, cache=True, **options))  # type: ignore[no-any-return]


def signed(word: int) -> int:
    return word - (word >> 63 << 64)


def _unary(emit: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def typing(context: Any, word: Any) -> Any:
        return types.int64(types.int64), lambda _, builder, __, values: emit(builder, values[0])

    return cast(Callable[[int], int], intrinsic(typing))


def _binary(instruction: str) -> Callable[[int, int], int]:
    def typing(context: Any, one: Any, other: Any) -> Any:
        signature = types.int64(types.int64, types.int64)
        return signature, lambda _, builder, __, values: getattr(builder, instruction)(*values)

    return cast(Callable[[int, int], int], intrinsic(typing))


_ZERO_IS_DEFINED = ir.Constant(ir.IntType(1), 0)
count = _unary(lambda builder, word: builder.ctpop(word))
lowest = _unary(lambda builder, word: builder.cttz(word, _ZERO_IS_DEFINED))
_leading_zeros = _unary(lambda builder, word: builder.ctlz(word, _ZERO_IS_DEFINED))
# numba's own >> keeps the sign, and it assumes that its own - and * never overflow.
right, minus, times = _binary("lshr"), _binary("sub"), _binary("mul")


def _ray(square: int, across: int, down: int) -> int:
    cells = [(square % 8 + across * step, square // 8 + down * step) for step in range(1, 8)]
    return signed(sum(1 << 8 * row + column for column, row in cells if 0 <= column < 8 and 0 <= row < 8))


_WAYS = ((1, 0), (-1, 1), (0, 1), (1, 1), (-1, 0), (1, -1), (0, -1), (-1, -1))  # to higher bits first
_RAYS = np.array([_ray(square, *way) for square in range(64) for way in _WAYS], np.int64)


@compiled()
def but_lowest(word: int) -> int:
    return word & minus(word, 1)


@compiled()
def _along(own: int, between: int, step: int) -> int:
    up, down = own << step & between, right(own, step) & between
    up |= up << step & between
    down |= right(down, step) & between
    pairs_up = between << step & between
    pairs_down = right(pairs_up, step)
    for _ in range(2):
        up |= up << 2 * step & pairs_up
        down |= right(down, 2 * step) & pairs_down
    return up << step | right(down, step)


@compiled()
def legal(own: int, other: int, empty: int) -> int:
    inner = other & INNER
    return (
        _along(own, inner, 1) | _along(own, inner, 7) | _along(own, inner, 9) | _along(own, other, 8)
    ) & empty


@compiled()
def flips(own: int, other: int, square: int) -> int:
    found = 0
    for way in range(4):
        ray = _RAYS[(square & 63) * 8 + way]
        end = minus(other | ~ray, -1) & ray & own  # the carry runs through the opponent's discs
        found |= minus(end, end != 0) & ray
        ray = _RAYS[(square & 63) * 8 + way + 4]
        end = right(-1 << 63, _leading_zeros(~other & ray | 1)) & ray & own
        found |= minus(0, end) << 1 & ray
    return found


@compiled()
def final_value(own: int, other: int, empty: int) -> int:
    lead = count(own) - count(other)
    return lead + count(empty) if lead > 0 else lead - count(empty) if lead < 0 else 0


@compiled()
def _spread(cells: int, step: int, up_to: int, down_to: int) -> int:
    """Along their whole lines."""
    up = down = cells
    for _ in range(3):
        up |= up << step & up_to
        down |= right(down, step) & down_to
        up_to &= up_to << step
        down_to &= right(down_to, step)
        step *= 2
    return up | down


@compiled()
def stable(discs: int, empty: int, board: int) -> int:
    """Some discs that never turn: on each axis a full line, or beside the edge or another such disc."""
    across = ~_spread(empty, 1, _NOT_FILE_A, _NOT_FILE_H) | ~(board << 1 & right(board, 1) & INNER)
    rising = ~_spread(empty, 7, _NOT_FILE_H, _NOT_FILE_A) | ~(board << 7 & right(board, 7) & INNER)
    down = ~_spread(empty, 8, -1, -1) | ~(board << 8 & right(board, 8))
    falling = ~_spread(empty, 9, _NOT_FILE_A, _NOT_FILE_H) | ~(board << 9 & right(board, 9) & INNER)
    found, before = 0, -1
    while found != before:
        before = found
        found = discs & (across | found << 1 | right(found, 1)) & (down | found << 8 | right(found, 8))
        found &= (rising | before << 7 | right(before, 7)) & (falling | before << 9 | right(before, 9))
    return found
