"""All that is in hand for one contest."""

import math
from collections import defaultdict
from time import monotonic

from judge.contests import clock, schedule
from judge.contests.contest import Contest, find_by_id
from judge.contests.plan import Plan
from judge.scheduler.board_job import BoardJob
from judge.scheduler.result_cache import ResultCache
from judge.scheduler.retries import Retries
from judge.store import Database
from judge.store.results import Pool


class ContestState:
    def __init__(self, contest_id: int) -> None:
        self.contest: Contest | None = None  # None while its game is not installed
        self.revision = -1
        self.caches: dict[Pool, ResultCache] = {}
        self.board_jobs: list[BoardJob] = []
        self.retries: dict[Pool | None, Retries] = defaultdict(Retries)  # under None, those of uploads
        self.spent_s = 0.0  # of the workers' time, for a fair share between contests
        self.checked_at = 0.0  # when one of its uploads last had its turn
        self._contest_id = contest_id
        self._planned_at, self._changes_at = 0.0, math.inf

    @property
    def parked(self) -> int:
        return sum(len(each.parked) for each in self.retries.values())

    def release_parked(self) -> None:
        for each in self.retries.values():
            each.release()

    def refresh(self, db: Database, revision: int) -> None:
        now = db.now()
        if revision == self.revision and self._planned_at - clock.SLACK_S <= now < self._changes_at:
            return
        self.contest, self.revision, self._planned_at = find_by_id(db, self._contest_id), revision, now
        if self.contest:
            self.contest = schedule.keep(db, self.contest)
            self.revision, plan = self.contest.record.revision, Plan(db, self.contest)
            self._changes_at = min(plan.changes_at, schedule.next_due_at(self.contest, now))
            self._load_caches(db, self.contest, plan)
            self._update_board_jobs(self.contest, plan)

    def _load_caches(self, db: Database, contest: Contest, plan: Plan) -> None:
        """Loads the caches. While entries are open, idle ones are kept for the next upload."""
        due = {target.pool for target in plan.due}
        kept = set() if contest.stage.is_drawn else plan.pools & self.caches.keys()
        self.caches = {
            pool: self.caches.get(pool) or ResultCache(pool, contest.game.style) for pool in due | kept
        }
        for pool in due:
            fields = [target.field for target in plan.due if target.pool == pool]
            self.caches[pool].cover(db, {player for each in fields for player in each.entrants})

    def _update_board_jobs(self, contest: Contest, plan: Plan) -> None:
        earlier, self.board_jobs = {each.target.kind: each for each in self.board_jobs}, []
        for target in plan.due:
            job = earlier.get(target.kind)
            if not job or (job.target.basis, job.target.day) != (target.basis, target.day):
                job = BoardJob(
                    contest, target, self.caches[target.pool], job.shown_at if job else monotonic()
                )
            job.contest, job.target = contest, target
            self.board_jobs.append(job)
