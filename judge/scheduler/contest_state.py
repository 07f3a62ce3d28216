"""What is planned for one contest, and whether its work may go on."""

import math
from time import monotonic

from judge.contests import clock, schedule
from judge.contests.boards.plan import Plan, Target
from judge.contests.contest import Contest, find_by_id
from judge.errors import Problem
from judge.scheduler.board_job import BoardJob
from judge.scheduler.lane import AFTER_ERROR_S, MAX_PAUSE_S, PARKED_S, Lane
from judge.scheduler.result_cache import ResultCache
from judge.store import Database, contests
from judge.store.results import Pool
from judge.work.tasks import HostFault

_LOAD_AGAIN_S = 5.0  # while its game cannot be loaded


class ContestState:
    def __init__(self, contest_id: int) -> None:
        self.id = contest_id
        self.revision = -1
        self.contest: Contest | None = None
        self.caches: dict[Pool, ResultCache] = {}
        self.board_jobs: list[BoardJob] = []
        self.planning = Lane("boards", is_required=True)
        self.lanes = {self.planning.title: self.planning}  # and one for each kind of work, by its title
        self.spent_s = 0.0  # of the workers' time, for a fair share between contests
        self._planned_at = 0.0
        self._changes_at = math.inf
        self._look_again_at = math.inf
        self._referees_ended = 0  # since the last success
        self._referee_fault = ""
        self._paused_until = 0.0

    def pause_for_referee(self, fault: str) -> None:
        """Pauses all that plays this contest's game, after its referee held a worker until it was ended."""
        self._referees_ended += 1
        self._referee_fault = fault
        self._paused_until = monotonic() + min(MAX_PAUSE_S / 2 * self._referees_ended, PARKED_S)

    def end_pause(self) -> None:
        self._referees_ended = 0
        self._paused_until = 0.0

    @property
    def is_paused(self) -> bool:
        return monotonic() < self._paused_until

    @property
    def is_wary(self) -> bool:
        """Whether its referee has failed lately. Until a success, each kind runs one task at a time."""
        return self._referees_ended > 0

    @property
    def _failing_lanes(self) -> list[Lane]:
        return [each for each in self.lanes.values() if each.is_required and each.keeps_failing]

    @property
    def has_failing_work(self) -> bool:
        return self.is_wary or bool(self._failing_lanes)

    @property
    def parked(self) -> int:
        return sum(len(each.parked) for each in self._failing_lanes)

    def retry_now(self) -> None:
        self.end_pause()
        for each in self.lanes.values():
            each.retry_now()

    @property
    def problems(self) -> list[Problem]:
        slug = self.contest.slug if self.contest else f"number {self.id}"
        found = [
            Problem(
                "contest",
                f"The scheduler keeps failing on {lane.title} of the contest {slug}."
                " Mend or report the error at the desk.",
                error,
                slug=slug,
            )
            for lane in self.lanes.values()
            if (error := lane.recent_error)
        ]
        remedy = "Mend the host fault at its desk, and retry there."
        if self.is_wary:
            text = f"The contest {slug} has a referee that fails. {remedy}"
            found.append(Problem("contest", text, self._referee_fault, slug=slug))
        elif failing := self._failing_lanes:
            text = f"The contest {slug} has work that keeps failing. {remedy}"
            found.append(Problem("contest", text, failing[0].last_fault, slug=slug))
        return found

    def drop_boards(self, fault: HostFault) -> None:
        """Forgets the boards after an error that may have left them wrong. They are soon planned again."""
        self.caches = {}
        self.board_jobs = []
        self._look_again_at = monotonic() + AFTER_ERROR_S

    def refresh(self, db: Database, revision: int) -> None:
        """Plans the boards again, if the contest has changed or something has become due."""
        now = db.now()
        is_current = (
            self._planned_at - clock.SLACK_S <= now < self._changes_at and monotonic() < self._look_again_at
        )
        if revision == self.revision and is_current:
            return
        self.revision = revision
        self._planned_at = now
        self._changes_at = self._look_again_at = math.inf
        if not (contest := find_by_id(db, self.id)):
            return
        if self.contest and self.contest.epoch.id != contest.epoch.id:  # new rules may be what mends it
            self.retry_now()
        self.contest = contest
        if contest.load_error:
            self._look_again_at = monotonic() + _LOAD_AGAIN_S
        elif not contest.epoch.game and not contest.game_change:
            contests.record_epoch_game(db, contest.epoch.id, contest.game, contest.epoch.settings)
        self.contest = contest = schedule.keep(db, contest)
        self.revision = contest.record.revision
        plan = Plan(db, contest)
        self._changes_at = min(plan.changes_at, schedule.next_due_at(db, contest, now))
        due = [target for target in plan.due if contest.can_play(contests.epoch(db, target.pool.epoch))]
        self._load_caches(db, contest, plan, due)
        self._update_board_jobs(contest, due)

    def _load_caches(self, db: Database, contest: Contest, plan: Plan, due: list[Target]) -> None:
        """Loads the caches. While entries are open, idle ones are kept for the next upload."""
        pools = {target.pool for target in due}
        kept = set() if contest.stage.is_drawn else plan.pools & self.caches.keys()
        usable = {pool: cache for pool, cache in self.caches.items() if cache.suits(contest.format)}
        self.caches = {pool: usable.get(pool) or _new_cache(db, contest, pool) for pool in pools | kept}
        for pool in pools:
            fields = [target.field for target in due if target.pool == pool]
            self.caches[pool].cover(db, {player for each in fields for player in each.entrants})

    def _update_board_jobs(self, contest: Contest, due: list[Target]) -> None:
        earlier = {each.target.kind: each for each in self.board_jobs}
        self.board_jobs = []
        for target in due:
            job = earlier.get(target.kind)
            if not job or (job.target.basis, job.target.day) != (target.basis, target.day):
                job = BoardJob(contest, target, self.caches[target.pool], job)
            job.contest = contest
            job.target = target
            self.board_jobs.append(job)


def _new_cache(db: Database, contest: Contest, pool: Pool) -> ResultCache:
    most_s = contests.epoch(db, pool.epoch).settings.get("match_s")
    return ResultCache(pool, contest.format, contest.game.is_stateless, most_s)
