"""The loop: plan, hand out, take in, publish."""

import logging
import threading
from collections import Counter
from collections.abc import Hashable, Sequence
from time import monotonic
from typing import NamedTuple, TypeAlias

from judge.contests import entries, languages
from judge.contests.contest import Contest
from judge.contests.seeds import match_key
from judge.formats import Fixture, Score
from judge.matches.values import Match, Result
from judge.scheduler import status
from judge.scheduler.board_job import BoardJob
from judge.scheduler.comparison_work import ComparisonTicket, ComparisonWork
from judge.scheduler.contest_state import ContestState
from judge.scheduler.lab_work import LabTicket, LabWork
from judge.scheduler.retries import CircuitBreaker
from judge.store import Database, contests, entrants, notices, results, stages, uploads
from judge.store.results import Pool
from judge.store.uploads import Submission
from judge.work.executor import Executor
from judge.work.tasks import Check, Checked, HostFault, Play, Played, TaskResult

TICK_S = 0.1
MAX_PARKED = 5000  # in one pool; past this, the rest of it waits too
_STATUS_EVERY_S = 1.0
_AFTER_ERROR_S = 2.0

log = logging.getLogger(__name__)


class Batch(NamedTuple):
    contest: Contest
    pool: Pool
    fixtures: list[Fixture]
    is_slow: bool


Ticket: TypeAlias = Submission | Batch | ComparisonTicket | LabTicket


