"""A bot's files in their one canonical form, however they were packed, and the errors that they can cause."""

import hashlib
import json
import shutil
import zipfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any, Literal, TypeAlias

import msgspec
from msgspec import Struct

Opener: TypeAlias = Callable[[], AbstractContextManager[IO[bytes]]]

_MOST_NAMED = 8


class BuildPlan(Struct, frozen=True, omit_defaults=True):
    """How to build and start a source. It is settled at the upload, so no later release changes it."""

    root: str = ""  # the folder in which it is built and run
    build_files: tuple[str, ...] = ()  # names of files in the root
    program: str = ""  # the manifest's choice among the programs or classes that the build makes
    is_guess: bool = False  # the entry only stands in, until the compiler says which files have a main
    empty_folders: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # what a `think` file imports from the rest of its zip
    start: str | None = None  # the folder in which it is run, if that is not the root
    rivals: tuple[str, ...] = ()  # files that are as likely as the entry to be the bot, until a trial decides


class Start(Struct, frozen=True):
    """How a source is started: all that a choice among its programs can change."""

    language: str
    entry: str
    plan: BuildPlan


@dataclass(frozen=True)
class Attachment:
    """A large data file, such as a trained model. It is stored by its own digest, and never held whole."""

    digest: str
    size: int
    open: Opener = field(compare=False, repr=False)

    @staticmethod
    def of(opener: Opener) -> "Attachment":
        digest = hashlib.sha256()
        size = 0
        with opener() as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
                size += len(chunk)
        return Attachment(digest.hexdigest(), size, opener)


class Provisions(Struct, frozen=True):
    """What a game gives a program in one language."""

    files: dict[str, bytes] = {}  # put beside the program's entry
    driver: str = ""  # the one of those that is started in the entry's place
    libraries: Attachment | None = None  # a zip of a folder of libraries


class Wiring(Struct, frozen=True):
    """What a game asks of the programs that are built for it."""

    sample_input: bytes = b""  # the start of a typical game, for a warm-up
    by_calls: bool = False  # the questions are `think`'s arguments, so an entry may define that function
    python_packages: tuple[str, ...] = ()  # on offer besides the usual ones
    is_exact: bool = False  # for a game's own programs: one is built as its files ask, or not at all
    provisions: dict[str, Provisions] = {}  # by language

    def provided_for(self, language: str) -> Provisions:
        return self.provisions.get(language) or Provisions()


class _Packed(Struct, omit_defaults=True):
    language: str
    entry: str
    files: dict[str, bytes]
    plan: BuildPlan | None = None
    attachments: dict[str, tuple[str, int]] = {}


def _unavailable(digest: str) -> Any:
    raise LookupError(f"The attachment {digest} is not at hand.")


class Source(Struct, frozen=True):
    language: str
    entry: str  # the file to start from, or the command line of an installed program
    files: dict[str, bytes]  # sorted by name; source text is UTF-8 with Unix line endings
    plan: BuildPlan = BuildPlan()
    attachments: dict[str, Attachment] = {}

    def pack(self) -> bytes:
        """The source as bytes, without the content of its attachments."""
        plan = None if self.plan == BuildPlan() else self.plan
        attachments = {name: (each.digest, each.size) for name, each in self.attachments.items()}
        return msgspec.msgpack.encode(_Packed(self.language, self.entry, self.files, plan, attachments))

    @staticmethod
    def unpack(
        packed: bytes, open_by_digest: Callable[[str], AbstractContextManager[IO[bytes]]] = _unavailable
    ) -> "Source":
        found = msgspec.msgpack.decode(packed, type=_Packed)
        attachments = {
            name: Attachment(digest, size, partial(open_by_digest, digest))
            for name, (digest, size) in found.attachments.items()
        }
        return Source(found.language, found.entry, found.files, found.plan or BuildPlan(), attachments)

    def write_zip(self, file: IO[bytes]) -> None:
        with zipfile.ZipFile(file, "w") as packed:
            for name, data in self.files.items():
                packed.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
            for name, each in self.attachments.items():
                with each.open() as content, packed.open(zipfile.ZipInfo(name), "w") as member:
                    shutil.copyfileobj(content, member)

    def digest(self) -> str:
        return hashlib.sha256(self.pack()).hexdigest()

    @property
    def start(self) -> Start:
        return Start(self.language, self.entry, self.plan)

    def started(self, start: Start) -> "Source":
        """A source with these files that is started in another way."""
        return Source(start.language, start.entry, self.files, start.plan, self.attachments)

    def entry_text(self) -> str:
        return self.files[self.entry].decode()


class Refusal(ValueError):
    """An upload that cannot be a bot. The text names the cause, for the person who sent them."""


class BuildFailure(Exception):
    """The source does not build. The text is the compiler's, for the bot's owner."""


class Candidates(Struct, frozen=True):
    """The files or programs of a project that could each be the bot."""

    key: Literal["main", "program"]  # of judge.toml, with which its owner would name one
    names: tuple[str, ...]

    def line_for(self, name: str) -> str:
        """The line of judge.toml that names one of them."""
        return f"{self.key} = {json.dumps(name, ensure_ascii=False)}"

    def question(self) -> str:
        listed = ", ".join(self.names[:_MOST_NAMED]) + (", ..." if len(self.names) > _MOST_NAMED else "")
        return (
            f"It is unclear which of these is the bot: {listed}."
            f" To say which, add a file judge.toml with a line such as {self.line_for(self.names[0])}."
        )


class Undecided(BuildFailure):
    """The source has several programs that could be the bot."""

    def __init__(self, candidates: Candidates) -> None:
        super().__init__(candidates)
        self.candidates = candidates

    def __str__(self) -> str:
        return self.candidates.question()


class CutShort(OSError):
    """An attachment's content is not what its digest says, so nothing was kept."""
