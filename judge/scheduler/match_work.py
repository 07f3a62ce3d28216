"""Hands out the matches that boards lack, and stores their results."""

from collections import Counter
from collections.abc import Callable, Mapping
from time import monotonic
from typing import Any, NamedTuple

from msgspec import UNSET

from judge.contests.boards.audiences import BoardAudiences
from judge.contests.boards.seeds import match_key
from judge.contests.contest import Contest
from judge.formats import Fixture, Score
from judge.matches.values import Match, Result
from judge.scheduler.board_job import BoardJob, slow_places
from judge.scheduler.contest_state import ContestState
from judge.scheduler.supplying import supply
from judge.store import Database, contests, entrants, results, stages
from judge.store.results import Pool
from judge.work.executor import Executor, Priority
from judge.work.tasks import BATCH_BUDGET_S, HostFault, Play, Played, TaskResult

MAX_PARKED = 5000  # in one pool; past this, the rest of it waits too


class Batch(NamedTuple):
    contest: Contest
    pool: Pool
    fixtures: list[Fixture]
    is_slow: bool
    is_brief: bool  # it is on a spare worker


class MatchWork:
    def __init__(self, db: Database, executor: Executor[Any]) -> None:
        self._db, self._executor = db, executor
        self._had_room_at = monotonic()

    def _out(self) -> list[Batch]:
        return [each for each in self._executor.in_flight if isinstance(each, Batch)]

    def hand_out(self, states: Mapping[int, ContestState]) -> None:
        if self._executor.has_room():
            self._had_room_at = monotonic()
        wanting = [(state, job) for state in states.values() for job in state.board_jobs]
        self._fill(wanting.copy(), self._executor.has_room, is_brief=False)
        # Every worker is held by a long task. Quick matches that decide nothing then share a core with one.
        if monotonic() > self._had_room_at + BATCH_BUDGET_S:
            self._fill(
                [(state, job) for state, job in wanting if not job.target.pool.locked],
                lambda: (
                    self._executor.has_room(urgent=True) and not any(each.is_brief for each in self._out())
                ),
                is_brief=True,
            )

    def _fill(
        self, wanting: list[tuple[ContestState, BoardJob]], has_room: Callable[[], bool], is_brief: bool
    ) -> None:
        while wanting and has_room():
            busy, is_served = Counter(each.contest.id for each in self._out()), False
            state, job = min(wanting, key=lambda each: (each[1].priority, busy[each[0].id], each[0].spent_s))
            with state.isolated():
                is_served = state.may_hand_out(busy[state.id]) and self._hand_out_one(state, job, is_brief)
            if not is_served:
                wanting.remove((state, job))

    def _hand_out_one(self, state: ContestState, job: BoardJob, is_brief: bool) -> bool:
        pool, costs, out = job.target.pool, job.cache.costs, self._out()
        retries = state.retries[pool]
        # A rejudge may be there to cut slow matches short, so it must not wait for them.
        is_replaced = job.target.kind != "preview" and any(
            each.target.kind == "preview" for each in state.board_jobs
        )
        may_be_slow = not is_replaced and sum(each.is_slow for each in out) < slow_places(
            self._executor.jobs, pool
        )

        def may_take(fixture: Fixture) -> bool:
            return (
                costs.is_quick(fixture)
                if is_brief
                else may_be_slow or not costs.is_unusually_slow(fixture.players)
            )

        unavailable = {
            fixture for each in out if each.pool == pool for fixture in each.fixtures
        } | retries.parked
        if len(retries.parked) >= MAX_PARKED or not (
            fixtures := job.take(unavailable, retries.is_suspect, may_take)
        ):
            return False
        priority: Priority = "urgent" if is_brief else "deciding" if pool.locked else "boards"
        batch = Batch(job.contest, pool, fixtures, costs.is_unusually_slow(fixtures[0].players), is_brief)
        supply(self._db, self._executor, task := self._task(job, batch))
        self._executor.submit(task, batch, priority)
        return True

    def _task(self, job: BoardJob, batch: Batch) -> Play:
        db, target = self._db, job.target
        epoch = contests.epoch(db, target.pool.epoch)
        players = entrants.players(db, {player for fixture in batch.fixtures for player in fixture.players})
        programs = {id: player.program for id, player in players.items()}
        blank = Match(
            job.contest.config.game, epoch.rules, epoch.settings, (), 0, epoch.id, epoch.referee or UNSET
        )
        matches = [target.format.match(target.field, fixture, blank, programs) for fixture in batch.fixtures]
        reference_only = [player.program for player in players.values() if player.reference_only]
        audiences = BoardAudiences(db, job.contest, target)
        return Play(
            matches,
            list(map(audiences.of, batch.fixtures)),
            reference_only,
            target.pool.locked,
            batch.is_brief,
        )

    def take_in(self, state: ContestState, batch: Batch, answer: TaskResult) -> None:
        if isinstance(answer, HostFault) and answer.kind == "too large":
            if cache := state.caches.get(batch.pool):
                cache.costs.halve_batch(batch.fixtures)
        elif isinstance(answer, HostFault):
            state.note_fault(self._db, batch.pool, batch.fixtures, answer)
        elif isinstance(answer, Played):
            state.note_success(batch.pool, batch.fixtures)
            pairs = zip(batch.fixtures, answer.results, strict=True)
            stored = self._store(batch, [(fixture, result) for fixture, result in pairs if result])
            if cache := state.caches.get(batch.pool):
                cache.costs.learn_batch(batch.fixtures, answer.results, answer.took_s)
                for fixture, result in stored:
                    cache.add(fixture, Score(result.scores, result.ranks))
                    cache.costs.learn(fixture.players, result)
                    state.spent_s += sum(seat.wall_s for seat in result.seats)
                    for job in state.board_jobs:
                        if job.cache is cache:
                            job.played(fixture)

    def _store(self, batch: Batch, played: list[tuple[Fixture, Result]]) -> list[tuple[Fixture, Result]]:
        """Returns those that were new."""
        db, contest, stored = self._db, batch.contest, []
        with db.transaction():
            for fixture, result in (
                played if stages.takes_results(db, contest.id, batch.pool.stage, batch.pool.locked) else ()
            ):
                if results.add(
                    db, match_key(contest.record.secret, batch.pool, fixture), batch.pool, fixture, result
                ):
                    stored.append((fixture, result))
                    for player, seat in zip(fixture.players, result.seats, strict=True):
                        entrants.add_forbidden_acts(db, player, seat.forbidden_acts)
        return stored
