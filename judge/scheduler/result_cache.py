"""One pool's results in memory, for the players who still matter."""

import math
from collections.abc import Set
from typing import TYPE_CHECKING

from judge.formats import Fixture, Format, Score
from judge.store import Database, entrants, results
from judge.store.results import Pool
from judge.work.backlog import Costs

if TYPE_CHECKING:
    from judge.formats.rating.history import ResultHistory


class ResultCache:
    def __init__(self, pool: Pool, format: Format, is_stateless: bool, most_s: float | None) -> None:
        self.pool = pool
        self.results: dict[Fixture, Score] = {}
        self.history: ResultHistory | None = None  # the results that the format keeps for good, if it does
        self._format = format
        self.costs = Costs(is_stateless)
        self.changes = 0
        self._most_s = most_s or math.inf
        self.settled: frozenset[int] = frozenset()  # the field of the last finished board, and its format
        self.settled_for: Format | None = None
        self._players: set[int] = set()
        self._scores: dict[Score, Score] = {}

    def suits(self, format: Format) -> bool:
        return format.keeps_history == self._format.keeps_history

    def _is_history(self, fixture: Fixture) -> bool:
        return self.history is not None and self._format.is_history(fixture.label)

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
        if self._format.keeps_history and not self.pool.locked and self.history is None:
            self._read_history(db)
            sources = []
        for id, record in entrants.players(db, newcomers).items():
            self.costs.expect(
                id, results.recent_cpu_s(db, self.pool, id) or min(record.match_s, self._most_s)
            )
        for player in sources:
            for fixture, score in results.scores(db, self.pool, player):
                if self._players.issuperset(fixture.players) and not self._is_history(fixture):
                    self.results[fixture] = score

    def _read_history(self, db: Database) -> None:
        from judge.formats.rating.history import ResultHistory  # and numpy with it, so only for such a format

        self.history = ResultHistory()
        for fixture, score in results.scores(db, self.pool):
            self.add(fixture, score)

    def add(self, fixture: Fixture, score: Score) -> None:
        if self.history is not None and self._is_history(fixture):
            self.history.add(fixture, score)
            self.changes += 1
        elif self._players.issuperset(fixture.players):
            # Most scores of a duel repeat, and a million results then share a few objects.
            self.results[fixture] = (
                self._scores.setdefault(score, score) if len(self._scores) < 1000 else score
            )
            self.changes += 1
