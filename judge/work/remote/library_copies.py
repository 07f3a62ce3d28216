"""A worker's copies of the libraries that servers offer. It fetches them ahead of the work that needs them.

    CACHE/server-libraries/DIGEST/listing   the set's list of files
    CACHE/server-libraries/DIGEST/files     the files. Those that an earlier set has too are hard links
    CACHE/server-libraries/DIGEST/complete  is there once all are, and has the time of the set's last offer

The files that add a language are never taken from a server, since they name commands for the host to run.
"""

import hashlib
import logging
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

import msgspec
import redis
from filelock import FileLock
from msgspec.structs import replace

from judge.work.executor import LibraryTrouble
from judge.work.remote import library_sets
from judge.work.remote.library_offers import offers_on
from judge.work.remote.library_sets import LibraryFile, LibrarySet
from judge.work.remote.transfers import Transfer
from judge.work.worker import Setup
from sandbox.runtimes import folder_of_links
from sandbox.scratch import remove_tree
from submissions.languages import LANGUAGES
from submissions.libraries import folder_name

_LOOK_S = 0.5
_AGAIN_S = {"transfer": 5, "disk": 15, "unfit": 300}
_KEPT_S = 86_400  # after its last offer
_FILES_AT_ONCE = 2000
_SPARE_MB = 100

log = logging.getLogger(__name__)


class _Unfit(Exception):
    """The libraries are here, and do not work on this machine."""


class LibraryCopies:
    def __init__(self, connection: redis.Redis, setup: Setup, stop: threading.Event) -> None:
        self.troubles: dict[str, LibraryTrouble] = {}  # by digest. Replaced as a whole, for other threads
        self._redis = connection
        self._setup = setup
        self._workshop = setup.workshop()
        self._root = self._workshop.site.root.resolve() / "server-libraries"
        self._stop = stop
        self._folders: dict[str, Path] = {}  # of the sets that are ready. Replaced as a whole too
        self._again_at: dict[str, float] = {}

    @property
    def digests(self) -> list[str]:
        return sorted(self._folders)

    def folder_with(self, digests: Mapping[str, str]) -> str | None:
        """A folder of libraries with those of these sets that are here, and else with the worker's own."""
        folders = self._folders
        given = {folder_name(each): digests.get(folder_name(each)) for each in LANGUAGES.values()}
        copies = {name: folders[digest] for name, digest in given.items() if digest in folders}
        return self._linked(copies) if copies else self._setup.libraries

    def _linked(self, copies: Mapping[str, Path]) -> str:
        own = sorted(self._workshop.libraries.glob("*")) if self._workshop.libraries else []
        return str(folder_of_links(self._workshop.site, {**{each.name: each for each in own}, **copies}))

    def keep_up(self) -> None:
        """Follows the offers until the worker stops."""
        while not self._stop.wait(_LOOK_S):
            with suppress(redis.RedisError):  # which the workers report
                offers = offers_on(self._redis)
                self._folders = {
                    key: each for key, each in self._folders.items() if self._is_kept(key, offers)
                }
                self.troubles = {key: each for key, each in self.troubles.items() if key in offers}
                for digest, supplier in offers.items():
                    is_due = digest not in self._folders and time.monotonic() >= self._again_at.get(digest, 0)
                    if is_due and re.fullmatch(r"[0-9a-f]{16}", digest):
                        self._try_to_get(digest, supplier)

    def _is_kept(self, digest: str, offers: Mapping[str, str]) -> bool:
        """Whether a set is still in the cache, which other workers may share. Notes if it is on offer."""
        complete = self._root / digest / "complete"
        if digest in offers:
            with suppress(OSError):
                os.utime(complete)
        return complete.exists()

    def _try_to_get(self, digest: str, supplier: str) -> None:
        try:
            self._folders = {**self._folders, digest: self._usable(digest, self._fetch(digest, supplier))}
        except _Unfit as error:
            trouble = LibraryTrouble("unfit", str(error)[:2000])
        except (TimeoutError, LookupError, ValueError, msgspec.DecodeError, redis.RedisError) as error:
            trouble = LibraryTrouble("transfer", str(error)[:2000])
        except OSError as error:
            trouble = LibraryTrouble("disk", str(error)[:2000])
        else:
            self.troubles = {key: each for key, each in self.troubles.items() if key != digest}
            return
        if trouble != self.troubles.get(digest):
            log.warning("The server's libraries cannot be used here: %s", trouble.detail)
        self.troubles = {**self.troubles, digest: trouble}
        self._again_at[digest] = time.monotonic() + _AGAIN_S[trouble.kind]

    # Fetching

    def _fetch(self, digest: str, supplier: str) -> LibrarySet:
        """Completes the copy of a set. One that was interrupted goes on from where it was."""
        place = self._root / digest
        download = partial(Transfer, self._redis, supplier, lambda: None, digest)
        self._root.mkdir(parents=True, exist_ok=True)
        with FileLock(self._root / "lock"):
            if (place / "complete").exists():
                (place / "complete").touch()
                return LibrarySet.unpack((place / "listing").read_bytes())
            packed = b"".join(iter(download(library_sets.LISTING).read, b""))
            if library_sets.digest_of(packed) != digest:
                raise ValueError("a list of libraries that came through Redis is not what its digest says.")
            wanted = LibrarySet.unpack(packed)
            (place / "files").mkdir(parents=True, exist_ok=True)
            (place / "listing").write_bytes(packed)
            self._take_from_earlier_sets(wanted, place)
            _fill(place / "files", wanted, download)
            (place / "complete").touch()
            return wanted

    def _take_from_earlier_sets(self, wanted: LibrarySet, place: Path) -> None:
        """Links the files that other sets have too, and removes the sets that are no longer offered."""
        for other in set(self._root.glob("*/")) - {place}:
            with suppress(OSError, msgspec.DecodeError):  # what cannot be linked is fetched
                theirs = set(LibrarySet.unpack((other / "listing").read_bytes()).entries)
                for entry in theirs.intersection(wanted.entries):
                    original = entry.path_in(other / "files")
                    path = entry.path_in(place / "files")
                    if not entry.link and original.exists() and not path.exists():
                        path.parent.mkdir(parents=True, exist_ok=True)
                        path.hardlink_to(original)
            complete = other / "complete"
            if other.is_dir() and (not complete.exists() or complete.stat().st_mtime < time.time() - _KEPT_S):
                complete.unlink(missing_ok=True)
                remove_tree(other)

    # Proving

    def _usable(self, digest: str, wanted: LibrarySet) -> Path:
        """The folder to use for a set. If the copy does not work here, the worker's own libraries will do,
        provided that they have the same versions.
        """
        copy = self._root / digest / "files"
        if not (problem := self._why_unfit(wanted.folder_name, copy)):
            log.info("The server's libraries for %s are ready.", wanted.folder_name)
            return copy
        language = LANGUAGES[wanted.folder_name]
        own = self._workshop.libraries_of(language)
        if own and language.list_libraries(own) == wanted.titles and not self._why_unfit(language.name, own):
            return own
        raise _Unfit(problem)

    def _why_unfit(self, name: str, folder: Path) -> str:
        if name in LANGUAGES and (problem := LANGUAGES[name].why_libraries_are_unfit(folder)):
            return problem
        if name != "python":
            return ""
        setup = msgspec.json.encode(replace(self._setup, libraries=self._linked({name: folder}))).decode()
        command = [sys.executable, "-P", "-m", "judge.work.libraries.proof", setup]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        return (done.stderr.strip() or "Their proof was killed.") if done.returncode else ""


