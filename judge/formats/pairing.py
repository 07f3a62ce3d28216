"""Who meets whom in a Swiss round. Players are numbered from 0, the best first.

A pairing is the perfect matching of least cost. Each edge's cost ends in random bits, so there is only one
such matching, and any version of the library finds that one. It is imported only when it is needed.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import combinations
from random import Random
from typing import TypeAlias

Pair: TypeAlias = tuple[int, int]  # the lower number first

# Each term outweighs the sum of all that follow it, in a field of up to 8,192.
_REMATCH = 1 << 112
_BYE = 1 << 102
_POINTS = 1 << 70
_SEATS = 1 << 54
_LOT_BITS = 40
_CEILING = 1 << 120
_NEIGHBOURS = 16
_TRIES = 30


def _cheapest(count: int, pairs: Iterable[Pair], cost: Callable[[Pair], int], lots: Random) -> list[Pair]:
    """The most pairs that can be had, and of those the cheapest."""
    import rustworkx

    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(count))
    graph.add_edges_from([(*pair, _CEILING - cost(pair) - lots.getrandbits(_LOT_BITS)) for pair in pairs])
    found = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(pair), max(pair)) for pair in found)


def _way_to_finish(count: int, met: Iterable[Pair], rounds: int, lots: Random) -> list[list[Pair]] | None:
    """Pairs for `rounds` further rounds with no rematch, if a few random tries find them."""
    unmet = set(combinations(range(count), 2)).difference(met)
    for _ in range(_TRIES):
        left = unmet.copy()
        found: list[list[Pair]] = []
        while (
            len(found) < rounds
            and 2 * len(pairs := _cheapest(count, sorted(left), lambda _: 0, lots)) == count
        ):
            found.append(pairs)
            left.difference_update(pairs)
        if len(found) == rounds:
            return found
    return None


@lru_cache(maxsize=128)
def pair_round(
    points: tuple[int, ...],
    first_seats: tuple[int, ...],
    met: tuple[Pair, ...],
    reserve: tuple[tuple[Pair, ...], ...],
    rounds: tuple[int, int],
    seed: int,
) -> tuple[list[Pair], list[list[Pair]]]:
    """A round's pairs, and the reserve for the next. In an odd field, the next number stands for the bye.

    `first_seats` says how much more often each had the first seat than the second. `rounds` has how many were
    played, and how many there are. The reserve is a way to play the rounds to come with no rematch. It is
    needed only in a field so small that the best pairing now could force a rematch later.
    """
    bye = len(points)
    count = len(points) + len(points) % 2
    lots = Random(seed)
    meetings = Counter(met)
    levels = {value: level for level, value in enumerate(sorted(set(points)))}

    def cost(pair: Pair) -> int:
        first, second = pair
        if second == bye:
            return _REMATCH * meetings[pair] + _BYE * levels[points[first]]
        clash = first_seats[first] * first_seats[second]
        gap = levels[points[first]] - levels[points[second]]
        return _REMATCH * meetings[pair] + _POINTS * min(gap, 500) ** 2 + _SEATS * min(max(clash, 0), 7)

    reach = _NEIGHBOURS + 2 * rounds[0]
    near = [(one, other) for one in range(bye) for other in range(one + 1, min(one + reach + 1, bye))]
    if count > bye:
        near += [(one, bye) for one in range(bye)]
    pairs = _cheapest(count, near, cost, lots)
    if count > reach and any(meetings[pair] for pair in pairs):
        pairs = _cheapest(count, combinations(range(count), 2), cost, lots)

    # While each has met fewer than half of the others, a round with no rematch always exists (Dirac).
    to_come = min(rounds[1], count - 1) - rounds[0] - 1
    if to_come < 1 or rounds[1] <= count // 2:
        return pairs, []
    if ahead := _way_to_finish(count, [*met, *pairs], to_come, lots):
        return pairs, ahead
    if not (ahead := list(map(list, reserve)) or _way_to_finish(count, met, to_come + 1, lots)):
        return pairs, []
    ahead.sort(key=lambda each: sum(map(cost, each)))
    return ahead[0], ahead[1:]
