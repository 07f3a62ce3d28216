"""The libraries that each program may count on.

A host that lacks one of them is at fault, and the bot is not.
"""

from functools import cache

from judge.store import Database, backups, facts, uploads
from judge.work.doctor import LanguageReport
from judge.work.tasks import Advance, Check, Play, matches_of
from submissions import libraries
from submissions.languages import LANGUAGES


def on_offer(db: Database, language: str) -> list[str]:
    """A language's available libraries: those that the workers last reported, and those in the data folder,
    even if no worker was given them.
    """
    reports = facts.get(db, "languages", list[LanguageReport]) or []
    titles = {title for each in reports if each.name == language for title in each.libraries}
    if language in LANGUAGES:
        titles.update(libraries.titles_in(LANGUAGES[language], db.folder / backups.LIBRARIES_FOLDER))
    return sorted(titles)


def record(db: Database, program: str, language: str) -> None:
    """Records the libraries that are available now.

    An accepted version may count on them for as long as it plays.
    """
    uploads.put_libraries(db, program, on_offer(db, language))


def add_to(db: Database, task: Play | Check | Advance) -> None:
    """Adds each program's libraries to a task.

    An upload on trial, and a program that never was a version, get the libraries that are available now.
    """
    today = cache(lambda language: on_offer(db, language))
    on_trial = task.match.programs[0] if isinstance(task, Check) else None
    programs = {program for match in matches_of(task) for program in match.sources}
    for each in uploads.libraries_of(db, programs):
        titles = today(each.language) if each.libraries is None or each.digest == on_trial else each.libraries
        if titles:
            task.libraries[each.digest] = titles
