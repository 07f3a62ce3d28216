"""What the studio's editor starts from, and the upload that a changed project becomes."""

import io
import zipfile
from typing import IO, NamedTuple

from judge.errors import InputError
from judge.store import Database, uploads
from judge.store.practice import Work
from judge.store.uploads import Submission
from submissions import Source, archives

FILE_KB = 500
PROJECT_MB = 4  # every run of a project stores all of it again
ONLY_FILE = ""
"""The path of a bot's only file, whose name comes from its language."""


class BaseProject(NamedTuple):
    """An upload or a starter, before any change."""

    upload: Submission | None
    language: str
    texts: dict[str, str]  # of the files that can be edited, by path. The entry file is first
    is_too_large: bool = False

    @property
    def has_one_file(self) -> bool:
        return ONLY_FILE in self.texts

    @property
    def unchanged(self) -> Work:
        return Work(self.upload.id if self.upload else None, self.language, {})

    def changed(self, language: str, texts: dict[str, str]) -> Work:
        """The work in which some files have these texts."""
        if not texts.keys() <= self.texts.keys():
            raise InputError("That file is not in a project of yours that can be edited here.")
        texts = {path: _as_in_a_field(text) for path, text in texts.items()}
        changes = {path: text for path, text in texts.items() if text != self.texts[path]}
        return Work(self.unchanged.base, language if self.has_one_file else self.language, changes)


def _as_in_a_field(text: str) -> str:
    """A text with the line endings that a browser's field gives it.

    They do not count as a change by the entrant.
    """
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _is_editable(data: bytes) -> bool:
    is_text = b"\0" not in data and data.decode(errors="ignore").encode() == data
    return len(data) <= FILE_KB * 1024 and is_text


def _editable_paths(source: Source) -> list[str]:
    if source.attachments or sum(map(len, source.files.values())) > PROJECT_MB << 20:
        return []
    paths = [name for name, data in source.files.items() if _is_editable(data)]
    return sorted(paths, key=lambda name: name != source.entry)


def of_starter(language: str, text: str) -> BaseProject:
    return BaseProject(None, language, {ONLY_FILE: _as_in_a_field(text)})


def of_upload(db: Database, upload: Submission) -> BaseProject:
    source = uploads.source(db, upload.program)
    texts = {path: _as_in_a_field(source.files[path].decode()) for path in _editable_paths(source)}
    if not texts:
        return BaseProject(upload, source.language, {ONLY_FILE: ""}, is_too_large=True)
    if len(source.files) == 1:
        (text,) = texts.values()
        return BaseProject(upload, source.language, {ONLY_FILE: text})
    return BaseProject(upload, source.language, texts)


def zipped(db: Database, upload: Submission, changes: dict[str, str]) -> tuple[str, IO[bytes]]:
    """The name and content of a zip of an upload of several files, with the changes made."""
    source = uploads.source(db, upload.program)
    folders = {f"{folder}/": b"" for folder in source.plan.empty_folders}
    changed = {path: text.encode() for path, text in changes.items()}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in (source.files | folders | changed).items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    packed.seek(0)
    return f"{archives.without_suffix(upload.file_name) or 'project'}.zip", packed
