"""How unsure a ladder's scale is, from its lowest rating to its highest.

Bots meet those with near ratings, so a long distance is a sum of short ones, and their errors add up as in a
random walk. Each step between two neighbours is measured by the games that cross it, and a game that crosses
several steps is shared among them by their lengths. Where no game across a step was ever won or drawn from
below, the results give the step no upper limit. Such a *break* divides the bots into groups.

The fit's prior expects one crowd of bots, so it also shortens any empty stretch between two crowds.
"""

from typing import NamedTuple

import numpy as np

from judge.formats.rating.bradley_terry import Pairs

_SHORTEST_BREAK = 1.0  # in logits. Bots who are nearer than this have only not played enough yet
_TINY = 1e-9


class Scale(NamedTuple):
    strengths: np.ndarray  # in rising order
    drift: np.ndarray  # at each of those: the variance of its distance from the lowest, without the breaks
    squeeze: np.ndarray  # likewise: by how much the prior has shortened that distance
    breaks: np.ndarray  # the strengths in the middle of each

    @staticmethod
    def of(pairs: Pairs, strength: np.ndarray, prior: float) -> "Scale":
        count = len(strength)
        if count < 2:
            return NO_SCALE
        order = np.argsort(strength, kind="stable")
        places = np.argsort(order)
        low = np.minimum(places[pairs.first], places[pairs.second])
        high = np.maximum(places[pairs.first], places[pairs.second])

        def across(values: np.ndarray) -> np.ndarray:
            """For each step, the sum of a value over the pairs that cross it."""
            return np.cumsum(np.bincount(low, values, count) - np.bincount(high, values, count))[:-1]

        in_order = strength[order]
        steps = np.diff(in_order)
        expected = pairs.expected(strength)
        spread = pairs.meetings * expected * (1 - expected)
        variances = steps / (across(spread * (in_order[high] - in_order[low])) + prior * steps + _TINY)
        # With one bot on a side, the step's doubt is that bot's own, which is counted elsewhere.
        fewer_side = np.minimum(np.arange(1, count), np.arange(count - 1, 0, -1))
        variances *= 1 - 1 / fewer_side
        upsets = np.where(places[pairs.first] == low, pairs.wins, pairs.meetings - pairs.wins)
        is_break = (across((upsets > _TINY).astype(float)) == 0) & (steps > _SHORTEST_BREAK)
        # Across an empty stretch, the fit expects more upsets than there were, by the prior's pull.
        expected_upsets = across(pairs.meetings * np.minimum(expected, 1 - expected))
        emptiness = np.minimum(steps / _SHORTEST_BREAK, 1)
        pulls = emptiness * np.maximum(expected_upsets - across(upsets), 0)
        variances *= 1 + pulls / np.maximum(across(upsets), 1)  # fewer upsets say less
        variances[is_break] = 0
        drift = np.append(0, np.cumsum(variances))
        squeeze = np.append(0, np.cumsum(variances * pulls))
        return Scale(in_order, drift, squeeze, (in_order[:-1] + steps / 2)[is_break])

    def groups(self, strength: np.ndarray) -> np.ndarray:
        """The group of each strength, counted from the lowest."""
        return np.searchsorted(self.breaks, strength)

    def variances(self, strength: np.ndarray) -> np.ndarray:
        """What the scale adds to the variance of each strength's distance from the mean of them all."""
        drift = np.interp(strength, self.strengths, self.drift)
        in_order = np.sort(drift)
        below = np.searchsorted(in_order, drift)
        sums_below = np.append(0, np.cumsum(in_order))[below]
        count = len(drift)
        mean_distances = (drift * (2 * below - count) + in_order.sum() - 2 * sums_below) / count
        squeeze = np.interp(strength, self.strengths, self.squeeze)
        added: np.ndarray = mean_distances - mean_distances.mean() / 2 + (squeeze - squeeze.mean()) ** 2
        return added


NO_SCALE = Scale(np.zeros(1), np.zeros(1), np.zeros(1), np.zeros(0))
