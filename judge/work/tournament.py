"""One format with its field and results, without a server."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from games import Game
from judge.formats import Fixture, Format, Roll, Score
from judge.matches.bots import house_bot
from judge.matches.values import Match, Result, derive_seed
from judge.work.executor import Executor
from judge.work.runner import Runner
from submissions import Source


class Tournament:
    """Players are numbered by their place in `sources`, which is also the order of submission."""

    def __init__(
        self, game: Game[Any], settings: dict[str, Any], sources: Sequence[Source], format: Format, seed: int
    ) -> None:
        self.game, self.format, self.seed = game, format, seed
        self.results: dict[Fixture, Score] = {}
        self.moves = self.played_moves = 0
        self._settings = settings
        seats = format.seats_among(game.seats)
        empty_seats = max(seats - len(sources), 0) if seats > 2 else 0
        self._sources = [*sources, *[house_bot(game, game.sparring_partner)] * empty_seats]
        self.field = format.field(
            game,
            Roll.of_size(len(sources), empty_seats),
            partial(derive_seed, str(seed).encode(), format.name),
        )

    def record(self, fixture: Fixture, result: Result) -> None:
        self.results[fixture] = Score(result.scores, result.ranks)
        self.moves += result.moves
        self.played_moves += result.played_moves

    def play(self, executor: Executor[list[Fixture]]) -> Iterator[tuple[Fixture, Result]]:
        """Whatever has no result yet, to the format's end."""
        runner = Runner(executor, self._sources, self.game)
        blank = Match.of(self.game, self._settings)
        match_of = partial(self.format.match, self.field, blank=blank, programs=runner.programs)
        while next(self.format.fixtures(self.field, self.results), None):
            for fixture, result in runner.play(self.format.fixtures(self.field, self.results), match_of):
                self.record(fixture, result)
                yield fixture, result
