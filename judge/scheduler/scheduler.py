"""The loop: plan, hand out, take in, publish."""

import errno
import logging
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from time import monotonic
from typing import Any

from judge.contests.uploads import languages
from judge.errors import Problem, StoreError
from judge.health import status
from judge.scheduler.contest_state import ContestState
from judge.scheduler.job_processes import JobRunner, ServerTask
from judge.scheduler.kind import Kind, Offer, Workload
from judge.scheduler.kinds import KINDS
from judge.scheduler.lane import Lane
from judge.store import Database, contests, notices, uploads
from judge.work.doctor import BLIND_TO_WAITING
from judge.work.executor import Executor, supply_for
from judge.work.tasks import Compute, HostFault, Task, TaskResult

TICK_S = 0.1
STALLED_S = 30.0
_STATUS_EVERY_S = 1.0
_AFTER_ERROR_S = 2.0
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)

log = logging.getLogger(__name__)


class Scheduler:
    def __init__(
        self,
        db: Database,
        executor: Executor[Offer[Any]],
        job_runner: JobRunner[Offer[Any]],
        more_kinds: Sequence[type[Kind[Any]]] = (),
    ) -> None:
        """`more_kinds` are those of the packages above this one. They come last."""
        self._db = db
        self._executor = executor
        self._load = Workload(executor, job_runner)
        self._kinds = [kind(db, self._load) for kind in (*KINDS, *more_kinds)]
        self._known_workers: dict[str, list[str]] = {}  # the libraries of each, by its name
        self._status: status.Status | None = None
        self._status_due = 0.0
        self._work_problems: list[Problem] = []
        self._has_retries = False  # an attempt has failed in this step, before it reached a worker
        self._stepped_at = monotonic()
        self._error = ""

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self.step(TICK_S)
            except Exception as error:  # such as a full disk; all that was planned is derived again
                self._db.note_error(error)
                text = traceback.format_exc()
                if text != self._error:
                    log.exception("The scheduler failed, and starts afresh")
                self._error = text
                self._load.contests = {}
                stop.wait(_AFTER_ERROR_S)

    @property
    def problems(self) -> list[Problem]:
        """What the scheduler knows to be wrong. Any thread may ask."""
        found = [*self._executor.problems, *self._work_problems]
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
        """Goes round the loop once. Returns whether anything is under way."""
        self._has_retries = False
        self._plan()
        self._publish()
        is_stale = self._is_stale()
        if is_stale:  # or a contest's next board would wait behind a long task of another contest
            self._plan()
        for kind in self._kinds:
            self._hand_out(kind)
        self._publish()  # handing out may have found that a board lacks nothing more
        self._report()
        is_stale = is_stale or self._is_stale()
        finished = self._load.job_runner.collect()
        finished += self._executor.collect(0 if is_stale or finished else wait_s)
        for offer, result in finished:
            self._take_in(offer, result)
        self._work_problems = list(self._find_problems())
        self._stepped_at = monotonic()
        self._error = ""
        return bool(is_stale or finished or self._has_retries or self._load.in_flight)

    def _is_stale(self) -> bool:
        """Whether a contest has changed since it was planned."""
        planned = {id: each.revision for id, each in self._load.contests.items()}
        return contests.revisions(self._db) != planned

    @contextmanager
    def _isolated(self, lane: Lane, then: Callable[[HostFault], object]) -> Iterator[None]:
        """Keeps an error to one lane, and hands it to `then`. Only a failing disk or store stops all work."""
        try:
            yield
        except Exception as error:
            self._db.note_error(error)
            is_of_disk = isinstance(error, OSError) and error.errno in _DISK_ERRORS
            if is_of_disk or isinstance(error, StoreError) or self._db.damage:
                raise
            text = traceback.format_exc()
            if lane.note_error(text):
                log.exception("The scheduler failed on %s", lane.title)
            then(HostFault(text, "scheduler"))

    # Planning, and publishing what is complete

    def _plan(self) -> None:
        revisions = contests.revisions(self._db)
        has_new_workers = self._greet_workers()
        states = {id: self._load.contests.get(id) or ContestState(id) for id in revisions}
        self._load.contests = states
        least_spent_s = min((each.spent_s for each in states.values() if each.board_jobs), default=0.0)
        for id, state in states.items():
            if not state.board_jobs:  # time spent idle earns no credit
                state.spent_s = least_spent_s
            with self._isolated(state.planning, state.drop_boards):
                state.refresh(self._db, revisions[id])
            if state.has_failing_work and (has_new_workers or self._may_have_healed(state)):
                state.retry_now()

    def _may_have_healed(self, state: ContestState) -> bool:
        """Whether the organizer has cleared a contest's faults, or its failing work is no longer wanted."""
        is_wanted = any(kind.is_needed_in(state.id) for kind in self._kinds)
        return not notices.faults(self._db, state.id) or not (is_wanted or state.is_paused)

    def _greet_workers(self) -> bool:
        """Records the languages of workers that have just come.

        Returns whether any has come, or has other libraries now.
        """
        workers = self._executor.workers
        newcomers = [each for each in workers if each.name not in self._known_workers]
        if any(each.languages for each in newcomers):
            languages.record_working(self._db, [report for each in workers for report in each.languages])
        for each in newcomers:
            log.info("The worker %s is ready", each.name, extra={"worker": each.name, "jobs": each.jobs})
        has_news = any(each.library_sets != self._known_workers.get(each.name) for each in workers)
        self._known_workers = {each.name: each.library_sets for each in workers}
        return has_news

    def _publish(self) -> None:
        for state in self._load.contests.values():
            with self._isolated(state.planning, state.drop_boards):
                for job in state.board_jobs:
                    if job.has_all():
                        job.publish(self._db)
                    else:
                        job.review(self._db)

    # Handing out

    def _hand_out(self, kind: Kind[Any]) -> None:
        lane = kind.lane(None)
        if not lane.is_paused:
            with self._isolated(lane, lambda fault: lane.pause()):
                # The kind is asked again after each task, since its order depends on what is running.
                while self._has_place_for(kind) and self._hand_out_one(kind):
                    pass

    def _has_place_for(self, kind: Kind[Any]) -> bool:
        places = kind.places()
        if places is not None and len(kind.running) >= places:
            return False
        return kind.runs_on_server or self._executor.has_room() or self._executor.has_room(urgent=True)

    def _hand_out_one(self, kind: Kind[Any]) -> bool:
        """Hands out the first of a kind's offers that may go. Returns whether there was one."""
        running = kind.running
        for offer in kind.wanted():
            if not kind.runs_on_server and not self._executor.has_room(offer.priority == "urgent"):
                return False
            if self._must_wait(offer, running):
                continue
            with self._isolated(kind.lane(offer.contest_id), partial(self._fail, offer)):
                if task := kind.task_for(offer.item):
                    self._submit(task, offer)
                    return True
        return False

    def _must_wait(self, offer: Offer[Any], running: list[Offer[Any]]) -> bool:
        kind = offer.kind
        if offer.contest_id is not None:
            state = self._load.contests.get(offer.contest_id)
            if not state or not state.contest or state.is_paused:
                return True
            if state.contest.is_resting and kind.needs_current_game:
                return True
            if state.is_wary and any(each.contest_id == offer.contest_id for each in running):
                return True
        lane = kind.lane(offer.contest_id)
        return lane.is_paused or any(
            piece in lane.parked or any(piece in kind.pieces(each.item) for each in running)
            for piece in kind.pieces(offer.item)
        )

    def _submit(self, task: Task | ServerTask, offer: Offer[Any]) -> None:
        if isinstance(task, ServerTask):
            self._load.job_runner.submit(task, offer)
            return
        if not isinstance(task, Compute):  # a worker never opens the database, so it is sent the programs
            languages.add_libraries_to(self._db, task)
            supply_for(self._executor, task, partial(uploads.source, self._db))
        self._executor.submit(task, offer, offer.priority)

    # Taking in

    def _take_in(self, offer: Offer[Any], result: TaskResult) -> None:
        kind = offer.kind
        if offer.contest_id is not None and offer.contest_id not in self._load.contests:
            return  # the contest has been deleted
        if isinstance(result, HostFault):
            self._fail(offer, result)
            return
        lane = kind.lane(offer.contest_id)
        with self._isolated(lane, partial(self._fail, offer)):
            kind.take_in(offer.item, result)
            lane.succeeded(kind.pieces(offer.item))
            if offer.contest_id is not None and kind.is_required:
                self._load.contests[offer.contest_id].end_pause()

    def _fail(self, offer: Offer[Any], fault: HostFault) -> None:
        """Counts a failed attempt. After the last one, required work is parked, and other work given up."""
        kind = offer.kind
        lane = offer.kind.lane(offer.contest_id)
        self._has_retries = True
        with self._isolated(lane, lambda fault: lane.pause()):
            kind.put_back(offer.item, fault)
            if fault.kind in ("handed back", "too large"):  # nothing was wrong with the work itself
                return
            if not kind.is_wanted(offer.item):  # what it needed may have been removed with it
                return
            log.warning("A host fault: %s", fault.reason, extra={"contest": offer.contest_id})
            pieces = kind.pieces(offer.item)
            is_last = lane.failed(pieces, fault.reason, is_final=fault.kind == "unable")
            if is_last and not kind.is_required:
                kind.give_up(offer.item, fault.reason)
                lane.forget(pieces)
            if offer.contest_id is not None and (kind.is_required or is_last):
                notices.add_fault(self._db, offer.contest_id, fault.reason)
            if offer.contest_id is not None and kind.is_required and fault.kind == "referee":
                self._load.contests[offer.contest_id].pause_for_referee(fault.reason)

    # Telling the organizer

    def _find_problems(self) -> Iterator[Problem]:
        for state in self._load.contests.values():
            yield from state.problems
        for lane in self._load.site_lanes.values():
            if error := lane.recent_error:
                text = f"The scheduler keeps failing on {lane.title}. Other work goes on. Report the error."
                yield Problem("scheduler", text, error)

    def _report(self) -> None:
        if monotonic() < self._status_due and self._executor.in_flight:
            return
        self._status_due = monotonic() + _STATUS_EVERY_S
        states = self._load.contests
        latest = status.Status(
            self._executor.workers,
            [job.progress(self._executor.jobs) for each in states.values() for job in each.board_jobs],
            {id: state.parked for id, state in states.items() if state.parked},
        )
        if latest != self._status:
            status.write(self._db, latest)
            self._status = latest
