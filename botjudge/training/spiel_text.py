"""The observation of an OpenSpiel game that a bot knows only as text. This file needs nothing of judge's."""

import zlib
from typing import Any

import numpy as np

SIZE = 2048


def observe(turn: dict[str, Any]) -> Any:
    """Zeros, with a 1 for the seat and for each character of the text, at a hash of it and its place."""
    features = [f"seat {turn['seat']}"]
    for row, line in enumerate(turn["observation"].splitlines()):
        features += [f"{row} {column} {letter}" for column, letter in enumerate(line) if letter != " "]
    numbers = np.zeros(SIZE, np.float32)
    numbers[[zlib.crc32(each.encode()) % SIZE for each in features]] = 1
    return numbers
