"""The checks of uploaded games. An organizer waits for each, and one at a time leaves room for trials."""

from judge.contests.setup import game_checks, uploading_games
from judge.scheduler.stored_jobs import StoredJobs
from judge.store.jobs import Job
from judge.work.tasks import CheckGame, Computed


class GameChecks(StoredJobs):
    title = "checks of games"
    name = game_checks.JOB_KIND
    priority = "urgent"

    def places(self) -> int:
        return 1

    def task_for(self, job: Job) -> CheckGame:
        return game_checks.task_for(self.db, job)

    def take_in(self, job: Job, result: Computed) -> None:
        uploading_games.take_in_check(self.db, job, result)

    def give_up(self, job: Job, reason: str) -> None:
        uploading_games.give_up_check(self.db, job, reason)
