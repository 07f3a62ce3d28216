"""The base of all formats. Whatever differs between them is asked here, and never tested for elsewhere."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from itertools import chain, takewhile
from typing import TYPE_CHECKING, Any, ClassVar, Self

from msgspec import Struct
from msgspec.structs import asdict, replace

from games import Game
from judge.formats.noise import Noise
from judge.formats.scenes import Namer, Scene, place_id, place_scenes
from judge.formats.values import (
    LOSS,
    VERSION,
    WIN,
    BaselineRow,
    Column,
    Exposure,
    Field,
    Fixture,
    Focus,
    Results,
    Roll,
    RosterState,
    Row,
    SampleSize,
    Score,
    outcome_of,
    score_lead,
)
from judge.matches.books import Book, dealt
from judge.matches.values import Match

if TYPE_CHECKING:
    from judge.formats.rating.history import ResultHistory


class Format(Struct, frozen=True, kw_only=True):
    """A way to play a stage. The fields of a subclass are its options in a contest file."""

    name: ClassVar[str]
    has_open_boards: ClassVar[bool] = True  # whether it gives a leaderboard before entries lock
    # Options that say how to rank a game fairly. Where they are left out, the game's own stages give them.
    options_from_game: ClassVar[tuple[str, ...]] = ()
    can_start_early: ClassVar[bool] = False  # whether no player's coming changes the others' matches
    has_head_to_head: ClassVar[bool] = True  # whether its boards have a table of who beat whom
    # Whether results against replaced versions count while entries are open. Such a format is then asked
    # for fixtures as each result comes, and again every hour.
    keeps_history: ClassVar[bool] = False
    needs_baselines: ClassVar[bool] = False
    for_one_seat: ClassVar[str] = ""  # the format that stands in for it in a game that is played alone
    sample_size: ClassVar[SampleSize | None] = None
    figure_tolerance: ClassVar[float] = 1e-9  # how far another machine's arithmetic may move a figure
    start_action: ClassVar[str] = "Start the next stage"  # the desk's button

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()

    @property
    def columns(self) -> tuple[Column, ...]:
        return ()

    @property
    def example_seeds(self) -> range | None:
        """The seeds of the cases that anyone may download. None if the format has no cases."""
        return None

    @property
    def takes_answers(self) -> bool:
        """Whether entrants upload answers to the examples, and no program."""
        return False

    @property
    def bots_in_play(self) -> int:
        """How many of an entrant's latest versions play."""
        return 1

    @staticmethod
    def seats_among(possible: range) -> int:
        """How many sit at each of the format's matches.

        The format suits a game only if that number is in `possible`.
        """
        return 2

    @property
    def chosen_seats(self) -> int:
        """The number of seats that an option asks for, or 0."""
        return 0

    def seats_in(self, game: Game[Any]) -> int:
        """How many sit at each of its matches of a game that it suits."""
        return self.seats_among(game.seats)

    @classmethod
    def usual_options(cls, stages: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """The `options_from_game`, as a game's own stage of this format has them."""
        stage = next((each for each in stages if each.get("format") == cls.name), {})
        return {key: stage[key] for key in cls.options_from_game if key in stage}

    def field(
        self,
        game: Game[Any],
        roll: Roll,
        seed: Callable[..., int],
        locked: bool = True,
        version: int = VERSION,
    ) -> Field:
        seats = self.seats_in(game)
        return Field(
            **asdict(roll if seats > 2 else replace(roll, fillers=())),
            seed=seed,
            seats=seats,
            locked=locked,
            version=version,
            series=game.series,
            lower_is_better=game.lower_is_better,
            case_parameters=game.case_parameters,
            has_hidden_information=game.needs_fresh_seeds,
            has_signed_scores=game.has_signed_scores,
        )

    @abstractmethod
    def describe(self, field: Field) -> str:
        """The format's rules and its chain of tie-breaks, in a few sentences for entrants."""

    @abstractmethod
    def match_count(self, field: Field) -> int:
        """How many matches the format plays in all, or at the most."""

    def fewest_matches(self, field: Field) -> int:
        """How many matches the format plays at the least, worked out without drawing up a schedule."""
        return self.match_count(field)

    @abstractmethod
    def fixtures(self, field: Field, results: Results) -> Iterator[Fixture]:
        """The fixtures that can be played now and have no result. It is asked again once all have one.

        Neighbours in this order should share players, since their bots can then stay running.
        """

    @abstractmethod
    def standings(self, field: Field, results: Results) -> list[Row]:
        """A row for every entrant, the best first."""

    def lacking(self, field: Field, results: Results) -> Iterator[Fixture]:
        """The `fixtures`, and then the baselines' that have no result."""
        further = (each for baseline in field.baselines for each in self.baseline_fixtures(field, baseline))
        return chain(self.fixtures(field, results), (each for each in further if each not in results))

    def baseline_games(self, field: Field) -> int:
        """How often each player meets a baseline."""
        return field.seats

    def baseline_fixtures(self, field: Field, baseline: int) -> list[Fixture]:
        """A baseline's matches. The seats go round, and house bots fill those that are left."""
        fixtures = []
        for player in field.players:
            table = (player, baseline, *field.fillers[: field.seats - 2])
            for game in range(self.baseline_games(field)):
                turn = game % len(table)
                fixtures.append(Fixture(table[turn:] + table[:turn], str(game + 1)))
        return fixtures

    def baseline_row(self, field: Field, results: Results, rows: Sequence[Row], baseline: int) -> BaselineRow:
        """A baseline's record. Its line is below as many rows as there are players who have beaten it."""
        tallies = {player: [0, 0, 0] for player in field.players}
        pending = 0
        for fixture in self.baseline_fixtures(field, baseline):
            if not (score := results.get(fixture)):
                pending += 1
                continue
            ranks = dict(zip(fixture.players, score.ranks, strict=True))
            for player in ranks.keys() & tallies.keys():
                tallies[player][outcome_of(ranks[player], ranks[baseline])] += 1
        records = {player: (wins, draws, losses) for player, (wins, draws, losses) in tallies.items()}
        lost, drawn, won = (sum(record[kind] for record in records.values()) for kind in range(3))
        figures: dict[str, float] = {"games": won + drawn + lost, "wins": won, "draws": drawn, "losses": lost}
        below = sum(records[row.player][WIN] > records[row.player][LOSS] for row in rows)
        return BaselineRow(baseline, below, figures, pending, records)

    def seed_of(self, field: Field, fixture: Fixture) -> int:
        return field.seed(fixture.label)

    def fresh_seed(self, field: Field, fixture: Fixture, seed: int) -> int:
        """A seed for this match alone, in a game with secrets.

        A bot's own cards in one match would tell its owner a rival's in any other on that seed.
        """
        return field.seed(seed, fixture.label, *fixture.players)

    def turn_of(self, field: Field, fixture: Fixture) -> int:
        """A number that picks the fixture's opening from a book.

        A game and its return have the same number, and the next two games of those players have the next.
        """
        return self.seed_of(field, fixture)

    def round_of(self, label: str) -> str:
        """A fixture's round, as numbers with dots between them. Empty if it has none."""
        return label if label.isdecimal() else ""

    def title_of(self, label: str) -> str:
        """A fixture's label in words for people."""
        return label

    def occasion_of(self, label: str) -> str:
        """Where in the stage a match belongs, such as its tie. Empty if its players say it all."""
        return ""

    def shortened(self) -> Self:
        """This format with few matches, for a rehearsal."""
        return self

    def is_history(self, label: str) -> bool:
        """Whether a result belongs to the history that the format keeps."""
        return False

    def exposure(self, label: str) -> Exposure:
        return "ranked"

    def counted(self, field: Field, results: Results, among: Set[int]) -> Iterator[tuple[Fixture, Score]]:
        """The results behind the standings in which at least two of `among` met."""
        present = {*field.players, *field.fillers}
        for fixture, score in results.items():
            if present.issuperset(fixture.players) and sum(map(among.__contains__, fixture.players)) > 1:
                yield fixture, score

    def counts(self, field: Field, details: Any) -> Callable[[Fixture], bool]:
        """A test of whether a match is behind a finished board. A change may have dropped some."""
        return set(self.lacking(field, {})).__contains__

    def counts_while_open(self, roll: Roll, details: Any) -> Callable[[Fixture], bool]:
        """Like `counts`, for a board from before the lock."""
        present = roll.everyone
        return lambda fixture: present.issuperset(fixture.players)

    def details(self, field: Field, results: Results) -> Any:
        """What is to be kept with a board besides its rows, as a JSON value."""
        return None

    def next_rival(self, details: Any, player: int) -> Mapping[str, Any] | None:
        """The `baseline` that a player has to beat next and its `wins_short`, in a format that has such."""
        return None

    def next_matches(self, field: Field, history: "ResultHistory", size: int, goes_on: bool) -> list[Fixture]:
        """For a format that keeps a history, and has no clock: about `size` more matches."""
        return []

    def matches_of(
        self, field: Field, history: "ResultHistory", focus: Focus, size: int, goes_on: bool
    ) -> list[Fixture]:
        """Like `next_matches`, for one player."""
        return []

    def setbacks(self, field: Field, results: Results, player: int) -> list[Fixture]:
        """The matches in which another did better than a player, the worst first."""
        sign = -1 if field.lower_is_better else 1
        found = []
        for fixture, score in results.items():
            if player not in fixture.players:
                continue
            seat = fixture.players.index(player)
            if score.ranks[seat] > 1:
                lead = sign * score_lead(score.scores, seat)
                found.append((-score.ranks[seat], lead, fixture.players, fixture.label))
        return [Fixture(players, label) for _, _, players, label in sorted(found)]

    def settings_of(self, field: Field, fixture: Fixture) -> Mapping[str, Any]:
        """Changes to the game's settings, for this match."""
        return {}

    def own_settings(self, field: Field) -> Set[str]:
        """The game's settings that `settings_of` replaces in every match."""
        return frozenset()

    def noise(self, field: Field, results: Results) -> Noise | None:
        """How the finished standings would vary with other seeds, if that can be told."""
        return None

    def match(
        self,
        field: Field,
        fixture: Fixture,
        blank: Match,
        programs: Mapping[int, str] | Sequence[str],
        book: Book | None = None,
    ) -> Match:
        """A fixture's match. `blank` has the game and its settings, and `programs` each player's digest."""
        seed = self.seed_of(field, fixture)
        if field.has_hidden_information and field.seats > 1:
            seed = self.fresh_seed(field, fixture, seed)
        match = replace(
            blank,
            settings={**blank.settings, **self.settings_of(field, fixture)},
            programs=tuple(programs[player] for player in fixture.players),
            seed=seed,
        )
        return dealt(book, match, self.turn_of(field, fixture)) if book else match

    def ranked(self, field: Field, results: Results) -> list[Row]:
        """Renumbers the standings without disqualified bots. Ranks that were already shown stay."""
        rows = []
        rank = 0
        for row in self.standings(field, results):
            if row.player not in field.unranked:
                rank = max(rank + 1, field.shown_ranks.get(row.player, 0))
                rows.append(replace(row, rank=rank))
        return rows

    def scenes(self, rows: Sequence[Row], details: Any, name: Namer) -> list[Scene]:
        """The show of a finished stage, between the title and the podium."""
        return place_scenes(rows, self.columns, name)

    def is_out(self, roll: Roll, player: int) -> bool:
        """Whether rulings have left a player with no part in the rest of a drawn stage."""
        return player in roll.unranked

    def after_rulings(self, field: Field, state: RosterState) -> Roll:
        """The roll of a drawn stage, given the roster as it is now. It must keep every scene that was seen.

        A disqualified bot leaves the field with its matches. If it is too late for that, all figures stand,
        and only the places that are still hidden close up.
        """
        if not state.seen:
            wanted = replace(field, **asdict(state.entered))
            if state.has_advanced and wanted != field and next(self.lacking(wanted, state.results()), None):
                out = (player for player in field.players if field.entrants[player] in state.disqualified)
                return replace(field.roll, unranked=tuple(out))
            return state.entered
        results = state.results()
        shown = {
            row.player: row.rank for row in self.ranked(field, results) if place_id(row.player) in state.seen
        }
        order = (row.player for row in self.standings(field, results))
        ahead = takewhile(lambda player: player not in shown, order)
        eligible = [player for player in ahead if field.entrants[player] not in state.disqualified]
        # A reinstated player gets a place only if the show has not yet passed a vacant one.
        placed = sorted(eligible, key=field.unranked.__contains__)[: min(shown.values()) - 1]
        ranked = {field.entrants[player] for player in (*shown, *placed)}
        unranked = tuple(player for player in field.players if field.entrants[player] not in ranked)
        if unranked == field.unranked:
            return field.roll
        return replace(field.roll, unranked=unranked, shown_ranks=shown if unranked else {})
