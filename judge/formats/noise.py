"""How far a finished board's ranks could move on other seeds. It informs, and never decides a rank.

Standings are sums over many matches, so they are taken to be normal. A format gives their covariance, and
a rank's interval is where 95% of draws from that put it. numpy is imported only when it is needed.
"""

from collections.abc import Sequence
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

if TYPE_CHECKING:
    import numpy as np

SETTLED_LEAD = 1.96  # in standard errors
_MAX_LEAD = 99.0
_DRAWS = 1000
_MIN_CASES = 5
_ASSUMED_TOSSES = 3


class Certainty(Struct, frozen=True):
    best: int  # the ends of the rank's 95% interval
    worst: int
    lead: float  # in standard errors: the least by which anyone down to here leads anyone below


class Noise(NamedTuple):
    scores: "np.ndarray"  # in the order of the field's players; higher is better
    covariance: "np.ndarray"
    sample_size: int  # how many legs, games or cases each has played

    def certainties(self, order: Sequence[int]) -> list[Certainty]:
        """The certainty of each line of the board. `order` has their places among the scores."""
        import numpy as np

        size = len(order)
        scores = self.scores[list(order)]
        covariance = self.covariance[np.ix_(order, order)]
        variances = covariance.diagonal()
        floor = 1e-9 * (variances.max() + 1e-6)  # keeps it invertible, and leaves a dead heat unsettled
        root = np.linalg.cholesky(covariance + floor * np.eye(size))
        draws = scores + np.random.default_rng(0).standard_normal((_DRAWS, size)) @ root.T
        ranks = np.sort((-draws).argsort(axis=1).argsort(axis=1) + 1, axis=0)
        errors = np.sqrt(np.maximum(variances[:, None] + variances - 2 * covariance, floor))
        least_from_above = np.minimum.accumulate((scores[:, None] - scores) / errors, axis=0)
        return [
            Certainty(
                min(int(ranks[_DRAWS // 40, line]), line + 1),
                max(int(ranks[-1 - _DRAWS // 40, line]), line + 1),
                round(max(float(least_from_above[line, line + 1 :].min(initial=_MAX_LEAD)), 0.0), 3),
            )
            for line in range(size)
        ]


def of_duels(wins: Sequence[int], size: int, legs: int, win_points: int, draw_points: int) -> Noise:
    """The noise of a league. `wins` has each player's wins over each other, row by row.

    A pair's noise is how much its legs disagree, so bots that always play the same game have none. Legs can
    agree by chance too, so a few coin tosses are assumed on top. They are all there is with a single leg.
    """
    import numpy as np

    won = np.array(wins, float).reshape(size, size) / legs
    pairs = 1 - np.eye(size)
    drawn = pairs - won - won.T
    mean = win_points * won + draw_points * drawn
    seen = legs / (legs - 1) if legs > 1 else 0
    assumed = pairs * win_points**2 / 4 * _ASSUMED_TOSSES / (_ASSUMED_TOSSES + (legs - 1) * pairs.sum() / 2)
    own = seen * (win_points**2 * won + draw_points**2 * drawn - mean**2) + assumed
    shared = seen * (draw_points**2 * drawn - mean * mean.T) - assumed
    return Noise(legs * mean.sum(axis=1), legs * (np.diag(own.sum(axis=1)) + shared), legs)


def of_scores(scores: Sequence[Sequence[Sequence[float]]], sign: int) -> Noise | None:
    """The noise of a league by total score. `scores` is by player, opponent and leg."""
    import numpy as np

    table = sign * np.array(scores, float)
    if (legs := table.shape[2]) < 2:
        return None
    spread = table - table.mean(axis=2, keepdims=True)
    own = (spread**2).sum(axis=(1, 2))
    shared = (spread * spread.transpose(1, 0, 2)).sum(axis=2)
    widening = (student_t(0.975, (legs - 1) * (len(table) - 1)) / SETTLED_LEAD) ** 2
    return Noise(table.sum(axis=(1, 2)), widening * legs / (legs - 1) * (np.diag(own) + shared), legs)


def of_cases(earnings: Sequence[Sequence[float]]) -> Noise | None:
    """The noise of a marathon.

    `earnings` has what each player earns, by case. What all players find hard cancels out.
    """
    import numpy as np

    table = np.array(earnings, float)
    if (cases := table.shape[1]) < _MIN_CASES:
        return None
    widening = (student_t(0.975, cases - 1) / SETTLED_LEAD) ** 2
    return Noise(table.mean(axis=1), widening * np.cov(table) / cases, cases)


def student_t(probability: float, degrees: int) -> float:
    """A quantile of Student's t, by Fisher's expansion. From 4 degrees of freedom on it is within 1%."""
    z = NormalDist().inv_cdf(probability)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / degrees**power for power, term in enumerate(terms, 1))
