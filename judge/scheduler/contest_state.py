"""All that is in hand for one contest. Whatever goes wrong with it stays here."""

import logging
import math
import traceback
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from judge.contests import clock, schedule
from judge.contests.boards.plan import Plan, Target
from judge.contests.contest import Contest, find_by_id
from judge.errors import Problem, StoreError
from judge.scheduler.board_job import BoardJob
from judge.scheduler.result_cache import ResultCache
from judge.scheduler.retries import CircuitBreaker, Retries
from judge.store import Database, contests, notices
from judge.store.database import DatabaseError
from judge.store.results import Pool
from judge.work.tasks import HostFault

_LOOK_AGAIN_S = 5.0  # after an error, or while its game cannot be loaded

log = logging.getLogger(__name__)


class ContestState:
    def __init__(self, contest_id: int) -> None:
        self.id, self.revision = contest_id, -1
        self.contest: Contest | None = None
        self.caches: dict[Pool, ResultCache] = {}
        self.board_jobs: list[BoardJob] = []
        self.retries: dict[Pool | None, Retries] = defaultdict(Retries)  # under None, those of uploads
        self.breaker = CircuitBreaker()
        self.spent_s = 0.0  # of the workers' time, for a fair share between contests
        self.checked_at = 0.0  # when one of its uploads last had its turn
        self._planned_at, self._changes_at, self._look_again_at = 0.0, math.inf, math.inf
        self._error, self._failed_at, self._fault = "", -math.inf, ""

    @contextmanager
    def isolated(self) -> Iterator[None]:
        """Keeps an error to this contest, unless it is the store's or the disk's."""
        try:
            yield
        except (StoreError, DatabaseError, OSError):
            raise
        except Exception:
            if (error := traceback.format_exc()) != self._error:
                log.exception("The scheduler failed on one contest", extra={"contest": self.id})
            self._error, self._failed_at, self._look_again_at = (
                error,
                monotonic(),
                monotonic() + _LOOK_AGAIN_S,
            )
            self.caches, self.board_jobs = {}, []

    def may_hand_out(self, in_flight: int) -> bool:
        """Whether it may have a further task, given how many it has."""
        is_held = self.breaker.is_paused or (self.breaker.is_wary and in_flight > 0)
        return not is_held and monotonic() > self._failed_at + _LOOK_AGAIN_S

    @property
    def parked(self) -> int:
        return sum(len(each.parked) for each in self.retries.values())

    @property
    def has_failing_work(self) -> bool:
        return self.breaker.is_tripped or self.parked > 0

    @property
    def problems(self) -> list[Problem]:
        slug = self.contest.slug if self.contest else f"number {self.id}"
        if monotonic() < self._failed_at + 2 * _LOOK_AGAIN_S:
            text = f"The scheduler keeps failing on the contest {slug}. Mend or report the error at the desk."
            return [Problem("contest", text, self._error, slug=slug)]
        if self.has_failing_work:
            what = "has a referee that fails" if self.breaker.is_wary else "has work that keeps failing"
            text = f"The contest {slug} {what}. Mend the host fault at its desk, and retry there."
            return [Problem("contest", text, self._fault, slug=slug)]
        return []

    def retry_now(self) -> None:
        self.breaker.reset()
        for each in self.retries.values():
            each.release()

    def note_fault(self, db: Database, pool: Pool | None, work: Sequence[Hashable], fault: HostFault) -> None:
        if fault.kind == "handed back":
            return
        self._fault = fault.reason
        if fault.kind == "unable":
            self.retries[pool].park(work)
        else:
            self.retries[pool].failed(work)
            (self.breaker.referee_ended if fault.kind == "referee" else self.breaker.failed)()
        log.warning("A host fault: %s", fault.reason, extra={"contest": self.id})
        notices.add_fault(db, self.id, fault.reason)

    def note_success(self, pool: Pool | None, work: Sequence[Hashable]) -> None:
        self.retries[pool].succeeded(work)
        self.breaker.reset()

    def refresh(self, db: Database, revision: int) -> None:
        now = db.now()
        is_current = (
            self._planned_at - clock.SLACK_S <= now < self._changes_at and monotonic() < self._look_again_at
        )
        if revision == self.revision and is_current:
            return
        self.revision, self._planned_at, self._changes_at, self._look_again_at = (
            revision,
            now,
            math.inf,
            math.inf,
        )
        if not (contest := find_by_id(db, self.id)):
            return
        if self.contest and self.contest.epoch.id != contest.epoch.id:  # new rules may be what mends it
            self.retry_now()
        self.contest = contest
        if contest.load_error:
            self._look_again_at = monotonic() + _LOOK_AGAIN_S
        elif not contest.epoch.game and not contest.game_change:
            contests.record_game(db, contest.epoch.id, contest.game)
        self.contest = contest = schedule.keep(db, contest)
        self.revision, plan = contest.record.revision, Plan(db, contest)
        self._changes_at = min(plan.changes_at, schedule.next_due_at(db, contest, now))
        due = [target for target in plan.due if contest.can_play(contests.epoch(db, target.pool.epoch))]
        self._load_caches(db, contest, plan, due)
        self._update_board_jobs(contest, due)

    def _load_caches(self, db: Database, contest: Contest, plan: Plan, due: list[Target]) -> None:
        """Loads the caches. While entries are open, idle ones are kept for the next upload."""
        pools = {target.pool for target in due}
        kept = set() if contest.stage.is_drawn else plan.pools & self.caches.keys()
        self.caches = {
            pool: self.caches.get(pool)
            or ResultCache(
                pool, contest.game.is_stateless, contests.epoch(db, pool.epoch).settings.get("match_s")
            )
            for pool in pools | kept
        }
        for pool in pools:
            fields = [target.field for target in due if target.pool == pool]
            self.caches[pool].cover(db, {player for each in fields for player in each.entrants})

    def _update_board_jobs(self, contest: Contest, due: list[Target]) -> None:
        earlier, self.board_jobs = {each.target.kind: each for each in self.board_jobs}, []
        for target in due:
            job = earlier.get(target.kind)
            if not job or (job.target.basis, job.target.day) != (target.basis, target.day):
                job = BoardJob(
                    contest, target, self.caches[target.pool], job.shown_at if job else monotonic()
                )
            job.contest, job.target = contest, target
            self.board_jobs.append(job)
