"""Cuts a stream of fixtures into batches that each take a few seconds."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from statistics import median_low

from judge.formats import Fixture
from judge.matches.arena import WARM_BOTS
from judge.matches.values import Result

BATCH_S = 5.0
MAX_MATCHES = 200
_MAX_DEFERRED = 10_000


class Costs:
    """The seconds that each player takes for a match, as measured so far."""

    def __init__(self, style: str) -> None:
        self._guess_s = 0.01 if style == "function" else 1.0
        self._seconds: dict[int, float] = {}

    def learn(self, players: Sequence[int], result: Result) -> None:
        for player, report in zip(players, result.seats, strict=True):
            self._seconds[player] = 0.7 * self._seconds.get(player, report.wall_s) + 0.3 * report.wall_s

    def is_unusually_slow(self, fixture: Fixture) -> bool:
        """Whether a match is slow beside the matches of most other players."""
        seconds = self.of(fixture)
        return seconds > BATCH_S and seconds > 10 * len(fixture.players) * median_low(
            self._seconds.values() or [seconds]
        )

    def of(self, fixture: Fixture) -> float:
        return sum(self._seconds.get(player, self._guess_s) for player in fixture.players)


class Backlog:
    """Slow matches wait until the quick ones are out, so that one slow bot holds up nobody else."""

    def __init__(self, fixtures: Iterable[Fixture], costs: Costs) -> None:
        self._stream = iter(fixtures)
        self._costs = costs
        self._next: deque[Fixture] = deque()
        self._slow: deque[Fixture] = deque()
        self._alone: deque[Fixture] = deque()

    def put_back(self, fixtures: Iterable[Fixture]) -> None:
        """Takes back matches that there was no time for."""
        self._slow.extend(fixtures)

    def retry_alone(self, fixtures: Iterable[Fixture]) -> None:
        """Takes back a failed batch, so that the match which caused it cannot take the others down again."""
        self._alone.extend(fixtures)

    def take(self) -> list[Fixture]:
        """The next batch, which is empty if nothing is left."""
        batch = self._fill(self._quick(), self._next) or self._fill(_draining(self._slow), self._slow)
        return batch or ([self._alone.popleft()] if self._alone else [])

    def _quick(self) -> Iterator[Fixture]:
        yield from _draining(self._next)
        for fixture in self._stream:
            if self._costs.of(fixture) <= BATCH_S or len(self._slow) >= _MAX_DEFERRED:
                yield fixture
            else:
                self._slow.append(fixture)

    def _fill(self, fixtures: Iterator[Fixture], leftover: deque[Fixture]) -> list[Fixture]:
        batch: list[Fixture] = []
        players: set[int] = set()
        seconds = 0.0
        for fixture in fixtures:
            seconds += self._costs.of(fixture)
            players.update(fixture.players)
            if batch and (seconds > BATCH_S or len(players) > WARM_BOTS or len(batch) == MAX_MATCHES):
                leftover.appendleft(fixture)
                break
            batch.append(fixture)
        return batch


def _draining(queue: deque[Fixture]) -> Iterator[Fixture]:
    while queue:
        yield queue.popleft()
