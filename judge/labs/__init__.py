"""The labs: long computations that belong to one game. Their mathematics stays in that game's own folder."""

from typing import Any, NamedTuple


class Unfinished(NamedTuple):
    """What a lab's function returns after one slice of a long task. It is called again with the state."""

    state: Any
    progress: float
