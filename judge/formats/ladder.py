"""A rating that never closes. Each next match is the one that teaches most.

While entries are open, a ladder's results are in a history, with those of replaced versions. Once they
lock, it plays rounds on fresh seeds, each drawn up from the rounds before, so that anyone can check them.

A label is `new.N.K` for a new version's match, `hHOUR.N.K` for one from the daily budget (`more.N.K` without
a clock), and `ROUND.DRAW.K` for a deciding one. N is the number of results there were, DRAW stands for the
field, and K counts the matches that were drawn up together.
"""

import hashlib
import math
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator, Sequence, Set
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self

from msgspec import Meta
from msgspec.structs import replace

from games import Game, about
from judge.formats.format import Format
from judge.formats.noise import Noise
from judge.formats.values import (
    EARLIER_SUBMISSION,
    BaselineRow,
    Column,
    Field,
    Fixture,
    Focus,
    Results,
    Roll,
    RosterState,
    Row,
    SampleSize,
    Score,
)

if TYPE_CHECKING:
    import numpy as np

    from judge.formats.rating.history import ResultHistory, Standing

MAX_GAMES = 1000
MAX_BOTS = 5
STILL_NEW = "New: placed by the low end of its interval"
FAR_AHEAD = "No bot below has won against this one or any above: the true gap may be far larger"

_ONE_GAME_MARGIN = 681  # the ± after one game between equals. It falls with the root of their number
_FIRST_GAMES = 4
_ENOUGH_WITHOUT_EQUALS = 16  # games
_FOREGONE_LEAD = 3.0  # in logits
_NEARLY_RATED = 0.1  # of the usual games. A rated bot may need a few more as its rivals' ratings move
_ROUNDS_TO_DOUBLE = 10  # without a clock, a round adds about a tenth to the results
_GAMES_IN_A_ROUND = 2
_EVEN_ROUNDS = 4  # in which everyone plays alike
_SMALL_FIELD = 50  # a smaller field has the daily budget of one of this size
_MOST_TIMES = 5  # but at most so many times its own number
_MOST_FOR_NOISE = 2000  # players, since their covariance has a cell for every two
_REMEMBERED_ROUNDS = 2000

_rounds: OrderedDict[bytes, list[Fixture]] = OrderedDict()
"""Deciding rounds by a digest of all that they were drawn up from, since they are asked for often."""


class _Played(NamedTuple):
    """A deciding stage as far as it has come."""

    results: list[tuple[Fixture, Score]]
    lacking: list[Fixture]  # of the present round
    rounds_left: int  # after that one


