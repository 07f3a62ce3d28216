"""Archives that are made in the background, with progress and Stop. They last until the server stops."""

import logging
import tempfile
import threading
from dataclasses import dataclass, field
from typing import IO

from flask import current_app

from judge.archive.collecting import collect, require_over
from judge.contests.contest import Contest
from judge.store import Database
from web.archive.writing import write_archive

log = logging.getLogger(__name__)


class _Stopped(Exception):
    pass


@dataclass
class ExportJob:
    file: IO[bytes]  # it has no name, so nothing is left behind however the server ends
    with_sources: bool
    began_at: float
    revision: int  # of the contest
    done: int = 0
    total: int = 0
    is_ready: bool = False
    error: str = ""
    stop: threading.Event = field(default_factory=threading.Event)

    @property
    def is_running(self) -> bool:
        return not (self.is_ready or self.error or self.stop.is_set())

    def _count_one(self) -> None:
        if self.stop.is_set():
            raise _Stopped
        self.done += 1

    def run(self, db: Database, contest: Contest) -> None:
        try:
            manifest = collect(db, contest, self.with_sources)
            self.total = manifest.match_count
            write_archive(db, contest, manifest, self.file, self._count_one)
            self.file.flush()
            self.is_ready = True
        except _Stopped:
            self.file.truncate(0)
        except Exception as error:
            log.exception("An export failed")
            self.error = f"The archive could not be made: {error}"
            self.file.close()


def _jobs() -> dict[int, ExportJob]:
    jobs: dict[int, ExportJob] = current_app.extensions.setdefault("exports", {})
    return jobs


def export_of(contest: Contest) -> ExportJob | None:
    """An archive is dropped once its contest changes, as by a new name or an erasure."""
    if (job := _jobs().get(contest.id)) and job.revision != contest.record.revision:
        job.stop.set()
        _jobs().pop(contest.id, None)  # its file goes with the last download that reads it
        return None
    return job


def start_export(db: Database, contest: Contest, with_sources: bool) -> bool:
    """Starts an export. False means that one is running already."""
    require_over(contest)
    if (job := export_of(contest)) and job.is_running:
        return False
    file = tempfile.TemporaryFile(dir=db.folder)  # noqa: SIM115
    job = _jobs()[contest.id] = ExportJob(file, with_sources, db.now(), contest.record.revision)
    threading.Thread(target=job.run, args=[db, contest], daemon=True).start()
    return True
