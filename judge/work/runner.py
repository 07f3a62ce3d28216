"""Plays matches to their end for a command, on any executor. The server has its scheduler instead."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from time import monotonic
from typing import Any

from games import Game
from judge.folders.game import FolderGame
from judge.formats import Fixture
from judge.matches.values import Match, Result
from judge.work.backlog import Backlog, Costs
from judge.work.executor import Executor
from judge.work.tasks import HostFault, Play, Played
from sandbox import SandboxError
from submissions import Source

MAX_ATTEMPTS = 3
_PATIENCE_S = 5

log = logging.getLogger(__name__)


class Runner:
    """Players are numbered by their place in `sources`."""

    def __init__(self, executor: Executor[list[Fixture]], sources: Sequence[Source], game: Game[Any]) -> None:
        self.programs = [source.digest() for source in sources]
        self._sources = dict(zip(self.programs, sources, strict=True))
        if isinstance(game, FolderGame):
            self._sources[game.digest] = game.rules
        self._executor, self._costs = executor, Costs(game.is_stateless)
        self._attempts: Counter[Fixture] = Counter()

    def play(
        self, fixtures: Iterable[Fixture], match_of: Callable[[Fixture], Match]
    ) -> Iterator[tuple[Fixture, Result]]:
        """The results, in the order in which their matches finish."""
        executor, backlog = self._executor, Backlog(fixtures, self._costs)
        batch, warn_at = backlog.take(), monotonic() + _PATIENCE_S
        while batch or executor.in_flight:
            while batch and executor.has_room():
                matches = list(map(match_of, batch))
                for program in set().union(*(match.sources for match in matches)):
                    executor.supply(program, self._sources.__getitem__)
                executor.submit(Play(matches), batch)
                batch = backlog.take()
            if not executor.jobs and monotonic() > warn_at:
                log.warning("Waiting. %s", " ".join(each.text for each in executor.problems))
                warn_at = float("inf")
            for sent, outcome in executor.collect(None):
                if isinstance(outcome, HostFault):
                    self._note_fault(sent, outcome)
                    backlog.retry_alone(sent)
                    continue
                assert isinstance(outcome, Played)
                for fixture, result in zip(sent, outcome.results, strict=True):
                    if result:
                        self._costs.learn(fixture.players, result)
                        yield fixture, result
                    else:
                        backlog.put_back([fixture])
            batch = batch or backlog.take()

    def _note_fault(self, batch: list[Fixture], fault: HostFault) -> None:
        self._attempts.update(batch if fault.kind == "failed" else ())
        if fault.kind in ("unable", "referee") or self._attempts[batch[0]] >= MAX_ATTEMPTS:
            raise SandboxError(fault.reason)