class RatingLadder(Format, frozen=True, kw_only=True):
    margin: Annotated[int, Meta(ge=10, le=500), about("a new version plays until its ± is about this")] = 75
    seats: Annotated[int, Meta(ge=0, le=100), about("at each match, or 0 for the game's usual number")] = 0
    daily_games: Annotated[
        int, Meta(ge=0, le=MAX_GAMES), about("further games a day for each bot, on average")
    ] = 4
    bots: Annotated[int, Meta(ge=1, le=MAX_BOTS), about("how many of an entrant's latest versions play")] = 1
    games: Annotated[int, Meta(ge=1, le=MAX_GAMES), about("deciding games for each bot, on average")] = 38
    top: Annotated[int, Meta(ge=1, le=1000), about("the first places, on which most of those are spent")] = 8

    name = "ladder"
    keeps_history = True
    for_one_seat = "marathon"
    figure_tolerance = 0.011  # ratings are rounded to hundredths
    sample_size = SampleSize("games", "game", MAX_GAMES)

    def __post_init__(self) -> None:
        if self.seats == 1:
            raise ValueError("seats must be at least 2. For bots that play alone, choose a marathon")

    @property
    def columns(self) -> tuple[Column, ...]:
        return (
            Column("points", "Rating"),
            Column("margin", "±", zero_is_unknown=True),
            Column("games", "Games"),
            Column("wins", "Won"),
        )

    @property
    def bots_in_play(self) -> int:
        return self.bots

    @staticmethod
    def seats_among(possible: range) -> int:
        return max(possible[-1], 2)

    def seats_in(self, game: Game[Any]) -> int:
        if self.seats:
            return self.seats
        return game.usual_seats if game.usual_seats > 1 else self.seats_among(game.seats)

    @property
    def chosen_seats(self) -> int:
        return self.seats

    def describe(self, field: Field) -> str:
        several = f" Of an entrant's last {self.bots} versions, the best counts." if self.bots > 1 else ""
        return (
            f"A new version plays bots with near ratings until its ± is about {self.margin}. Until then it is"
            " placed by the low end of that 95% interval. Further games each day go where ranks are least"
            f" sure.{several} The rating is fitted to all results at once, with those against replaced"
            " versions. If entries close, the ladder is decided anew on fresh seeds, with most games for"
            " those who may be near the top. On equal ratings, the earlier submission ranks higher."
        )

    def shortened(self) -> Self:
        return replace(self, games=min(self.games, 4), margin=max(self.margin, 300))

    def seed_of(self, field: Field, fixture: Fixture) -> int:
        return field.seed(fixture.label, *(field.entrants[player] for player in fixture.players))

    def title_of(self, label: str) -> str:
        if not self.is_history(label):
            return f"Game {label}"
        occasion = label.partition(".")[0]
        return f"Round {occasion}" if occasion.isdigit() else "Ladder game"

    def is_history(self, label: str) -> bool:
        return "." in label

    # How many matches

    def _table_size(self, field: Field) -> int:
        """How many of the players sit at a table. House bots take any other seats."""
        size = min(field.seats, len({field.entrants[player] for player in field.players}))
        return size if size > 1 else 0

    def _matches_for(self, field: Field, games_each: int) -> int:
        if not (size := self._table_size(field)):
            return 0
        count = len(field.players)
        if not field.locked:
            count = max(count, min(_SMALL_FIELD, _MOST_TIMES * count))
        return math.ceil(games_each * count / size)

    @property
    def _round_count(self) -> int:
        return math.ceil(self.games / _GAMES_IN_A_ROUND)

    @property
    def _even_games(self) -> float:
        """How many games between equals give the wanted margin."""
        return (_ONE_GAME_MARGIN / self.margin) ** 2

    def match_count(self, field: Field) -> int:
        if field.locked:
            return self._round_count * self._matches_for(field, _GAMES_IN_A_ROUND)
        size = self._table_size(field)
        return math.ceil(self._even_games * len(field.players) / size) if size else 0

    def fixtures(self, field: Field, results: Results) -> Iterator[Fixture]:
        if not self._table_size(field):
            return iter(())
        if field.locked:
            return iter(self._played(field, results).lacking)
        history = self._history(field, results)
        standing = history.standing(field.players, field.struck)
        return iter(
            self._for_new_versions(field, history, standing) or self._for_this_hour(field, history, standing)
        )

    def next_matches(self, field: Field, history: "ResultHistory", size: int, goes_on: bool) -> list[Fixture]:
        """For a ladder with no clock: about `size` matches of new versions or, if it `goes_on`, of any."""
        from judge.formats.rating.matchmaking import where_least_sure

        if not self._table_size(field):
            return []
        standing = history.standing(field.players, field.struck)
        fixtures = self._for_new_versions(field, history, standing, max(size, _FIRST_GAMES))
        if fixtures or not goes_on:
            return fixtures
        count = max(size, int(standing.games.sum()) // _ROUNDS_TO_DOUBLE // field.seats)
        due = where_least_sure(standing, _owners(field), count * self._table_size(field))
        return self._drawn_up(field, standing, due, f"more.{len(history)}", count)

    def matches_of(
        self, field: Field, history: "ResultHistory", focus: Focus, size: int, goes_on: bool
    ) -> list[Fixture]:
        """Unless its rivals are chosen, every other game is against the best other, while in doubt."""
        import numpy as np

        if not self._table_size(field):
            return []
        standing = history.standing(field.players, field.struck)
        own = field.players.index(focus.player)
        count = max(size, _FIRST_GAMES, int(standing.games[own]) // _ROUNDS_TO_DOUBLE)
        if not goes_on:
            count = min(count, int(self._games_to_go(field, standing)[own]))
        rivals: list[int | None] = [field.players.index(each) for each in focus.rivals]
        if not rivals:
            others = (place for place in range(len(field.players)) if place != own)
            best = max(others, key=lambda place: (standing.games[place] > 0, standing.strength[place]))
            lead = abs(standing.strength[best] - standing.strength[own])
            is_in_doubt = standing.games[own] < _ENOUGH_WITHOUT_EQUALS or lead < _FOREGONE_LEAD
            rivals = [best if is_in_doubt else None, None]
        in_turn = [rivals[(int(standing.games[own]) + game) % len(rivals)] for game in range(count)]
        due = np.where(np.arange(len(field.players)) == own, count, 0)
        return self._drawn_up(field, standing, due, f"new.{len(history)}", rivals=in_turn)

    # While entries are open

    def _history(self, field: Field, results: Results) -> "ResultHistory":
        from judge.formats.rating.history import ResultHistory

        if field.locked:
            return ResultHistory(self._played(field, results).results)
        if field.history is not None:
            return field.history
        return ResultHistory(each for each in results.items() if self.is_history(each[0].label))

    def _games_to_go(self, field: Field, standing: "Standing") -> "np.ndarray":
        """About how many games each player still needs: at most twice the usual, and few without equals."""
        import numpy as np

        from judge.formats.rating.matchmaking import FOREGONE, lessons

        for_the_margin = np.ceil(self._even_games - 4 * standing.information)
        for_the_margin = np.maximum(for_the_margin, _GAMES_IN_A_ROUND - standing.games)
        has_equals = lessons(standing, _owners(field)) > FOREGONE
        longest = math.ceil(2 * self._even_games)
        most = np.where(has_equals, longest, min(longest, _ENOUGH_WITHOUT_EQUALS)) - standing.games
        to_go: np.ndarray = np.minimum(for_the_margin, most).clip(0).astype(int)
        return to_go

    def _for_new_versions(
        self, field: Field, history: "ResultHistory", standing: "Standing", fewest: int = _FIRST_GAMES
    ) -> list[Fixture]:
        """A few games for each new version that has none under way, so that the next go by their results."""
        import numpy as np

        busy = {player for fixture in field.unfinished for player in fixture.players}
        is_ready = np.array([player not in busy for player in field.players])
        next_games = np.minimum(self._games_to_go(field, standing), np.maximum(standing.games // 3, fewest))
        due = np.where(is_ready, next_games, 0)
        return self._drawn_up(field, standing, due, f"new.{len(history)}")

    def _for_this_hour(self, field: Field, history: "ResultHistory", standing: "Standing") -> list[Fixture]:
        """What is left of this hour's part of the daily budget. New versions go first."""
        from judge.formats.rating.matchmaking import where_least_sure

        if field.hour is None or field.unfinished:
            return []
        daily = self._matches_for(field, self.daily_games)
        hour_of_day = field.hour % 24
        allowed = daily * (hour_of_day + 1) // 24 - daily * hour_of_day // 24
        left = allowed - history.occasions[f"h{field.hour}"]
        if left <= 0:
            return []
        due = where_least_sure(standing, _owners(field), left * self._table_size(field))
        return self._drawn_up(field, standing, due, f"h{field.hour}.{len(history)}", left)

    def _drawn_up(
        self,
        field: Field,
        standing: "Standing",
        due: "np.ndarray",
        label: str,
        most: int | None = None,
        rivals: Sequence[int | None] = (),
    ) -> list[Fixture]:
        from judge.formats.rating.matchmaking import tables_for
        from judge.formats.rating.seating import rotate_seats

        size = self._table_size(field)
        tables = tables_for(due, standing, _owners(field), size, field.seed("pairing", label), most, rivals)
        fillers = field.fillers[: field.seats - size]
        seated = rotate_seats([[*(field.players[each] for each in table), *fillers] for table in tables])
        return [Fixture(players, f"{label}.{number}") for number, players in enumerate(seated, 1)]

    def counts_while_open(self, roll: Roll, details: Any) -> Callable[[Fixture], bool]:
        among_the_present = Format.counts_while_open(self, roll, details)
        struck = set(roll.struck)
        return lambda fixture: (
            struck.isdisjoint(fixture.players)
            if self.is_history(fixture.label)
            else among_the_present(fixture)
        )

    # Once they lock

    def _draw(self, field: Field) -> str:
        """A name for all that the rounds depend on but their results, since a field may be drawn again."""
        owners = _owners(field)
        return f"{field.seed('draw', field.players, owners, field.fillers, field.seats, self.top):x}"

    def _played(self, field: Field, results: Results) -> _Played:
        played: list[tuple[Fixture, Score]] = []
        basis = hashlib.sha256(self._draw(field).encode())
        for number in range(1, self._round_count + 1 if self._table_size(field) else 0):
            key = basis.digest()
            fixtures = _rounds.pop(key, None) or self._round(field, number, played)
            _rounds[key] = fixtures
            while len(_rounds) > _REMEMBERED_ROUNDS:
                _rounds.popitem(last=False)
            scores = [(fixture, results[fixture]) for fixture in fixtures if fixture in results]
            played += scores
            if len(scores) < len(fixtures):
                return _Played(
                    played, [each for each in fixtures if each not in results], self._round_count - number
                )
            basis.update(bytes(rank for _, score in scores for rank in score.ranks))
        return _Played(played, [], 0)

    def _round(self, field: Field, number: int, played: list[tuple[Fixture, Score]]) -> list[Fixture]:
        import numpy as np

        from judge.formats.rating.history import ResultHistory
        from judge.formats.rating.matchmaking import where_least_sure

        standing = ResultHistory(played).standing(field.players, is_exact=True)
        matches = self._matches_for(field, _GAMES_IN_A_ROUND)
        seats = matches * self._table_size(field)
        if number <= _EVEN_ROUNDS:
            due = np.full(len(field.players), math.ceil(seats / len(field.players)))
        else:
            due = where_least_sure(standing, _owners(field), seats, self.top)
        return self._drawn_up(field, standing, due, f"{number}.{self._draw(field)}", matches)

    def counts(self, field: Field, details: Any) -> Callable[[Fixture], bool]:
        """A disqualified bot's matches are among them, since later rounds were drawn up from them."""
        draw = self._draw(field)
        rounds = tuple(f"{number}.{draw}." for number in range(1, self._round_count + 1))
        return lambda fixture: fixture.label.startswith(rounds)

    def noise(self, field: Field, results: Results) -> Noise | None:
        from judge.formats.rating.bradley_terry import covariance_of

        if not field.locked or len(field.players) > _MOST_FOR_NOISE:
            return None
        history = self._history(field, results)
        standing = history.standing(field.players, field.struck, is_exact=True)
        pairs = history.pairs_among(field.players, field.struck)
        return Noise(standing.strength, covariance_of(pairs, standing.strength, standing.prior), self.games)

    def after_rulings(self, field: Field, state: RosterState) -> Roll:
        """A disqualified bot's matches stop counting, but the rounds stay as they were drawn up.

        Otherwise one ruling would give everyone else new opponents and new luck.
        """
        entered = state.entered
        if state.seen or not set(entered.players) <= set(field.players):
            return Format.after_rulings(self, field, state)
        out = tuple(player for player in field.players if player not in entered.players)
        entrants = {player: field.entrants[player] for player in field.players} | entered.entrants
        return replace(field.roll, entrants=entrants, baselines=entered.baselines, unranked=out, struck=out)

    # The board

    def counted(self, field: Field, results: Results, among: Set[int]) -> Iterator[tuple[Fixture, Score]]:
        """The results among some players, with only their ranks."""
        for players, ranks in self._history(field, results).meetings(among, field.struck):
            yield Fixture(tuple(players), ""), Score((), tuple(ranks))

    def standings(self, field: Field, results: Results) -> list[Row]:
        """A row for each entrant, with its best bot."""
        return _ranked_by_entrant(field, self._rows(field, results))

    def details(self, field: Field, results: Results) -> Any:
        """If an entrant has several bots, the figures of them all, in whole numbers."""
        if self.bots == 1:
            return None
        rows = self._rows(field, results)
        keys = ("rating", "margin", "games")
        return {
            "bots": [{"player": row.player} | {key: round(row.figures[key]) for key in keys} for row in rows]
        }

    def _rows(self, field: Field, results: Results) -> list[Row]:
        from judge.formats.rating.bradley_terry import as_margin, as_rating

        standing = self._history(field, results).standing(field.players, field.struck, is_exact=field.locked)
        pending = self._pending(field, results, standing)
        variances = standing.variances.tolist()
        notes = self._notes(field, standing, pending)
        rows = []
        for place, (player, strength, record) in enumerate(
            zip(field.players, standing.strength.tolist(), standing.records.tolist(), strict=True)
        ):
            margin = as_margin(variances[place])
            rating = as_rating(strength)
            wins, draws, losses = record
            counts = {"games": wins + draws + losses, "wins": wins, "draws": draws, "losses": losses}
            figures = {"points": rating, "margin": margin, **counts, "rating": rating}
            rows.append(Row(player, 0, figures, pending[place], notes[place]))
        return rows

    def _notes(self, field: Field, standing: "Standing", pending: list[int]) -> list[str]:
        """Marks the new versions and, of the others, the last above each break in the scale."""
        most_pending = math.inf if field.locked else self._even_games * _NEARLY_RATED
        notes = [STILL_NEW if count > most_pending else "" for count in pending]
        groups = standing.groups.tolist()
        games = standing.games.tolist()
        rated = [place for place in standing.strength.argsort().tolist() if games[place] and not notes[place]]
        for lower, higher in pairwise(rated):
            if groups[lower] != groups[higher]:
                notes[higher] = FAR_AHEAD
        return notes

    def _pending(self, field: Field, results: Results, standing: "Standing") -> list[int]:
        if not self._table_size(field):
            return [0] * len(field.players)
        if not field.locked:
            return list(self._games_to_go(field, standing).tolist())
        played = self._played(field, results)
        this_round = Counter(player for fixture in played.lacking for player in fixture.players)
        seats = self._matches_for(field, _GAMES_IN_A_ROUND) * self._table_size(field)
        later = played.rounds_left * seats // len(field.players)
        return [this_round[player] + later for player in field.players]

    def baseline_games(self, field: Field) -> int:
        return self.games if field.locked else field.seats

    def baseline_row(self, field: Field, results: Results, rows: Sequence[Row], baseline: int) -> BaselineRow:
        """A baseline's record against the bots that are on the board."""
        on_the_board = replace(field, players=tuple(row.player for row in rows))
        return Format.baseline_row(self, on_the_board, results, rows, baseline)


def _owners(field: Field) -> list[int]:
    return [field.entrants[player] for player in field.players]


def _merit(row: Row) -> float:
    return row.figures["rating"] - (row.figures["margin"] if row.note == STILL_NEW else 0)


def _ranked_by_entrant(field: Field, rows: list[Row]) -> list[Row]:
    """Each entrant's best row, with its rank. It counts the pending matches of all the entrant's bots."""
    best: dict[int, Row] = {}
    pending = Counter[int]()
    struck = set(field.struck)
    for row in sorted(rows, key=lambda row: (row.player in struck, -_merit(row))):
        best.setdefault(field.entrants[row.player], row)
        pending[field.entrants[row.player]] += row.pending
    order = list(best.values())
    ranked = []
    for rank, (entrant, row) in enumerate(best.items(), 1):
        is_tied = not row.pending and rank < len(order) and _merit(order[rank]) == _merit(row)
        ranked.append(
            replace(
                row, rank=rank, pending=pending[entrant], note=EARLIER_SUBMISSION if is_tied else row.note
            )
        )
    return ranked
