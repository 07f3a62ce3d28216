"""One board that is due, and the matches that it still lacks."""

import dataclasses
from collections.abc import Callable, Hashable, Set
from itertools import chain
from time import monotonic

from msgspec.structs import replace

from judge.contests import finalists, lifecycle
from judge.contests.boards import counting, standings
from judge.contests.boards.plan import Target
from judge.contests.contest import Contest, reloaded
from judge.formats import Fixture
from judge.health.status import BotCost, Progress
from judge.scheduler.result_cache import ResultCache
from judge.store import Database, contests
from judge.store.results import Pool
from judge.work.backlog import Backlog

PARTIAL_AFTER_S = 5.0  # a live board that takes longer than this is shown as it stands
_REVIEW_EVERY_S = 2.0
_NAMED = 5
_PRIORITIES = {"final": 0, "early": 0, "daily": 1, "live": 1, "preview": 2}


def slow_places(jobs: int, pool: Pool) -> int:
    """How many workers slow matches may take. While entries are open, one is left for newcomers."""
    return max(jobs if pool.locked else jobs - 1, 1)


class BoardJob:
    def __init__(
        self, contest: Contest, target: Target, cache: ResultCache, earlier: "BoardJob | None"
    ) -> None:
        """`earlier` is the job for the same kind of board that this one replaces."""
        self.contest = contest
        self.target = target
        self.cache = cache
        self.priority = _PRIORITIES[target.kind]
        self.is_complete = False
        self.shown_at: float = earlier.shown_at if earlier else monotonic()
        self.total = target.format.match_count(target.field) + sum(
            len(target.format.baseline_fixtures(target.field, each)) for each in target.field.baselines
        )
        self.remaining: int | None = None
        self._pending: dict[int, int] = {}  # matches to play, by player
        self._backlog: Backlog | None = None
        self._awaited: set[Fixture] = set()  # handed out, by this job or another, or parked
        self._unfinished: set[Fixture] = (
            set()
        )  # if the cache has a history: all that were given, and lack a result
        self._has_news = True  # since the format was last asked
        if earlier and earlier.cache is cache and cache.history is not None:
            present = target.field.everyone
            self._awaited = {each for each in earlier._awaited if present.issuperset(each.players)}
            self._unfinished = set(self._awaited)
        self._reviewed_changes = -1
        self._review_at = monotonic() + 1

    def has_all(self) -> bool:
        self._refill()
        return self.is_complete

    def _refill(self) -> None:
        """Asks the format for more, once all that it gave has been played."""
        if self.cache.history is not None:
            self._top_up()
            return
        if self.is_complete or self._awaited or self._backlog:
            return
        format = self.target.format
        field = self.target.field
        cache = self.cache
        settled = cache.settled if cache.settled_for == format else frozenset()
        lacking = format.lacking(replace(field, settled=settled), cache.results)
        first = next(lacking, None)
        self.is_complete = first is None
        self._backlog = Backlog(chain([first], lacking), self.cache.costs) if first else None
        if self.is_complete:
            cache.settled = frozenset(field.players)
            cache.settled_for = format

    def _top_up(self) -> None:
        """Asks a format with a history for more after any result, so that no slow match holds it up."""
        if self.is_complete or not self._has_news:
            return
        self._has_news = False
        target = self._with_history()
        more = [
            each
            for each in target.format.lacking(target.field, self.cache.results)
            if each not in self._unfinished
        ]
        if more:
            self._unfinished.update(more)
            self._backlog = self._backlog or Backlog((), self.cache.costs)
            self._backlog.put_back(more)
        self.is_complete = not self._unfinished

    def _with_history(self) -> Target:
        field = replace(self.target.field, history=self.cache.history, unfinished=self._unfinished)
        return dataclasses.replace(self.target, field=field)

    def _lacks(self, fixture: Fixture) -> bool:
        if self.cache.history is not None:
            return fixture in self._unfinished
        return fixture not in self.cache.results

    def take(
        self,
        unavailable: Set[Hashable],
        is_suspect: Callable[[Fixture], bool],
        may_take: Callable[[Fixture], bool],
    ) -> list[Fixture]:
        """The next batch. It is empty if all that is lacking is `unavailable`, or if nothing is lacking."""
        if dropped := self._awaited - unavailable:  # they failed, or there was no time for them
            self._awaited -= dropped
            self._backlog = self._backlog or Backlog((), self.cache.costs)
            self._backlog.put_back(sorted(dropped, key=lambda each: sorted(each.players)))
        self._refill()
        while self._backlog:
            if not (batch := self._backlog.take()):
                self._backlog = None
                self._refill()
                continue
            if not may_take(batch[0]):
                self._backlog.put_back(batch)
                break
            lacking = list(filter(self._lacks, batch))
            batch = [fixture for fixture in lacking if fixture not in unavailable]
            if len(batch) > 1 and any(map(is_suspect, batch)):
                self._awaited.update(set(lacking) - set(batch))
                self._backlog.retry_alone(batch)
                continue
            self._awaited.update(lacking)
            if batch:
                return batch
        return []

    def played(self, fixture: Fixture) -> None:
        self._awaited.discard(fixture)
        self._unfinished.discard(fixture)
        self._has_news = True

    def progress(self, jobs: int) -> Progress:
        costs = self.cache.costs
        target = self.target
        left_s = {player: count * costs.of([player]) for player, count in self._pending.items() if count}
        total_s = sum(left_s.values()) + (self.remaining or 0) * costs.overhead_s
        costliest = sorted(left_s, key=left_s.__getitem__, reverse=True)[:_NAMED]
        slow_s = sum(left_s[player] for player in costliest if costs.is_unusually_slow([player]))
        seconds_left = max(total_s / max(jobs, 1), slow_s / slow_places(jobs, target.pool))
        return Progress(
            self.contest.id,
            target.pool,
            target.kind,
            target.day,
            self.total,
            self.remaining,
            seconds_left if self.remaining and costs.is_measured else None,
            [
                BotCost(target.field.entrants[player], costs.of([player]), left_s[player] / total_s)
                for player in costliest
                if left_s[player] > total_s / 100
            ],
        )

    def review(self, db: Database) -> None:
        """Counts what is left, and shows a live board as it stands. It takes a tenth of the time at most."""
        started = monotonic()
        if started < self._review_at or self._reviewed_changes == self.cache.changes:
            return
        content = standings.work_out(self._with_history(), self.cache.results)
        seats = min(self.target.field.seats, len(content.lines)) or 1
        self._pending = {line.player: line.pending for line in content.lines}
        further = sum(each.pending for each in content.baselines)
        self.remaining = min(-(-sum(line.pending for line in content.lines) // seats) + further, self.total)
        if self.target.kind != "live":
            self._reviewed_changes = self.cache.changes
        elif started >= self.shown_at + PARTIAL_AFTER_S:
            standings.store(db, self.contest, self.target, content, self.is_complete)
            self._reviewed_changes = self.cache.changes
            self.shown_at = started
        self._review_at = monotonic() + max(_REVIEW_EVERY_S, 10 * (monotonic() - started))

    def publish(self, db: Database) -> None:
        content = standings.work_out(self._with_history(), self.cache.results)
        with db.transaction():
            # A dated board never changes, so it must not miss a ruling or an upload of a moment ago.
            if contests.revisions(db).get(self.contest.id) != self.contest.record.revision:
                return
            if self.target.kind == "final":
                lifecycle.decide(db, self.contest, self.target, content)
                finalists.follow(db, reloaded(db, self.contest))
                return
            board = standings.store(db, self.contest, self.target, content, self.is_complete)
            if self.target.kind == "daily" and not self.contest.freeze:  # lifting it will publish them
                counting.publish_matches(db, self.contest, board)
            contests.touch(db, self.contest.id)
