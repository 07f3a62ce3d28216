"""Ratings from finishing orders, whatever order the games were played in.

Each game is broken into its pairs, and a Bradley-Terry model is fitted to them by Newton's method, with a
weak normal prior that keeps a perfect record finite. Each step is solved by conjugate gradients, so its cost
follows the number of pairs that have met, and not the square of the number of players.

The pairs of a game of k players are not independent: among equals their sum varies (k + 1) / 3 times as
much. So each is weighted by the inverse of that, which makes the intervals from the fit's curvature honest.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

CENTRE = 1500
POINTS_PER_LOGIT = 400 / math.log(10)  # as in Elo: 400 points ahead wins ten games to one
USUAL_PRIOR = 1 / 2.0**2  # a prior is given as its information: one over its variance in logits
EXACT = 1e-9  # in logits
_UNIT = 10**6  # weights are summed as whole numbers, so that their order cannot change a digit
_MOST_STEPS = 100
_LONGEST_STEP = 2.0
_STRONGEST_PRIOR = 1.0  # or a newcomer who is far ahead of a level field would be held back
_USUAL_PRIORS_WEIGHT = 10  # in players


class Games(NamedTuple):
    """Games with the same number of seats, a row for each. Players are numbered from 0."""

    players: np.ndarray
    ranks: np.ndarray


class Pairs(NamedTuple):
    """Each two players who have met, once."""

    first: np.ndarray
    second: np.ndarray
    wins: np.ndarray  # of the first, with half for a draw
    meetings: np.ndarray

    @staticmethod
    def of(count: int, groups: Iterable[Games]) -> "Pairs":
        keys = [np.zeros(0, np.int64)]
        halves_won = [np.zeros(0, np.int32)]
        halves = [np.zeros(0, np.int32)]
        for players, ranks in groups:
            seats = players.shape[1]
            half = round(1.5 * _UNIT / (seats + 1))
            for one, other in combinations(range(seats), 2):
                low = np.minimum(players[:, one], players[:, other])
                high = np.maximum(players[:, one], players[:, other])
                lead = np.sign(ranks[:, other] - ranks[:, one]).astype(np.int32)
                keys.append(low.astype(np.int64) * count + high)
                halves_won.append(half * (1 + np.where(players[:, one] == low, lead, -lead)))
                halves.append(np.full(len(low), 2 * half, np.int32))
        met, places = np.unique(np.concatenate(keys), return_inverse=True)
        wins = np.bincount(places, np.concatenate(halves_won), len(met)) / _UNIT
        meetings = np.bincount(places, np.concatenate(halves), len(met)) / _UNIT
        return Pairs(met // max(count, 1), met % max(count, 1), wins, meetings)

    def expected(self, strength: np.ndarray) -> np.ndarray:
        """The chance that the first of each pair wins."""
        chances: np.ndarray = 1 / (1 + np.exp(strength[self.second] - strength[self.first]))
        return chances

    def sums(self, count: int, values: np.ndarray, sign: int) -> np.ndarray:
        """For each player, the sum of a value over its pairs. `sign` is for those where it is the second."""
        return np.bincount(self.first, values, count) + sign * np.bincount(self.second, values, count)


def solve(
    pairs: Pairs, start: np.ndarray, prior: float, tolerance: float, is_free: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The strengths in logits that fit best, and the information on each: one over its variance.

    It begins at `start`, and only the players who are free are moved.
    """
    count = len(start)
    moves = np.ones(count) if is_free is None else is_free.astype(float)
    strength = start.copy()
    for _ in range(_MOST_STEPS):
        expected = pairs.expected(strength)
        spread = pairs.meetings * expected * (1 - expected)
        information = pairs.sums(count, spread, 1) + prior
        surprise = pairs.sums(count, pairs.wins - pairs.meetings * expected, -1)
        slope = moves * (surprise - prior * strength)
        step = _newton_step(pairs, spread, prior, slope, moves / information)
        longest = np.abs(step).max(initial=0)
        strength += step / max(longest / _LONGEST_STEP, 1)
        if longest < tolerance:
            break
    return strength, information


