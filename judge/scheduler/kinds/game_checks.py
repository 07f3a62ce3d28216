"""The checks of uploaded games. An organizer waits for each, and one at a time leaves room for trials."""

from judge.contests.setup import game_checks, removing_games, uploading_games
from judge.scheduler.kind import Workload
from judge.scheduler.stored_jobs import StoredJobs
from judge.store import Database, uploads
from judge.store.jobs import Job
from judge.store.uploads import GameVersion
from judge.work.tasks import CheckGame, Computed, HostFault
from submissions import Source


class GameChecks(StoredJobs):
    title = "checks of games"
    name = game_checks.JOB_KIND
    priority = "urgent"

    def __init__(self, db: Database, load: Workload) -> None:
        super().__init__(db, load)
        self._with_worker: tuple[GameVersion, Source] | None = None  # it may be removed meanwhile

    def places(self) -> int:
        return 1

    def task_for(self, job: Job) -> CheckGame:
        version = game_checks.version_of(self.db, job)
        self._with_worker = version, uploads.load_version(self.db, version).bundle
        return game_checks.task_for(self.db, job)

    def take_in(self, job: Job, result: Computed) -> None:
        uploading_games.take_in_check(self.db, job, result)
        self._clean_up()

    def put_back(self, job: Job, fault: HostFault) -> None:
        self._clean_up()

    def _clean_up(self) -> None:
        checked = self._with_worker
        self._with_worker = None
        if checked:
            removing_games.clean_after_check(self.db, *checked)

    def give_up(self, job: Job, reason: str) -> None:
        uploading_games.give_up_check(self.db, job, reason)
