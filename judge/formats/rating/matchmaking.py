"""Who plays next on a ladder, and against whom. Players are numbered by their place in the arrays.

A game teaches most between equals, and a rank matters more the higher it may be. Figures are rounded before
they decide anything, so that another machine's arithmetic draws up the same matches.
"""

import heapq
from collections.abc import Sequence

import numpy as np

from judge.formats.rating.history import Standing

_EVEN_GAME = 0.22  # the information in a game against a near rating. Between exact equals it is a quarter
FOREGONE = 0.05  # the information in a game that one side wins 19 times in 20
_FAR = 8.0  # in logits
_MOST_OF_ONE_ENTRANT = 5
_USUAL_GAP = 0.7  # in logits, between opponents. With smaller gaps, the scale of the ratings would drift
_ALSO_WANTS = 6.0  # how much likelier, in logits, an opponent is who is due a game too
_BUSY = 1.0  # how much less likely for each game that it plays beyond its due
_LINES = 40  # between ranks: all of the first, and then ever fewer that stand for those around them
_FALL = 1.0  # the line below rank r matters as 1 / r to this power
_FALL_WHEN_DECIDING = 3.0
_TOP_LINE = 2.0  # how much the line below a stage's top places matters. That below the first counts as 1


def _doubts(strength: np.ndarray, information: np.ndarray, top: int | None) -> np.ndarray:
    """For each player, how likely it is to be right at a line between two ranks, by their weights."""
    last = len(strength) - 1
    ranks = np.unique(np.geomspace(1, last, _LINES).round().astype(int))
    weights = np.diff(ranks, prepend=0) / ranks ** (_FALL if top is None else _FALL_WHEN_DECIDING)
    if top is not None and top <= last:
        ranks = np.append(ranks, top)
        weights = np.append(weights, _TOP_LINE)
    order = np.sort(strength)[::-1]
    lines = (order[ranks - 1] + order[ranks]) / 2
    densities = np.exp(-((strength[:, None] - lines) ** 2) * information[:, None] / 2)
    doubts: np.ndarray = (densities @ weights * np.sqrt(information)).astype(np.float32)
    return doubts


def lessons(standing: Standing, entrants: Sequence[int]) -> np.ndarray:
    """For each player, the information in a game against the nearest rating of another entrant.

    It is next to nothing for one who is far above all others, or far below.
    """
    strength = standing.strength.round(3)
    order = np.argsort(strength, kind="stable")
    in_order = strength[order]
    owners = np.array(entrants)[order]
    gaps = np.full(len(order), _FAR)
    for step in range(1, min(_MOST_OF_ONE_ENTRANT + 1, len(order))):
        apart = np.where(owners[step:] == owners[:-step], _FAR, in_order[step:] - in_order[:-step])
        gaps[step:] = np.minimum(gaps[step:], apart)
        gaps[:-step] = np.minimum(gaps[:-step], apart)
    chances = 1 / (1 + np.exp(gaps[np.argsort(order)]))
    information: np.ndarray = np.minimum(chances * (1 - chances), _EVEN_GAME).round(4)
    return information


def where_least_sure(
    standing: Standing, entrants: Sequence[int], games: int, top: int | None = None
) -> np.ndarray:
    """Shares out so many seats, each to the player for whom a game takes most from the doubt about ranks.

    With `top`, what matters most is who is in so many first places, and their order.
    """
    information = standing.information.round(3)
    each_game = lessons(standing, entrants)
    weights = (_doubts(standing.strength.round(3), information, top) * each_game**2).tolist()
    known = information.tolist()
    queue = [(-weights[player] / known[player] ** 2, player) for player in range(len(known))]
    heapq.heapify(queue)
    due = np.zeros(len(known), np.int64)
    for _ in range(games):
        _, player = heapq.heappop(queue)
        due[player] += 1
        known[player] += float(each_game[player])
        heapq.heappush(queue, (-weights[player] / known[player] ** 2, player))
    return due


def tables_for(
    due: np.ndarray,
    standing: Standing,
    entrants: Sequence[int],
    size: int,
    seed: int,
    most: int | None = None,
    rivals: Sequence[int | None] = (),
) -> list[list[int]]:
    """Tables of `size` near ratings, at which each player gets the games that it is `due`.

    Two bots of one entrant never meet, since one could lose on purpose. `rivals` has a second player for
    each of the first tables, or None where a near rating is to be drawn.
    """
    strength = standing.strength.round(3)
    owners = np.array(entrants)
    lots = _Lots(len(due), seed)
    due = due.copy()
    tables: list[list[int]] = []
    while due.max(initial=0) > 0 and len(tables) != most:
        table = [int(np.argmax(due + lots.draw() / 2))]
        gaps = (strength - strength[table[0]]) / _USUAL_GAP
        # The least of these is a draw by lots, in which each player's chance falls with its other terms.
        readiness = np.where(due > 0, _ALSO_WANTS, _BUSY * due)
        cost = gaps**2 / 2 - readiness + np.log(-np.log(lots.draw()))
        if len(tables) < len(rivals) and (rival := rivals[len(tables)]) is not None:
            table.append(rival)
        while len(table) < size:
            for seated in table:
                cost[owners == owners[seated]] = np.inf
            table.append(int(np.argmin(cost)))
        due[table] -= 1
        tables.append(table)
    return tables


class _Lots:
    """Numbers between 0 and 1, by SplitMix64. numpy does not promise the same ones in every version."""

    def __init__(self, count: int, seed: int) -> None:
        self._count = count
        self._next = seed

    def draw(self) -> np.ndarray:
        mixed = (np.arange(self._count, dtype=np.uint64) + np.uint64(self._next)) * np.uint64(
            0x9E3779B97F4A7C15
        )
        self._next += self._count
        mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        shares: np.ndarray = ((mixed >> np.uint64(32)) + 0.5) / 2**32
        return shares
