"""Each bot meets only the baselines, one after another, until one stops it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any, NamedTuple, Self

from msgspec import Meta
from msgspec.structs import replace

from games import Game, about
from judge.formats.format import Format
from judge.formats.values import (
    DRAW,
    EARLIER_SUBMISSION,
    LOSS,
    WIN,
    BaselineRow,
    Column,
    Field,
    Fixture,
    Results,
    Roll,
    Row,
    SampleSize,
    outcome_of,
)

MAX_GAMES = 1000


def usual_baselines(game: Game[Any]) -> list[str]:
    """A game's house bots of known strength, the weakest first. Else all, its sparring partner first."""
    usual = game.usual_house_bots()
    order = game.house_bots_by_strength or [game.sparring_partner, *usual]
    names = [name for name in dict.fromkeys(order) if name in usual]
    return [f"house:{name}" for name in names]


class _Meeting(NamedTuple):
    """One bot's games against one baseline."""

    baseline: int
    record: tuple[int, int, int]  # wins, draws and losses
    lead: float  # the sum of its scores, less the baseline's
    lacking: list[Fixture]

    @property
    def is_won(self) -> bool:
        return not self.lacking and self.record[WIN] > self.record[LOSS]

    @property
    def wins_short(self) -> int:
        """How many more of its games the bot would have had to win."""
        _, draws, losses = self.record
        behind = losses - self.record[WIN] + 1
        turned_losses = min(math.ceil(behind / 2), losses)
        return max(turned_losses + min(max(behind - 2 * turned_losses, 0), draws), 0)


