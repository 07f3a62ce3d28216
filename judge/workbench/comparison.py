"""Is the new version better than the old?

They play rounds of two games on one seed. Head to head, they swap seats between the two. Against a field,
or alone, the old version takes the new one's very seat. A round's value is from -1 to 1, and the *effect*
is its mean: how much more often the new version finishes ahead, or how much more of the best score it gets.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count, cycle, islice
from typing import Literal, TypeAlias

import msgspec
from msgspec import Struct

from judge.formats import Fixture
from judge.matches.replays import unpack
from judge.matches.values import Result
from judge.text.words import plural
from judge.workbench.betting import ERROR, Gambler, interval

NEW, OLD, OTHERS = 0, 1, 2
"""Players' numbers. The field starts at OTHERS. Without one, that is the house bot in any empty seats."""

Conclusion: TypeAlias = Literal["better", "worse", "same", "undecided"]


class GameResult(Struct, frozen=True, array_like=True):
    scores: tuple[float, ...]
    ranks: tuple[int, ...]
    course: str  # the same for games that went the same way, whatever their seeds

    @staticmethod
    def of(result: Result) -> "GameResult":
        replay = unpack(result.replay)
        course = hashlib.sha256(msgspec.json.encode((replay.moves, replay.faults, replay.scores)))
        return GameResult(result.scores, result.ranks, course.hexdigest()[:12])


class Finding(Struct, frozen=True, kw_only=True):
    verdict: Conclusion
    games: int  # that count as evidence
    played: int  # with any that only showed the bots to be deterministic
    deterministic: bool  # the seed changed nothing, so the effect is exact for these opponents
    effect: float
    low: float  # the ends of its 95% interval
    high: float
    margin: float  # an effect within this counts as the same
    ahead: int  # rounds in which the new version did better, as well, and worse
    level: int
    behind: int


