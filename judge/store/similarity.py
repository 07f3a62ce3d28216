"""Each contest's latest search for similar sources. It is a job, whose value is the report."""

import msgspec
from msgspec import Struct

from judge.store import jobs
from judge.store.database import Database
from judge.store.jobs import Job

JOB = "similarity"


class MarkedSource(Struct, frozen=True):
    submission: int
    spans: dict[str, list[tuple[int, int]]]  # the first and last lines of what is shared, by file


class MarkedPair(Struct, frozen=True):
    similarity: float
    sides: tuple[MarkedSource, MarkedSource]  # the first is of this contest


class SimilarityReport(Struct, frozen=True):
    made_at: float
    own: int  # how many programs were compared, of this contest and of earlier ones
    earlier: int
    unread: list[int]  # submissions
    pairs: list[MarkedPair]


def search_of(db: Database, contest_id: int) -> Job | None:
    return jobs.of_contest(db, JOB, contest_id)


def start_search(db: Database, contest_id: int) -> Job:
    return jobs.start(db, JOB, {"contest": contest_id}, contest_id)


def report_of(search: Job | None) -> SimilarityReport | None:
    """The report of the latest search that finished. It stays while another runs."""
    return msgspec.convert(search.value, SimilarityReport) if search and search.value else None


def forget(db: Database, submissions: set[int]) -> None:
    """Drops the pairs with these submissions from every report, since a pair names their files."""
    jobs.restart_running(db, JOB)  # they may have read those submissions already
    for search in jobs.of_kind(db, JOB):
        if report := report_of(search):
            pairs = [
                pair
                for pair in report.pairs
                if submissions.isdisjoint(side.submission for side in pair.sides)
            ]
            unread = [each for each in report.unread if each not in submissions]
            jobs.replace_value(db, search, msgspec.structs.replace(report, pairs=pairs, unread=unread))
