"""The openings that games start from: well-known lines of four moves a side, in openings.txt."""

from pathlib import Path
from random import Random
from typing import NamedTuple


class Opening(NamedTuple):
    name: str
    moves: tuple[str, ...]


def _read(line: str) -> Opening:
    moves, _, name = line.partition("  ")
    return Opening(name, tuple(moves.split()))


OPENINGS = tuple(
    map(_read, Path(__file__).with_name("openings.txt").read_text(encoding="utf-8").splitlines())
)


def opening_for(seed: int) -> Opening:
    """Formats give a game and its return one seed, so each bot plays an opening from both sides."""
    return OPENINGS[int(Random(seed).random() * len(OPENINGS))]
