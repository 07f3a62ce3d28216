"""Ratings from finishing orders, whatever order the games were played in.

Each game is broken into its pairs, and a Bradley-Terry model is fitted to them by Newton's method, with a
weak normal prior that keeps a perfect record finite. The pairs of a game of k players are not independent:
among equals their sum varies (k + 1) / 3 times as much. So each is weighted by the inverse of that, which
makes the intervals from the fit's curvature honest.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import permutations

import numpy as np

CENTRE = 1500
_POINTS_PER_LOGIT = 400 / math.log(10)  # as in Elo: 400 points ahead wins ten games to one
_PRIOR_SD = 2.0
_UNIT = 10**6  # weights are summed as whole numbers, so that their order cannot change a digit


def strengths(count: int, games: Iterable[Sequence[tuple[int, int]]]) -> tuple[np.ndarray, np.ndarray]:
    """The players' strengths in logits, and their covariance, from each game's players and ranks."""
    ahead = np.zeros((count, count), np.int64)
    for game in games:
        half = round(1.5 * _UNIT / (len(game) + 1))
        for (player, rank), (other, other_rank) in permutations(game, 2):
            if rank < other_rank:
                ahead[player, other] += 2 * half
            elif rank == other_rank:
                ahead[player, other] += half
    wins = ahead / _UNIT
    meetings = wins + wins.T
    strength = np.zeros(count)
    for _ in range(100):
        expected = 1 / (1 + np.exp(strength[None, :] - strength[:, None]))
        slope = (wins - meetings * expected).sum(axis=1) - strength / _PRIOR_SD**2
        spread = meetings * expected * (1 - expected)
        curvature = np.diag(spread.sum(axis=1) + _PRIOR_SD**-2) - spread
        step = np.linalg.solve(curvature, slope)
        strength += step / max(np.abs(step).max() / 2, 1)
        if np.abs(step).max() < 1e-7:
            break
    return strength, np.linalg.inv(curvature)


def fit(count: int, games: Iterable[Sequence[tuple[int, int]]]) -> list[tuple[float, float]]:
    """Every player's rating, and the half-width of its 95% interval."""
    if not count:
        return []
    strength, covariance = strengths(count, games)
    # Only differences can be known, so the interval is that of the distance from the field's mean.
    variances = covariance.diagonal() - 2 * covariance.mean(axis=1) + covariance.mean()
    margins = 1.96 * np.sqrt(np.maximum(variances, 0)) * _POINTS_PER_LOGIT
    return [
        (round(CENTRE + _POINTS_PER_LOGIT * float(each), 2), round(float(margin), 2))
        for each, margin in zip(strength, margins, strict=True)
    ]