def solve_with_spread(
    pairs: Pairs, start: np.ndarray, prior: float, tolerance: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """Like `solve`, and it also returns the prior that fits the spread of the field, beginning at `prior`.

    Where bots meet those with near ratings, the results say little about the scale of the whole, so a prior
    that is too wide or too narrow would stretch or squeeze all ratings. This is MacKay's update.
    """
    strength = start
    for _ in range(_MOST_STEPS):
        strength, information = solve(pairs, strength, prior, tolerance)
        measured_players = float((1 - prior / information).sum()) + _USUAL_PRIORS_WEIGHT
        squares = float(strength @ strength) + _USUAL_PRIORS_WEIGHT / USUAL_PRIOR
        better = min(measured_players / squares, _STRONGEST_PRIOR)
        if abs(better / prior - 1) < 0.01:
            break
        prior = better
    return strength, information, prior


def _newton_step(
    pairs: Pairs, spread: np.ndarray, prior: float, slope: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    """Solves curvature times step = slope, roughly, by conjugate gradients. `scale` preconditions them."""
    step = np.zeros(len(slope))
    rest = slope.copy()
    direction = scale * rest
    size = rest @ direction
    small_enough = size * 1e-4
    for _ in range(len(slope)):
        if size <= small_enough:
            break
        pull = spread * (direction[pairs.first] - direction[pairs.second])
        curved = pairs.sums(len(slope), pull, -1) + prior * direction
        length = size / (direction @ curved)
        step += length * direction
        rest -= length * curved
        earlier_size = size
        size = rest @ (scale * rest)
        direction = scale * rest + size / earlier_size * direction
    return step


def covariance_of(pairs: Pairs, strength: np.ndarray, prior: float) -> np.ndarray:
    """The covariance of fitted strengths. It has a cell for every two players."""
    expected = pairs.expected(strength)
    spread = np.zeros((len(strength), len(strength)))
    spread[pairs.first, pairs.second] = pairs.meetings * expected * (1 - expected)
    spread = spread + spread.T
    return np.linalg.inv(np.diag(spread.sum(axis=1) + prior) - spread)


def performances(
    strength: np.ndarray, prior: float, games: Iterable[tuple[int, Sequence[int], Sequence[int]]]
) -> tuple[np.ndarray, np.ndarray]:
    """Each player's strength in only some games, against the given strengths, and the information on it.

    A game is the seat of the player for whom it counts, all its players, and their ranks.
    """
    count = len(strength)
    by_size = defaultdict(list)
    for seat, players, ranks in games:
        # In its own seat, a copy of the player sits, which alone is free to move.
        seated = [player + count if place == seat else player for place, player in enumerate(players)]
        by_size[len(players)].append((seated, ranks))
    arrays = [np.array(group) for group in by_size.values()]
    pairs = Pairs.of(2 * count, [Games(each[:, 0], each[:, 1]) for each in arrays])
    fitted, information = solve(pairs, np.tile(strength, 2), prior, EXACT, np.arange(2 * count) >= count)
    return fitted[count:], information[count:]


def as_rating(strength: float) -> float:
    return round(CENTRE + POINTS_PER_LOGIT * strength, 2)


def as_margin(variance: float) -> float:
    """The half-width of a 95% interval, in points of rating."""
    return round(1.96 * math.sqrt(max(variance, 0)) * POINTS_PER_LOGIT, 2)


def strengths(count: int, games: Iterable[Sequence[tuple[int, int]]]) -> tuple[np.ndarray, np.ndarray]:
    """The players' strengths in logits, and their covariance, from each game's players and ranks."""
    by_size = defaultdict(list)
    for game in filter(None, games):
        by_size[len(game)].append(game)
    arrays = [np.array(group) for group in by_size.values()]
    pairs = Pairs.of(count, [Games(each[:, :, 0], each[:, :, 1]) for each in arrays])
    strength, _ = solve(pairs, np.zeros(count), USUAL_PRIOR, EXACT)
    return strength, covariance_of(pairs, strength, USUAL_PRIOR)


def fit(count: int, games: Iterable[Sequence[tuple[int, int]]]) -> list[tuple[float, float]]:
    """Every player's rating, and the half-width of its 95% interval."""
    if not count:
        return []
    strength, covariance = strengths(count, games)
    # Only differences can be known, so the interval is that of the distance from the field's mean.
    variances = covariance.diagonal() - 2 * covariance.mean(axis=1) + covariance.mean()
    return list(zip(map(as_rating, strength.tolist()), map(as_margin, variances.tolist()), strict=True))
