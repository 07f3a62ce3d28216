"""Lists a zip, a tar.gz or a folder, within the limits. No member is written to disk under its name."""

import gzip
import io
import posixpath
import re
import stat
import struct
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, TypeAlias, TypeVar

from submissions import file_names, limits, text
from submissions.limits import Room
from submissions.text import Tell, tell_on_stderr
from submissions.values import Opener, Refusal

Files: TypeAlias = dict[str, bytes]

SUFFIXES = (".zip", ".tar.gz", ".tgz", ".tar")
HEAD_BYTES = 512  # of a file, which tell whether it is an archive

_LITTER = {
    "__MACOSX",
    "__pycache__",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
    ".git",
    ".idea",
    "judge-data",  # which has an entrant's libraries and ladder
    ".vscode",
    ".venv",
    ".gradle",
    ".vs",
}
_OTHER_ARCHIVES = {b"Rar!\x1a": "RAR", b"7z\xbc\xaf": "7z", b"\xfd7zXZ": "xz"}
_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_GZIP_START = b"\x1f\x8b"
_TAR_MARK = b"ustar"
_TAR_MARK_AT = 257
_TAR_ENTRY_BYTES = 2048  # for its header, a long name and padding
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_USUAL_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_MENTIONS_BYTES = limits.MB
_MENTIONS_FILES = 500
_MAX_DIRECTORY_BYTES = 8 * limits.MB
# A folder with one of these holds what a build on the author's machine left behind.
_BUILD_MARKS = ("CACHEDIR.TAG", ".rustc_info.json", "CMakeCache.txt", "pyvenv.cfg", "project.assets.json")
_ENTRIES_FOR_A_FILE = 10  # an archive also lists folders and litter
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    RecursionError,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    ValueError,
    OverflowError,
    NotImplementedError,
)


class Member(NamedTuple):
    size: int
    open: Opener

    def read(self) -> bytes:
        with self.open() as file:
            return file.read(self.size + 1)


class Contents(NamedTuple):
    files: dict[str, Member]
    empty_folders: list[str]


_Entry: TypeAlias = tuple[str, Member | None]
"""A name, with None for a folder."""

_InfoT = TypeVar("_InfoT")


def is_archive(name: str, head: bytes) -> bool:
    """Whether a file is a zip or a tar, by its name and its first `HEAD_BYTES`."""
    for magic, kind in _OTHER_ARCHIVES.items():
        if head.startswith(magic):
            raise Refusal(f"This is a {kind} archive. Please send a zip or a tar.gz.")
    return head.startswith((*_ZIP_STARTS, _GZIP_START)) or _is_tar(head) or name.lower().endswith(SUFFIXES)


def _is_tar(head: bytes) -> bool:
    return head.startswith(_TAR_MARK, _TAR_MARK_AT) and b"\0" in head


def without_suffix(name: str) -> str:
    """A file's name without its suffix, which for a tar.gz has two parts."""
    stem = PurePosixPath(name).stem
    return stem[: -len(".tar")] if name.lower().endswith(".tar.gz") else stem


def read_archive(data: bytes, tell: Tell = tell_on_stderr) -> Files:
    return {name: member.read() for name, member in list_archive(io.BytesIO(data), tell=tell).files.items()}


def list_archive(file: IO[bytes], room: Room = limits.USUAL_ROOM, tell: Tell = tell_on_stderr) -> Contents:
    """Lists a zip or a tar, whatever its name says. Its members can be opened for as long as the file is."""
    file.seek(0)
    head = file.read(HEAD_BYTES)
    file.seek(0)
    if head.startswith(_GZIP_START) or _is_tar(head):
        tar = file if _is_tar(head) else _gunzipped(file, room)
        with _reading("tar.gz"):
            return _collect(_tar_entries(tar, room), room)
    with _reading("zip"):
        # Before the directory is parsed, which would take seconds for a zip of nothing but names.
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        if end and end[zipfile._ECD_SIZE] > _MAX_DIRECTORY_BYTES:  # type: ignore[attr-defined]
            raise _too_many_files(room)
        archive = zipfile.ZipFile(file)
        if len(archive.infolist()) > _ENTRIES_FOR_A_FILE * room.files:
            raise _too_many_files(room)
        return _collect(_zip_entries(archive, tell), room)


def list_folder(folder: Path, room: Room = limits.LARGEST_ROOM) -> Contents:
    return _collect(_folder_entries(folder, folder), room)


