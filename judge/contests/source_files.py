"""What the studio's editor holds: a starter, or one file of an upload."""

import io
import zipfile
from typing import IO, NamedTuple

from judge.errors import InputError
from judge.store import Database, uploads
from judge.store.entrants import Entrant
from judge.store.uploads import Submission
from submissions import Source

FILE_KB, PROJECT_MB = 500, 4  # every run of a project stores all of it again


class Opened(NamedTuple):
    language: str
    text: str
    path: str = ""  # only in a project
    paths: tuple[str, ...] = ()
    is_too_large: bool = False


def _is_editable(data: bytes) -> bool:
    is_text = b"\0" not in data and data.decode(errors="ignore").encode() == data
    return len(data) <= FILE_KB * 1024 and is_text


def _editable_paths(source: Source) -> list[str]:
    """The entry file first."""
    if source.attachments or sum(map(len, source.files.values())) > PROJECT_MB << 20:
        return []
    paths = [name for name, data in source.files.items() if _is_editable(data)]
    return sorted(paths, key=lambda name: name != source.entry)


def opened(db: Database, submission: Submission, path: str) -> Opened:
    source = uploads.source(db, submission.program)
    if not (paths := _editable_paths(source)):
        return Opened(source.language, "", is_too_large=True)
    path = path if path in paths else paths[0]
    if len(source.files) == 1:
        return Opened(source.language, source.files[path].decode())
    return Opened(source.language, source.files[path].decode(), path, tuple(paths))


def edited_project(db: Database, entrant: Entrant, id: int, path: str, text: str) -> tuple[str, IO[bytes]]:
    """The name and content of a zip that is an earlier upload but for one file."""
    earlier = uploads.by_id(db, id)
    source = uploads.source(db, earlier.program) if earlier and earlier.entrant_id == entrant.id else None
    if not (earlier and source and path in _editable_paths(source)):
        raise InputError("That file is not in a project of yours that can be edited here.")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        folders = {f"{folder}/": b"" for folder in source.plan.empty_folders}
        for name, data in (source.files | folders | {path: text.replace("\r\n", "\n").encode()}).items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    packed.seek(0)
    return f"{earlier.file_name.rpartition('.')[0] or 'project'}.zip", packed
