"""A confidence sequence for the mean of independent values between -1 and 1, by betting.

A gambler who bets on the values being above m cannot expect to gain unless their mean is. By Ville's
inequality, the chance that such a gambler *ever* multiplies their capital by 1/p is at most p. So the
interval holds at all times at once, whatever the distribution, and a test may stop whenever it likes.
The method is Waudby-Smith and Ramdas's, "Estimating means of bounded random variables by betting".
"""

import math
from collections import Counter

ERROR = 0.025  # on each side
# The capital is split between these: the share of it that is risked each time, and the part that does so.
_STAKES = ((0.95, 0.3), (0.6, 0.15), (0.35, 0.15), (0.2, 0.15), (0.1, 0.15), (0.04, 0.1))


class Gambler:
    """Bets that the values are above `mean`, or with a `side` of -1, below it."""

    def __init__(self, mean: float, side: int) -> None:
        self._mean = mean
        self._side = side
        self._logs = [math.log(part) for _, part in _STAKES]

    def see(self, value: float, times: int = 1) -> None:
        gain = self._side * (value - self._mean) / (1 + self._side * self._mean)
        for index, (stake, _) in enumerate(_STAKES):
            self._logs[index] += times * math.log1p(stake * gain)

    @property
    def has_won(self) -> bool:
        return sum(math.exp(min(each, 50)) for each in self._logs) >= 1 / ERROR


def interval(values: Counter[float]) -> tuple[float, float]:
    """All the means against which no gambler has won."""

    def end(side: int) -> float:
        refuted = -1.0 * side
        standing = 1.0 * side
        for _ in range(16):
            gambler = Gambler(middle := (refuted + standing) / 2, side)
            for value, times in values.items():
                gambler.see(value, times)
            refuted, standing = (middle, standing) if gambler.has_won else (refuted, middle)
        return refuted

    return end(1), end(-1)
