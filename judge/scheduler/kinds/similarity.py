"""The desk's search for sources that are alike."""

from judge.contests.contest import find_by_id
from judge.scheduler.job_processes import ReportProgress
from judge.scheduler.stored_jobs import ServerJobs
from judge.store import Database, similarity
from judge.store.jobs import Job
from judge.store.similarity import SimilarityReport


class SimilaritySearches(ServerJobs):
    title = "searches for similar sources"
    name = similarity.JOB

    @staticmethod
    def run(db: Database, job: Job, report: ReportProgress) -> SimilarityReport:
        from judge.similarity.search import search  # here, since only the job's process needs the lexers

        contest = find_by_id(db, job.argument["contest"])
        assert contest  # a job is deleted with its contest
        return search(db, contest, report)
