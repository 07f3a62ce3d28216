"""Is the new version better than the old?

They play rounds of two games on one seed. Head to head, they swap seats between the two. Against a field,
or alone, the old version takes the new one's very seat. A round's value is from -1 to 1, and the *effect*
is its mean: how much more often the new version finishes ahead, or how much more of the best score it gets.

A round also has a difference in score. That has no bound of its own, so its test takes the widest that the
scores seen so far allow.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count, cycle, islice, takewhile
from typing import cast, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.errors import InputError
from judge.formats import Fixture
from judge.formats.values import compare, score_lead
from judge.matches.replays import unpack
from judge.matches.values import Result
from judge.workbench.evidence import Evidence, Finding, Measure, ScoreEvidence

NEW = 0
OLD = 1
OTHERS = 2
"""Players' numbers. The field starts at OTHERS. Without one, that is the house bot in any empty seats."""


class GameResult(Struct, frozen=True, array_like=True):
    scores: tuple[float, ...]
    ranks: tuple[int, ...]
    course: str  # equal for games that went the same way, whatever their seeds
    faulted: tuple[bool, ...] = ()  # by seat

    @staticmethod
    def of(result: Result) -> "GameResult":
        replay = unpack(result.replay)
        course = hashlib.sha256(msgspec.json.encode((replay.moves, replay.faults, replay.scores)))
        return GameResult(
            result.scores,
            result.ranks,
            course.hexdigest()[:12],
            tuple(bool(seat.faults) for seat in result.seats),
        )


