"""All that is in hand for one contest."""

import math
from collections import defaultdict
from time import monotonic

from judge.contests import finals
from judge.contests.contest import Contest, find_by_id
from judge.contests.targets import Plan
from judge.scheduler.ledger import Ledger
from judge.scheduler.pursuit import Pursuit
from judge.scheduler.setbacks import Setbacks
from judge.store import Database
from judge.store.results import Pool


class Agenda:
    def __init__(self, contest_id: int) -> None:
        self.contest: Contest | None = None  # None while its game is not installed
        self.revision = -1
        self.ledgers: dict[Pool, Ledger] = {}
        self.pursuits: list[Pursuit] = []
        self.setbacks: dict[Pool | None, Setbacks] = defaultdict(Setbacks)  # under None, those of uploads
        self.spent_s = 0.0  # of the workers' time, for a fair share between contests
        self.checked_at = 0.0  # when one of its uploads last had its turn
        self._contest_id = contest_id
        self._changes_at = math.inf

    @property
    def parked(self) -> int:
        return sum(len(each.parked) for each in self.setbacks.values())

    def release_parked(self) -> None:
        for each in self.setbacks.values():
            each.release()

    def refresh(self, db: Database, revision: int) -> None:
        if revision == self.revision and db.now() < self._changes_at:
            return
        self.contest, self.revision = find_by_id(db, self._contest_id), revision
        if self.contest:
            plan = Plan(db, self.contest)
            self._changes_at = plan.changes_at
            self._load_ledgers(db, self.contest, plan)
            self._pursue(self.contest, plan)
            self._start_next_stage(db, self.contest, plan)

    def _load_ledgers(self, db: Database, contest: Contest, plan: Plan) -> None:
        """While entries are open they are kept even when idle, since the next upload will need them."""
        due = {target.pool for target in plan.due}
        kept = set() if plan.is_locked else plan.pools & self.ledgers.keys()
        self.ledgers = {
            pool: self.ledgers.get(pool) or Ledger(pool, contest.game.style) for pool in due | kept
        }
        for pool in due:
            fields = [target.field for target in plan.due if target.pool == pool]
            self.ledgers[pool].cover(db, {player for each in fields for player in each.entrants})

    def _pursue(self, contest: Contest, plan: Plan) -> None:
        earlier, self.pursuits = {each.target.kind: each for each in self.pursuits}, []
        for target in plan.due:
            pursuit = earlier.get(target.kind)
            if not pursuit or (pursuit.target.basis, pursuit.target.day) != (target.basis, target.day):
                pursuit = Pursuit(
                    contest, target, self.ledgers[target.pool], pursuit.shown_at if pursuit else monotonic()
                )
            pursuit.contest, pursuit.target = contest, target
            self.pursuits.append(pursuit)

    def _start_next_stage(self, db: Database, contest: Contest, plan: Plan) -> None:
        if plan.final and not plan.due and (starts_at := finals.starts_by_itself_at(contest)) is not None:
            if db.now() >= starts_at:
                finals.start_next_stage(db, contest, "the schedule")
            else:
                self._changes_at = min(self._changes_at, starts_at)