class Scheduler:
    def __init__(self, db: Database, executor: Executor[Ticket]) -> None:
        self._db, self._executor = db, executor
        self._states: dict[int, ContestState] = {}
        self._breaker, self._labs = CircuitBreaker(), LabWork(db, executor)
        self._comparisons = ComparisonWork(db, executor)
        self._worker_names: set[str] = set()
        self._status: status.Status | None = None
        self._status_due = 0.0

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self.step(TICK_S)
            except Exception:  # such as a full disk; all that was in hand is derived again
                log.exception("The scheduler failed, and starts afresh")
                self._states.clear()
                stop.wait(_AFTER_ERROR_S)

    def settle(self) -> None:
        """Works until nothing is left that can be done at this time."""
        while self.step(TICK_S):
            pass

    def step(self, wait_s: float) -> bool:
        """Whether anything is under way."""
        self._plan()
        if not self._breaker.is_paused:
            self._hand_out_checks()
            self._labs.hand_out(eager=True)
            self._hand_out_matches()
            self._comparisons.hand_out()
            self._labs.hand_out(eager=False)
        self._publish()
        self._report()
        is_stale = contests.revisions(self._db) != {id: each.revision for id, each in self._states.items()}
        outcomes = self._executor.collect(0 if is_stale else wait_s)
        for ticket, outcome in outcomes:
            if isinstance(ticket, LabTicket):
                self._labs.take_in(ticket, outcome)
            elif isinstance(ticket, ComparisonTicket):
                self._comparisons.take_in(ticket, outcome)
            else:
                self._take_in(ticket, outcome)
        return bool(is_stale or outcomes or self._executor.in_flight or self._breaker.is_paused)

    def _plan(self) -> None:
        revisions, has_new_workers = contests.revisions(self._db), self._greet_workers()
        self._states = {id: self._states.get(id) or ContestState(id) for id in revisions}
        least_spent_s = min((each.spent_s for each in self._states.values() if each.board_jobs), default=0.0)
        for id, state in self._states.items():
            if not state.board_jobs:  # time spent idle earns no credit
                state.spent_s = least_spent_s
            state.refresh(self._db, revisions[id])
            # The organizer clears the faults to have parked work tried again.
            if state.parked and (has_new_workers or not notices.faults(self._db, id)):
                state.release_parked()
                self._breaker.reset()

    def _greet_workers(self) -> bool:
        workers = self._executor.workers
        newcomers = [each for each in workers if each.name not in self._worker_names]
        if any(each.languages for each in newcomers):
            languages.record_working(self._db, [report for each in workers for report in each.languages])
        for each in newcomers:
            log.info("The worker %s is ready", each.name, extra={"worker": each.name, "jobs": each.jobs})
        self._worker_names = {each.name for each in workers}
        return bool(newcomers)

    def _hand_out_checks(self) -> None:
        if not self._executor.has_room(urgent=True):
            return
        in_hand = {each.id: each for each in self._executor.in_flight if isinstance(each, Submission)}
        has_matches = any(each.board_jobs for each in self._states.values())
        waiting = [
            (state, state.contest, each)
            for each in uploads.waiting(self._db)
            if (state := self._states.get(each.contest_id)) and state.contest
            if each.id not in in_hand and each.id not in state.retries[None].parked
        ]
        while waiting and self._executor.has_room(urgent=True):
            chosen = min(
                waiting, key=lambda each: (each[2].is_practice, each[0].checked_at)
            )  # contests take turns
            waiting.remove(chosen)
            state, contest, submission = chosen
            if submission.is_practice and has_matches and any(each.is_practice for each in in_hand.values()):
                return  # practice never takes more than one place from matches that count
            match = entries.trial_match(self._db, contest, submission)
            self._supply(set(match.programs))
            uploads.set_status(self._db, submission.id, "checking")
            self._executor.submit(Check(match), submission, urgent=True)
            in_hand[submission.id], state.checked_at = submission, monotonic()

    def _hand_out_matches(self) -> None:
        wanting = [(state, job) for state in self._states.values() for job in state.board_jobs]
        while wanting and self._executor.has_room():
            out = [each for each in self._executor.in_flight if isinstance(each, Batch)]
            busy = Counter(each.contest.id for each in out)
            state, job = min(
                wanting, key=lambda each: (each[1].priority, busy[each[1].contest.id], each[0].spent_s)
            )
            pool = job.target.pool
            retries, fixtures = state.retries[pool], []
            if len(retries.parked) < MAX_PARKED:
                unavailable = {
                    fixture for each in out if each.pool == pool for fixture in each.fixtures
                } | retries.parked
                # While entries are open, slow bots leave a worker free for whoever submits next.
                may_be_slow = pool.locked or sum(each.is_slow for each in out) < max(
                    self._executor.jobs - 1, 1
                )
                fixtures = job.take(unavailable, retries.is_suspect, may_be_slow)
            if fixtures:
                batch = Batch(job.contest, pool, fixtures, job.cache.costs.is_unusually_slow(fixtures[0]))
                self._executor.submit(self._task(job, fixtures), batch)
            else:
                wanting.remove((state, job))

    def _task(self, job: BoardJob, fixtures: list[Fixture]) -> Play:
        target = job.target
        epoch = contests.epoch(self._db, target.pool.epoch)
        players = entrants.players(self._db, {player for fixture in fixtures for player in fixture.players})
        self._supply({player.program for player in players.values()})
        blank = Match(job.contest.config.game, epoch.rules, epoch.settings, (), 0, epoch.id)
        programs = {id: player.program for id, player in players.items()}
        matches = [target.format.match(target.field, fixture, blank, programs) for fixture in fixtures]
        reference_only = [player.program for player in players.values() if player.reference_only]
        return Play(matches, reference_only, deciding=target.pool.locked)

    def _supply(self, programs: set[str]) -> None:
        for program in programs:
            self._executor.supply(program, lambda digest: uploads.source(self._db, digest))

    def _take_in(self, ticket: Submission | Batch, outcome: TaskResult) -> None:
        work: Sequence[Hashable]
        if isinstance(ticket, Batch):
            contest_id, pool, work = ticket.contest.id, ticket.pool, ticket.fixtures
        else:
            contest_id, pool, work = ticket.contest_id, None, [ticket.id]
        retries = (self._states.get(contest_id) or ContestState(contest_id)).retries[pool]
        if isinstance(outcome, HostFault):
            if outcome.kind == "failed":
                retries.failed(work)
                self._breaker.failed()
            elif outcome.kind == "unable":
                retries.park(work)
            if outcome.kind != "handed back":
                log.warning("A host fault: %s", outcome.reason, extra={"contest": contest_id})
                notices.add_fault(self._db, contest_id, outcome.reason)
            if isinstance(ticket, Submission):
                uploads.set_status(self._db, ticket.id, "queued")
            return
        retries.succeeded(work)
        self._breaker.reset()
        if isinstance(ticket, Submission) and isinstance(outcome, Checked):
            entries.conclude(self._db, ticket, outcome.trial)
        elif isinstance(ticket, Batch) and isinstance(outcome, Played):
            pairs = zip(ticket.fixtures, outcome.results, strict=True)
            self._record(ticket, [(fixture, result) for fixture, result in pairs if result])

    def _record(self, batch: Batch, played: list[tuple[Fixture, Result]]) -> None:
        db, contest, stored = self._db, batch.contest, []
        with db.transaction():
            if not stages.takes_results(db, contest.id, batch.pool.stage, batch.pool.locked):
                return
            for fixture, result in played:
                if results.add(
                    db, match_key(contest.record.secret, batch.pool, fixture), batch.pool, fixture, result
                ):
                    stored.append((fixture, result))
                    for player, seat in zip(fixture.players, result.seats, strict=True):
                        entrants.add_forbidden_acts(db, player, seat.forbidden_acts)
        state = self._states.get(contest.id)
        if state and (cache := state.caches.get(batch.pool)):
            for fixture, result in stored:
                cache.add(fixture, Score(result.scores, result.ranks))
                cache.learn(fixture, result)
                state.spent_s += sum(seat.wall_s for seat in result.seats)
                for job in state.board_jobs:
                    if job.cache is cache:
                        job.played(fixture)

    def _publish(self) -> None:
        for state in self._states.values():
            for job in state.board_jobs:
                if job.has_all():
                    job.publish(self._db)
                else:
                    job.review(self._db)

    def _report(self) -> None:
        if monotonic() < self._status_due and self._executor.in_flight:
            return
        self._status_due = monotonic() + _STATUS_EVERY_S
        latest = status.Status(
            self._executor.workers,
            [job.progress(self._executor.jobs) for each in self._states.values() for job in each.board_jobs],
            {id: state.parked for id, state in self._states.items() if state.parked},
        )
        if latest != self._status:
            status.write(self._db, latest)
            self._status = latest