def _fill(folder: Path, wanted: LibrarySet, download: Callable[[str], Transfer]) -> None:
    """Fetches the files that the folder lacks, and then makes the links."""
    entries = wanted.entries
    lacking = [at for at, each in enumerate(entries) if not each.link and not each.path_in(folder).exists()]
    needed_mb = sum(entries[at].size for at in lacking) >> 20
    free_mb = shutil.disk_usage(folder).free >> 20
    if free_mb < needed_mb + _SPARE_MB:
        raise OSError(f"It needs {needed_mb + _SPARE_MB:,} MB in {folder}, and has {free_mb:,} MB.")
    log.info("Fetching %d MB of the server's libraries for %s.", needed_mb, wanted.folder_name)
    for start in range(0, len(lacking), _FILES_AT_ONCE):
        places = lacking[start : start + _FILES_AT_ONCE]
        stream = library_sets.as_file(iter(download(library_sets.request_for(places)).read, b""))
        for at in places:
            _write(folder, entries[at], stream)
    for entry in (each for each in entries if each.link):
        path = _prepared(folder, entry)
        path.unlink(missing_ok=True)
        path.symlink_to(os.fsdecode(entry.link))
    for path in (each.path_in(folder) for each in entries if each.link):
        if not Path(os.path.realpath(path)).is_relative_to(folder):
            raise ValueError(f"the link {path.name[:100]!r} leads out of the folder of libraries.")


def _prepared(folder: Path, entry: LibraryFile) -> Path:
    """The path for an entry, whose folder is made. No link is followed on the way there."""
    path = entry.path_in(folder)
    if Path(os.path.realpath(path.parent)) != path.parent:
        raise ValueError(f"{path.name[:100]!r} is behind a link.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _write(folder: Path, entry: LibraryFile, stream: IO[bytes]) -> None:
    """Takes one file from the stream. It gets its name only once it is whole."""
    unfinished = folder.with_name("unfinished")
    sha256 = hashlib.sha256()
    with unfinished.open("wb") as file:
        while data := stream.read(min(entry.size - file.tell(), 1 << 20)):
            file.write(data)
            sha256.update(data)
    if sha256.digest() != entry.sha256:
        raise ValueError("a library's file that came through Redis is not what its digest says.")
    unfinished.chmod(0o755 if entry.is_executable else 0o644)
    os.utime(unfinished, (entry.time_s, entry.time_s))
    unfinished.replace(_prepared(folder, entry))
