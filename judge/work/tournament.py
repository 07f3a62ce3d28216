"""One format with its field and results, without a server."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from games import Game
from judge.formats import Fixture, Format, Roll, Score
from judge.matches.books import Book
from judge.matches.bots.admitting import Bot, read_bot
from judge.matches.values import Match, Result, derive_seed
from judge.work.executor import Executor
from judge.work.runner import Runner, Seating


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
        self.moves = self.played_moves = 0
        seats = format.seats_in(game)
        empty_seats = max(seats - len(bots), 0) if seats > 2 else 0
        self.fillers = [read_bot(game, f"house:{game.sparring_partner}") for _ in range(empty_seats)]
        self.seating = Seating(game, settings, [*bots, *self.fillers], book)
        self.field = format.field(
            game,
            Roll.of_size(len(bots), empty_seats),
            partial(derive_seed, str(seed).encode(), format.name),
        )

    def match_of(self, fixture: Fixture) -> Match:
        seating = self.seating
        return seating.with_params(
            self.format.match(self.field, fixture, seating.blank, seating.programs, seating.book), fixture
        )

    def record(self, fixture: Fixture, result: Result) -> None:
        self.results[fixture] = Score(result.scores, result.ranks)
        self.moves += result.moves
        self.played_moves += result.played_moves

    def play(self, executor: Executor[list[Fixture]]) -> Iterator[tuple[Fixture, Result]]:
        """Whatever has no result yet, to the format's end."""
        runner = Runner(executor, self.seating.sources, self.game)
        while next(self.format.fixtures(self.field, self.results), None):
            for fixture, result in runner.play(self.format.fixtures(self.field, self.results), self.match_of):
                self.record(fixture, result)
                yield fixture, result
