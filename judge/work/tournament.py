"""One format with its field and results, without a server."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from games import Game
from judge.errors import InputError
from judge.formats import Fixture, Format, Roll, Score
from judge.formats.gauntlet import usual_baselines
from judge.matches.books import Book
from judge.matches.bots.admitting import Bot, read_bot
from judge.matches.logged_data import Value
from judge.matches.values import Match, Result, derive_seed
from judge.work.executor import Executor
from judge.work.runner import Runner, Seating


class SeatRemarks(NamedTuple):
    verdict: str
    data: dict[str, Value]  # what its bot logged


def _with_baselines(game: Game[Any], bots: Sequence[Bot]) -> list[Bot]:
    """The house bots among the bots are the baselines. If there are none, the game's usual ones are added."""
    if all(bot.is_house_bot for bot in bots):
        raise InputError("In this format house bots are the baselines, so name a bot of your own too.")
    if any(bot.is_house_bot for bot in bots):
        return list(bots)
    if not game.usual_house_bots():
        raise InputError(f"In this format house bots are the baselines, and {game.title} has none.")
    return [*bots, *(read_bot(game, each) for each in usual_baselines(game))]


class Tournament:
    """Players are numbered by their place in `bots`, which is also the order of submission."""

    def __init__(
        self,
        game: Game[Any],
        settings: dict[str, Any],
        bots: Sequence[Bot],
        format: Format,
        seed: int,
        book: Book | None = None,
    ) -> None:
        self.game = game
        self.format = format
        self.seed = seed
        self.results: dict[Fixture, Score] = {}
        self._remarks: dict[Fixture, list[SeatRemarks]] = {}  # only where there are any
        self.moves = 0
        self.played_moves = 0
        baselines: tuple[int, ...] = ()
        if format.needs_baselines:
            bots = _with_baselines(game, bots)
            baselines = tuple(place for place, bot in enumerate(bots) if bot.is_house_bot)
        seats = format.seats_in(game)
        at_a_table = 2 if baselines else len(bots)
        empty_seats = max(seats - at_a_table, 0) if seats > 2 else 0
        self.fillers = [read_bot(game, f"house:{game.sparring_partner}") for _ in range(empty_seats)]
        self.seating = Seating(game, settings, [*bots, *self.fillers], book)
        roll = Roll.of_size(len(bots), empty_seats)
        ranked = tuple(player for player in roll.players if player not in baselines)
        self.field = format.field(
            game,
            replace(roll, players=ranked, seeding=ranked, baselines=baselines),
            partial(derive_seed, str(seed).encode(), format.name),
        )

    def match_of(self, fixture: Fixture) -> Match:
        seating = self.seating
        return seating.with_params(
            self.format.match(self.field, fixture, seating.blank, seating.programs, seating.book), fixture
        )

    def record(self, fixture: Fixture, result: Result) -> None:
        self.results[fixture] = Score(result.scores, result.ranks)
        if any(seat.data or seat.faults for seat in result.seats):
            self._remarks[fixture] = [SeatRemarks(seat.verdict, seat.data) for seat in result.seats]
        self.moves += result.moves
        self.played_moves += result.played_moves

    def remarks_on(self, fixture: Fixture) -> list[SeatRemarks]:
        return self._remarks.get(fixture) or [SeatRemarks("ok", {}) for _ in fixture.players]

    def play(self, executor: Executor[list[Fixture]]) -> Iterator[tuple[Fixture, Result]]:
        """Whatever has no result yet, to the format's end."""
        runner = Runner(executor, self.seating.sources, self.game)
        while next(self.format.fixtures(self.field, self.results), None):
            for fixture, result in runner.play(self.format.fixtures(self.field, self.results), self.match_of):
                self.record(fixture, result)
                yield fixture, result
