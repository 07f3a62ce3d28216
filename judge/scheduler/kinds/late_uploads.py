"""The games of late uploads against the baselines, a batch at a time."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from judge.courses.late_uploads import LateUpload, LateUploads
from judge.formats import Fixture, Score
from judge.scheduler.kind import Kind, Offer, Workload
from judge.store import Database, marks
from judge.work.tasks import Play, Played

_BATCH = 20


@dataclass
class LateBatch:
    contest_id: int
    upload: LateUpload
    epoch: int = 0  # this and the fixtures are chosen once the batch has a worker
    fixtures: list[Fixture] = field(default_factory=list)


class LateGames(Kind[LateBatch]):
    title = "late uploads"
    is_required = True

    def __init__(self, db: Database, load: Workload) -> None:
        super().__init__(db, load)
        self._unfinished: dict[int, tuple[int, list[LateUpload]]] = {}  # by contest, with its revision

    def wanted(self) -> Iterator[Offer[LateBatch]]:
        for id, state in self.load.contests.items():
            if not state.contest or not state.contest.config.marks:
                self._unfinished.pop(id, None)
                continue
            if id not in self._unfinished or self._unfinished[id][0] != state.revision:
                self._unfinished[id] = state.revision, LateUploads(self.db, state.contest).accepted()
            for upload in list(self._unfinished[id][1]):
                yield Offer(self, LateBatch(id, upload), "boards", id)

    def is_needed_in(self, contest_id: int) -> bool:
        return contest_id in self._unfinished and bool(self._unfinished[contest_id][1])

    def pieces(self, batch: LateBatch) -> list[Hashable]:
        return [batch.upload.player]

    def task_for(self, batch: LateBatch) -> Play | None:
        contest = self.load.contests[batch.contest_id].contest
        assert contest
        late = LateUploads(self.db, contest)
        batch.epoch = late.epoch
        batch.fixtures = list(islice(late.lacking(batch.upload), _BATCH))
        if not batch.fixtures:
            self._unfinished[batch.contest_id][1].remove(batch.upload)
            return None
        return late.task_for(batch.upload, batch.fixtures)

    def take_in(self, batch: LateBatch, played: Played) -> None:
        with self.db.transaction():
            for fixture, result in zip(batch.fixtures, played.results, strict=True):
                if result:
                    marks.add_late_score(self.db, batch.epoch, fixture, Score(result.scores, result.ranks))
