"""The languages and the libraries that a contest's bots may use.

A contest takes the languages that its game, its file and the workers all allow. Each program has libraries
that it may count on. A host that lacks one of them is at fault, and the bot is not.
"""

from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from games import Game
from judge.contests.contest import Contest
from judge.matches.bots.admitting import languages_of
from judge.matches.folders.game import FolderGame
from judge.store import Database, backups, facts, uploads
from judge.work.doctor import LanguageReport
from judge.work.tasks import Advance, Check, CheckGame, MakeCases, MakeInput, Play, programs_of
from submissions import libraries
from submissions.languages import LANGUAGES


def record_working(db: Database, reports: list[LanguageReport]) -> None:
    facts.put(db, "languages", [each for each in reports if each.ok])


def _working(db: Database) -> list[LanguageReport]:
    """The languages as the workers last reported them, with the libraries that the data folder has now."""
    reports = facts.get(db, "languages", list[LanguageReport]) or []
    return [_with_libraries_in(db.folder / backups.LIBRARIES_FOLDER, each) for each in reports]


def _with_libraries_in(root: Path, report: LanguageReport) -> LanguageReport:
    language = LANGUAGES.get(report.name)
    if not language or not (folder := libraries.folder_of(language, root)):
        return report
    bundled = [title for title in report.libraries if title not in report.added_libraries]
    added = [title for title in libraries.listed_in(language, folder) if title not in bundled]
    return replace(report, libraries=[*bundled, *added], added_libraries=added)


def allowed(db: Database, contest: Contest) -> dict[str, LanguageReport]:
    """The contest's languages. Until a worker has reported, all are taken on trust, and uploads wait."""
    working = _working(db) or [
        LanguageReport(each.name, each.title, True, None, each.flags, [], "") for each in LANGUAGES.values()
    ]
    wanted = set(languages_of(contest.game)).intersection(contest.config.languages or LANGUAGES)
    return {each.name: _with_libraries_of(contest.game, each) for each in working if each.name in wanted}


def _with_libraries_of(game: Game[Any], report: LanguageReport) -> LanguageReport:
    """A language's report, with the game's libraries for bots in place of any of the same names."""
    given = game.libraries_for_bots(report.name) if isinstance(game, FolderGame) else []
    if not given:
        return report
    others = [title for title in report.libraries if libraries.lacking([title], given)]
    return replace(report, libraries=[*given, *others])


def available_libraries(db: Database, language: str) -> list[str]:
    """A language's libraries: those that the workers last reported, and those in the data folder."""
    titles = {title for each in _working(db) if each.name == language for title in each.libraries}
    if language in LANGUAGES:
        titles.update(libraries.titles_in(LANGUAGES[language], db.folder / backups.LIBRARIES_FOLDER))
    return sorted(titles)


def record_libraries(db: Database, program: str, language: str) -> None:
    """Records the libraries that are available now.

    An accepted version may count on them for as long as it plays.
    """
    uploads.put_libraries(db, program, available_libraries(db, language))


def add_libraries_to(db: Database, task: Play | Check | Advance | CheckGame | MakeInput | MakeCases) -> None:
    """Adds each program's libraries to a task.

    An upload on trial, and a program that never was a version, get the libraries that are available now.
    """
    today = cache(lambda language: available_libraries(db, language))
    on_trial = task.match.programs[0] if isinstance(task, Check) else None
    for each in uploads.libraries_of(db, programs_of(task)):
        titles = today(each.language) if each.libraries is None or each.digest == on_trial else each.libraries
        if titles:
            task.libraries[each.digest] = titles
