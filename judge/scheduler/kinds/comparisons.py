"""Entrants' comparisons of two versions, a batch of games at a time."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from judge.formats import Fixture
from judge.practice.comparing import Running
from judge.scheduler.kind import Kind, Offer
from judge.store import entrants, practice
from judge.work.tasks import Play, Played


@dataclass
class ComparisonBatch:
    comparison_id: int
    fixtures: list[Fixture] = field(default_factory=list)  # chosen once the batch has a worker


class Comparisons(Kind[ComparisonBatch]):
    title = "comparisons"

    def places(self) -> int:
        return max(self.load.executor.jobs // 2, 1)

    def wanted(self) -> Iterator[Offer[ComparisonBatch]]:
        for record in practice.running_comparisons(self.db):
            if entrant := entrants.by_id(self.db, record.entrant_id):
                yield Offer(self, ComparisonBatch(record.id), "idle", entrant.contest_id)

    def pieces(self, batch: ComparisonBatch) -> list[Hashable]:
        return [batch.comparison_id]

    def _comparison(self, batch: ComparisonBatch) -> Running | None:
        """The batch's comparison, unless it has been stopped."""
        return Running.of(self.db, practice.comparison_by_id(self.db, batch.comparison_id))

    def task_for(self, batch: ComparisonBatch) -> Play | None:
        if not (comparison := self._comparison(batch)):
            return None
        batch.fixtures, task = comparison.next_batch()
        return task

    def take_in(self, batch: ComparisonBatch, played: Played) -> None:
        if comparison := self._comparison(batch):
            pairs = zip(batch.fixtures, played.results, strict=True)
            comparison.take_in([(fixture, result) for fixture, result in pairs if result])

    def give_up(self, batch: ComparisonBatch, reason: str) -> None:
        message = "The server could not play it, and the organizer is told."
        practice.end_comparison(self.db, batch.comparison_id, message)
