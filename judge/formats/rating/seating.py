"""Who sits with whom, and where. Players are numbered from 0."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import permutations
from random import Random

import numpy as np

_MAX_SWAPS = 20_000


class Mixer:
    """Fills tables with the least-played, and among those with whoever has met the others least."""

    def __init__(self, count: int, seats: int, seed: int, played: Iterable[Sequence[int]] = ()) -> None:
        self.games = np.zeros(count, np.int64)
        self._seats = min(seats, count)
        self._met = np.zeros((count, count), np.int32)
        self._state = seed
        for table in played:
            self._record(table)

    def _record(self, table: Sequence[int]) -> None:
        self.games[list(table)] += 1
        self._met[np.ix_(table, table)] += 1

    def next_table(self, anchor: int | None = None, enough: int | None = None) -> list[int]:
        """The next table. Players who have had `enough` games count as equally played."""
        games = self.games if enough is None else np.minimum(self.games, enough)
        best = min(
            (self._candidate(games, anchor) for _ in range(8 if len(games) <= 100 else 1)), key=self._crowding
        )
        self._record(best)
        return best

    def _crowding(self, table: list[int]) -> int:
        met = self._met[np.ix_(table, table)].astype(np.int64)
        return int((met**2).sum() - (met.diagonal() ** 2).sum())

    def _candidate(self, games: np.ndarray, anchor: int | None) -> list[int]:
        # A generator of our own, since numpy does not promise the same numbers from one version to the next.
        self._state = (self._state * 6364136223846793005 + 1442695040888963407) % 2**64
        lots = (np.arange(1, len(games) + 1, dtype=np.uint64) * np.uint64(self._state | 1)) ** np.uint64(3)
        cost = (games << 44) + (lots >> np.uint64(52)).astype(np.int64)
        table: list[int] = []
        while len(table) < self._seats:
            table.append(int(cost.argmin()) if table or anchor is None else anchor)
            cost += self._met[table[-1]].astype(np.int64) ** 2 << 12
            cost[table[-1]] = 1 << 62
        return table


def rotate_seats(tables: Sequence[Sequence[int]]) -> list[tuple[int, ...]]:
    """Reorders each table so that everyone has each seat equally often, to within one.

    A player's games are cut into runs as long as a table. Runs and tables form a bipartite graph, whose
    edges can always be coloured with that many colours (König); a colour is a seat.
    """
    size = len(tables[0]) if tables else 0
    games: dict[int, int] = defaultdict(int)
    at_table: list[dict[int, tuple[int, int]]] = [{} for _ in tables]  # the run in each seat
    in_run: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)  # the table of each seat
    for number, table in enumerate(tables):
        for player in table:
            run = player, games[player] // size
            games[player] += 1
            seat = next(each for each in range(size) if each not in at_table[number])
            spare = next(each for each in range(size) if each not in in_run[run])
            # Swap the two seats along their alternating path, which frees `seat` for this run.
            path = []
            walker = run
            while seat in in_run[walker]:
                stop = in_run[walker][seat]
                path.append((walker, stop, seat))
                if spare not in at_table[stop]:
                    break
                walker = at_table[stop][spare]
                path.append((walker, stop, spare))
            for each, stop, old in path:
                del in_run[each][old], at_table[stop][old]
            for each, stop, old in [*path, (run, number, spare)]:
                in_run[each][seat + spare - old] = stop
                at_table[stop][seat + spare - old] = each
    return [tuple(seated[seat][0] for seat in range(size)) for seated in at_table]


def _even_out(tables: list[list[int]], seed: int) -> None:
    """Swaps players between tables wherever that leaves the numbers of meetings no further apart."""
    met = Counter(pair for table in tables for pair in permutations(table, 2))
    draw = Random(seed).random
    for _ in range(min(400 * len(tables), _MAX_SWAPS)):
        here, there = (tables[int(draw() * len(tables))] for _ in range(2))
        one, other = (table[int(draw() * len(table))] for table in (here, there))
        if one in there or other in here:
            continue
        stay_here = [each for each in here if each != one and each not in there]
        stay_there = [each for each in there if each != other and each not in here]
        lost = [(one, each) for each in stay_here] + [(other, each) for each in stay_there]
        gained = [(other, each) for each in stay_here] + [(one, each) for each in stay_there]
        if sum(met[pair] + 1 for pair in gained) <= sum(met[pair] for pair in lost):
            here[here.index(one)] = other
            there[there.index(other)] = one
            met.subtract(lost + [pair[::-1] for pair in lost])
            met.update(gained + [pair[::-1] for pair in gained])


@lru_cache(maxsize=8)
def balanced(count: int, seats: int, games: int, seed: int) -> list[tuple[int, ...]]:
    """Tables at which everyone plays `games` games, or one more.

    The numbers from `count` up stand for house bots in empty seats.
    """
    mixer = Mixer(count, seats, seed)
    tables = [mixer.next_table() for _ in range(-(-count * games // min(seats, count)))]
    _even_out(tables, seed)
    return rotate_seats([[*table, *range(count, seats)] for table in tables])
