"""Entrants' uploads as they were sent, in one zip."""

import re
import shutil
import zipfile
from typing import IO

from judge.contests import times
from judge.contests.contest import Contest
from judge.courses.marks import counted_versions
from judge.store import Database, entrants, uploads, users
from judge.text.spreadsheets import to_csv

_HEADINGS = ("bot", "members", "version", "counts", "status", "received_at", "sent_by", "file")


def _plain(name: str) -> str:
    """A name that every system takes for one file."""
    return re.sub(r"[^\w.-]+", "_", name)[-60:].strip("._") or "bot"


def write_sources(db: Database, contest: Contest, file: IO[bytes], every_version: bool) -> int:
    """Writes each entrant's versions that count, or else its last upload. Returns the number of uploads."""
    counted = set(counted_versions(db, contest))
    index = []
    erased = entrants.erased_players(db, contest.id)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for entrant in (each for each in entrants.of_contest(db, contest.id) if each.kind == "ranked"):
            versions = list(
                enumerate((each for each in uploads.of_entrant(db, entrant.id) if not each.is_practice), 1)
            )
            versions = [each for each in versions if each[1].player not in erased]
            if not every_version:
                versions = [each for each in versions if each[1].id in counted] or versions[-1:]
            people = " ".join(each.email for each in entrants.members(db, entrant.id))
            for number, each in versions:
                path = f"{entrant.id}-{_plain(entrant.name)}/version-{number}/{_plain(each.file_name)}"
                with uploads.open_blob(db, each.original) as data, packed.open(path, "w") as member:
                    shutil.copyfileobj(data, member)
                at = times.as_iso(each.received_at, contest.config.zone)
                sender = users.by_id(db, each.sent_by or 0)
                index.append(
                    (
                        entrant.name,
                        people,
                        number,
                        each.id in counted,
                        each.status,
                        at,
                        sender and sender.email,
                        path,
                    )
                )
        packed.writestr("index.csv", to_csv(_HEADINGS, index).encode("utf-8-sig"))
    return len(index)
