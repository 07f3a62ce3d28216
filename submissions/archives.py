"""Reads a zip or a folder into memory, within the limits. Nothing is written to disk here."""

import io
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeAlias

from submissions import limits, text
from submissions.errors import Refusal

Files: TypeAlias = dict[str, bytes]

_LITTER = {
    "__MACOSX",
    "__pycache__",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
    ".git",
    ".idea",
    ".vscode",
    ".venv",
}
_OTHER_ARCHIVES = {b"Rar!\x1a": "RAR", b"7z\xbc\xaf": "7z", b"\x1f\x8b": "gzip", b"\xfd7zXZ": "xz"}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DIRECTORY_ENTRY = b"PK\x01\x02"
_MAX_ENTRIES = 10 * limits.FILES  # with folders and litter
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    ValueError,
    OverflowError,
    NotImplementedError,
)


class _Member(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]


def is_zip(name: str, data: bytes) -> bool:
    for magic, kind in _OTHER_ARCHIVES.items():
        if data.startswith(magic):
            raise Refusal(f"This is a {kind} archive. Please send a zip.")
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06")) or name.lower().endswith(".zip")


def read_zip(data: bytes) -> Files:
    # Counted before the directory is parsed, which would take seconds for a zip of nothing but names.
    if data.count(_DIRECTORY_ENTRY) > 10 * _MAX_ENTRIES:
        raise _too_many_files()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if len(archive.infolist()) > _MAX_ENTRIES:
                raise _too_many_files()
            return _collect(_zip_members(archive))
    except Refusal:
        raise
    except _DAMAGE as error:
        raise Refusal(f"The zip is damaged or incomplete ({error}). Please make it again.") from error


def read_folder(folder: Path) -> Files:
    return _collect(_folder_members(folder, folder))


def _zip_members(archive: zipfile.ZipFile) -> Iterator[_Member]:
    for info in archive.infolist():
        name = info.orig_filename
        if not info.flag_bits & _UTF8_NAME:  # then it is in whatever the packer's system used
            name = text.decode(name.encode("cp437"))
        name = name.replace("\\", "/")
        if name.endswith("/") or _is_litter(name):
            continue
        if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG):
            raise Refusal(f"{name!r} in the zip is a link or a special file. Only plain files are allowed.")
        if info.flag_bits & _ENCRYPTED:
            raise Refusal("The zip is encrypted. Please make it again without a password.")
        # zipfile unpacks the other methods without bound, whatever size the entry claims.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refusal(f"{name!r} is packed by an unusual method. Please make the zip with Deflate.")
        yield _Member(name, info.file_size, partial(_unpack, archive, info))


def _unpack(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with archive.open(info) as member:
        return member.read(info.file_size + 1)


def _folder_members(root: Path, folder: Path) -> Iterator[_Member]:
    for path in sorted(folder.iterdir()):
        name = path.relative_to(root).as_posix()
        if _is_litter(name):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _folder_members(root, path)
        elif path.is_file():
            yield _Member(name, path.stat().st_size, path.read_bytes)


def _is_litter(name: str) -> bool:
    return any(part in _LITTER or part.startswith("._") for part in name.split("/"))


def _too_many_files() -> Refusal:
    return Refusal(f"There are too many files: the limit is {limits.FILES:,}.")


def _collect(members: Iterable[_Member]) -> Files:
    """Checks every name and size before anything is unpacked."""
    chosen: dict[str, _Member] = {}
    total = 0
    for member in members:
        name = _safe_name(member.name)
        if name in chosen:
            raise Refusal(f"There are two files called {name!r}.")
        chosen[name] = member
        total += member.size
        if len(chosen) > limits.FILES:
            raise _too_many_files()
        if total > limits.UNPACKED_MB * limits.MB:
            raise Refusal(f"The files are too large: the limit is {limits.UNPACKED_MB} MB unpacked.")
    if not chosen:
        raise Refusal("There are no files in it.")
    check_layout(chosen)
    return _without_top_folders({name: member.read() for name, member in chosen.items()})


def check_layout(names: Iterable[str]) -> None:
    names = set(names)
    if clashes := names & {str(folder) for name in names for folder in PurePosixPath(name).parents}:
        raise Refusal(f"{min(clashes)!r} is both a file and a folder.")


def _safe_name(name: str) -> str:
    parts = [part for part in name.split("/") if part not in ("", ".")]
    shown = repr(name[:100])
    if name.startswith("/") or ".." in parts or re.match(r"[A-Za-z]:", name):
        raise Refusal(f"The path {shown} leads outside the bot's folder.")
    if not parts or re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", name):
        raise Refusal(f"The file name {shown} is empty or has control characters.")
    if len(parts) > limits.FOLDER_DEPTH + 1:
        raise Refusal(f"{shown} is nested too deeply: the limit is {limits.FOLDER_DEPTH} folders.")
    if (
        max(len(part.encode()) for part in parts) > limits.NAME_BYTES
        or len(name.encode()) > 5 * limits.NAME_BYTES
    ):
        raise Refusal(f"The name {shown} is too long: the limit is {limits.NAME_BYTES} bytes.")
    return "/".join(parts)


def _without_top_folders(files: Files) -> Files:
    while all("/" in name for name in files):
        tops = {name.partition("/")[0] for name in files}
        top = tops.pop()
        # A Python package is imported by its folder's name, so that folder is no mere wrapper.
        if tops or (f"{top}/__init__.py" in files and top.isidentifier()):
            break
        files = {name.partition("/")[2]: data for name, data in files.items()}
    return files
