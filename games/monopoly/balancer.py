"""Looks for the smallest change that makes a board fair.

It works on the logarithms of the changes, whose absolute values sum to the distance. Each step simulates the
board and a cloud of boards around it, fits a linear model of every seat's and land's rate, and moves to the
best point of that model within a radius that shrinks. The cloud smooths over the jumps that whole numbers
cause. There are several valleys, so it scouts from a few starts first.

Effort is counted in games, so a seed gives the same answer on any machine.
"""

import json
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from games.monopoly import parameters
from games.monopoly.board import LANDS, SEATS, Scenario
from games.monopoly.simulator import Totals, as_lists, from_lists, simulate
from games.monopoly.summary import FAIR, Spreads, Summary, summarize

_CASH_FACTORS = (1, 1.7, 2.5)  # of the starts
_SCOUTING_RADII = (0.5, 0.4, 0.3, 0.2)
_RADII = (0.2, 0.15, 0.1, 0.1)
_FINISHING_STEPS = 10
STEPS = 1 + len(_CASH_FACTORS) * len(_SCOUTING_RADII) + len(_RADII) + _FINISHING_STEPS
_CLOUD = 100
_CLOUD_GAMES = 2000
_CENTRE_GAMES = 40_000
_FINISHING_GAMES = 300_000
_CONFIRMING_GAMES = 1_000_000
_USUAL_ROUNDS = 120  # longer games get fewer of them, so that the search always ends in about the same time
_PARTS = (slice(0, SEATS), slice(SEATS, SEATS + LANDS), slice(SEATS + LANDS, None))
_MAX_CHANGE = 4.0


class Adjustment(Struct, frozen=True):
    changes: dict[str, float]  # from the step before
    distance: float
    spreads: Spreads


class Balance(Struct, frozen=True):
    balanced: bool
    spreads: Spreads  # on fresh games
    limits: Spreads
    distance: float
    board: Scenario
    before: Summary
    after: Summary
    steps: list[Adjustment]


def _rates(totals: Totals) -> Any:
    return np.concatenate([totals.wins[:SEATS], totals.lands[0], totals.lands[1]]) / totals.wins.sum()


class Checkpoints:
    """The results of a search's costly steps, by which a search that was paused catches up at once."""

    def __init__(self, results: list[Any], must_pause: Callable[[], bool] = lambda: False) -> None:
        self.results = results
        self._must_pause = must_pause
        self._read = 0
        self._has_written = False

    def next_result(self, work_out: Callable[[], Any]) -> Any:
        if self._read == len(self.results):
            if self._has_written and self._must_pause():
                raise Paused
            self.results.append(work_out())
            self._has_written = True
        self._read += 1
        return self.results[self._read - 1]


class Paused(Exception):
    pass