@dataclass(frozen=True)
class Comparison:
    seats: int
    field_size: int  # 0 for head to head
    seed: Callable[..., int]
    max_games: int
    lower_is_better: bool = False
    chosen_margin: float | None = None
    is_one_program: bool = False
    by: Measure = "outcome"
    has_signed_scores: bool = False
    stops_early: bool = True

    @property
    def margin(self) -> float:
        """The difference below which two versions count as the same.

        Scores differ far less than results do: 0.1 is winning 55 games to 45.
        """
        return (self.by == "outcome" and self.chosen_margin) or (0.02 if self.seats == 1 else 0.1)

    @cached_property
    def _seatings(self) -> list[tuple[int, ...]]:
        """The seatings of a round's first game."""
        if self.field_size:
            field = range(OTHERS, OTHERS + self.field_size)
            rests = [
                tuple(islice(cycle(field), start, start + self.seats - 1)) for start in range(len(field))
            ]
        else:
            fillers = (OLD, *[OTHERS] * self.seats)
            rests = [fillers[: self.seats - 1]]
        seatings = [(NEW, *rest) for rest in rests]
        rotations = (each[shift:] + each[:shift] for each in seatings for shift in range(self.seats))
        return [(NEW, OLD)] if rests == [(OLD,)] else list(dict.fromkeys(rotations))

    def fixture(self, game: int) -> Fixture:
        # By lot and not in turn, since the test needs rounds that are independent and alike.
        seating = self._seatings[self.seed("seating", game // 2) % len(self._seatings)]
        swapped = tuple({NEW: OLD, OLD: NEW}.get(player, player) for player in seating)
        return Fixture(swapped if game % 2 else seating, str(game))

    def seed_of(self, fixture: Fixture) -> int:
        return self.seed("round", int(fixture.label) // 2)

    def turn_of(self, fixture: Fixture) -> int:
        """As a format's `turn_of`."""
        return self.seed("book", 0) + int(fixture.label) // 2

    def unplayed(self, played: Mapping[int, GameResult]) -> Iterator[Fixture]:
        return (self.fixture(game) for game in range(self.max_games // 2 * 2) if game not in played)

    def finding(self, played: Mapping[int, GameResult]) -> Finding:
        """What the games so far show.

        Rounds count in their own order, so neither their speed nor the number of workers matters.
        """
        seatings = len(self._seatings)
        faults: Counter[int] = Counter()
        outcomes = Evidence(self.margin, seatings)
        scores = ScoreEvidence((self.by == "score" and self.chosen_margin) or 0.02, seatings)
        deciding = scores if self.by == "score" else outcomes
        for first, seating, games in self.rounds(played):
            course = games[0].course + games[1].course
            outcomes.add(seating, course, self._value(seating, *games))
            scores.add(seating, course, *self._score_gain(seating, *games))
            for game, each in enumerate(games, first):
                faults.update(compress(self.fixture(game).players, each.faulted))
            if self.is_one_program or (self.stops_early and deciding.verdict != "undecided"):
                break
        found = outcomes.finding(deciding.is_exact)
        is_exact = deciding.is_exact
        score = scores.finding(is_exact)
        if self.is_one_program and found.played:
            found, score = (replace(each, verdict="same", effect=0, low=0, high=0) for each in (found, score))
        return replace(
            found,
            verdict=score.verdict if self.by == "score" else found.verdict,
            by=self.by,
            outcome_verdict=found.verdict,
            score_verdict=score.verdict,
            score_difference=score.effect,
            score_low=score.low,
            score_high=score.high,
            score_margin=score.margin,
            new_faults=faults[NEW],
            old_faults=faults[OLD],
        )

    def rounds(
        self, played: Mapping[int, GameResult]
    ) -> Iterator[tuple[int, tuple[int, ...], tuple[GameResult, GameResult]]]:
        """The rounds up to the first unfinished one.

        Each has its first game, its seating, and both results.
        """
        for first in takewhile(lambda each: each in played and each + 1 in played, count(0, 2)):
            yield first, self.fixture(first).players, (played[first], played[first + 1])

    def shortfall(
        self, seating: tuple[int, ...], first: GameResult, second: GameResult
    ) -> tuple[float, float]:
        """How much worse the new version did in a round: by outcome, and then by score."""
        return -self._value(seating, first, second), -self._score_gain(seating, first, second)[0]

    def _score_gain(
        self, seating: tuple[int, ...], first: GameResult, second: GameResult
    ) -> tuple[float, float]:
        """The difference in the new version's favour, and the most that such scores allow.

        Against a field it is of their leads over the others, since 6-0 is better than 6-5.
        """
        seat = seating.index(NEW)
        sign = -1 if self.lower_is_better else 1
        both = (*first.scores, *second.scores, 0)
        spread = max(both) - min(both)
        if self.seats == 1:
            new = first.scores[0]
            old = second.scores[0]
            if min(new, old) < 0 and not self.has_signed_scores:
                # An invalid answer loses all that the other got.
                return _validity_gain(new, old) * max(both), spread
            return sign * (new - old), spread
        if OLD in seating:
            other = seating.index(OLD)
            leads = first.scores[seat] - first.scores[other] + second.scores[other] - second.scores[seat]
            return sign * leads / 2, spread
        return sign * (score_lead(first.scores, seat) - score_lead(second.scores, seat)), 2 * spread

    def _value(self, seating: tuple[int, ...], first: GameResult, second: GameResult) -> float:
        seat = seating.index(NEW)
        if self.seats == 1:
            return _relative_gain(
                first.scores[0], second.scores[0], self.lower_is_better, self.has_signed_scores
            )
        if OLD in seating:
            other = seating.index(OLD)
            return (_lead(first, seat, other) + _lead(second, other, seat)) / 2
        gains = (_lead(first, seat, other) - _lead(second, seat, other) for other in range(self.seats))
        return sum(gains) / 2 / (self.seats - 1)


def read_measure(text: str) -> Measure:
    if text not in get_args(Measure):
        raise InputError(f'A comparison is decided by "outcome" or by "score", not by {text!r:.50}.')
    return cast(Measure, text)


def _lead(game: GameResult, seat: int, other: int) -> int:
    """1 if `seat` finished ahead of `other`, -1 if behind, and 0 if level."""
    return compare(game.ranks[other], game.ranks[seat])


def _validity_gain(new: float, old: float) -> int:
    """1 if only the new answer is valid, -1 if only the old one is. An invalid answer scores below 0."""
    if new >= 0 > old:
        return 1
    return -1 if old >= 0 > new else 0


def _relative_gain(new: float, old: float, lower_is_better: bool, is_signed: bool) -> float:
    """The difference of two scores' shares of the better score, as a marathon counts those."""
    if min(new, old) < 0 and not is_signed:
        return _validity_gain(new, old)
    if new == old:
        return 0.0
    gain = old - new if lower_is_better else new - old
    return gain / (max(new, old, 0) - min(new, old, 0))
