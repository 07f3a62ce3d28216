"""Plays one format to its end, without a server."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from games import Game
from judge.bots import house_bot
from judge.formats import Field, Fixture, Format, Score, traits_of
from judge.matches.values import Match, Result, derive_seed
from judge.work.backlog import Backlog, Costs
from judge.work.local import LocalExecutor
from judge.work.tasks import HostFault, Play, Played
from judge.work.worker import Setup
from sandbox import SandboxError
from submissions import Source

MAX_ATTEMPTS = 3


class Tournament:
    """Players are numbered by their place in `sources`, which is also the order of submission."""

    def __init__(
        self, game: Game[Any], settings: dict[str, Any], sources: Sequence[Source], format: Format, seed: int
    ) -> None:
        self.game = game
        self.format = format
        self.results: dict[Fixture, Score] = {}
        self.moves = 0
        self._settings = settings
        empty_seats = max(game.seats[-1] - len(sources), 0) if game.seats[-1] > 2 else 0
        self._sources = [*sources, *[house_bot(game, game.sparring_partner)] * empty_seats]
        players = tuple(range(len(sources)))
        self.field = Field(
            players=players,
            entrants={player: player for player in range(len(self._sources))},
            seeding=players,
            seed=partial(derive_seed, str(seed).encode(), format.name),
            **traits_of(game),
            fillers=tuple(range(len(sources), len(self._sources))),
        )

    def play(self, setup: Setup, jobs: int | None, on_result: Callable[[Fixture, Result], None]) -> None:
        programs = list(map(setup.workshop().keep, self._sources))
        costs = Costs(self.game.style)
        attempts: Counter[Fixture] = Counter()
        with LocalExecutor[list[Fixture]](setup, jobs) as executor:
            while next(self.format.fixtures(self.field, self.results), None):
                backlog = Backlog(self.format.fixtures(self.field, self.results), costs)
                while self._feed(executor, backlog, programs):
                    for batch, outcome in executor.collect(None):
                        if isinstance(outcome, HostFault):
                            attempts.update(batch)
                            if attempts[batch[0]] >= MAX_ATTEMPTS:
                                raise SandboxError(outcome.reason)
                            backlog.retry_alone(batch)
                            continue
                        assert isinstance(outcome, Played)
                        for fixture, result in zip(batch, outcome.results, strict=True):
                            if result:
                                self.results[fixture] = Score(result.scores, result.ranks)
                                self.moves += result.moves
                                costs.learn(fixture.players, result)
                                on_result(fixture, result)
                            else:
                                backlog.put_back([fixture])

    def _feed(self, executor: LocalExecutor[list[Fixture]], backlog: Backlog, programs: list[str]) -> bool:
        while executor.has_room() and (batch := backlog.take()):
            executor.submit(Play([self._match(fixture, programs) for fixture in batch]), batch)
        return bool(executor.in_flight)

    def _match(self, fixture: Fixture, programs: list[str]) -> Match:
        return Match(
            self.game.name,
            self.game.rules_version,
            {**self._settings, **self.format.settings_of(self.field, fixture)},
            tuple(programs[player] for player in fixture.players),
            self.format.seed_of(self.field, fixture),
        )
