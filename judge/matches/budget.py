"""The time that a batch of matches may take."""

import math
from time import monotonic


class Budget:
    def __init__(self, seconds: float = math.inf, is_strict: bool = False) -> None:
        """Unless the budget is strict, one match is finished however long that takes."""
        self._deadline = monotonic() + seconds
        self._is_strict = is_strict
        self.has_results = False

    def is_over(self, in_s: float = 0.0) -> bool:
        return monotonic() + in_s > self._deadline

    def must_stop(self, in_s: float = 0.0) -> bool:
        """Whether the matches that are unfinished, or would be in so many seconds, are to be handed back."""
        return (self.has_results or self._is_strict) and self.is_over(in_s)

    def must_abandon(self) -> bool:
        """Whether to give up even what is costly to play again: a match of programs, or a batch in step."""
        return self._is_strict and self.is_over()
