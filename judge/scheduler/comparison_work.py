"""Hands entrants' comparisons to workers that no match needs, and never to more than half of them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from judge.formats import Fixture
from judge.practice.comparing import Running
from judge.scheduler.contest_state import ContestState
from judge.scheduler.retries import Attempts
from judge.scheduler.supplying import supply
from judge.store import Database, notices, practice
from judge.work.executor import Executor
from judge.work.tasks import Played, TaskResult


class ComparisonTicket(NamedTuple):
    id: int
    contest_id: int
    fixtures: list[Fixture]


class ComparisonWork:
    def __init__(self, db: Database, executor: Executor[Any]) -> None:
        self._db, self._executor = db, executor
        self._attempts = Attempts()

    def hand_out(self, states: Mapping[int, ContestState]) -> None:
        db, executor = self._db, self._executor
        out = {each.id for each in executor.in_flight if isinstance(each, ComparisonTicket)}
        for record in practice.running_comparisons(db):
            if not executor.has_room() or len(out) >= max(executor.jobs // 2, 1):
                return
            if record.id not in out and (running := Running.of(db, record)):
                state = states.get(running.contest.id)
                if (
                    state
                    and not running.contest.is_resting
                    and not state.breaker.is_wary
                    and state.may_hand_out(0)
                ):
                    with state.isolated():
                        fixtures, task = running.next_batch()
                        supply(db, executor, task)
                        executor.submit(task, ComparisonTicket(record.id, state.id, fixtures), "idle")
                        out.add(record.id)

    def take_in(self, state: ContestState, ticket: ComparisonTicket, outcome: TaskResult) -> None:
        reason = self._attempts.why_given_up(ticket.id, outcome)
        if not (running := Running.of(self._db, practice.comparison_by_id(self._db, ticket.id))):
            return
        if isinstance(outcome, Played):
            pairs = zip(ticket.fixtures, outcome.results, strict=True)
            running.take_in([(fixture, result) for fixture, result in pairs if result])
        elif reason is not None:
            notices.add_fault(self._db, state.id, reason)
            practice.end_comparison(
                self._db, ticket.id, "The server could not play it, and the organizer is told."
            )