@dataclass(frozen=True)
class Comparison:
    seats: int
    field_size: int  # 0 for head to head
    seed: Callable[..., int]
    max_games: int
    lower_is_better: bool = False
    chosen_margin: float | None = None
    is_one_program: bool = False

    @property
    def margin(self) -> float:
        """Scores differ far less than results do: 0.1 is winning 55 games to 45."""
        return self.chosen_margin or (0.02 if self.seats == 1 else 0.1)

    @cached_property
    def _seatings(self) -> list[tuple[int, ...]]:
        """The seatings of a round's first game."""
        if self.field_size:
            field = range(OTHERS, OTHERS + self.field_size)
            rests = [
                tuple(islice(cycle(field), start, start + self.seats - 1)) for start in range(len(field))
            ]
        else:
            rests = [(OLD, *[OTHERS] * self.seats)[: self.seats - 1]]
        rotations = (
            (NEW, *rest)[shift:] + (NEW, *rest)[:shift] for rest in rests for shift in range(self.seats)
        )
        return [(NEW, OLD)] if rests == [(OLD,)] else list(dict.fromkeys(rotations))

    def fixture(self, game: int) -> Fixture:
        # By lot and not in turn, since the test needs rounds that are independent and alike.
        seating = self._seatings[self.seed("seating", game // 2) % len(self._seatings)]
        swapped = tuple({NEW: OLD, OLD: NEW}.get(player, player) for player in seating)
        return Fixture(swapped if game % 2 else seating, str(game))

    def seed_of(self, fixture: Fixture) -> int:
        return self.seed("round", int(fixture.label) // 2)

    def unplayed(self, played: Mapping[int, GameResult]) -> Iterator[Fixture]:
        return (self.fixture(game) for game in range(self.max_games // 2 * 2) if game not in played)

    def finding(self, played: Mapping[int, GameResult]) -> Finding:
        """Rounds count in their own order, so neither their speed nor the number of workers matters."""
        evidence = Evidence(self.margin, len(self._seatings))
        for first in count(0, 2):
            if evidence.verdict != "undecided" or first not in played or first + 1 not in played:
                break
            seating, games = self.fixture(first).players, (played[first], played[first + 1])
            evidence.add(seating, games[0].course + games[1].course, self._value(seating, *games))
            if self.is_one_program:
                return msgspec.structs.replace(evidence.finding(), verdict="same", effect=0, low=0, high=0)
        return evidence.finding()

    def _value(self, seating: tuple[int, ...], first: GameResult, second: GameResult) -> float:
        seat = seating.index(NEW)
        if self.seats == 1:
            return _relative_gain(first.scores[0], second.scores[0], self.lower_is_better)
        if OLD in seating:
            other = seating.index(OLD)
            return (_lead(first, seat, other) + _lead(second, other, seat)) / 2
        gains = (_lead(first, seat, other) - _lead(second, seat, other) for other in range(self.seats))
        return sum(gains) / 2 / (self.seats - 1)


def _lead(game: GameResult, seat: int, other: int) -> int:
    return (game.ranks[seat] < game.ranks[other]) - (game.ranks[seat] > game.ranks[other])


def _relative_gain(new: float, old: float, lower_is_better: bool) -> float:
    """The difference of their shares of the better score, as a marathon counts those."""
    if new < 0 or old < 0:
        return (new >= 0) - (old >= 0)
    return 0.0 if new == old else (old - new if lower_is_better else new - old) / max(new, old)


class Evidence:
    """The rounds so far.

    While every seating has only ever given one course, repeats prove nothing about strength, so the test is
    held back. They go on just until any variation that is still unseen is too rare to change the verdict.
    Once a seed has made a difference all rounds count, since dropping the common ones would bias the mean.
    """

    def __init__(self, margin: float, seatings: int) -> None:
        self._margin, self._seatings = margin, seatings
        self._values: Counter[float] = Counter()
        self._firsts: dict[object, tuple[str, float]] = {}
        self._has_varied = False
        self._gamblers = Gambler(0, 1), Gambler(0, -1), Gambler(-margin, 1), Gambler(margin, -1)

    def add(self, seating: object, course: str, value: float) -> None:
        self._has_varied |= self._firsts.setdefault(seating, (course, value))[0] != course
        self._values[value] += 1
        for gambler in self._gamblers:
            gambler.see(value)

    @property
    def _repeats(self) -> int:
        return 0 if self._has_varied else self._values.total() - len(self._firsts)

    @property
    def _exact_effect(self) -> float | None:
        if not self._repeats or len(self._firsts) < self._seatings:
            return None
        effect = math.fsum(value for _, value in self._firsts.values()) / self._seatings
        enough = -math.log(ERROR) * (1 + abs(effect)) / max(abs(effect), self._margin)
        return effect if self._repeats >= enough else None

    @property
    def verdict(self) -> Conclusion:
        if (effect := self._exact_effect) is not None:
            return "same" if abs(effect) < 1e-9 else "better" if effect > 0 else "worse"
        if self._repeats:
            return "undecided"
        better, worse, not_much_worse, not_much_better = (each.has_won for each in self._gamblers)
        is_same = not_much_worse and not_much_better
        return "better" if better else "worse" if worse else "same" if is_same else "undecided"

    def finding(self) -> Finding:
        values = Counter(value for _, value in self._firsts.values()) if self._repeats else self._values
        effect = math.fsum(values.elements()) / max(values.total(), 1)
        is_exact = self._exact_effect is not None
        low, high = (effect, effect) if is_exact else interval(values)
        return Finding(
            verdict=self.verdict,
            games=2 * values.total(),
            played=2 * self._values.total(),
            deterministic=is_exact,
            effect=round(effect, 4),
            low=round(low, 4),
            high=round(high, 4),
            margin=self._margin,
            ahead=sum(times for value, times in values.items() if value > 0),
            level=values[0],
            behind=sum(times for value, times in values.items() if value < 0),
        )


def in_words(finding: Finding, new: str, old: str, seats: int, has_field: bool) -> list[str]:
    """The verdict, and then its grounds."""
    verdict = {
        "better": f"{new} is better than {old}.",
        "worse": f"{new} is worse than {old}.",
        "same": f"{new} and {old} are equally good, to within {finding.margin:.0%}.",
        "undecided": f"It is too close to tell whether {new} is better than {old}.",
    }[finding.verdict]
    if seats == 1:
        measure = "of the better score, per case"
    else:
        measure = "of opponents beaten" if has_field else "in games ahead less games behind"
    effect = f"The effect is {finding.effect:+.1%} {measure}"
    if finding.deterministic:
        advice = (
            "" if has_field else " That says little about other opponents, so compare against a field too."
        )
        grounds = f"Every seed gave the same games, so only {finding.games} of the {finding.played} count."
        return [verdict, f"{effect}, exactly.", grounds + advice]
    return [
        verdict,
        f"{effect}, with a 95% interval from {finding.low:+.1%} to {finding.high:+.1%}.",
        f"Of {plural(finding.ahead + finding.level + finding.behind, 'seed')}"
        f" ({plural(finding.games, 'game')}), {new} was"
        f" ahead on {finding.ahead:,}, level on {finding.level:,} and behind on {finding.behind:,}.",
    ]
