"""A client's offer of its libraries to the workers."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

import msgspec
import redis

from judge.errors import Problem
from judge.work.executor import WorkerInfo
from judge.work.remote import library_sets
from judge.work.remote.library_sets import LibrarySet
from judge.work.remote.transfers import PATIENCE_S, Supplier
from submissions.languages import LANGUAGES
from submissions.libraries import folder_name, folder_of, stamp_of

_SUPPLIERS_KEY = "judge:libraries"
_AGAIN_S = 10  # after a folder could not be read
_UNREADABLE = "Some of the server's libraries cannot be read, so no worker gets them. Let judge read them."
_TROUBLES = {
    "transfer": "A worker could not fetch the server's libraries, and takes no work that needs them."
    " It keeps trying.",
    "disk": "A worker has no room for the server's libraries, and takes no work that needs them."
    " Make room in its cache, or let it write there.",
    "unfit": "The server's libraries do not run on a worker, which takes no work that needs them."
    " Give it the same version of Python and the same kind of machine as the server.",
}


def _key_of(supplier: str) -> str:
    return f"{_SUPPLIERS_KEY}:{supplier}"


def offers_on(connection: redis.Redis) -> dict[str, str]:
    """A supplier for each library set that is on offer, by the set's digest."""
    found: dict[str, str] = {}
    suppliers: Any = connection.smembers(_SUPPLIERS_KEY)
    for supplier in (each.decode(errors="replace") for each in suppliers):
        if not (offer := connection.get(_key_of(supplier))):
            connection.srem(_SUPPLIERS_KEY, supplier)
            continue
        with suppress(msgspec.DecodeError):
            found |= dict.fromkeys(msgspec.json.decode(offer, type=list[str]), supplier)
    return found


class LibraryOffer:
    """Follows a folder of libraries. It lists them in a thread, since that means reading every byte."""

    def __init__(self, libraries: Path | None, supplier: Supplier) -> None:
        self.digests: dict[str, str] = {}  # by the name of a language's folder
        self._libraries = libraries
        self._supplier = supplier
        self._stamp = stamp_of(None)  # of what is listed, or is being listed
        self._listing: threading.Thread | None = None
        self._error = ""
        self._failed_at = 0.0

    @property
    def is_ready(self) -> bool:
        return not (self._listing and self._listing.is_alive())

    def look(self) -> None:
        """Lists the libraries again if they have changed."""
        stamp = stamp_of(self._libraries)
        is_due = stamp != self._stamp or (self._error and monotonic() > self._failed_at + _AGAIN_S)
        if is_due and self.is_ready:
            self._stamp = stamp
            self._listing = threading.Thread(target=self._list, daemon=True)
            self._listing.start()

    def _note_change(self) -> None:
        self._stamp = ""

    def _list(self) -> None:
        digests = {}
        error = ""
        for language in {folder_name(each): each for each in LANGUAGES.values()}.values():
            if folder := folder_of(language, self._libraries):
                name = folder_name(language)
                try:
                    entries = list(library_sets.entries_in(folder))
                    found = LibrarySet(name, language.list_libraries(folder), entries)
                except OSError as failure:
                    error = str(failure)
                    continue
                digests[name] = library_sets.digest_of(found.pack())
                opener = partial(library_sets.open_request, found, folder, self._note_change)
                self._supplier.offer(digests[name], opener)
        for digest in set(self.digests.values()) - set(digests.values()):
            self._supplier.withdraw(digest)
        self.digests = digests
        self._error = error
        self._failed_at = monotonic()

    def announce(self, connection: redis.Redis) -> None:
        """Tells the workers. It must be said again and again, since Redis may be emptied."""
        if digests := list(self.digests.values()):
            pipeline = connection.pipeline(transaction=False)
            pipeline.set(_key_of(self._supplier.key), msgspec.json.encode(digests), ex=PATIENCE_S)
            pipeline.sadd(_SUPPLIERS_KEY, self._supplier.key)
            pipeline.execute()

    def withdraw(self, connection: redis.Redis) -> None:
        connection.delete(_key_of(self._supplier.key))

    def problems(self, workers: list[WorkerInfo]) -> Iterator[Problem]:
        if self._error:
            yield Problem("disk", _UNREADABLE, self._error)
        for kind, text in _TROUBLES.items():
            details = [
                f"{worker.name}: {trouble.detail}"
                for worker in workers
                for digest, trouble in worker.library_troubles.items()
                if trouble.kind == kind and digest in self.digests.values()
            ]
            if details:
                yield Problem("worker", text, "\n".join(details[:10]))
