"""What every format is given, and what it gives back. A *player* is one program of one entrant."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias

from msgspec import Struct
from msgspec.structs import asdict, replace

from games import Game
from judge.formats.noise import Noise
from judge.matches.values import Match


class Fixture(Struct, frozen=True, gc=False):
    """A match that a format wants played. Within a stage, equal fixtures are the same match."""

    players: tuple[int, ...]  # in seat order
    label: str


class Score(Struct, frozen=True, gc=False, array_like=True):
    scores: tuple[float, ...]
    ranks: tuple[int, ...]


Results: TypeAlias = Mapping[Fixture, Score]
"""A stage's results. Those of players who have since left the field count for nothing."""


Exposure: TypeAlias = Literal["ranked", "own", "secret"]
"""Who sees a match before the contest is over: whoever sees its board; only its player, at once; or nobody,
since its seed is used again for others."""


class Roll(Struct, frozen=True, kw_only=True):
    """Who plays. It is plain data, so a board can keep the one that it was worked out from."""

    players: tuple[int, ...]  # the earliest submission first
    entrants: dict[int, int]  # by player. Seeds go by entrant, so resubmitting cannot re-roll the dice
    seeding: tuple[int, ...]  # the same players, the best of the stage before first
    fillers: tuple[int, ...] = ()  # house bots, for empty seats; they take no rank
    walkovers: dict[int, int] = {}  # who has left since a draw, and the first round that they forfeit
    unranked: tuple[int, ...] = ()  # those of them who were disqualified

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
    series: Callable[[int], Mapping[str, Any]] | None = None  # these three as in games.Game
    lower_is_better: bool = False
    case_parameters: Callable[[int], Mapping[str, float]] | None = None
    locked: bool = True  # entries are closed, so this field is final
    settled: frozenset[int] = frozenset()  # a hint: as a field by themselves, these lacked no match

    @property
    def roll(self) -> Roll:
        return Roll(**{name: getattr(self, name) for name in Roll.__struct_fields__})


class Column(NamedTuple):
    key: str
    title: str
    decimals: int = 0


class Row(Struct, frozen=True):
    player: int
    rank: int
    figures: dict[str, float]  # by column key
    pending: int = 0  # its matches that have no result yet
    note: str = ""  # such as the rule that broke a tie


class SampleSize(NamedTuple):
    """The option that makes a format's deciding matches more certain."""

    option: str
    unit: str
    most: int


class Format(Struct, frozen=True, kw_only=True):
    """The fields of a subclass are its options in a contest file."""

    name: ClassVar[str]
    columns: ClassVar[tuple[Column, ...]] = ()
    runs_while_open: ClassVar[bool] = True  # whether it gives a leaderboard before entries lock
    sample_size: ClassVar[SampleSize | None] = None

    @staticmethod
    def seats_among(possible: range) -> int:
        """How many sit at each of its matches. It suits a game only if that is one of `possible`."""
        return 2

    def field(self, game: Game[Any], roll: Roll, seed: Callable[..., int], locked: bool = True) -> Field:
        seats = self.seats_among(game.seats)
        return Field(
            **asdict(roll if seats > 2 else replace(roll, fillers=())),
            seed=seed,
            seats=seats,
            locked=locked,
            series=game.series,
            lower_is_better=game.lower_is_better,
            case_parameters=game.case_parameters,
        )

    @abstractmethod
    def describe(self, field: Field) -> str:
        """The format's rules and its chain of tie-breaks, in a few sentences for entrants."""

    @abstractmethod
    def match_count(self, field: Field) -> int:
        """How many matches it plays in all, or at the most."""

    @abstractmethod
    def fixtures(self, field: Field, results: Results) -> Iterator[Fixture]:
        """The fixtures that can be played now and have no result. It is asked again once all have one.

        Neighbours in this order should share players, since their bots can then stay running.
        """

    @abstractmethod
    def standings(self, field: Field, results: Results) -> list[Row]:
        """A row for every player, the best first."""

    def seed_of(self, field: Field, fixture: Fixture) -> int:
        return field.seed(fixture.label)

    def shortened(self) -> Self:
        """The same with few matches, for a rehearsal."""
        return self

    def exposure(self, fixture: Fixture) -> Exposure:
        return "ranked"

    def counted(self, field: Field, results: Results, among: Set[int]) -> Iterator[tuple[Fixture, Score]]:
        """The results behind the standings in which at least two of `among` met."""
        present = {*field.players, *field.fillers}
        for fixture, score in results.items():
            if present.issuperset(fixture.players) and sum(map(among.__contains__, fixture.players)) > 1:
                yield fixture, score

    def details(self, field: Field, results: Results) -> Any:
        """What is to be kept with a board besides its rows, as a JSON value."""
        return None

    def settings_of(self, field: Field, fixture: Fixture) -> Mapping[str, Any]:
        """Changes to the game's settings, for this match."""
        return {}

    def noise(self, field: Field, results: Results) -> Noise | None:
        """How the finished standings would vary with other seeds, if that can be told."""
        return None

    def match(
        self, field: Field, fixture: Fixture, blank: Match, programs: Mapping[int, str] | Sequence[str]
    ) -> Match:
        """A fixture's match. `blank` has the game and its settings, and `programs` each player's digest."""
        return replace(
            blank,
            settings={**blank.settings, **self.settings_of(field, fixture)},
            programs=tuple(programs[player] for player in fixture.players),
            seed=self.seed_of(field, fixture),
        )

    def ranked(self, field: Field, results: Results) -> list[Row]:
        """The standings, closed up over those who take no rank."""
        rows = [row for row in self.standings(field, results) if row.player not in field.unranked]
        return [replace(row, rank=rank) for rank, row in enumerate(rows, 1)]