class Gauntlet(Format, frozen=True, kw_only=True):
    games: Annotated[int, Meta(ge=1, le=MAX_GAMES), about("games against each baseline")] = 10

    name = "gauntlet"
    can_start_early = True
    has_head_to_head = False
    needs_baselines = True
    sample_size = SampleSize("games", "game", MAX_GAMES)

    @property
    def columns(self) -> tuple[Column, ...]:
        return (
            Column("points", "Beaten"),
            Column("share", "% against the last", 1),
            Column("lead", "Lead a game", 2),
        )

    @staticmethod
    def seats_among(possible: range) -> int:
        return next((count for count in possible if count > 1), 2)

    def describe(self, field: Field) -> str:
        return (
            f"Each bot plays {self.games} matches against each baseline in turn, and goes on to the next if"
            " it wins more of them than it loses. No other entrant can change its result. Bots rank by the"
            " baselines beaten; then by their share of the matches against the last one that they met, with"
            " half for a draw; then by their lead in score over that one; and then by the earlier submission."
        )

    def shortened(self) -> Self:
        return replace(self, games=min(self.games, 2))

    def match_count(self, field: Field) -> int:
        return self.games * len(field.players) * max(len(field.baselines), 1)

    def fewest_matches(self, field: Field) -> int:
        return self.games * len(field.players)

    def _meeting(self, field: Field, results: Results, player: int, baseline: int) -> _Meeting:
        table = (player, baseline, *field.fillers[: field.seats - 2])
        record = [0, 0, 0]
        leads = []
        lacking = []
        for game in range(self.games):
            turn = game % len(table)
            fixture = Fixture(table[turn:] + table[:turn], str(game + 1))
            if score := results.get(fixture):
                own = fixture.players.index(player)
                other = fixture.players.index(baseline)
                record[outcome_of(score.ranks[own], score.ranks[other])] += 1
                leads.append(score.scores[own] - score.scores[other])
            else:
                lacking.append(fixture)
        lead = -math.fsum(leads) if field.lower_is_better else math.fsum(leads)
        return _Meeting(baseline, (record[WIN], record[DRAW], record[LOSS]), lead, lacking)

    def _way(self, field: Field, results: Results, player: int) -> list[_Meeting]:
        """A bot's meetings, up to the first that it has not won."""
        meetings = []
        for baseline in field.baselines:
            meetings.append(self._meeting(field, results, player, baseline))
            if not meetings[-1].is_won:
                break
        return meetings

    def fixtures(self, field: Field, results: Results) -> Iterator[Fixture]:
        for player in field.players:
            for meeting in self._way(field, results, player):
                yield from meeting.lacking

    def baseline_games(self, field: Field) -> int:
        return self.games

    def baseline_fixtures(self, field: Field, baseline: int) -> list[Fixture]:
        return []

    def seed_of(self, field: Field, fixture: Fixture) -> int:
        """Deciding games have the same luck for everyone. Open ones do not, since their replays are seen."""
        turn = (int(fixture.label) - 1) % field.seats
        player = fixture.players[-turn]
        baseline = fixture.players[(1 - turn) % field.seats]
        whose = () if field.locked else (field.entrants[player],)
        return field.seed(field.entrants[baseline], (int(fixture.label) - 1) // field.seats, *whose)

    def title_of(self, label: str) -> str:
        return f"Game {label}"

    def standings(self, field: Field, results: Results) -> list[Row]:
        rows = []
        for player in field.players:
            way = self._way(field, results, player)
            last = way[-1] if way else _Meeting(0, (0, 0, 0), 0.0, [])
            wins, draws, losses = (sum(each.record[kind] for each in way) for kind in (WIN, DRAW, LOSS))
            figures = {
                "points": sum(each.is_won for each in way),
                "share": 100 * (last.record[WIN] + last.record[DRAW] / 2) / self.games,
                "lead": last.lead / max(sum(last.record), 1),
                "wins": wins,
                "draws": draws,
                "losses": losses,
            }
            rows.append(Row(player, 0, figures, len(last.lacking)))
        rows.sort(key=_merit, reverse=True)
        ranked = []
        for rank, row in enumerate(rows, 1):
            is_tied = not row.pending and rank < len(rows) and _merit(rows[rank]) == _merit(row)
            ranked.append(replace(row, rank=rank, note=EARLIER_SUBMISSION if is_tied else ""))
        return ranked

    def details(self, field: Field, results: Results) -> Any:
        """For each bot with an opponent left: who that is, the record against it, and the wins lacking."""
        ways = {player: self._way(field, results, player) for player in field.players}
        return {
            "next": [
                {
                    "player": player,
                    "baseline": way[-1].baseline,
                    "record": list(way[-1].record),
                    "wins_short": way[-1].wins_short,
                }
                for player, way in ways.items()
                if way and not way[-1].is_won
            ]
        }

    def next_rival(self, details: Any, player: int) -> Mapping[str, Any] | None:
        return next((each for each in details["next"] if each["player"] == player), None)

    def counts(self, field: Field, details: Any) -> Callable[[Fixture], bool]:
        return self.counts_while_open(field, details)

    def counts_while_open(self, roll: Roll, details: Any) -> Callable[[Fixture], bool]:
        """A game counts if its bot has reached that baseline. A change of their order may leave others."""
        places = {baseline: place for place, baseline in enumerate(roll.baselines)}
        stopped_at = {each["player"]: places[each["baseline"]] for each in details["next"]}
        among_the_present = Format.counts_while_open(self, roll, details)

        def counts(fixture: Fixture) -> bool:
            place = max(places.get(player, -1) for player in fixture.players)
            is_reached = all(place <= stopped_at.get(player, place) for player in fixture.players)
            return among_the_present(fixture) and is_reached and int(fixture.label) <= self.games

        return counts

    def baseline_row(self, field: Field, results: Results, rows: Sequence[Row], baseline: int) -> BaselineRow:
        """A baseline's line stands below the bots that have beaten it."""
        records = dict.fromkeys(field.players, (0, 0, 0))
        for player in field.players:
            for meeting in self._way(field, results, player):
                if meeting.baseline == baseline:
                    records[player] = meeting.record
        below = sum(row.figures["points"] > field.baselines.index(baseline) for row in rows)
        return BaselineRow(baseline, below, {}, 0, records)


def _merit(row: Row) -> tuple[float, float, float]:
    return row.figures["points"], row.figures["share"], row.figures["lead"]
