"""What the API's answers look like. Keys may be added. The changelog names any that goes."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from msgspec import Meta, Struct

from judge.contests.contest import Phase
from judge.matches.values import SeatReport
from judge.store.uploads import UploadStatus
from judge.workbench.evidence import Finding

Instant = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]
FrozenAt = Annotated[
    Instant | None, Meta(description="While the leaderboard is frozen, results are as of this.")
]
Key = Annotated[str, Meta(description="Names a match. It is text, since it is too long for a JSON number.")]


def iso(instant: float) -> str:
    return datetime.fromtimestamp(instant, UTC).isoformat(timespec="milliseconds")


class RefusalJson(Struct):
    error: str


class ContestSummaryJson(Struct):
    slug: str
    title: str
    game: str
    phase: Phase
    timezone: str
    opens: Instant
    closes: Instant | None
    frozen_at: FrozenAt


class ContestsJson(Struct):
    contests: list[ContestSummaryJson]


class AnnouncementJson(Struct):
    at: Instant
    text: str


class ContestStateJson(ContestSummaryJson):
    """What is in force in a contest now. `keys.py` adds the contest's public keys to it."""

    languages: list[str]
    upload_mb: int
    settings: dict[str, Any]
    announcements: list[AnnouncementJson]
    secret_hash: str
    secret: str | None
    digest: str | None


class LanguageJson(Struct):
    name: str
    version: str | None
    flags: str
    libraries: list[str]
    starter: str | None


class RulesJson(Struct):
    """A contest's rules. `text` is Markdown."""

    text: str
    stages: list[str]
    limits: list[str]
    languages: list[LanguageJson]
    house_bots: list[str]


class _FiguresJson(TypedDict):
    name: str
    id: int
    pending: int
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


class StandingJson(_FiguresJson):
    """The figures are the format's own. `interval` has the best and the worst likely rank.

    `version` is the number of the upload that the figures are of. While a newer one waits for its matches,
    `pending` is at least 1.
    """

    rank: int
    note: str
    version: int | None
    interval: NotRequired[tuple[int, int]]


class BaselineJson(_FiguresJson):
    """A baseline takes no rank. Its line is `below` that many rows of the standings."""

    baseline: bool
    rank: None
    below: int


class LaterRulingJson(Struct):
    """A ruling that came after a board was fixed, and does not change it."""

    id: int
    name: str
    kind: Literal["disqualified", "withdrawn", "reinstated"]
    at: Instant


class StandingsJson(Struct):
    standings: list[StandingJson]
    board: str | None
    complete: bool
    boards: list[str]
    rulings: list[LaterRulingJson]
    baselines: list[BaselineJson]
    frozen_at: FrozenAt


class DetailsJson(Struct):
    """A board's details.

    `versus` has wins, draws and losses among the first rows. `details` is a bracket or a breakdown, whose
    players `entrants` maps to the rows' ids."""

    versus: list[list[tuple[int, int, int]]]
    details: Any
    entrants: dict[str, int]


class MatchLineJson(Struct):
    key: Key
    stage: int
    deciding: bool
    label: str
    title: str
    seat: int
    opponents: list[str]
    scores: list[float]
    ranks: list[int]
    can_watch: bool


class BotJson(Struct):
    """A bot on a board. `ranks` is by board."""

    standing: StandingJson
    board: str
    ranks: dict[str, int]
    matches: list[MatchLineJson]


class SeatJson(Struct):
    """A seat of a match. Only its owner and the organizer get its `report`."""

    name: str
    score: float
    rank: int
    report: SeatReport | None


class MatchInFullJson(Struct):
    key: Key
    stage: int
    label: str
    checksum: str
    seats: list[SeatJson]


class SubmissionJson(Struct):
    id: int
    contest: str
    status: UploadStatus
    message: str
    warning: bool
    active: bool
    practice: bool
    language: str
    received: Instant
    place_in_queue: int | None
    page: str
    sent_by: str
    note: str
    version: int | None  # its number among the bot's entries; none for practice


class TrialGameJson(Struct):
    opponent: str
    build_log: str
    command: str
    scores: list[float]
    report: SeatReport | None


class CasesJson(Struct):
    seeds: list[int]


class MatchesJson(Struct):
    matches: list[MatchLineJson]


class ComparisonJson(Struct):
    id: int
    new: int
    old: int
    against: list[str]
    running: bool
    finding: Finding | None
    message: str


class EntryJson(Struct):
    id: int
    name: str
    state: Literal["in play", "no good version", "withdrawn", "disqualified"]
    reason: str
    finalist_notice: Literal["through", "pending", "corrected"] | None
    why_not_playing: str | None  # for a bot that was reinstated too late for the current stage
    members: list[str]
    extended_to: Instant | None
    why_closed: str | None
    left_today: int | None
    submissions: list[SubmissionJson]
    comparisons: list[ComparisonJson]
    takes_challenges: bool
    opponents: dict[str, str]  # for practice: their titles, by the value for `against`


class ChallengesJson(Struct):
    takes_challenges: bool


class CutoffJson(Struct):
    """A rank cutoff. `needed` is about how many legs, games or cases in all would settle it."""

    place: int
    decides: str
    is_settled: bool
    needed: int | None


class HiddenBoardJson(Struct):
    board: str
    complete: bool
    standings: list[StandingJson]
    cutoffs: list[CutoffJson]


class DossierJson(Struct):
    id: int
    name: str
    state: str
    flags: list[str]
    members: Annotated[list[str], Meta(description="Their addresses.")]


class DeskJson(Struct):
    """A contest's desk. `boards` has each stage's latest, hidden or not."""

    boards: list[HiddenBoardJson]
    entrants: list[DossierJson]
    uploads_waiting: int
    matches_remaining: int
    worker_slots: int
    host_faults: list[str]
