"""One pool's results in memory, for the players who still matter."""

import math
from collections.abc import Set

from judge.formats import Fixture, Format, Score
from judge.store import Database, entrants, results
from judge.store.results import Pool
from judge.work.backlog import Costs


class ResultCache:
    def __init__(self, pool: Pool, is_stateless: bool, most_s: float | None) -> None:
        self.pool = pool
        self.results: dict[Fixture, Score] = {}
        self.costs = Costs(is_stateless)
        self.changes = 0
        self._most_s = most_s or math.inf
        self.settled: frozenset[int] = frozenset()  # the field of the last finished board, and its format
        self.settled_for: Format | None = None
        self._players: set[int] = set()
        self._scores: dict[Score, Score] = {}

    def cover(self, db: Database, players: Set[int]) -> None:
        """Reads the whole pool the first time, and after that only what newcomers played."""
        newcomers = players - self._players
        if len(self._players) > 1.25 * len(players) + 10:
            self._players &= players
            self.settled &= players
            for fixture in [each for each in self.results if not self._players.issuperset(each.players)]:
                del self.results[fixture]
        sources: list[int | None] = [None] if len(newcomers) > len(self._players) else list(newcomers)
        self._players |= newcomers
        for id, record in entrants.players(db, newcomers).items():
            self.costs.expect(
                id, results.recent_cpu_s(db, self.pool, id) or min(record.match_s, self._most_s)
            )
        for player in sources:
            for fixture, score in results.scores(db, self.pool, player):
                if self._players.issuperset(fixture.players):
                    self.results[fixture] = score

    def add(self, fixture: Fixture, score: Score) -> None:
        if self._players.issuperset(fixture.players):
            # Most scores of a duel repeat, and a million results then share a few objects.
            self.results[fixture] = (
                self._scores.setdefault(score, score) if len(self._scores) < 1000 else score
            )
            self.changes += 1
