"""The loop: plan, hand out, take in, publish."""

import logging
import math
import threading
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple, TypeAlias

from judge.contests import entries, finals
from judge.contests.contest import Contest, find_by_id
from judge.contests.targets import Plan, match_key
from judge.formats import Fixture, Score
from judge.matches.values import Match, Result
from judge.scheduler import status
from judge.scheduler.ledger import Ledger
from judge.scheduler.pursuit import Pursuit
from judge.scheduler.setbacks import Setbacks
from judge.store import Database, contests, entrants, notices, results, uploads
from judge.store.results import Pool
from judge.store.uploads import Submission
from judge.work.executor import Executor
from judge.work.tasks import Check, Checked, HostFault, Outcome, Play, Played

TICK_S = 0.1
_STATUS_EVERY_S = 1.0
_AFTER_ERROR_S = 2.0

log = logging.getLogger(__name__)


class Batch(NamedTuple):
    contest: Contest
    pool: Pool
    fixtures: list[Fixture]

    @property
    def work(self) -> list[Hashable]:
        return [(self.pool, fixture) for fixture in self.fixtures]


Ticket: TypeAlias = Submission | Batch


@dataclass
class _Agenda:
    """All that is in hand for one contest."""

    contest: Contest | None = None  # None while its game is not installed
    revision: int = -1
    changes_at: float = math.inf
    ledgers: dict[Pool, Ledger] = field(default_factory=dict)
    pursuits: list[Pursuit] = field(default_factory=list)
    spent_s: float = 0.0  # of the workers' time, for a fair share between contests


