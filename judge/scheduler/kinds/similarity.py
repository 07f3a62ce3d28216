"""The desk's search for sources that are alike."""

from typing import Any

from games import Game
from judge.contests.contest import find_by_id
from judge.matches.folders.game import FolderGame
from judge.plugins import packages
from judge.scheduler.job_processes import ReportProgress
from judge.scheduler.stored_jobs import ServerJobs
from judge.store import Database, similarity
from judge.store.jobs import Job
from judge.store.similarity import SimilarityReport


def _secret_house_bots(game: Game[Any]) -> list[str]:
    """The house bots that entrants cannot download. In a game that is not published, those are all."""
    if isinstance(game, FolderGame):
        is_published = game.is_public
    else:
        plugin = packages.plugin_package(game.name)
        is_published = not plugin or bool(packages.install_url(plugin))
    return [name for name in game.house_bots() if name in game.private_house_bots or not is_published]


class SimilaritySearches(ServerJobs):
    title = "searches for similar sources"
    name = similarity.JOB

    @staticmethod
    def run(db: Database, job: Job, report: ReportProgress) -> SimilarityReport:
        from judge.similarity.search import search  # here, since only the job's process needs the lexers

        contest = find_by_id(db, job.argument["contest"])
        assert contest  # a job is deleted with its contest
        return search(db, contest, _secret_house_bots(contest.game), report)
