"""The languages that a contest takes: those that its game, its file and the workers all allow."""

from judge.contests.contest import Contest
from judge.matches.bots.admitting import languages_of
from judge.store import Database, facts
from judge.work.doctor import LanguageReport
from submissions.languages import LANGUAGES


def record_working(db: Database, reports: list[LanguageReport]) -> None:
    facts.put(db, "languages", [each for each in reports if each.ok])


def allowed(db: Database, contest: Contest) -> dict[str, LanguageReport]:
    """The contest's languages. Until a worker has reported, all are taken on trust, and uploads wait."""
    working = facts.get(db, "languages", list[LanguageReport]) or [
        LanguageReport(each.name, each.title, True, None, each.flags, [], "") for each in LANGUAGES.values()
    ]
    wanted = set(languages_of(contest.game)).intersection(contest.config.languages or LANGUAGES)
    return {each.name: each for each in working if each.name in wanted}
