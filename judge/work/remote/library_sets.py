"""A library set: the folder of one language's libraries, as a list of its files.

The list's digest names the set. A worker asks for the list under the name `LISTING`. It then asks for the
files that it lacks by their places in the list, and gets their bytes one after another.
"""

import hashlib
import io
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import msgspec
from msgspec import Struct

LISTING = "listing"


class LibraryFile(Struct, frozen=True, array_like=True):
    name: bytes  # its path in the folder, which need not be Unicode
    size: int = 0
    sha256: bytes = b""
    time_s: int = 0  # by which Python trusts bytecode
    is_executable: bool = False
    link: bytes = b""  # for a link, its target

    def path_in(self, folder: Path) -> Path:
        path = Path(os.fsdecode(self.name))
        if path.is_absolute() or ".." in path.parts or not path.parts:
            raise ValueError(f"{str(path)[:100]!r} is outside the folder of libraries.")
        return folder / path


class LibrarySet(Struct, frozen=True):
    folder_name: str  # such as "python"
    titles: list[str]  # of its libraries, with their versions
    entries: list[LibraryFile]

    def pack(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @staticmethod
    def unpack(packed: bytes) -> "LibrarySet":
        return msgspec.msgpack.decode(packed, type=LibrarySet)


def digest_of(packed: bytes) -> str:
    return hashlib.sha256(packed).hexdigest()[:16]


def entries_in(folder: Path) -> Iterator[LibraryFile]:
    """What a bot can read in a folder. A link that leads out of it is of no use to one, and is left out."""
    for parent, folders, files in os.walk(folder):
        folders.sort()
        for path in (Path(parent, each) for each in (*folders, *sorted(files))):
            name = os.fsencode(path.relative_to(folder).as_posix())
            status = path.lstat()
            if stat.S_ISREG(status.st_mode):
                with path.open("rb") as file:
                    sha256 = hashlib.file_digest(file, "sha256").digest()
                is_executable = bool(status.st_mode & stat.S_IXUSR)
                yield LibraryFile(name, status.st_size, sha256, int(status.st_mtime), is_executable)
            elif path.is_symlink() and path.exists() and path.resolve().is_relative_to(folder):
                yield LibraryFile(name, link=os.fsencode(os.path.relpath(path.resolve(), parent)))


def request_for(places: Sequence[int]) -> str:
    return ",".join(map(str, places))


def open_request(
    library_set: LibrarySet, folder: Path, on_change: Callable[[], None], request: str
) -> IO[bytes]:
    """What a worker has asked for. `on_change` is called if a file is no longer as the list has it."""
    if request == LISTING:
        return io.BytesIO(library_set.pack())
    entries = [library_set.entries[int(place)] for place in request.split(",")]
    return as_file(_contents(entries, folder, on_change))


def _contents(entries: list[LibraryFile], folder: Path, on_change: Callable[[], None]) -> Iterator[bytes]:
    for entry in entries:
        path = entry.path_in(folder)
        if not path.exists() or (path.stat().st_size, int(path.stat().st_mtime)) != (
            entry.size,
            entry.time_s,
        ):
            on_change()
            raise OSError(f"{path.name} has changed.")
        with path.open("rb") as file:
            while data := file.read(1 << 16):
                yield data


class _Joined(io.RawIOBase):
    """A file that is made of parts, none of which is empty."""

    def __init__(self, parts: Iterator[bytes]) -> None:
        self._parts = parts
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._parts, b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count] = self._rest[:count]
        self._rest = self._rest[count:]
        return count


def as_file(parts: Iterator[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Joined(parts))
