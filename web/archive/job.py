"""The desk's export: a job that writes a contest's archive. It is dropped as soon as the contest changes."""

import os
from itertools import count
from pathlib import Path
from typing import Any

from judge.archive.collecting import collect, require_over
from judge.contests.contest import Contest, find_by_id
from judge.scheduler.job_processes import ReportProgress
from judge.scheduler.stored_jobs import ServerJobs
from judge.store import Database, jobs
from judge.store.jobs import Job
from web.archive.writing import write_archive


class Exports(ServerJobs):
    title = "exports"
    name = "export"

    @staticmethod
    def run(db: Database, job: Job, report: ReportProgress) -> dict[str, Any]:
        contest = find_by_id(db, job.argument["contest"])
        assert contest  # a job is deleted with its contest
        manifest = collect(db, contest, job.argument["sources"])
        total = manifest.match_count
        written = count(1)
        with jobs.new_file(db, job).open("wb") as file:
            write_archive(db, contest, manifest, file, lambda: report(next(written), total))
            file.flush()
            os.fsync(file.fileno())
        return {"sources": job.argument["sources"], "made_at": job.started_at}


def export_of(db: Database, contest: Contest) -> Job | None:
    return jobs.of_contest(db, Exports.name, contest.id)


def archive_of(db: Database, contest: Contest) -> Path | None:
    """The file of the contest's latest export that finished."""
    job = export_of(db, contest)
    return jobs.finished_file(db, job) if job else None


def start_export(db: Database, contest: Contest, with_sources: bool) -> bool:
    """Starts an export. False means that one is running already."""
    require_over(contest)
    with db.transaction():
        if (job := export_of(db, contest)) and job.is_waiting:
            return False
        argument = {"contest": contest.id, "sources": with_sources}
        jobs.start(db, Exports.name, argument, contest.id, contest.record.revision)
        return True
