"""The results of a long command so far, so that running it again goes on where it was interrupted."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgspec
from filelock import FileLock
from msgspec.structs import replace

from judge.formats import Fixture
from judge.matches.values import Result

KEPT_DAYS = 14

_decode = msgspec.json.Decoder(tuple[Fixture, Result]).decode


class Journal:
    """A line with the seed, and then a line per result. A run goes on even if it cannot be written."""

    def __init__(self, folder: Path, command: object, seed: int, resume: bool) -> None:
        """`command` is all that makes two runs the same one. An earlier run's seed replaces `seed`."""
        self.seed = seed
        self._path = folder / hashlib.sha256(msgspec.json.encode(command)).hexdigest()[:32]
        self._file: BinaryIO | None = None
        self._lock = FileLock(self._path.with_suffix(".lock"), blocking=False)
        with suppress(OSError):  # also a Timeout, if the same command is running now
            folder.mkdir(parents=True, exist_ok=True)
            for old in (
                each for each in folder.iterdir() if each.stat().st_mtime < time.time() - KEPT_DAYS * 86_400
            ):
                old.unlink()
            self._open(resume)

    def _open(self, resume: bool) -> None:
        self._lock.acquire()
        file = self._path.open("a+b")
        file.seek(0)
        first = file.readline()
        if resume and first.endswith(b"\n") and first.strip(b"-\n").isdigit():
            self.seed = int(first)
        else:
            file.truncate(0)
            file.write(b"%d\n" % self.seed)
            file.flush()
        self._file = file

    def earlier(self) -> Iterator[tuple[Fixture, Result]]:
        """The results of an earlier run, up to a line that was cut short, which is dropped."""
        if file := self._file:
            file.seek(0)
            whole = len(file.readline())
            with suppress(msgspec.DecodeError):
                while (line := file.readline()).endswith(b"\n"):
                    yield _decode(line)
                    whole += len(line)
            file.truncate(whole)

    def add(self, fixture: Fixture, result: Result, for_export: bool = False) -> None:
        """The replay and the notes are kept only `for_export`."""
        seats = [
            replace(
                seat,
                log="",
                output="",
                notes=seat.notes if for_export else {},
                times_ms=[],
                input=b"",
                faults=seat.faults[:1],
            )
            for seat in result.seats
        ]
        kept = replace(result, seats=seats, replay=result.replay if for_export else b"")
        if self._file:
            with suppress(OSError):
                self._file.write(msgspec.json.encode((fixture, kept)) + b"\n")
                self._file.flush()

    def finish(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()  # first, since Windows deletes no open file
            with suppress(OSError):
                self._path.unlink()
                self._lock.release()
                Path(self._lock.lock_file).unlink()
