"""What the API's answers look like. Keys may be added, and are never renamed or removed."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from msgspec import Meta, Struct

from judge.contests.contest import Phase
from judge.matches.values import SeatReport
from judge.store.uploads import Status
from judge.workbench.comparison import Finding

Instant = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]
Key = Annotated[str, Meta(description="Names a match. It is text, since it is too long for a JSON number.")]


def iso(instant: float) -> str:
    return datetime.fromtimestamp(instant, UTC).isoformat(timespec="milliseconds")


class Refusal(Struct):
    error: str


class ContestSummary(Struct):
    slug: str
    title: str
    game: str
    phase: Phase
    timezone: str
    opens: Instant
    closes: Instant | None


class Contests(Struct):
    contests: list[ContestSummary]


class Announcement(Struct):
    at: Instant
    text: str


class ContestInFull(ContestSummary):
    """`secret` and `digest` are null until the contest is over."""

    publish: str
    replays: str
    languages: list[str]
    settings: dict[str, Any]
    stages: list[dict[str, Any]]
    about: str
    announcements: list[Announcement]
    secret_hash: str
    secret: str | None
    digest: str | None


class Language(Struct):
    name: str
    version: str | None
    flags: str
    libraries: list[str]
    starter: str | None


class Rules(Struct):
    """`text` is Markdown."""

    text: str
    stages: list[str]
    limits: list[str]
    languages: list[Language]
    house_bots: list[str]


class Standing(TypedDict):
    """The figures are the format's own. `interval` has the best and the worst likely rank."""

    rank: int
    name: str
    id: int
    pending: int
    note: str
    interval: NotRequired[tuple[int, int]]
    points: NotRequired[float]
    wins: NotRequired[int]
    draws: NotRequired[int]
    losses: NotRequired[int]
    games: NotRequired[int]
    rating: NotRequired[float]
    margin: NotRequired[float]
    score: NotRequired[float]
    bests: NotRequired[int]
    invalid: NotRequired[int]


class Standings(Struct):
    standings: list[Standing]
    board: str | None
    complete: bool
    boards: list[str]


class Details(Struct):
    """`versus` has wins, draws and losses among the first rows. `details` is a bracket or a breakdown, whose
    players `entrants` maps to the rows' ids."""

    versus: list[list[tuple[int, int, int]]]
    details: Any
    entrants: dict[str, int]


class MatchLine(Struct):
    key: Key
    stage: int
    deciding: bool
    label: str
    seat: int
    opponents: list[str]
    scores: list[float]
    ranks: list[int]
    can_watch: bool


class Bot(Struct):
    """`ranks` is by board."""

    standing: Standing
    board: str
    ranks: dict[str, int]
    matches: list[MatchLine]


class Seat(Struct):
    """Only its owner and the organizer get a seat's `report`."""

    name: str
    score: float
    rank: int
    report: SeatReport | None


class MatchInFull(Struct):
    key: Key
    stage: int
    label: str
    checksum: str
    seats: list[Seat]


class Submission(Struct):
    id: int
    contest: str
    status: Status
    message: str
    warning: bool
    active: bool
    practice: bool
    language: str
    received: Instant
    place_in_queue: int | None
    page: str


class TrialGame(Struct):
    opponent: str
    build_log: str
    command: str
    scores: list[float]
    report: SeatReport | None


class Matches(Struct):
    matches: list[MatchLine]


class Comparison(Struct):
    id: int
    new: int
    old: int
    against: list[str]
    running: bool
    finding: Finding | None
    message: str


class Entry(Struct):
    id: int
    name: str
    state: Literal["in play", "no good version", "withdrawn", "disqualified"]
    reason: str
    is_finalist: bool
    why_closed: str | None
    left_today: int | None
    submissions: list[Submission]
    comparisons: list[Comparison]


class Boundary(Struct):
    """`needed` is about how many legs, games or cases in all would settle it."""

    place: int
    decides: str
    is_settled: bool
    needed: int | None


class HiddenBoard(Struct):
    board: str
    complete: bool
    standings: list[Standing]
    boundaries: list[Boundary]


class Dossier(Struct):
    id: int
    name: str
    email: str | None
    state: str
    flags: list[str]


class Desk(Struct):
    """`boards` has each stage's latest, hidden or not."""

    boards: list[HiddenBoard]
    entrants: list[Dossier]
    uploads_waiting: int
    matches_remaining: int
    worker_slots: int
    host_faults: list[str]
