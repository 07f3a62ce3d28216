"""The trials of uploads, which go ahead of all other work."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from time import monotonic

from judge.contests.uploads import entries, upload_trials
from judge.matches.seats.answers import ANSWERS
from judge.scheduler.kind import Kind, Offer, Workload
from judge.store import Database, uploads
from judge.store.uploads import Submission
from judge.work.tasks import Check, Checked, HostFault


class Trials(Kind[Submission]):
    title = "trials"
    is_required = True

    def __init__(self, db: Database, load: Workload) -> None:
        super().__init__(db, load)
        self._last_turn_at: dict[int, float] = defaultdict(float)  # by contest, since contests take turns
        self._has_graded = False

    def wanted(self) -> Iterator[Offer[Submission]]:
        waiting = uploads.waiting(self.db)
        # Practice never takes more than one place from matches that count.
        if self.load.has_boards_to_play and any(each.item.is_practice for each in self.running):
            waiting = [each for each in waiting if not each.is_practice]
        waiting.sort(key=lambda each: (each.is_practice, self._last_turn_at[each.contest_id]))
        self._has_graded = False
        for submission in waiting:
            yield Offer(self, submission, "urgent", submission.contest_id)
            if self._has_graded:  # one a step, so that a backlog of answer files stalls nothing
                return

    def is_needed_in(self, contest_id: int) -> bool:
        return any(each.contest_id == contest_id for each in uploads.waiting(self.db))

    def pieces(self, submission: Submission) -> list[Hashable]:
        return [submission.id]

    def task_for(self, submission: Submission) -> Check | None:
        contest = self.load.contests[submission.contest_id].contest
        assert contest
        self._last_turn_at[contest.id] = monotonic()
        if submission.language == ANSWERS:  # nothing of the entrant's runs, so no worker is needed
            self._has_graded = True
            entries.grade_waiting_answers(self.db, contest, submission)
            return None
        task = upload_trials.trial_task(self.db, contest, submission)
        uploads.begin_check(self.db, submission)
        return task

    def take_in(self, submission: Submission, result: Checked) -> None:
        upload_trials.conclude(self.db, submission, result.trial)

    def put_back(self, submission: Submission, fault: HostFault) -> None:
        with self.db.transaction():
            present = uploads.by_id(self.db, submission.id)
            if present and present.is_waiting:  # its owner may have been erased meanwhile
                uploads.set_status(self.db, submission.id, "queued")
