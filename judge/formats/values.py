"""What every format is given, and what it gives back. A *player* is one program of one entrant."""

import math
from collections.abc import Callable, Mapping, Sequence, Set
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import force_setattr, replace

from judge.matches.values import tidy_ranks

if TYPE_CHECKING:
    from judge.formats.rating.history import ResultHistory

VERSION = 3
"""Of the formats' rules. A stage keeps the one that it was drawn under, so that its results stay true.

In version 1, a level tie went to the higher total even in a game where lower is better.
Up to version 2, a grand final that the unbeaten bot forfeited was reset.
"""


class Fixture(Struct, frozen=True, gc=False):
    """A match that a format wants played. Within a stage, equal fixtures are the same match."""

    players: tuple[int, ...]  # in seat order
    label: str  # an opaque id that feeds keys and seeds, so it never changes. The format gives its title


class Score(Struct, frozen=True, gc=False, array_like=True):
    scores: tuple[float, ...]
    ranks: tuple[int, ...]

    def __post_init__(self) -> None:
        # A released store has them as the game gave them.
        force_setattr(self, "ranks", tidy_ranks(self.ranks))


WIN, DRAW, LOSS = range(3)  # the places in a record of wins, draws and losses


def outcome_of(rank: int, other_rank: int) -> int:
    """WIN, DRAW or LOSS, for the player who has `rank`."""
    if rank < other_rank:
        return WIN
    return LOSS if rank > other_rank else DRAW


def compare(own: float, other: float) -> int:
    """1 if `own` is the greater number, -1 if it is the smaller, and otherwise 0."""
    if own > other:
        return 1
    return -1 if own < other else 0


def score_lead(scores: Sequence[float], seat: int) -> float:
    """A seat's score, less the mean of the others'."""
    return scores[seat] - (math.fsum(scores) - scores[seat]) / max(len(scores) - 1, 1)


Results: TypeAlias = Mapping[Fixture, Score]
"""A stage's results. Those of players who have since left the field count for nothing."""


Exposure: TypeAlias = Literal["ranked", "own", "secret"]
"""Who sees a match before the contest is over: whoever sees its board; only its player, at once; or nobody,
since its seed is used again for others."""


class Focus(NamedTuple):
    """A player whose matches are wanted, and the opponents that were chosen for it, if any."""

    player: int
    rivals: tuple[int, ...] = ()


class Roll(Struct, frozen=True, kw_only=True):
    """Who plays. It is plain data, so a board can keep the one that it was worked out from."""

    players: tuple[int, ...]  # the earliest submission first
    entrants: dict[int, int]  # by player. Seeds go by entrant, so resubmitting cannot re-roll the dice
    seeding: tuple[int, ...]  # the players by their ranks in the stage before
    fillers: tuple[int, ...] = ()  # house bots, for empty seats; they take no rank
    baselines: tuple[int, ...] = ()  # baselines meet every player in further matches, which count for no rank
    walkovers: dict[int, int] = {}  # who has left since a draw, and the first round that they forfeit
    unranked: tuple[int, ...] = ()  # disqualified, when it was too late to take them out
    shown_ranks: dict[int, int] = {}  # the ranks that the hall had seen by then, which stay
    struck: tuple[int, ...] = ()  # for a format that keeps a history: the players whose results do not count

    @property
    def everyone(self) -> set[int]:
        return {*self.players, *self.fillers, *self.baselines}

    @staticmethod
    def of_size(count: int, fillers: int = 0) -> "Roll":
        """Players numbered from 0, each their own entrant, and then the fillers."""
        everyone = tuple(range(count + fillers))
        return Roll(
            players=everyone[:count],
            entrants=dict(enumerate(everyone)),
            seeding=everyone[:count],
            fillers=everyone[count:],
        )


class Field(Roll, frozen=True, kw_only=True):
    seed: Callable[..., int]  # from any labels to a seed of this stage
    seats: int = 2
    series: Callable[[int], Mapping[str, Any]] | None = None  # from here on, as in games.Game
    lower_is_better: bool = False
    case_parameters: Callable[[int], Mapping[str, float]] | None = None
    has_hidden_information: bool = False
    has_signed_scores: bool = False
    locked: bool = True  # entries are closed, so this field is final
    version: int = VERSION
    settled: frozenset[int] = frozenset()  # a hint: as a field by themselves, these lacked no match
    # The rest is for a format that keeps a history, while entries are open.
    history: "ResultHistory | None" = None  # all of its results. Without this, they are among the usual ones
    hour: int | None = None  # since 1970. Without it, nothing is played from a daily budget
    unfinished: Set[Fixture] = frozenset()  # the fixtures that it has given, and that have no result yet

    @property
    def roll(self) -> Roll:
        return Roll(**{name: getattr(self, name) for name in Roll.__struct_fields__})

    def as_declared(self, has_hidden_information: bool | None) -> "Field":
        """The field with what its game declared at the draw, if that was recorded."""
        if has_hidden_information is None:
            return self
        return replace(self, has_hidden_information=has_hidden_information)


class Column(NamedTuple):
    key: str
    title: str
    decimals: int | None = 0  # or None for as many as a figure needs, up to 6
    zero_is_unknown: bool = False

    def text(self, figures: Mapping[str, float], grouping: str = ",") -> str:
        value = figures[self.key]
        if self.zero_is_unknown and not value:
            return "–"
        if self.decimals is None:
            return f"{value:{grouping}.6f}".rstrip("0").removesuffix(".")
        return f"{value:{grouping}.{self.decimals}f}"


EARLIER_SUBMISSION = "Ahead by earlier submission"  # the note of a row that is level with the next


class Row(Struct, frozen=True):
    player: int
    rank: int
    figures: dict[str, float]  # by column key
    pending: int = 0  # the player's matches that have no result yet
    note: str = ""  # such as the rule that broke a tie


class BaselineRow(Struct, frozen=True):
    player: int
    below: int  # how many rows stand above its line
    figures: dict[str, int | float]  # for some of the format's columns
    pending: int
    records: dict[int, tuple[int, int, int]]  # each player's wins, draws and losses against it


class SampleSize(NamedTuple):
    """The option that makes a format's deciding matches more certain."""

    option: str
    unit: str
    most: int


class RosterState(NamedTuple):
    """What a drawn stage must answer to after a ruling."""

    entered: Roll  # the field, if it were drawn now
    withdrawn: Set[int]  # this and the next field hold entrants
    disqualified: Set[int]
    seen: Set[str]  # the scenes that the hall has seen to their end
    has_advanced: bool  # the next stage has begun, so no further match will be played
    results: Callable[[], Results]  # a call, since reading a large stage's takes seconds
