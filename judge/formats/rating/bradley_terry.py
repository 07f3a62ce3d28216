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
_EXACT = 1e-9  # in logits
CLOSE = 1e-4  # a fiftieth of a point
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

    def expected(self, strength: np.ndarray, sharpness: np.ndarray | float = 1.0) -> np.ndarray:
        """The chance that the first of each pair wins."""
        chances: np.ndarray = 1 / (1 + np.exp(sharpness * (strength[self.second] - strength[self.first])))
        return chances

    def sums(self, count: int, values: np.ndarray, sign: int) -> np.ndarray:
        """For each player, the sum of a value over its pairs. `sign` is for those where it is the second."""
        return np.bincount(self.first, values, count) + sign * np.bincount(self.second, values, count)


class Ratings(NamedTuple):
    strength: np.ndarray  # in logits, by player
    information: np.ndarray  # on each strength: one over its variance
    prior: float


def _improved(pairs: Pairs, fit: Ratings, moves: np.ndarray, sharpness: np.ndarray | float) -> Ratings:
    """One step of Newton's method. `sharpness` scales each pair's gap, and `moves` is 1 or 0 by player."""
    count = len(fit.strength)
    expected = pairs.expected(fit.strength, sharpness)
    spread = pairs.meetings * sharpness * expected * (1 - expected)
    information = pairs.sums(count, spread, 1) + fit.prior
    surprise = pairs.sums(count, pairs.wins - pairs.meetings * expected, -1)
    slope = moves * (surprise - fit.prior * fit.strength)
    step = _newton_step(pairs, spread, fit.prior, slope, moves / information)
    step /= max(np.abs(step).max(initial=0) / _LONGEST_STEP, 1)
    return Ratings(fit.strength + step, np.where(moves, information, fit.information), fit.prior)


def _change(earlier: Ratings, later: Ratings) -> float:
    return float(np.abs(later.strength - earlier.strength).max(initial=0))


def solve(pairs: Pairs, start: Ratings, tolerance: float, is_free: np.ndarray | None = None) -> Ratings:
    """The ratings of a ladder, begun from earlier ones. With `is_free`, only those players are moved.

    Where bots meet those with near ratings, each result says little about the scale of the whole, and two
    things would squeeze it. One is to take unsure ratings for exact: so an unsure gap counts for less, as
    in Glicko. The other is a prior that is too narrow: so when all players are free, the prior follows
    the spread of the field, by MacKay's update.
    """
    moves = np.ones(len(start.strength)) if is_free is None else is_free.astype(float)
    fit = start
    for _ in range(_MOST_STEPS):
        variance = 1 / fit.information
        sharpness = 1 / np.sqrt(1 + math.pi / 8 * (variance[pairs.first] + variance[pairs.second]))
        earlier = fit
        fit = _improved(pairs, fit, moves, sharpness)
        if is_free is None:
            measured_players = float((1 - fit.prior / fit.information).sum()) + _USUAL_PRIORS_WEIGHT
            squares = float(fit.strength @ fit.strength) + _USUAL_PRIORS_WEIGHT / USUAL_PRIOR
            fit = fit._replace(prior=min(measured_players / squares, _STRONGEST_PRIOR))
        if max(_change(earlier, fit), abs(fit.prior / earlier.prior - 1)) < tolerance:
            break
    return fit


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
    whole: Ratings, games: Iterable[tuple[int, Sequence[int], Sequence[int]]]
) -> tuple[np.ndarray, np.ndarray]:
    """Each player's strength in only some games, against the `whole` ratings, and the information on it.

    A game is the seat of the player for whom it counts, all its players, and their ranks.
    """
    count = len(whole.strength)
    by_size = defaultdict(list)
    for seat, players, ranks in games:
        # In its own seat, a copy of the player sits, which alone is free to move.
        seated = [player + count if place == seat else player for place, player in enumerate(players)]
        by_size[len(players)].append((seated, ranks))
    arrays = [np.array(group) for group in by_size.values()]
    pairs = Pairs.of(2 * count, [Games(each[:, 0], each[:, 1]) for each in arrays])
    start = Ratings(np.tile(whole.strength, 2), np.tile(whole.information, 2), whole.prior)
    fitted = solve(pairs, start, CLOSE, np.arange(2 * count) >= count)
    return fitted.strength[count:], fitted.information[count:]


def as_rating(strength: float) -> float:
    return round(CENTRE + POINTS_PER_LOGIT * strength, 2)


def as_margin(variance: float) -> float:
    """The half-width of a 95% interval, in points of rating."""
    return round(1.96 * math.sqrt(max(variance, 0)) * POINTS_PER_LOGIT, 2)


def strengths(count: int, games: Iterable[Sequence[tuple[int, int]]]) -> tuple[np.ndarray, np.ndarray]:
    """The strengths in logits that fit a whole stage best, and their covariance.

    A game is a list of its players with their ranks.
    """
    by_size = defaultdict(list)
    for game in filter(None, games):
        by_size[len(game)].append(game)
    arrays = [np.array(group) for group in by_size.values()]
    pairs = Pairs.of(count, [Games(each[:, :, 0], each[:, :, 1]) for each in arrays])
    fitted = Ratings(np.zeros(count), np.full(count, USUAL_PRIOR), USUAL_PRIOR)
    for _ in range(_MOST_STEPS):
        earlier = fitted
        fitted = _improved(pairs, fitted, np.ones(count), sharpness=1.0)
        if _change(earlier, fitted) < _EXACT:
            break
    return fitted.strength, covariance_of(pairs, fitted.strength, USUAL_PRIOR)


def fit(count: int, games: Iterable[Sequence[tuple[int, int]]]) -> list[tuple[float, float]]:
    """Every player's rating, and the half-width of its 95% interval."""
    if not count:
        return []
    strength, covariance = strengths(count, games)
    # Only differences can be known, so the interval is that of the distance from the field's mean.
    variances = covariance.diagonal() - 2 * covariance.mean(axis=1) + covariance.mean()
    return list(zip(map(as_rating, strength.tolist()), map(as_margin, variances.tolist()), strict=True))
