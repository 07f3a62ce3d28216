"""From a seed to a case, exactly as the official tester does it."""

import hashlib
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

_FIXED = {1: (7, 3), 2: (49, 8)}  # the smallest and the largest case


class Case(NamedTuple):
    size: int  # N
    kinds: int  # V: digits run from 2 to V + 1
    digits: str  # the head first

    @property
    def text(self) -> str:
        return f"{self.size}\n{self.kinds}\n{self.digits}\n"


def _signed(byte: int) -> int:
    return byte - 256 if byte > 127 else byte


def _stream(seed: int) -> Iterator[int]:
    """The bytes of Java's SHA1PRNG, whose state is advanced by an addition of signed bytes."""
    state = hashlib.sha1((seed % 2**64).to_bytes(8, "little")).digest()
    while True:
        block = hashlib.sha1(state).digest()
        yield from block
        advanced = bytearray()
        carry = 1
        for old, new in zip(state, block, strict=True):
            carry, byte = divmod(_signed(old) + _signed(new) + carry, 256)
            advanced.append(byte)
        if advanced == state:
            advanced[0] = (advanced[0] + 1) % 256
        state = bytes(advanced)


def _below(stream: Iterator[int], bound: int) -> int:
    """Java's `nextInt(bound)`."""
    while True:
        drawn = int.from_bytes(islice(stream, 4)) >> 1
        if bound.bit_count() == 1:
            return drawn * bound >> 31
        if drawn - drawn % bound + bound <= 2**31:
            return drawn % bound


def _shape(seed: int, stream: Iterator[int]) -> tuple[int, int]:
    drawn = 7 + 2 * _below(stream, 22), 2 + _below(stream, 7)
    return _FIXED.get(seed, drawn)


def case_for(seed: int) -> Case:
    stream = _stream(seed)
    size, kinds = _shape(seed, stream)
    return Case(size, kinds, "".join(str(2 + _below(stream, kinds)) for _ in range(size * size)))


def parameters_of(seed: int) -> dict[str, int]:
    size, kinds = _shape(seed, _stream(seed))
    return {"N": size, "V": kinds}
