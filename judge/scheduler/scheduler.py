"""The loop: plan, hand out, take in, publish."""

import logging
import threading
import traceback
from time import monotonic
from typing import TypeAlias

from judge.contests.uploads import languages
from judge.errors import Problem
from judge.health import status
from judge.scheduler.comparison_work import ComparisonTicket, ComparisonWork
from judge.scheduler.contest_state import ContestState
from judge.scheduler.lab_work import LabTicket, LabWork
from judge.scheduler.match_work import Batch, MatchWork
from judge.scheduler.person_work import PersonWork
from judge.scheduler.upload_work import UploadWork
from judge.store import Database, contests, notices, uploads
from judge.store.practice import PersonGame
from judge.store.uploads import Submission
from judge.work.doctor import BLIND_TO_WAITING
from judge.work.executor import Executor
from judge.work.tasks import TaskResult

TICK_S = 0.1
STALLED_S = 30.0
_STATUS_EVERY_S = 1.0
_AFTER_ERROR_S = 2.0

log = logging.getLogger(__name__)

Ticket: TypeAlias = Submission | Batch | PersonGame | ComparisonTicket | LabTicket


class Scheduler:
    def __init__(self, db: Database, executor: Executor[Ticket]) -> None:
        self._db, self._executor = db, executor
        self._states: dict[int, ContestState] = {}
        self._uploads, self._matches = UploadWork(db, executor), MatchWork(db, executor)
        self._labs, self._comparisons = LabWork(db, executor), ComparisonWork(db, executor)
        self._people = PersonWork(db, executor)
        self._worker_names: set[str] = set()
        self._status: status.Status | None = None
        self._status_due = 0.0
        self._contests_problems: list[Problem] = []
        self._stepped_at, self._error = monotonic(), ""

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self.step(TICK_S)
            except Exception as error:  # such as a full disk; all that was in hand is derived again
                self._db.note_error(error)
                if self._error != (text := traceback.format_exc()):
                    log.exception("The scheduler failed, and starts afresh")
                self._error, self._states = text, {}
                stop.wait(_AFTER_ERROR_S)

    @property
    def problems(self) -> list[Problem]:
        """What it knows to be wrong. Any thread may ask."""
        found = [*self._executor.problems, *self._contests_problems]
        if self._error:
            text = (
                "The scheduler keeps failing, so nothing is being judged. Mend the error that the desk shows."
            )
            found.append(Problem("scheduler", text, self._error, is_fatal=True))
        elif monotonic() > self._stepped_at + STALLED_S:
            text = (
                "The scheduler has stalled, so nothing is being judged. Restart the server: nothing is lost."
            )
            found.append(Problem("scheduler", text, is_fatal=True))
        if blind := [each.name for each in self._executor.workers if not each.sees_waiting]:
            found.append(Problem("worker", f"A worker's kernel {BLIND_TO_WAITING}", ", ".join(blind)))
        return found

    def settle(self) -> None:
        """Works until nothing is left that can be done at this time."""
        while self.step(TICK_S):
            pass

    def step(self, wait_s: float) -> bool:
        """Whether anything is under way."""
        self._plan()
        self._uploads.hand_out(self._states)
        self._people.hand_out(self._states)
        self._labs.hand_out(eager=True)
        self._matches.hand_out(self._states)
        self._comparisons.hand_out(self._states)
        self._labs.hand_out(eager=False)
        self._publish()
        self._report()
        is_stale = contests.revisions(self._db) != {id: each.revision for id, each in self._states.items()}
        finished = self._executor.collect(0 if is_stale else wait_s)
        for ticket, result in finished:
            self._take_in(ticket, result)
        self._contests_problems = [problem for each in self._states.values() for problem in each.problems]
        self._stepped_at, self._error = monotonic(), ""
        return bool(is_stale or finished or self._executor.in_flight)

    def _plan(self) -> None:
        revisions, has_new_workers = contests.revisions(self._db), self._greet_workers()
        self._states = {id: self._states.get(id) or ContestState(id) for id in revisions}
        least_spent_s = min((each.spent_s for each in self._states.values() if each.board_jobs), default=0.0)
        for id, state in self._states.items():
            if not state.board_jobs:  # time spent idle earns no credit
                state.spent_s = least_spent_s
            with state.isolated():
                state.refresh(self._db, revisions[id])
            if state.has_failing_work and (has_new_workers or self._may_have_healed(state)):
                state.retry_now()

    def _may_have_healed(self, state: ContestState) -> bool:
        """Whether the organizer has cleared its faults, or the work that failed is no longer wanted."""
        is_wanted = state.board_jobs or any(each.contest_id == state.id for each in uploads.waiting(self._db))
        return not notices.faults(self._db, state.id) or not (is_wanted or state.breaker.is_paused)

    def _greet_workers(self) -> bool:
        workers = self._executor.workers
        newcomers = [each for each in workers if each.name not in self._worker_names]
        if any(each.languages for each in newcomers):
            languages.record_working(self._db, [report for each in workers for report in each.languages])
        for each in newcomers:
            log.info("The worker %s is ready", each.name, extra={"worker": each.name, "jobs": each.jobs})
        self._worker_names = {each.name for each in workers}
        return bool(newcomers)

    def _take_in(self, ticket: Ticket, result: TaskResult) -> None:
        if isinstance(ticket, LabTicket):
            self._labs.take_in(ticket, result)
        elif state := self._states.get(ticket.contest.id if isinstance(ticket, Batch) else ticket.contest_id):
            with state.isolated():
                if isinstance(ticket, Batch):
                    self._matches.take_in(state, ticket, result)
                elif isinstance(ticket, Submission):
                    self._uploads.take_in(state, ticket, result)
                elif isinstance(ticket, PersonGame):
                    self._people.take_in(ticket, result)
                else:
                    self._comparisons.take_in(state, ticket, result)

    def _publish(self) -> None:
        for state in self._states.values():
            with state.isolated():
                for job in state.board_jobs:
                    (job.publish if job.has_all() else job.review)(self._db)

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
