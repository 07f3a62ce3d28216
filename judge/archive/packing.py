"""Writes an archive, and reads one that may be damaged or forged. Nothing is ever unpacked to the disk."""

import hashlib
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Self

import msgspec

from judge.archive.manifest import FILE_NAME, FORMAT, Manifest
from judge.errors import InputError
from submissions import limits

MAX_ARCHIVE_GB = 16
MAX_FILE_MB = 256
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


class Writer:
    def __init__(self, file: IO[bytes]) -> None:
        self._zip = zipfile.ZipFile(file, "w")
        self._hashes: dict[str, str] = {}

    def _write(self, name: str, data: bytes | IO[bytes]) -> str:
        info = zipfile.ZipInfo(name)  # with a fixed date, so that the same contest gives the same bytes
        info.external_attr = 0o100644 << 16
        info.compress_type = zipfile.ZIP_DEFLATED
        file = io.BytesIO(data) if isinstance(data, bytes) else data
        digest = hashlib.sha256()
        with self._zip.open(info, "w") as member:
            while chunk := file.read(1 << 20):
                member.write(chunk)
                digest.update(chunk)
        return digest.hexdigest()

    def add(self, name: str, data: bytes | IO[bytes]) -> None:
        digest = self._write(name, data)
        if not name.endswith(".replay"):  # replays have checksums of their own
            self._hashes[name] = digest

    def finish(self, manifest: Manifest) -> None:
        self._write(FILE_NAME, msgspec.json.encode(msgspec.structs.replace(manifest, files=self._hashes)))
        self._zip.close()


def is_archive(path: Path) -> bool:
    """Whether a path is an archive: a zip, or the folder that one was unpacked to."""
    if path.is_dir():
        return True
    with _reading(str(path)), path.open("rb") as file:
        return file.read(2) == b"PK"


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{name[:200]} is damaged, or cannot be read: {error}.") from error


def _bounded(file: IO[bytes], name: str, limit_mb: int) -> bytes:
    with file:
        data = file.read((limit_mb << 20) + 1)
    if len(data) > limit_mb << 20:
        raise InputError(f"{name[:200]} is too large: the limit is {limit_mb} MB.")
    return data


def _open_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without bound
        raise InputError(f"{info.filename[:200]} is packed in a way that judge does not read.")
    return archive.open(info)


class Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._zip = None
        self._top = ""
        with _reading(str(path)):
            if not path.is_dir():
                self._check_size(path.stat().st_size)
                self._zip = zipfile.ZipFile(path)
                self._check_size(sum(each.file_size for each in self._zip.infolist()))
                found = [name for name in self._zip.namelist() if PurePosixPath(name).name == FILE_NAME]
                self._top = min(found, key=len, default="").removesuffix(FILE_NAME)  # if it was zipped again
        self.manifest = self._read_manifest()

    def _check_size(self, size: int) -> None:
        if size > MAX_ARCHIVE_GB << 30:
            raise InputError(f"{self._path} is too large: the limit is {MAX_ARCHIVE_GB} GB, packed or not.")

    def _read_manifest(self) -> Manifest:
        if (text := self.read(FILE_NAME)) is None:
            raise InputError(f"{self._path} is not a contest's archive: it has no {FILE_NAME}.")
        try:
            if (format := msgspec.json.decode(text, type=_Head).format) > FORMAT:
                raise InputError(f"The archive has format {format}, from a newer version of judge.")
            return msgspec.json.decode(text, type=Manifest)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InputError(f"{FILE_NAME} is damaged: {error}.") from error

    def read(self, name: str, limit_mb: int = MAX_FILE_MB) -> bytes | None:
        """A file's bytes, or None if there is no such file."""
        with _reading(name):
            if self._zip:
                info = self._zip.NameToInfo.get(self._top + name)
                return _bounded(_open_member(self._zip, info), name, limit_mb) if info else None
            path = (self._path / name).resolve()
            is_inside = path.is_relative_to(self._path.resolve()) and path.is_file()
            return _bounded(path.open("rb"), name, limit_mb) if is_inside else None

    def files_in(self, name: str) -> dict[str, bytes]:
        """The files of a zip within the archive."""
        with _reading(name), zipfile.ZipFile(io.BytesIO(self.read(name) or b"")) as inner:
            if (
                sum(each.file_size for each in inner.infolist())
                > 2 * limits.unpacked_mb(limits.MAX_PACKED_MB) * limits.MB
            ):
                raise InputError(f"{name} unpacks to more than any upload may.")
            return {
                each.filename: _bounded(_open_member(inner, each), name, MAX_FILE_MB)
                for each in inner.infolist()
            }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._zip:
            self._zip.close()


class _Head(msgspec.Struct):
    format: int