class Scheduler:
    def __init__(self, db: Database, executor: Executor[Ticket]) -> None:
        self._db, self._executor = db, executor
        self._agendas: dict[int, _Agenda] = {}
        self._setbacks = Setbacks()
        self._status: status.Status | None = None
        self._status_due = 0.0

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self.step(TICK_S)
            except Exception:  # such as a full disk; all that was in hand is derived again
                log.exception("The scheduler failed, and starts afresh")
                self._agendas.clear()
                stop.wait(_AFTER_ERROR_S)

    def settle(self) -> None:
        """Works until nothing is left that can be done at this time."""
        while self.step(TICK_S):
            pass

    def step(self, wait_s: float) -> bool:
        """Whether anything is under way."""
        self._plan()
        if not self._setbacks.is_paused:
            self._hand_out_checks()
            self._hand_out_matches()
        self._publish()
        self._report()
        is_stale = contests.revisions(self._db) != {id: each.revision for id, each in self._agendas.items()}
        outcomes = self._executor.collect(0 if is_stale else wait_s)
        for ticket, outcome in outcomes:
            self._take_in(ticket, outcome)
        return bool(is_stale or outcomes or self._executor.in_flight or self._setbacks.is_paused)

    def _plan(self) -> None:
        revisions = contests.revisions(self._db)
        self._agendas = {id: self._agendas.get(id) or _Agenda() for id in revisions}
        for id, agenda in self._agendas.items():
            if agenda.revision != revisions[id] or self._db.now() >= agenda.changes_at:
                agenda.contest, agenda.revision = find_by_id(self._db, id), revisions[id]
                if agenda.contest:
                    self._replan(agenda, agenda.contest)
        for id in {id for id, _ in self._setbacks.parked() if not notices.faults(self._db, id)}:
            self._setbacks.release(id)  # the organizer has cleared the faults, to have the work tried again

    def _replan(self, agenda: _Agenda, contest: Contest) -> None:
        plan = Plan(self._db, contest)
        agenda.changes_at = plan.changes_at
        if not agenda.pursuits:  # time spent idle earns no credit
            agenda.spent_s = min(
                (each.spent_s for each in self._agendas.values() if each.pursuits), default=0.0
            )
        pools = {target.pool for target in plan.due} | (
            set() if plan.is_locked else plan.pools & agenda.ledgers.keys()
        )
        agenda.ledgers = {
            pool: agenda.ledgers.get(pool) or Ledger(pool, contest.game.style) for pool in pools
        }
        for pool in {target.pool for target in plan.due}:
            fields = [target.field for target in plan.due if target.pool == pool]
            agenda.ledgers[pool].cover(self._db, {player for each in fields for player in each.entrants})
        earlier = {pursuit.target.kind: pursuit for pursuit in agenda.pursuits}
        agenda.pursuits = []
        for target in plan.due:
            pursuit = earlier.get(target.kind)
            if not pursuit or (pursuit.target.basis, pursuit.target.day) != (target.basis, target.day):
                pursuit = Pursuit(
                    contest, target, agenda.ledgers[target.pool], pursuit.shown_at if pursuit else monotonic()
                )
            pursuit.contest, pursuit.target = contest, target
            agenda.pursuits.append(pursuit)
        if plan.final and not plan.due and (starts_at := finals.starts_by_itself_at(contest)) is not None:
            if self._db.now() >= starts_at:
                finals.start_next_stage(self._db, contest, "the schedule")
            else:
                agenda.changes_at = min(agenda.changes_at, starts_at)

    def _hand_out_checks(self) -> None:
        if not self._executor.has_room(urgent=True):
            return
        in_hand = [ticket for ticket in self._executor.in_flight if isinstance(ticket, Submission)]
        skipped = {each.id for each in in_hand} | {work for _, work in self._setbacks.parked()}
        practices = sum(each.is_practice for each in in_hand)
        for submission in uploads.waiting(self._db):
            agenda = self._agendas.get(submission.contest_id)
            if not self._executor.has_room(urgent=True):
                return
            # Practice never takes more than one worker from matches that count.
            is_crowded = practices and any(each.pursuits for each in self._agendas.values())
            if (
                submission.id in skipped
                or not agenda
                or not agenda.contest
                or (submission.is_practice and is_crowded)
            ):
                continue
            match = entries.trial_match(self._db, agenda.contest, submission)
            self._supply(set(match.programs))
            uploads.set_status(self._db, submission.id, "checking")
            self._executor.submit(Check(match), submission, urgent=True)
            practices += submission.is_practice

    def _hand_out_matches(self) -> None:
        open_pursuits = [
            (agenda, pursuit) for agenda in self._agendas.values() for pursuit in agenda.pursuits
        ]
        while open_pursuits and self._executor.has_room():
            busy = Counter(each.contest.id for each in self._executor.in_flight if isinstance(each, Batch))
            agenda, pursuit = min(
                open_pursuits, key=lambda each: (each[1].priority, busy[each[1].contest.id], each[0].spent_s)
            )
            pool = pursuit.target.pool
            fixtures = pursuit.take(self._unavailable(pool), self._setbacks.suspects_in(pool))
            if fixtures:
                self._executor.submit(self._task(pursuit, fixtures), Batch(pursuit.contest, pool, fixtures))
            else:
                open_pursuits.remove((agenda, pursuit))

    def _unavailable(self, pool: Pool) -> set[Fixture]:
        batches = [each for each in self._executor.in_flight if isinstance(each, Batch) and each.pool == pool]
        parked = [work for _, work in self._setbacks.parked() if isinstance(work, tuple) and work[0] == pool]
        return {fixture for batch in batches for fixture in batch.fixtures} | {work[1] for work in parked}

    def _task(self, pursuit: Pursuit, fixtures: list[Fixture]) -> Play:
        target = pursuit.target
        epoch = contests.epoch(self._db, target.pool.epoch)
        players = entrants.players(self._db, {player for fixture in fixtures for player in fixture.players})
        self._supply({player.program for player in players.values()})
        matches = [
            Match(
                pursuit.contest.config.game,
                epoch.rules,
                {**epoch.settings, **target.format.settings_of(target.field, fixture)},
                tuple(players[player].program for player in fixture.players),
                target.format.seed_of(target.field, fixture),
                epoch.id,
            )
            for fixture in fixtures
        ]
        reference_only = [player.program for player in players.values() if player.reference_only]
        return Play(matches, reference_only, deciding=target.pool.locked)

    def _supply(self, programs: set[str]) -> None:
        for program in programs:
            self._executor.supply(program, lambda digest: uploads.source(self._db, digest))

    def _take_in(self, ticket: Ticket, outcome: Outcome) -> None:
        contest_id, work = (
            (ticket.contest.id, ticket.work)
            if isinstance(ticket, Batch)
            else (ticket.contest_id, [ticket.id])
        )
        if isinstance(outcome, HostFault):
            log.warning("A host fault: %s", outcome.reason)
            self._setbacks.failed(contest_id, work)
            notices.add_fault(self._db, contest_id, outcome.reason)
            if isinstance(ticket, Submission):
                uploads.set_status(self._db, ticket.id, "queued")
            return
        self._setbacks.succeeded(work)
        if isinstance(ticket, Submission) and isinstance(outcome, Checked):
            entries.conclude(self._db, ticket, outcome.trial)
        elif isinstance(ticket, Batch) and isinstance(outcome, Played):
            pairs = zip(ticket.fixtures, outcome.results, strict=True)
            self._record(ticket, [(fixture, result) for fixture, result in pairs if result])

    def _record(self, batch: Batch, played: list[tuple[Fixture, Result]]) -> None:
        db, contest, stored = self._db, batch.contest, []
        with db.transaction():
            if contest.id not in contests.revisions(db):  # deleted meanwhile
                return
            for fixture, result in played:
                if results.add(
                    db, match_key(contest.record.secret, batch.pool, fixture), batch.pool, fixture, result
                ):
                    stored.append((fixture, result))
                    for player, seat in zip(fixture.players, result.seats, strict=True):
                        entrants.add_forbidden_acts(db, player, seat.forbidden_acts)
        agenda = self._agendas.get(contest.id)
        if agenda and (ledger := agenda.ledgers.get(batch.pool)):
            for fixture, result in stored:
                ledger.add(fixture, Score(result.scores, result.ranks))
                ledger.learn(fixture, result)
                agenda.spent_s += sum(seat.wall_s for seat in result.seats)
                for pursuit in agenda.pursuits:
                    if pursuit.ledger is ledger:
                        pursuit.played(fixture)

    def _publish(self) -> None:
        for agenda in self._agendas.values():
            for pursuit in agenda.pursuits:
                if pursuit.has_all():
                    pursuit.publish(self._db)
                else:
                    pursuit.review(self._db)

    def _report(self) -> None:
        if monotonic() < self._status_due and self._executor.in_flight:
            return
        self._status_due = monotonic() + _STATUS_EVERY_S
        jobs = self._executor.jobs
        progress = [
            pursuit.progress(jobs) for agenda in self._agendas.values() for pursuit in agenda.pursuits
        ]
        parked = Counter(contest_id for contest_id, _ in self._setbacks.parked())
        latest = status.Status(jobs, min(len(self._executor.in_flight), jobs), progress, dict(parked))
        if latest != self._status:
            status.write(self._db, latest)
            self._status = latest
