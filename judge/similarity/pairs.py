"""Which programs share runs of tokens, and how many."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from games import Game
from judge.matches.bots.starters import starters_of
from judge.similarity.fingerprints import Fingerprint, Hashes, all_runs, fingerprint

MAX_PROGRAMS = 3000
_SUBSTANTIAL = 100  # runs. A smaller program within a larger one says little
_CROWD = 20  # from so many programs on, what over half of them have counts as given


class SimilarPair(NamedTuple):
    a: int
    b: int
    similarity: float


def starter_code(games: Iterable[Game[Any]]) -> list[Fingerprint]:
    starters = {each for game in games for each in starters_of(game).values()}
    return [fingerprint({each.name: each.text}) for each in starters]


def share_of(shared: Any, first: Any, second: Any) -> Any:
    """How alike two programs are, from their counts of runs. It takes numbers or arrays."""
    size = np.clip(_SUBSTANTIAL, np.minimum(first, second), np.maximum(first, second))
    return shared / np.maximum(size, 1)


class Corpus:
    def __init__(self, programs: Sequence[Fingerprint], starters: Iterable[Fingerprint]) -> None:
        given = all_runs(starters)
        self.own_runs = [each.own_runs(given) for each in programs]
        if len(programs) >= _CROWD:
            runs, counts = np.unique(np.concatenate(self.own_runs), return_counts=True)
            common = runs[counts > len(programs) // 2]
            self.own_runs = [np.setdiff1d(each, common, assume_unique=True) for each in self.own_runs]

    def pairs(self) -> Iterator[SimilarPair]:
        """The pairs that share anything, the most alike first, by the share of the smaller one's own runs."""
        sizes = np.array([len(each) for each in self.own_runs], int)
        shared = self._shared_counts(sizes)
        first, second = np.nonzero(np.triu(shared, 1))
        similarity = share_of(shared[first, second], sizes[first], sizes[second])
        for at in np.lexsort((-shared[first, second], -similarity)):
            yield SimilarPair(int(first[at]), int(second[at]), round(float(similarity[at]), 3))

    def _shared_counts(self, sizes: Any) -> Any:
        runs: Hashes = np.concatenate([np.zeros(0, np.uint64), *self.own_runs])
        order = np.argsort(runs, kind="stable")
        owners = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[order]
        _, starts, counts = np.unique(runs[order], return_index=True, return_counts=True)
        # A copied passage is many runs with the same owners, which are then counted in one step.
        spans = zip(starts[counts > 1].tolist(), counts[counts > 1].tolist(), strict=True)
        groups = Counter(owners[start : start + count].tobytes() for start, count in spans)
        shared = np.zeros((len(sizes), len(sizes)), np.int32)
        for packed, count in groups.items():
            group = np.frombuffer(packed, np.int32)
            shared[group[:, None], group] += count
        return shared
