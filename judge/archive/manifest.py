"""contest.json. It has no e-mail address, log, invite code or reason for a ruling."""

import hashlib
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from judge.formats import BaselineRow, Roll, Row
from judge.matches.game_record import GameRecord
from submissions import BuildPlan

FORMAT = 3
FILE_NAME = "contest.json"

Hex = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]


def hash_of_secret(secret: bytes) -> str:
    """The SHA-256 of the secret's hex digits, so that `printf SECRET | sha256sum` checks it."""
    return hashlib.sha256(secret.hex().encode()).hexdigest()


def digest_of(checksums: Iterable[str]) -> str:
    """The SHA-256 of the replays' checksums, sorted, each on a line."""
    return hashlib.sha256("".join(f"{each}\n" for each in sorted(checksums)).encode()).hexdigest()


class ArchivedPlayer(Struct, frozen=True):
    entrant: int
    program: Hex
    language: str
    entry: str | None = None  # the file that it starts from, if its source is in the archive
    plan: BuildPlan = BuildPlan()
    attachments: list[str] = []  # the files that its digest covers by their own digests
    substitute: Hex | None = None  # a program that only fails, and plays for it since its owner was erased


class ArchivedEvent(Struct, frozen=True):
    entrant_id: int
    at: float
    kind: Literal["activate", "withdraw", "disqualify", "reinstate", "readmit"]
    player: int | None


class ArchivedStandings(Struct, frozen=True):
    roll: Roll
    rows: list[Row]
    details: Any  # the format's own, such as the bracket
    baselines: list[BaselineRow] = []


class ArchivedMatch(Struct, frozen=True):
    key: Annotated[str, Meta(pattern="^[0-9]{1,19}$")]  # as in its address on the site
    players: tuple[int, ...]
    label: str
    is_superseded: bool = False  # counted for who went on, but not for the standings after a ruling

    @property
    def file(self) -> str:
        return f"replays/{self.key}.replay"


class ArchivedStage(Struct, frozen=True, kw_only=True):
    title: str
    format: str
    options: dict[str, Any]
    format_version: int = 1  # of the formats' rules
    advance: int | Annotated[str, Meta(pattern=r"^\d{1,3}(\.\d{1,3})? ?%$")] | None
    rules: int
    settings: dict[str, Any]
    started_at: float
    deadline: float  # of the versions that play it
    extensions: dict[int, float] = {}  # later ones, by entrant
    qualified: list[int] | None  # entrants, the best first; None in the first stage
    plays_best_bots: bool = False  # of the stage before, in place of the latest versions
    standings: ArchivedStandings
    # The standings that filled the next stage, if a ruling has changed them since.
    advanced_by: ArchivedStandings | None
    matches: list[ArchivedMatch]  # up to format 2, also those that did not count
    # The checksums of matches that a ruling or an edit made void. The digest covers them too.
    void_checksums: list[Hex] = []
    game: GameRecord | None = None  # of a game folder, which nobody has installed
    has_hidden_information: bool | None = None  # as a plug-in declared at the draw. The seeds depend on it


class Manifest(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    slug: str
    title: str
    game: str
    about: str
    secret: Hex
    secret_hash: Hex
    digest: Hex
    names: dict[int, str]  # by entrant
    players: dict[int, ArchivedPlayer]
    roster: list[ArchivedEvent]  # by time of receipt
    stages: Annotated[list[ArchivedStage], Meta(min_length=1, max_length=10)]
    files: dict[str, Hex] = {}  # the SHA-256 of each file other than the replays and this one

    @property
    def match_count(self) -> int:
        return sum(len(stage.matches) for stage in self.stages)


def book_file(digest: str) -> str:
    """The path of an opening book, with one opening to a line, in the form in which matches have them."""
    return f"books/{digest}.txt"


def source_file(player: int) -> str:
    """The path of a player's source.

    It is a zip of its own, so that an entrant's files never become pages of the static site.
    """
    return f"sources/{player}.zip"
