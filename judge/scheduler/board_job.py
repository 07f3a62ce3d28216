"""One board that is due, and the matches that it still lacks."""

from collections.abc import Callable, Hashable, Set
from itertools import chain
from time import monotonic

from msgspec.structs import replace

from judge.contests import finalists, lifecycle, standings
from judge.contests.contest import Contest, reloaded
from judge.contests.plan import Target
from judge.formats import Fixture
from judge.scheduler.result_cache import ResultCache
from judge.scheduler.status import Progress
from judge.store import Database, contests, results
from judge.work.backlog import Backlog

PARTIAL_AFTER_S = 5.0  # a live board that takes longer than this is shown as it stands
_REVIEW_EVERY_S = 2.0
_PRIORITIES = {"final": 0, "daily": 1, "live": 1, "preview": 2}


class BoardJob:
    def __init__(self, contest: Contest, target: Target, cache: ResultCache, shown_at: float) -> None:
        self.contest, self.target, self.cache = contest, target, cache
        self.priority = _PRIORITIES[target.kind]
        self.is_complete = False
        self.shown_at = shown_at
        self.total = target.format.match_count(target.field)
        self.remaining: int | None = None
        self._backlog: Backlog | None = None
        self._awaited: set[Fixture] = set()  # handed out, by this job or another, or parked
        self._reviewed_changes = -1
        self._review_at = monotonic() + 1

    def has_all(self) -> bool:
        if not self.is_complete and not self._awaited and not self._backlog:
            self._ask_format()
        return self.is_complete

    def _ask_format(self) -> None:
        format, field, cache = self.target.format, self.target.field, self.cache
        settled = cache.settled if cache.settled_for == format else frozenset()
        lacking = format.fixtures(replace(field, settled=settled), cache.results)
        first = next(lacking, None)
        self.is_complete = first is None
        self._backlog = Backlog(chain([first], lacking), self.cache.costs) if first else None
        if self.is_complete:
            cache.settled, cache.settled_for = frozenset(field.players), format

    def take(
        self, unavailable: Set[Hashable], is_suspect: Callable[[Fixture], bool], may_be_slow: bool
    ) -> list[Fixture]:
        """The next batch. It is empty if all that is lacking is `unavailable`, or if nothing is lacking."""
        while self._backlog or self._refill(unavailable):
            assert self._backlog
            if not (batch := self._backlog.take()):
                self._backlog = None
                continue
            if not may_be_slow and self.cache.costs.is_unusually_slow(batch[0]):
                self._backlog.put_back(batch)
                break
            lacking = [fixture for fixture in batch if fixture not in self.cache.results]
            self._awaited.update(lacking)
            batch = [fixture for fixture in lacking if fixture not in unavailable]
            if len(batch) > 1 and any(map(is_suspect, batch)):
                self._backlog.retry_alone(batch)
            elif batch:
                return batch
        return []

    def _refill(self, unavailable: Set[Hashable]) -> bool:
        if dropped := self._awaited - unavailable:  # they failed, or there was no time for them
            self._awaited -= dropped
            self._backlog = Backlog(sorted(dropped, key=lambda each: sorted(each.players)), self.cache.costs)
        else:
            self.has_all()
        return self._backlog is not None

    def played(self, fixture: Fixture) -> None:
        self._awaited.discard(fixture)

    def progress(self, jobs: int) -> Progress:
        each_s = self.cache.mean_s
        seconds_left = self.remaining * each_s / max(jobs, 1) if self.remaining and each_s else None
        return Progress(
            self.contest.id, self.target.kind, self.target.day, self.total, self.remaining, seconds_left
        )

    def review(self, db: Database) -> None:
        """Counts what is left, and shows a live board as it stands. It takes a tenth of the time at most."""
        started = monotonic()
        if started < self._review_at or self._reviewed_changes == self.cache.changes:
            return
        content = standings.work_out(self.target, self.cache.results)
        seats = min(self.target.field.seats, len(content.lines)) or 1
        self.remaining = min(-(-sum(line.pending for line in content.lines) // seats), self.total)
        if self.target.kind != "live":
            self._reviewed_changes = self.cache.changes
        elif started >= self.shown_at + PARTIAL_AFTER_S:
            standings.store(db, self.contest, self.target, content, self.is_complete)
            self._reviewed_changes, self.shown_at = self.cache.changes, started
        self._review_at = monotonic() + max(_REVIEW_EVERY_S, 10 * (monotonic() - started))

    def publish(self, db: Database) -> None:
        content = standings.work_out(self.target, self.cache.results)
        with db.transaction():
            # A dated board never changes, so it must not miss a ruling or an upload of a moment ago.
            if contests.revisions(db).get(self.contest.id) != self.contest.record.revision:
                return
            if self.target.kind == "final":
                lifecycle.decide(db, self.contest, self.target, content)
                finalists.follow(db, reloaded(db, self.contest))
                return
            standings.store(db, self.contest, self.target, content, self.is_complete)
            if self.target.kind == "daily":
                results.publish(
                    db, self.target.pool, {*self.target.field.players, *self.target.field.fillers}
                )
            contests.touch(db, self.contest.id)
