"""Plays matches to their end for a command, on any executor. The server has its scheduler instead."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from time import monotonic
from typing import Any

from msgspec.structs import replace

from games import Game
from judge.formats import Fixture
from judge.matches.books import Book, dealt
from judge.matches.bots.admitting import Bot
from judge.matches.folders.game import FolderGame
from judge.matches.values import AT_HOME, Match, Result
from judge.work.backlog import MAX_MATCHES, Backlog, Costs
from judge.work.executor import Executor, supply_for
from judge.work.tasks import Check, HostFault, Play, Played, TaskResult
from sandbox import SandboxError
from submissions import Source

MAX_ATTEMPTS = 3
_PATIENCE_S = 5

log = logging.getLogger(__name__)


def warn_of_waiting() -> None:
    log.warning(
        "The machine is busy, so a bot had to wait for a core. Only CPU time counted against it,"
        " but a bot that goes by the wall clock was weaker."
    )


class Seating:
    """Bots that are numbered as players, by their place in a list."""

    def __init__(
        self, game: Game[Any], settings: dict[str, Any], bots: Sequence[Bot], book: Book | None = None
    ) -> None:
        self.book = book
        self.blank = Match.of(game, settings)
        self.bots = bots
        self.sources = [bot.source for bot in bots]
        self.programs = [source.digest() for source in self.sources]

    def with_params(self, match: Match, fixture: Fixture) -> Match:
        return match.with_params(self.bots[player].params for player in fixture.players)

    def match(self, fixture: Fixture, seed: int, turn: int | None = None) -> Match:
        """`turn` is for the opening book: see `dealt`."""
        programs = tuple(self.programs[player] for player in fixture.players)
        match = replace(self.blank, programs=programs, seed=seed)
        return self.with_params(dealt(self.book, match, turn), fixture)


class Runner:
    def __init__(self, executor: Executor[list[Fixture]], sources: Sequence[Source], game: Game[Any]) -> None:
        self._sources = {source.digest(): source for source in sources}
        if isinstance(game, FolderGame):
            self._sources[game.digest] = game.rules
        self._executor = executor
        self._costs = Costs(game.is_stateless)
        self._attempts: Counter[Fixture] = Counter()
        self._has_warned = False

    def play(
        self, fixtures: Iterable[Fixture], match_of: Callable[[Fixture], Match]
    ) -> Iterator[tuple[Fixture, Result]]:
        """The results, in the order in which their matches finish."""
        executor = self._executor
        backlog = Backlog(fixtures, self._costs)
        if isinstance(fixtures, Sized):  # a short list would otherwise go to one worker
            self._costs.batch_size = min(math.ceil(len(fixtures) / max(executor.jobs, 1)), MAX_MATCHES)
        batch = backlog.take()
        warn_at = monotonic() + _PATIENCE_S
        while batch or executor.in_flight:
            while batch and executor.has_room():
                task = Play.for_one(AT_HOME, list(map(match_of, batch)))
                supply_for(executor, task, self._sources.__getitem__)
                executor.submit(task, batch)
                batch = backlog.take()
            warn_at = _warn_if_waiting(executor, warn_at)
            for sent, outcome in executor.collect(None):
                if isinstance(outcome, HostFault):
                    self._note_fault(sent, outcome)
                    backlog.retry_alone(sent)
                    continue
                assert isinstance(outcome, Played)
                for fixture, result in zip(sent, outcome.results, strict=True):
                    if result:
                        self._costs.learn(fixture.players, result)
                        if result.starved and not self._has_warned:
                            self._has_warned = True
                            warn_of_waiting()
                        yield fixture, result
                    else:
                        backlog.put_back([fixture])
            batch = batch or backlog.take()

    def _note_fault(self, batch: list[Fixture], fault: HostFault) -> None:
        self._attempts.update(batch if fault.kind == "failed" else ())
        if fault.kind in ("unable", "referee") or self._attempts[batch[0]] >= MAX_ATTEMPTS:
            raise SandboxError(fault.reason)


def run_one(executor: Executor[None], task: Check, sources: Mapping[str, Source]) -> TaskResult:
    """The result of a trial. Like a match, it waits until there is a worker."""
    warn_at = monotonic() + _PATIENCE_S
    while True:
        if not executor.in_flight and executor.has_room(urgent=True):
            supply_for(executor, task, sources.__getitem__)
            executor.submit(task, None, "urgent")
        warn_at = _warn_if_waiting(executor, warn_at)
        for _, outcome in executor.collect(None):
            if not (isinstance(outcome, HostFault) and outcome.kind == "handed back"):
                return outcome


def _warn_if_waiting(executor: Executor[Any], warn_at: float) -> float:
    """Says once why nothing is being played. Returns when to say so next."""
    if executor.jobs or monotonic() <= warn_at:
        return warn_at
    log.warning("Waiting. %s", " ".join(each.text for each in executor.problems))
    return math.inf
