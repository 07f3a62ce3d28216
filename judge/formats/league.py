"""Everybody plays everybody."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from itertools import chain, combinations, combinations_with_replacement, permutations, product
from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import replace

from games import about
from judge.formats.format import Format
from judge.formats.noise import Noise, of_duels, of_scores
from judge.formats.values import (
    EARLIER_SUBMISSION,
    BaselineRow,
    Column,
    Field,
    Fixture,
    Results,
    Row,
    SampleSize,
    Score,
)

WIN_POINTS = 3
DRAW_POINTS = 1
MAX_LEGS = 1000
_TILE = 10


class League(Format, frozen=True, kw_only=True):
    legs: Annotated[int, Meta(ge=1, le=MAX_LEGS), about("matches per pair, swapping seats")] = 2
    rank_by: Annotated[
        Literal["points", "score"], about('"points" for wins and draws, or "score" for the total score')
    ] = "points"
    same_deals: Annotated[
        bool, about("in a game with secrets, whether a deciding leg and its return have the same cards")
    ] = False

    name = "league"
    options_from_game = ("rank_by", "same_deals")
    can_start_early = True
    sample_size = SampleSize("legs", "leg", MAX_LEGS)

    @property
    def columns(self) -> tuple[Column, ...]:
        return (
            Column("points", "Total score", 2) if self.rank_by == "score" else Column("points", "Points"),
            Column("wins", "Won"),
            Column("draws", "Drawn"),
            Column("losses", "Lost"),
        )

    def describe(self, field: Field) -> str:
        deals = " After the deadline, two legs have the same luck, with the seats swapped."
        return self._ranking_rule(field) + (deals if self.same_deals and self.legs > 1 else "")

    def _ranking_rule(self, field: Field) -> str:
        times = {1: "once", 2: "twice"}.get(self.legs, f"{self.legs} times")
        if self.rank_by == "score":
            best = "lowest" if field.lower_is_better else "highest"
            return (
                f"Every bot plays every other {times}, and the {best} total score wins."
                " On equal totals, the earlier submission ranks higher."
            )
        return (
            f"Every bot plays every other {times}. A win earns {WIN_POINTS} points and a draw {DRAW_POINTS}."
            " On equal points, the earlier submission ranks higher."
        )

    def match_count(self, field: Field) -> int:
        return self.legs * len(field.players) * (len(field.players) - 1) // 2

    def fixtures(self, field: Field, results: Results) -> Iterator[Fixture]:
        # By entrant, so that a resubmission changes neither anyone's seats nor the tiles.
        players = sorted(field.players, key=field.entrants.__getitem__)
        tiles = [players[start : start + _TILE] for start in range(0, len(players), _TILE)]
        legs = [(label, leg % 2) for leg, label in enumerate(self._labels())]
        for rows, columns in combinations_with_replacement(tiles, 2):
            if field.settled.issuperset(rows + columns):
                continue
            pairs = combinations(rows, 2) if rows is columns else product(rows, columns)
            for pair in pairs:
                for label, swapped in legs:
                    if (fixture := Fixture(pair[::-1] if swapped else pair, label)) not in results:
                        yield fixture

    def _labels(self) -> list[str]:
        return [str(leg + 1) for leg in range(self.legs)]

    def counted(self, field: Field, results: Results, among: Set[int]) -> Iterator[tuple[Fixture, Score]]:
        fixtures = (Fixture(pair, label) for pair in permutations(among, 2) for label in self._labels())
        return ((fixture, results[fixture]) for fixture in fixtures if fixture in results)

    def counts(self, field: Field, details: Any) -> Callable[[Fixture], bool]:
        return lambda fixture: int(fixture.label) <= self.legs

    def seed_of(self, field: Field, fixture: Fixture) -> int:
        # A leg and its return share their luck, such as an opening.
        pair = sorted(field.entrants[player] for player in fixture.players)
        return field.seed(*pair, (int(fixture.label) - 1) // 2)

    def fresh_seed(self, field: Field, fixture: Fixture, seed: int) -> int:
        # After the lock no program can change, and a bot keeps nothing from one match to the next.
        # Any other program of either entrant gets other cards.
        if self.same_deals and field.locked:
            return field.seed(seed, *sorted(fixture.players))
        return super().fresh_seed(field, fixture, seed)

    def turn_of(self, field: Field, fixture: Fixture) -> int:
        pair = sorted(field.entrants[player] for player in fixture.players)
        return field.seed("book", *pair) + (int(fixture.label) - 1) // 2

    def title_of(self, label: str) -> str:
        return f"Leg {label}"

    def standings(self, field: Field, results: Results) -> list[Row]:
        tallies = {player: [0, 0, 0] for player in field.players}  # wins, draws, losses
        labels = set(self._labels())
        for fixture, score in results.items():
            first, second = fixture.players
            if first in tallies and second in tallies and fixture.label in labels:
                lead = score.ranks[0] - score.ranks[1]
                tallies[first][1 + lead] += 1
                tallies[second][1 - lead] += 1
        points: dict[int, float] = {
            player: WIN_POINTS * wins + DRAW_POINTS * draws for player, (wins, draws, _) in tallies.items()
        }
        if self.rank_by == "score":
            scores = self._scores(field, results)
            points = {player: math.fsum(chain(*scores[player].values())) for player in field.players}
        order = sorted(field.players, key=lambda player: -self._sign(field) * points[player])
        matches_each = self.legs * (len(order) - 1)
        rows = []
        for index, player in enumerate(order):
            wins, draws, losses = tallies[player]
            pending = matches_each - wins - draws - losses
            is_tied = not pending and index + 1 < len(order) and points[order[index + 1]] == points[player]
            figures: dict[str, float] = {
                "points": points[player],
                "wins": wins,
                "draws": draws,
                "losses": losses,
            }
            rows.append(Row(player, index + 1, figures, pending, EARLIER_SUBMISSION if is_tied else ""))
        return rows

    def _sign(self, field: Field) -> int:
        return -1 if self.rank_by == "score" and field.lower_is_better else 1

    def _scores(self, field: Field, results: Results) -> dict[int, dict[int, list[float]]]:
        """Each player's scores, by opponent. A pair's two lists have its legs in the same order."""
        scores: dict[int, dict[int, list[float]]] = {player: defaultdict(list) for player in field.players}
        labels = set(self._labels())
        for fixture, score in results.items():
            first, second = fixture.players
            if first in scores and second in scores and fixture.label in labels:
                scores[first][second].append(score.scores[0])
                scores[second][first].append(score.scores[1])
        return scores

    def baseline_games(self, field: Field) -> int:
        return self.legs

    def baseline_row(self, field: Field, results: Results, rows: Sequence[Row], baseline: int) -> BaselineRow:
        """A baseline's record.

        A baseline has one more opponent than the players have, so its line is placed by points per match.
        """
        row = Format.baseline_row(self, field, results, rows, baseline)
        figures = dict(row.figures)
        games = figures.pop("games")
        points = WIN_POINTS * figures["wins"] + DRAW_POINTS * figures["draws"]
        if self.rank_by == "score":
            played = (each for each in self.baseline_fixtures(field, baseline) if each in results)
            points = math.fsum(results[each].scores[each.players.index(baseline)] for each in played)
        below = row.below
        matches_each = self.legs * (len(rows) - 1)
        if matches_each:
            leads = (each.figures["points"] * games - points * matches_each for each in rows)
            below = sum(self._sign(field) * lead > 0 for lead in leads)
        return replace(row, below=below, figures={"points": points, **figures})

    def noise(self, field: Field, results: Results) -> Noise | None:
        if self.rank_by == "score":
            scores = self._scores(field, results)
            table = [
                [scores[one][other] or [0] * self.legs for other in field.players] for one in field.players
            ]
            return of_scores(table, self._sign(field))
        places = {player: place for place, player in enumerate(field.players)}
        labels = set(self._labels())
        size = len(places)
        wins = [0] * size**2  # by winner and loser
        for fixture, score in results.items():
            first, second = fixture.players
            first_rank, second_rank = score.ranks
            if first_rank != second_rank and first in places and second in places and fixture.label in labels:
                winner, loser = (first, second) if first_rank < second_rank else (second, first)
                wins[places[winner] * size + places[loser]] += 1
        return of_duels(wins, size, self.legs, WIN_POINTS, DRAW_POINTS)
