"""Hands out the trials of uploads, ahead of all other work."""

from collections.abc import Mapping
from time import monotonic
from typing import Any

from judge.contests.uploads import entries, upload_trials
from judge.matches.seats.answers import ANSWERS
from judge.scheduler.contest_state import ContestState
from judge.scheduler.supplying import supply
from judge.store import Database, uploads
from judge.store.uploads import Submission
from judge.work.executor import Executor
from judge.work.tasks import Checked, HostFault, TaskResult


class UploadWork:
    def __init__(self, db: Database, executor: Executor[Any]) -> None:
        self._db, self._executor = db, executor

    def hand_out(self, states: Mapping[int, ContestState]) -> None:
        while self._executor.has_room(urgent=True) and (submission := self._next(states)):
            state = states[submission.contest_id]
            with state.isolated():
                assert state.contest
                if submission.language == ANSWERS:  # one a step, so that a backlog stalls nothing
                    entries.grade_waiting_answers(self._db, state.contest, submission)
                    return
                task = upload_trials.trial_task(self._db, state.contest, submission)
                supply(self._db, self._executor, task)
                uploads.begin_check(self._db, submission)
                self._executor.submit(task, submission, "urgent")
                state.checked_at = monotonic()

    def _next(self, states: Mapping[int, ContestState]) -> Submission | None:
        out = {each.id: each for each in self._executor.in_flight if isinstance(each, Submission)}
        # Practice never takes more than one place from matches that count.
        bars_practice = any(each.is_practice for each in out.values()) and any(
            each.board_jobs for each in states.values()
        )
        ready = {
            id
            for id, state in states.items()
            if state.contest and not state.contest.is_resting
            if state.may_hand_out(sum(each.contest_id == id for each in out.values()))
        }
        waiting = [
            each
            for each in uploads.waiting(self._db)
            if each.contest_id in ready and each.id not in out and not (each.is_practice and bars_practice)
            if each.id not in states[each.contest_id].retries[None].parked
        ]
        # Contests take turns.
        return min(
            waiting, key=lambda each: (each.is_practice, states[each.contest_id].checked_at), default=None
        )

    def take_in(self, state: ContestState, submission: Submission, result: TaskResult) -> None:
        if isinstance(result, HostFault):
            state.note_fault(self._db, None, [submission.id], result)
            uploads.set_status(self._db, submission.id, "queued")
        elif isinstance(result, Checked):
            state.note_success(None, [submission.id])
            upload_trials.conclude(self._db, submission, result.trial)