def list_files(files: Mapping[str, bytes], room: Room) -> Contents:
    entries = [(name, Member(len(data), partial(io.BytesIO, data))) for name, data in files.items()]
    return _collect(entries, room)


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except _DAMAGE as error:
        raise Refusal(f"The {kind} is damaged or incomplete ({error}). Please make it again.") from error


def _gunzipped(file: IO[bytes], room: Room) -> IO[bytes]:
    """The tar in a tar.gz, as a nameless file. A gzip can only be read in order, and members are not."""
    most_bytes = room.unpacked_mb * limits.MB + _TAR_ENTRY_BYTES * room.files
    unpacked = tempfile.SpooledTemporaryFile(limits.MB)  # noqa: SIM115 (the members keep it open)
    stream = gzip.GzipFile(fileobj=file)

    def read(size: int) -> bytes:
        with _reading("tar.gz"):
            return stream.read(size)

    chunk = read(HEAD_BYTES)
    if not _is_tar(chunk):
        raise Refusal("This is a gzip file with no tar in it. Send the file itself, a zip or a tar.gz.")
    while chunk:
        unpacked.write(chunk)
        if unpacked.tell() > most_bytes:
            raise _too_large(room)
        chunk = read(limits.MB)
    unpacked.seek(0)
    return unpacked


def _tar_entries(file: IO[bytes], room: Room) -> Iterator[_Entry]:
    archive = tarfile.open(fileobj=file, mode="r:", encoding="utf-8")  # noqa: SIM115
    latest: dict[str, tarfile.TarInfo] = {}  # as for tar itself, a later member replaces an earlier one
    for count, info in enumerate(archive):
        if count > _ENTRIES_FOR_A_FILE * room.files:
            raise _too_many_files(room)
        # tar stores a file that it meets again as a hard link to the first.
        content = latest.get(info.linkname.removeprefix("./"), info) if info.islnk() else info
        latest[info.name.removeprefix("./")] = content
    for name, info in _without_litter(list(latest.items())):
        if info.isdir():
            yield name, None
        elif info.isreg():
            yield name, Member(info.size, partial(archive.extractfile, info))  # type: ignore[arg-type]
        else:
            raise Refusal(
                f"{name!r} in the tar.gz is a link or a special file. Only plain files are allowed."
            )


class _Unpacking(io.RawIOBase):
    """A zip's member, whose damage is a refusal. Other errors of whoever reads it are left as they are."""

    def __init__(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> None:
        with _reading("zip"):
            self._member = archive.open(info)

    def read(self, size: int = -1) -> bytes:
        with _reading("zip"):
            return self._member.read(size)


def _decoded_names(archive: zipfile.ZipFile, tell: Tell) -> list[str]:
    """Decodes the names in a zip.

    A name that is not marked as UTF-8 is in whatever the packer's system used, as are all the others.
    Files that mention the names tell which encoding that is. Otherwise it is guessed.
    """
    infos = archive.infolist()
    unmarked = {info: info.orig_filename.encode("cp437") for info in infos if not info.flag_bits & _UTF8_NAME}
    unusual = b"\n".join(name for name in unmarked.values() if not name.isascii())
    together = text.decode(unusual)
    if not together.is_unicode and (known := file_names.encoding_by_mentions(unusual, _some_text(archive))):
        together = text.Decoded(unusual.decode(known), known)
    decoded = {info: name.decode(together.encoding, "replace") for info, name in unmarked.items()}
    guessed = [name for name in decoded.values() if not name.isascii() and not _is_litter(name)]
    if guessed and (together.guessed_lines or together.bad_lines):
        tell(
            f"Some file names in the zip are not UTF-8. They were read as {text.title_of(together.encoding)},"
            f" which is a guess: {', '.join(repr(name[-100:]) for name in guessed[:5])}."
            " If that is wrong, give those files names in ASCII."
        )
    return [decoded.get(info, info.orig_filename).replace("\\", "/") for info in infos]


def _some_text(archive: zipfile.ZipFile) -> str:
    """The text of a zip's smallest files, in which the names of the others may be."""
    texts = []
    room = _MENTIONS_BYTES
    for info in sorted(archive.infolist(), key=lambda each: each.file_size)[:_MENTIONS_FILES]:
        if (room := room - info.file_size) < 0:
            break
        if info.compress_type in _USUAL_METHODS and not info.flag_bits & _ENCRYPTED:
            with archive.open(info) as file:
                data = file.read(info.file_size)
            if not data.isascii():
                texts.append(text.decode(data).text)
    return "\n".join(texts)


def _without_litter(named: list[tuple[str, _InfoT]]) -> list[tuple[str, _InfoT]]:
    """An archive's entries, less what an operating system or a build on the author's machine left there."""
    names = {name for name, _ in named}
    marked = {posixpath.dirname(name) for name in names if name.endswith(_BUILD_MARKS)}
    top = posixpath.commonprefix(sorted(name for name in names if name != "." and not _is_litter(name)))
    products = tuple(
        f"{each}/"
        for each in marked
        if len(each) >= len(top) and each and _is_product(each, names.__contains__)
    )
    return [(name, info) for name, info in named if not (_is_litter(name) or f"{name}/".startswith(products))]


def _zip_entries(archive: zipfile.ZipFile, tell: Tell) -> Iterator[_Entry]:
    named = list(zip(_decoded_names(archive, tell), archive.infolist(), strict=True))
    for name, info in _without_litter(named):
        if name.endswith("/"):
            yield name, None
            continue
        if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG):
            raise Refusal(f"{name!r} in the zip is a link or a special file. Only plain files are allowed.")
        if info.flag_bits & _ENCRYPTED:
            raise Refusal("The zip is encrypted. Please make it again without a password.")
        # zipfile unpacks the other methods without bound, whatever size the entry claims.
        if info.compress_type not in _USUAL_METHODS:
            raise Refusal(f"{name!r} is packed by an unusual method. Please make the zip with Deflate.")
        yield name, Member(info.file_size, partial(_Unpacking, archive, info))  # type: ignore[arg-type]


