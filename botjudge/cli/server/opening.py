"""Finds the contest that a command names."""

from pathlib import Path

from botjudge.cli.output import printable
from judge.contests.contest import Contest, find, listed
from judge.store import Database
from judge.text.validation import unknown


def open_contest(data: Path, slug: str) -> tuple[Database, Contest]:
    db = Database.existing(data)
    if not (found := find(db, printable(slug))):
        raise unknown("contest", slug, [each.slug for each in listed(db)])
    return db, found
