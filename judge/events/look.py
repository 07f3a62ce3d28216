"""The organizer's pictures."""

import re
import unicodedata
from pathlib import PurePosixPath

from judge.contests.contest import Contest
from judge.errors import InputError
from judge.events.picture_files import rewrite
from judge.store import Database, audit, contests
from judge.store.audit import Act

MAX_MB = 15
MAX_PICTURES = 50
SUFFIXES = {
    "image/png": ".png",
    "image/jpeg": ".jpg",
    "image/gif": ".gif",
    "image/webp": ".webp",
    "image/svg+xml": ".svg",
}


def add(db: Database, contest: Contest, file_name: str, data: bytes, is_logo: bool, actor: str) -> str:
    """Stores a picture, and returns its name. Any picture of that name is replaced."""
    if len(data) > MAX_MB << 20:
        raise InputError(f"The picture is too large: the limit is {MAX_MB} MB.")
    media_type, content = rewrite(data)
    stem = unicodedata.normalize("NFC", PurePosixPath(file_name.replace("\\", "/")).stem).lower()
    name = (
        contests.LOGO
        if is_logo
        else ("-".join(re.findall(r"\w+", stem))[:60] or "picture") + SUFFIXES[media_type]
    )
    with db.transaction():
        if len(contests.pictures_of(db, contest.id).keys() | {name}) > MAX_PICTURES:
            raise InputError(f"The limit is {MAX_PICTURES} pictures. Delete one first.")
        contests.put_picture(db, contest.id, name, media_type, content)
        audit.record(db, actor, contest.slug, Act.UPLOADED_PICTURE, name=name)
    return name
