"""A fixed number of games for each bot, ranked by a rating. numpy is imported only once a table is needed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from itertools import count
from typing import Annotated, Self

from msgspec import Meta
from msgspec.structs import replace

from games import about
from judge.formats.format import Format
from judge.formats.noise import Noise
from judge.formats.values import EARLIER_SUBMISSION, Column, Field, Fixture, Results, Row, SampleSize, Score

MAX_GAMES = 10_000

Games = Annotated[int, Meta(ge=1, le=MAX_GAMES)]


class Tables(Format, frozen=True, kw_only=True):
    games: Annotated[Games, about("deciding games for each bot")] = 24
    open_games: Annotated[Games, about("the fewest games for each bot while entries are open")] = 12

    name = "tables"
    figure_tolerance = 0.011  # ratings are rounded to hundredths
    sample_size = SampleSize("games", "game", MAX_GAMES)

    @property
    def columns(self) -> tuple[Column, ...]:
        return (
            Column("points", "Rating"),
            Column("margin", "±", zero_is_unknown=True),  # as for a bot with no rival
            Column("games", "Games"),
            Column("wins", "Won"),
        )

    @staticmethod
    def seats_among(possible: range) -> int:
        return max(possible[-1], 2)

    def describe(self, field: Field) -> str:
        seating = f"at tables of {field.seats}, with house bots in any empty seats"
        return (
            f"Bots play {seating if field.seats > 2 else 'in pairs'}. Once entries lock,"
            f" each plays {self.games} games or one more, with seats rotated and opponents mixed. The rating"
            " is fitted to all finishing orders at once, and ± is its 95% interval. On equal ratings, the"
            " earlier submission ranks higher."
        )

    def shortened(self) -> Self:
        return replace(self, games=min(self.games, 4))

    def match_count(self, field: Field) -> int:
        size = len(field.players)
        return -(-size * self._quota(field) // min(field.seats, size)) if size > (field.seats == 2) else 0

    def _quota(self, field: Field) -> int:
        return self.games if field.locked else self.open_games

    def baseline_games(self, field: Field) -> int:
        return self.games if field.locked else field.seats

    def seed_of(self, field: Field, fixture: Fixture) -> int:
        return field.seed(fixture.label, *(field.entrants[player] for player in fixture.players))

    def title_of(self, label: str) -> str:
        return f"Game {label}"

    def fixtures(self, field: Field, results: Results) -> Iterator[Fixture]:
        wanted = self._schedule(field) if field.locked else self._top_up(field, results)
        return (fixture for fixture in wanted if fixture not in results)

    def _schedule(self, field: Field) -> list[Fixture]:
        from judge.formats.rating.seating import balanced

        seated = [*_by_entrant(field), *field.fillers]
        tables = (
            balanced(len(field.players), field.seats, self.games, field.seed("seating"))
            if self.match_count(field)
            else []
        )
        return [
            Fixture(tuple(seated[each] for each in table), str(number))
            for number, table in enumerate(tables, 1)
        ]

    def _top_up(self, field: Field, results: Results) -> list[Fixture]:
        from judge.formats.rating.seating import Mixer, rotate_seats

        players = _by_entrant(field)
        numbers = {player: number for number, player in enumerate(players)}
        played = [
            [numbers[each] for each in fixture.players if each in numbers]
            for fixture in self._played(field, results)
        ]
        mixer = Mixer(len(players), field.seats, field.seed("seating"), played)
        tables = []
        # A lone newcomer sits at every new table, so a resubmission sets off no game among the others.
        newcomers = [number for number, games in enumerate(mixer.games) if not games]
        while self.match_count(field) and mixer.games.min() < self.open_games:
            table = mixer.next_table(newcomers[0] if len(newcomers) == 1 else None, self.open_games)
            tables.append([*(players[each] for each in table), *field.fillers[: field.seats - len(table)]])
        fixtures: dict[Fixture, None] = {}
        for seats in rotate_seats(tables):
            candidates = (Fixture(seats, str(number)) for number in count(1))
            fixtures[next(each for each in candidates if each not in results and each not in fixtures)] = None
        return list(fixtures)

    def _played(self, field: Field, results: Results) -> list[Fixture]:
        if field.locked:
            return [fixture for fixture in self._schedule(field) if fixture in results]
        present = {*field.players, *field.fillers}
        return [fixture for fixture in results if present.issuperset(fixture.players)]

    def counted(self, field: Field, results: Results, among: Set[int]) -> Iterator[tuple[Fixture, Score]]:
        return ((fixture, results[fixture]) for fixture in self._played(field, results))

    def _orders(self, field: Field, results: Results, players: list[int]) -> list[list[tuple[int, int]]]:
        """Each game's ranks, with players numbered by their place in `players`."""
        numbers = {player: number for number, player in enumerate(players)}
        seatings = (
            zip(each.players, results[each].ranks, strict=True) for each in self._played(field, results)
        )
        return [[(numbers[player], rank) for player, rank in each if player in numbers] for each in seatings]

    def noise(self, field: Field, results: Results) -> Noise:
        from judge.formats.rating.bradley_terry import strengths

        orders = self._orders(field, results, list(field.players))
        games_each = sum(map(len, orders)) // len(field.players)
        return Noise(*strengths(len(field.players), orders), max(games_each, 1))

    def standings(self, field: Field, results: Results) -> list[Row]:
        from judge.formats.rating.bradley_terry import fit

        players = _by_entrant(field)
        ratings = dict(zip(players, fit(len(players), self._orders(field, results, players)), strict=True))
        tallies = defaultdict[int, Counter[str]](Counter)
        for fixture in self._played(field, results):
            ranks = results[fixture].ranks
            for player, rank in zip(fixture.players, ranks, strict=True):
                tallies[player]["games"] += 1
                if rank > 1:
                    tallies[player]["losses"] += 1
                elif ranks.count(1) > 1:
                    tallies[player]["draws"] += 1
                else:
                    tallies[player]["wins"] += 1
        scheduled = (
            Counter(player for fixture in self._schedule(field) for player in fixture.players)
            if field.locked
            else {}
        )
        order = sorted(field.players, key=lambda player: -ratings[player][0])
        rows = []
        for rank, player in enumerate(order, 1):
            rating, margin = ratings[player]
            tally = tallies[player]
            counts = {key: tally[key] for key in ("games", "wins", "draws", "losses")}
            figures = {"points": rating, "margin": margin, **counts, "rating": rating}
            pending = 0
            if self.match_count(field):
                pending = max(scheduled.get(player, self.open_games) - tally["games"], 0)
            is_tied = not pending and rank < len(order) and ratings[order[rank]][0] == rating
            rows.append(Row(player, rank, figures, pending, EARLIER_SUBMISSION if is_tied else ""))
        return rows


def _by_entrant(field: Field) -> list[int]:
    return sorted(field.players, key=field.entrants.__getitem__)
