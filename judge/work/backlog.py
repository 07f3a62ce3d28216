"""Cuts a stream of fixtures into batches that each take a few seconds."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from statistics import median_low

from judge.formats import Fixture
from judge.matches.seats.warm_bots import BATCH_BOTS
from judge.matches.values import Result

BATCH_S = 5.0
MAX_MATCHES = 200
_MAX_DEFERRED = 10_000


class Costs:
    """The seconds that each player takes for a match, as measured so far."""

    def __init__(self, is_stateless: bool) -> None:
        self._guess_s = 0.01 if is_stateless else 1.0
        self._seconds: dict[int, float] = {}
        self._measured: set[int] = set()
        self._too_long: set[Fixture] = set()
        self.batch_size = MAX_MATCHES  # fewer if that many referees do not fit in memory
        self.overhead_s = 0.0  # of a match: the referee, and starting its bots

    def expect(self, player: int, seconds: float | None) -> None:
        """Takes an estimate until the player has played. A small one says little, since trials run slowly."""
        self._seconds.setdefault(player, seconds if seconds and seconds > BATCH_S / 5 else self._guess_s)

    def learn(self, players: Sequence[int], result: Result) -> None:
        for player, report in zip(players, result.seats, strict=True):
            before = self._seconds[player] if player in self._measured else report.wall_s
            self._seconds[player] = 0.7 * before + 0.3 * report.wall_s
            self._measured.add(player)

    def learn_batch(
        self, fixtures: Sequence[Fixture], results: Sequence[Result | None], took_s: float
    ) -> None:
        if not any(results):
            self._too_long.update(fixtures)
        elif all(results):
            thinking_s = sum(seat.wall_s for each in results if each for seat in each.seats)
            self.overhead_s += 0.3 * (max(took_s - thinking_s, 0) / len(results) - self.overhead_s)

    def halve_batch(self, fixtures: Sequence[Fixture]) -> None:
        self.batch_size = min(self.batch_size, len(fixtures) // 2)

    def is_quick(self, fixture: Fixture) -> bool:
        return self.of(fixture.players) <= BATCH_S and not (self._too_long and fixture in self._too_long)

    def is_unusually_slow(self, players: Sequence[int]) -> bool:
        """Whether these players' match is slow beside those of most others."""
        seconds = self.of(players)
        return seconds > BATCH_S and seconds > 10 * len(players) * median_low(
            self._seconds.values() or [seconds]
        )

    def of(self, players: Sequence[int]) -> float:
        return sum(self._seconds.get(player, self._guess_s) for player in players)

    @property
    def is_measured(self) -> bool:
        return bool(self._measured) or any(seconds != self._guess_s for seconds in self._seconds.values())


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
        for fixture in fixtures:
            (self._next if self._costs.is_quick(fixture) else self._slow).append(fixture)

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
            if self._costs.is_quick(fixture) or len(self._slow) >= _MAX_DEFERRED:
                yield fixture
            else:
                self._slow.append(fixture)

    def _fill(self, fixtures: Iterator[Fixture], leftover: deque[Fixture]) -> list[Fixture]:
        batch: list[Fixture] = []
        players: set[int] = set()
        seconds = 0.0
        for fixture in fixtures:
            seconds += self._costs.of(fixture.players)
            players.update(fixture.players)
            if batch and (
                seconds > BATCH_S or len(players) > BATCH_BOTS or len(batch) >= self._costs.batch_size
            ):
                leftover.appendleft(fixture)
                break
            batch.append(fixture)
        return batch


def _draining(queue: deque[Fixture]) -> Iterator[Fixture]:
    while queue:
        yield queue.popleft()
