"""Reads an opening book from a file as it is published: plain, in a zip or gzipped."""

import gzip
import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from games import BadOpening, BookReader, Game, load_game
from judge.errors import InputError
from judge.matches import isolation
from judge.matches.books import Book, NamedBook
from submissions.text import Tell, decode, tell_on_stderr

MAX_BOOK_MB = 256  # unpacked
BOOK_UPLOAD_MB = 64  # for the file that is sent to a server
MAX_OPENINGS = 50_000  # that are taken from a larger book. A comparison plays at most twice as many games
_MAX_ENTRY_CHARS = 20_000
_MAX_MISTAKES = 5
_ENTRIES_PER_CALL = 2000
_SPLITTING_S = 60
_NOT_BOOKS = ("readme", "license", "licence", "copying")


class _Entry(NamedTuple):
    line: int
    text: str


def book_at(game: Game[Any], named: NamedBook, folder: Path, cache: Path) -> Book:
    """The book that a setting names. Checking a book takes seconds, so the result is kept in `cache`."""
    path = folder / os.path.expanduser(named.file)  # noqa: PTH111 (Path's fails for an unknown user)
    try:
        with path.open("rb") as file:
            data = _limited(file, str(path))
    except OSError as error:
        raise InputError(f"The book {path} cannot be read: {error.strerror}.") from error
    key = hashlib.sha256(f"{version('botjudge')} {game.name} {game.rules_version} ".encode())
    key.update(data)
    kept = cache / "books" / key.hexdigest()[:32]
    book = _kept_book(kept)
    if not book:
        book = read_book(game, str(path), data)
        with suppress(OSError):
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(zlib.compress(book.pack(), 1))
    if named.digest not in ("", book.digest):
        raise InputError(
            f"{path} is not the book that the setting names. To use it anyway, give only its path."
        )
    return book


def _kept_book(path: Path) -> Book | None:
    with suppress(OSError, zlib.error):  # also one that is only half written
        return Book.unpack(zlib.decompress(path.read_bytes()))
    return None


def read_book(game: Game[Any], name: str, data: bytes, tell: Tell = tell_on_stderr) -> Book:
    """A file's openings, checked, without repeats and shuffled, since books are often sorted."""
    helper = f"{game.name} books"
    try:
        entries, notes = isolation.call(helper, _entries_in, game.name, name, data, limit_s=_SPLITTING_S)
    except isolation.RefereeEnded as error:
        advice = "Use a smaller book, or name it in a contest file for `judge contest add`."
        raise InputError(f"{name} cannot be read here. {error} {advice}") from error
    openings: set[str] = set()
    mistakes: list[str] = []
    for start in range(0, len(entries), _ENTRIES_PER_CALL):
        read, wrong = isolation.call(helper, _read, game.name, entries[start : start + _ENTRIES_PER_CALL])
        openings.update(read)
        mistakes += wrong
        if len(mistakes) >= _MAX_MISTAKES:
            break
    if mistakes:
        raise InputError("\n".join(f"{name}, {each}" for each in mistakes[:_MAX_MISTAKES]))
    if not openings:
        raise InputError(f"{name} has no openings.")
    for note in notes:
        tell(note)
    return Book(sorted(openings, key=lambda each: hashlib.sha256(each.encode()).digest()))


def _reader_of(game: str) -> BookReader:
    reader = load_game(game).book_reader
    assert reader
    return reader


def _entries_in(game: str, name: str, data: bytes) -> tuple[list[_Entry], list[str]]:
    """The entries that are used, and notes for the book's owner."""
    decoded = decode(_unpacked(name, data))
    text = decoded.text
    try:
        found, count = _spread_evenly(_reader_of(game).split(text))
    except BadOpening as error:
        raise InputError(f"{name}, line {error.line + 1}: {error}") from error
    entries = []
    line = 1
    counted_to = 0
    for position, entry in found:
        line += text.count("\n", counted_to, position)
        counted_to = position
        entries.append(_Entry(line, entry))
    notes = [] if decoded.is_unicode else [f"{name} is not UTF-8, so the names of its openings may be wrong."]
    if count > len(entries):
        notes.append(
            f"{name} has {count:,} openings. {len(entries):,} are used, spread evenly over the file."
        )
    return entries, notes


def _spread_evenly(entries: Iterator[tuple[int, str]]) -> tuple[list[tuple[int, str]], int]:
    """At most `MAX_OPENINGS` of the entries, and the number of all. Millions are never held at once."""
    kept = []
    step = 1
    count = 0
    for entry in entries:
        if count % step == 0:
            kept.append(entry)
            if len(kept) == 2 * MAX_OPENINGS:
                kept = kept[::2]
                step *= 2
        count += 1
    wanted = min(len(kept), MAX_OPENINGS)
    return [kept[number * len(kept) // wanted] for number in range(wanted)], count


def _read(game: str, entries: Sequence[_Entry]) -> tuple[list[str], list[str]]:
    """The openings, and the first few mistakes."""
    read = _reader_of(game).read
    openings = []
    mistakes: list[str] = []
    for entry in entries:
        try:
            if len(entry.text) > _MAX_ENTRY_CHARS:
                raise BadOpening(f"The opening is too long: the limit is {_MAX_ENTRY_CHARS:,} characters.")
            openings.append(read(entry.text))
        except BadOpening as error:
            mistakes.append(f"line {entry.line + error.line}: {error}")
            if len(mistakes) == _MAX_MISTAKES:
                break
    return openings, mistakes


def _unpacked(name: str, data: bytes) -> bytes:
    try:
        if data.startswith(b"\x1f\x8b"):
            return _limited(gzip.GzipFile(fileobj=io.BytesIO(data)), name)
        if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                return _limited(archive.open(_only_book_in(archive, name)), name)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{name} is damaged, or cannot be unpacked: {error}.") from error
    if name.lower().endswith((".bin", ".ctg", ".abk", ".7z", ".rar", ".bz2", ".xz", ".zst")):
        raise InputError(f"{name} is not read. A book is a text file, which may be in a zip or gzipped.")
    return data


def _only_book_in(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    def may_be_book(member: zipfile.ZipInfo) -> bool:
        path = PurePosixPath(member.filename.lower())
        is_hidden = any(part.startswith((".", "__macosx")) for part in path.parts)
        return not member.is_dir() and not is_hidden and path.stem not in _NOT_BOOKS

    members = list(islice(filter(may_be_book, archive.infolist()), 6))
    if len(members) != 1:
        listed = ", ".join(each.filename[:100] for each in members) or "none"
        raise InputError(f"{name} must hold one book. Its files include: {listed}.")
    if members[0].compress_type not in (
        zipfile.ZIP_STORED,
        zipfile.ZIP_DEFLATED,
    ):  # others unpack without bound
        raise InputError(f"{name} is packed in a way that judge does not read. Unpack it first.")
    return members[0]


def _limited(file: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
    data = file.read((MAX_BOOK_MB << 20) + 1)
    if len(data) > MAX_BOOK_MB << 20:
        raise InputError(f"{name} is too large: the limit for a book is {MAX_BOOK_MB} MB, unpacked.")
    return data