def _folder_entries(root: Path, folder: Path) -> Iterator[_Entry]:
    for path in sorted(folder.iterdir()):
        name = path.relative_to(root).as_posix()
        if _is_litter(name):
            continue
        if path.is_file():
            yield name, Member(path.stat().st_size, partial(io.FileIO, path))
        elif (
            path.is_dir()
            and not path.is_symlink()
            and not _is_product(name, lambda each: (root / each).exists())
        ):
            yield name, None
            yield from _folder_entries(root, path)


def _is_product(folder: str, exists: Callable[[str], bool]) -> bool:
    return any(exists(f"{folder}/{mark}") for mark in _BUILD_MARKS) and not exists(f"{folder}/CMakeLists.txt")


def _is_litter(name: str) -> bool:
    return any(part in _LITTER or part.startswith("._") for part in name.split("/"))


def _too_many_files(room: Room) -> Refusal:
    return Refusal(f"There are too many files: the limit is {room.files:,}.")


def _too_large(room: Room) -> Refusal:
    return Refusal(f"The files are too large: the limit is {room.unpacked_mb} MB unpacked.")


def _collect(entries: Iterable[_Entry], room: Room) -> Contents:
    """Checks every name and size before anything is unpacked."""
    files: dict[str, Member] = {}
    folders = set()
    total = 0
    for given, member in entries:
        if not member:
            folders.update([_safe_name(given)] if given.strip("./") else [])
        elif (name := _safe_name(given)) in files:
            raise Refusal(f"There are two files called {name!r}.")
        else:
            files[name] = member
            total = total + member.size
        if len(files) > room.files or len(folders) > room.files:
            raise _too_many_files(room)
        if total > room.unpacked_mb * limits.MB:
            raise _too_large(room)
    if not files:
        raise Refusal("There are no files in it.")
    top = _top_folders(files)
    empty = folders - {str(folder) for name in (*files, *folders) for folder in PurePosixPath(name).parents}
    # A file that is beside a wrapping folder is moved into it, where the bot will look for it.
    kept = sorted(
        {name.removeprefix(posixpath.commonprefix([top, name]).rpartition("/")[0] + "/") for name in empty}
    )
    contents = Contents({name.removeprefix(top): member for name, member in files.items()}, kept)
    check_layout([*contents.files, *(f"{name}/_" for name in kept)])
    return contents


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


def _top_folders(names: Iterable[str]) -> str:
    """The folders that only wrap the files, with a slash after each."""
    top = ""
    inside = set(names)
    while all("/" in name for name in inside):
        folder, *others = {name.partition("/")[0] for name in inside}
        # A Python package is imported by its folder's name, so that folder is no mere wrapper.
        if others or (f"{folder}/__init__.py" in inside and folder.isidentifier()):
            break
        top = f"{top}{folder}/"
        inside = {name.partition("/")[2] for name in inside}
    return top
