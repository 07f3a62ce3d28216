"""Each contest's latest search for similar sources. It is a job, whose value is the report."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.store import jobs
from judge.store.database import Database
from judge.store.jobs import Job

JOB = "similarity"


class MarkedSource(Struct, frozen=True, omit_defaults=True):
    """An upload, or else a baseline or a house bot."""

    submission: int  # 0 if it is no upload
    spans: dict[str, list[tuple[int, int]]] = {}  # the first and last lines of what is shared, by file
    baseline: int = 0  # its player
    house_bot: str = ""
    digest: str = ""  # of the house bot, which changes with its game


class Passage(Struct, frozen=True, array_like=True):
    """Lines of two programs that match. Each pair here has the first program's value, then the second's."""

    files: tuple[str, str]
    starts: list[
        tuple[int, int]
    ]  # the first lines, and each further pair of lines where the two fall in step
    last: tuple[int, int]


class MarkedPair(Struct, frozen=True):
    similarity: float
    sides: tuple[MarkedSource, MarkedSource]  # the first is an entrant of this contest
    passages: list[Passage] = []  # a report of 0.2 has none


class SimilarityReport(Struct, frozen=True):
    made_at: float
    own: int  # how many programs were compared, of this contest and of earlier ones
    earlier: int
    unread: list[int]  # submissions
    pairs: list[MarkedPair]
    solutions: int = 0  # how many programs of the staff were compared
    staff_pairs: list[MarkedPair] = []  # the second side of each is one of those


def search_of(db: Database, contest_id: int) -> Job | None:
    return jobs.of_contest(db, JOB, contest_id)


def start_search(db: Database, contest_id: int) -> Job:
    return jobs.start(db, JOB, {"contest": contest_id}, contest_id)


def report_of(search: Job | None) -> SimilarityReport | None:
    """The report of the latest search that finished. It stays while another runs."""
    return msgspec.convert(search.value, SimilarityReport) if search and search.value else None


def forget(db: Database, submissions: set[int]) -> None:
    """Drops the pairs with these submissions from every report, since a pair names their files."""

    def kept(pairs: list[MarkedPair]) -> list[MarkedPair]:
        return [pair for pair in pairs if submissions.isdisjoint(side.submission for side in pair.sides)]

    jobs.restart_running(db, JOB)  # they may have read those submissions already
    for search in jobs.of_kind(db, JOB):
        if report := report_of(search):
            unread = [each for each in report.unread if each not in submissions]
            rest = replace(
                report, pairs=kept(report.pairs), staff_pairs=kept(report.staff_pairs), unread=unread
            )
            jobs.replace_value(db, search, rest)