class _Search:
    def __init__(
        self,
        board: Scenario,
        limits: Spreads,
        locked: Collection[str],
        seed: int,
        jobs: int | None,
        effort: float,
        checkpoints: Checkpoints,
    ) -> None:
        self._checkpoints = checkpoints
        values = parameters.values_of(board)
        self.board = board
        self.limits = np.array(msgspec.structs.astuple(limits))
        self.names = [name for name in parameters.BALANCED if name not in locked and values[name]]
        self.start = np.array([values[name] for name in self.names], float)
        self.grain = np.array([0.001 if name in parameters.RATES else 1 for name in self.names])
        self._ceiling = np.array([100 if name in parameters.RATES else 10**6 for name in self.names])
        self._chance = np.random.default_rng(seed % 2**63)
        self._jobs = jobs
        self._effort = effort
        self._rounds = float(board.rules.max_rounds)
        self._counted = np.ones(SEATS + 2 * LANDS, bool)
        self._counted[:SEATS] = [not player.status for player in board.players]
        self.measure(self.start, _CLOUD_GAMES)

    def _step(self, work_out: Callable[[], Any]) -> Any:
        """A costly step's result as JSON, with the search left as that step leaves it."""

        def with_state() -> list[Any]:
            return [work_out(), json.dumps(self._chance.bit_generator.state), self._rounds]

        result, chance, self._rounds = self._checkpoints.next_result(with_state)
        self._chance.bit_generator.state = json.loads(chance)
        return result

    def measure(self, values: Any, usual_games: int) -> Totals:
        return from_lists(self._step(lambda: as_lists(self._simulate([values], usual_games)[0])))

    def slopes(self, values: Any, width: float, care: int = 1) -> Any:
        return np.array(self._step(lambda: self._fit_slopes(values, width, care).tolist()))

    def best_near(self, *arguments: Any) -> Any:
        return np.array(self._step(lambda: self._evolve(*arguments).tolist()))

    def games(self, usual: int) -> int:
        return max(int(usual * self._effort * min(_USUAL_ROUNDS / self._rounds, 1)), 20)

    def rounded(self, logs: Any) -> Any:
        values = np.round(np.round(self.start * np.exp(logs) / self.grain) * self.grain, 3)
        return np.where(np.abs(logs) < 1e-9, self.start, np.clip(values, self.grain, self._ceiling))

    def logs(self, values: Any) -> Any:
        return np.log(values / self.start)

    def board_at(self, values: Any) -> Scenario:
        typed = (
            float(value) if name in parameters.RATES else int(value)
            for name, value in zip(self.names, values, strict=True)
        )
        return parameters.changed(self.board, dict(zip(self.names, typed, strict=True)))

    def _simulate(self, points: list[Any], usual_games: int) -> list[Totals]:
        """The boards' totals, always on dice that have not been used before."""
        seed = int(self._chance.integers(2**62))
        found = simulate(list(map(self.board_at, points)), self.games(usual_games), seed, self._jobs)
        self._rounds = max(float(np.mean([each.rounds[0] / each.wins.sum() for each in found])), 1)
        return found

    def richer(self, factor: float) -> Any:
        """More cash, and prices drawn towards their median by as much."""
        is_money = np.isin(self.names, parameters.MONEY)
        is_price = np.isin(self.names, parameters.PRICES)
        median = np.median([land.price for land in self.board.lands])
        return self.rounded(
            np.log(factor) * is_money + np.log(median / self.start) * is_price * (1 - factor**-0.7)
        )

    def _fit_slopes(self, values: Any, width: float, care: int) -> Any:
        nudges = self._chance.normal(0, width, (_CLOUD // 2, len(values)))
        cloud = [self.rounded(self.logs(values) + nudge) for nudge in (*nudges, *-nudges)]
        inputs = np.column_stack([np.array(list(map(self.logs, cloud))), np.ones(_CLOUD)])
        outputs = np.array(list(map(_rates, self._simulate(cloud, care * _CLOUD_GAMES))))
        return np.linalg.lstsq(inputs, outputs, rcond=None)[0][:-1]

    def margins(self, games: int, errors: float) -> Any:
        """The limits, less so many standard errors of a spread that is measured on that many games."""
        return np.maximum(
            self.limits - errors * np.sqrt(np.array([0.5, self.limits[1], 0.4]) / games), self.limits / 2
        )

    def excess(self, rates: Any, limits: Any) -> Any:
        """How far each row of rates is from fair: by how many limits its pairs differ too much."""
        total = 0
        for part, limit in zip(_PARTS, limits, strict=True):
            own = rates[..., part][..., self._counted[part]]
            gaps = np.maximum(own[..., :, None] - own[..., None, :] - limit, 0) / limit
            total = total + np.sqrt((gaps**2).sum(axis=(-1, -2)))
        return total

    def _evolve(self, values: Any, rates: Any, slopes: Any, radius: float, limits: Any, weight: float) -> Any:
        """The model's best board nearby. An evolution strategy, as the cost has corners and whole numbers."""
        centre = self.logs(values)
        low, high = np.maximum(centre - radius, -_MAX_CHANGE), np.minimum(centre + radius, _MAX_CHANGE)
        best = values
        for generation in range(200):
            is_moved = self._chance.random((100, len(values))) < 3 / len(values)
            sizes = radius * 10 ** self._chance.uniform(-1.5, 0, (100, 1))
            logs = self.logs(best) + is_moved * sizes * self._chance.normal(size=is_moved.shape)
            logs[is_moved & (self._chance.random(is_moved.shape) < 0.1)] = 0
            logs[0] = self.logs(best)
            points = self.rounded(np.clip(logs, low, high))
            logs = self.logs(points)
            # The weight rises slowly, so that the search can slide along the edge of what is fair.
            pressure = weight * min(0.2 + generation / 150, 1)
            distances = np.abs(logs).sum(axis=1)
            excesses = self.excess(rates + (logs - centre) @ slopes, limits)
            best = points[np.argmin(distances + pressure * excesses)]
        return best


class _Candidate(NamedTuple):
    excess: float  # how far from fair
    distance: float  # how far from the board that was given
    values: Any


def balance(
    board: Scenario,
    limits: Spreads = FAIR,
    locked: Collection[str] = (),
    seed: int = 1,
    jobs: int | None = None,
    effort: float = 1.0,
    on_step: Callable[[Adjustment], None] = lambda step: None,
    checkpoints: Checkpoints | None = None,
) -> Balance:
    search = _Search(board, limits, locked, seed, jobs, effort, checkpoints or Checkpoints([]))
    steps: list[Adjustment] = []
    tried: list[_Candidate] = []

    def visit(values: Any, games: int) -> Any:
        totals = search.measure(values, games)
        earlier = tried[-1].values if tried else values
        changes = {
            name: float(new)
            for name, old, new in zip(search.names, earlier, values, strict=True)
            if new != old
        }
        distance = float(np.abs(search.logs(values)).sum())
        excess = float(search.excess(_rates(totals), search.margins(search.games(games), 1.5)))
        tried.append(_Candidate(excess, distance, values))
        steps.append(Adjustment(changes, distance, summarize(board, totals).spreads))
        on_step(steps[-1])
        return totals

    values = search.start
    totals = visit(values, _FINISHING_GAMES)
    before = summarize(board, totals)
    if tried[0].excess and search.names:
        aim = search.margins(search.games(_FINISHING_GAMES), 2.5)
        scouted = []
        for factor in _CASH_FACTORS:
            values = search.richer(factor)
            totals = search.measure(values, _CENTRE_GAMES)
            for radius in _SCOUTING_RADII:
                values = search.best_near(
                    values, _rates(totals), search.slopes(values, radius / 3), radius, aim, 3
                )
                totals = visit(values, _CENTRE_GAMES)
            cost = tried[-1].distance + 0.3 * float(search.excess(_rates(totals), search.limits))
            scouted.append((cost, values, totals))
        _, values, totals = min(scouted, key=lambda each: each[0])
        slopes = None
        for radius in _RADII:
            fresh = search.slopes(values, 0.06, care=3)
            slopes = fresh if slopes is None else (slopes + fresh) / 2
            values = search.best_near(values, _rates(totals), slopes, radius, aim, 3)
            totals = visit(values, 3 * _CENTRE_GAMES)
        for step in range(_FINISHING_STEPS):
            values = search.best_near(
                values, _rates(totals), slopes, 0.06 if step < 5 else 0.04, aim, 4 + step
            )
            totals = visit(values, _FINISHING_GAMES)

    # The luckiest of many tries looks fairer than it is, so only fresh games can confirm one.
    confirmed = []
    for _, distance, values in sorted(tried, key=lambda each: (each.excess, each.distance))[:3]:
        totals = search.measure(values, _CONFIRMING_GAMES)
        excess = float(search.excess(_rates(totals), search.margins(search.games(_CONFIRMING_GAMES), 1)))
        confirmed.append((excess, distance, values, summarize(board, totals)))
        if not excess:
            break
    _, distance, values, after = min(confirmed, key=lambda each: each[:2])
    is_fair = (
        all(np.array(msgspec.structs.astuple(after.spreads)) <= search.limits)
        and 2 * after.unfinished < after.games
    )
    return Balance(is_fair, after.spreads, limits, distance, search.board_at(values), before, after, steps)
