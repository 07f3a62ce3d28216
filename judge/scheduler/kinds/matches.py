"""The matches that boards lack. They go out in batches, and the contests share the workers fairly."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple

from msgspec import UNSET

from judge.contests.boards.audiences import BoardAudiences
from judge.contests.boards.seeds import match_key
from judge.formats import Fixture, Score
from judge.matches.values import Match, Result
from judge.scheduler.board_job import BoardJob, slow_places
from judge.scheduler.kind import Kind, Offer, Workload
from judge.store import Database, contests, entrants, results, stages
from judge.store.results import Pool
from judge.work.executor import Priority
from judge.work.tasks import BATCH_BUDGET_S, HostFault, Play, Played

MAX_PARKED = 5000  # in one pool; past this, the rest of the pool waits too


@dataclass
class Batch:
    """Some of one board's matches. They are chosen once the batch has a worker."""

    job: BoardJob
    contest_id: int
    pool: Pool
    is_brief: bool  # it is for a spare worker
    fixtures: list[Fixture] = field(default_factory=list)
    is_slow: bool = False


class _Piece(NamedTuple):
    pool: Pool
    fixture: Fixture


class Matches(Kind[Batch]):
    title = "matches"
    is_required = True
    needs_current_game = False  # boards are planned only for rules that can be played, as a rejudge's may be

    def __init__(self, db: Database, load: Workload) -> None:
        super().__init__(db, load)
        self._had_room_at = monotonic()

    def wanted(self) -> Iterator[Offer[Batch]]:
        running = self.running
        # While long tasks hold every worker, quick matches that decide nothing share a core with one.
        is_brief = not self.load.executor.has_room()
        if not is_brief:
            self._had_room_at = monotonic()
        elif monotonic() < self._had_room_at + BATCH_BUDGET_S or any(each.item.is_brief for each in running):
            return
        busy = Counter(each.contest_id for each in running)
        boards = [(state, job) for state in self.load.contests.values() for job in state.board_jobs]
        boards.sort(key=lambda each: (each[1].priority, busy[each[0].id], each[0].spent_s))
        for state, job in boards:
            pool = job.target.pool
            was_dropped = job not in state.board_jobs  # after an error in an earlier offer
            if not was_dropped and not (is_brief and pool.locked):
                yield Offer(self, Batch(job, state.id, pool, is_brief), _priority(pool, is_brief), state.id)

    def is_needed_in(self, contest_id: int) -> bool:
        return bool(self.load.contests[contest_id].board_jobs)

    def pieces(self, batch: Batch) -> list[Hashable]:
        return [_Piece(batch.pool, fixture) for fixture in batch.fixtures]

    def task_for(self, batch: Batch) -> Play | None:
        job = batch.job
        pool = batch.pool
        costs = batch.job.cache.costs
        lane = self.lane(batch.contest_id)
        parked = {each.fixture for each in lane.parked if isinstance(each, _Piece) and each.pool == pool}
        if len(parked) >= MAX_PARKED:
            return None
        running = {
            fixture for each in self.running if each.item.pool == pool for fixture in each.item.fixtures
        }
        may_be_slow = self._may_be_slow(batch)

        def may_take(fixture: Fixture) -> bool:
            if batch.is_brief:
                return costs.is_quick(fixture)
            return may_be_slow or not costs.is_unusually_slow(fixture.players)

        batch.fixtures = job.take(running | parked, lambda each: lane.is_suspect((pool, each)), may_take)
        if not batch.fixtures:
            return None
        batch.is_slow = costs.is_unusually_slow(batch.fixtures[0].players)
        return self._task(batch)

    def _may_be_slow(self, batch: Batch) -> bool:
        kinds = [each.target.kind for each in self.load.contests[batch.contest_id].board_jobs]
        # A rejudge may be there to cut slow matches short, so it must not wait for them.
        if "preview" in kinds and batch.job.target.kind != "preview":
            return False
        slow = [each for each in self.running if each.item.is_slow]
        return len(slow) < slow_places(self.load.executor.jobs, batch.pool)

    def _task(self, batch: Batch) -> Play:
        db = self.db
        job = batch.job
        target = batch.job.target
        epoch = contests.epoch(db, target.pool.epoch)
        players = entrants.players(db, {player for fixture in batch.fixtures for player in fixture.players})
        programs = {id: player.program for id, player in players.items()}
        blank = Match(
            job.contest.config.game, epoch.rules, epoch.settings, (), 0, epoch.id, epoch.referee or UNSET
        )
        book = contests.book_of(db, job.contest.game, epoch.settings)
        matches = [
            target.format.match(target.field, fixture, blank, programs, book) for fixture in batch.fixtures
        ]
        reference_only = [player.program for player in players.values() if player.reference_only]
        audiences = BoardAudiences(db, job.contest, target)
        return Play(
            matches,
            list(map(audiences.of, batch.fixtures)),
            reference_only,
            target.pool.locked,
            batch.is_brief,
        )

    def take_in(self, batch: Batch, played: Played) -> None:
        pairs = zip(batch.fixtures, played.results, strict=True)
        finished = [(fixture, result) for fixture, result in pairs if result]
        stored = self._store(batch, finished)
        state = self.load.contests[batch.contest_id]
        if not (cache := state.caches.get(batch.pool)):
            return
        cache.costs.learn_batch(batch.fixtures, played.results, played.took_s)
        for fixture, result in stored:
            cache.add(fixture, Score(result.scores, result.ranks))
            cache.costs.learn(fixture.players, result)
            state.spent_s += sum(seat.wall_s for seat in result.seats)
        for job in state.board_jobs:
            if job.cache is cache:
                for fixture, _ in finished:
                    job.played(fixture)

    def _store(self, batch: Batch, played: list[tuple[Fixture, Result]]) -> list[tuple[Fixture, Result]]:
        """Stores the results, and returns those that were new."""
        db = self.db
        pool = batch.pool
        secret = batch.job.contest.record.secret
        stored = []
        with db.transaction():
            if not stages.takes_results(db, batch.contest_id, pool.stage, pool.locked):
                return []
            for fixture, result in played:
                if batch.job.target.format.exposure(fixture.label) == "secret":
                    # These are many, and hidden until the end. One that is asked for then is played again.
                    result.seats = [seat.without_input() for seat in result.seats]
                if results.add(db, match_key(secret, pool, fixture), pool, fixture, result):
                    stored.append((fixture, result))
                    for player, seat in zip(fixture.players, result.seats, strict=True):
                        entrants.add_forbidden_acts(db, player, seat.forbidden_acts)
        return stored

    def put_back(self, batch: Batch, fault: HostFault) -> None:
        state = self.load.contests[batch.contest_id]
        if fault.kind == "scheduler":
            state.drop_boards(fault)
        elif fault.kind == "too large" and (cache := state.caches.get(batch.pool)):
            cache.costs.halve_batch(batch.fixtures)


def _priority(pool: Pool, is_brief: bool) -> Priority:
    if is_brief:
        return "urgent"
    return "deciding" if pool.locked else "boards"
