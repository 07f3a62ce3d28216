"""What the rounds of a comparison prove so far."""

import math
from collections import Counter
from functools import partial
from typing import Annotated, Literal, TypeAlias

from msgspec import Struct

from games import about
from judge.workbench.betting import ERROR, Gambler, interval

Measure: TypeAlias = Literal["outcome", "score"]
Conclusion: TypeAlias = Literal["better", "worse", "same", "undecided"]


class Finding(Struct, frozen=True, kw_only=True):
    """What a comparison has shown, from the new version's side."""

    verdict: Annotated[Conclusion, about("The new version against the old one.")]
    games: Annotated[int, about("The games that count as evidence.")]
    played: Annotated[int, about("With any that only showed the bots to be deterministic.")]
    deterministic: Annotated[bool, about("The seed changed nothing, so the effect is exact.")]
    effect: Annotated[float, about("The new version's advantage in outcomes, as a share.")]
    low: Annotated[float, about("The lower end of the effect's 95% interval.")]
    high: Annotated[float, about("The upper end of that interval.")]
    margin: Annotated[float, about("An effect within this counts as the same.")]
    ahead: Annotated[int, about("The rounds in which the new version did better.")]
    level: Annotated[int, about("The rounds in which both did as well.")]
    behind: Annotated[int, about("The rounds in which it did worse.")]
    by: Annotated[Measure, about("Which measure gave the verdict.")] = "outcome"
    outcome_verdict: Annotated[
        Conclusion | None, about("The verdict by outcomes. Old comparisons have none.")
    ] = None
    score_verdict: Annotated[
        Conclusion | None, about("The verdict by scores. Old comparisons have none.")
    ] = None
    score_difference: Annotated[float, about("In a game, in the new version's favour.")] = 0.0
    score_low: Annotated[float, about("The lower end of that difference's interval.")] = 0.0
    score_high: Annotated[float, about("The upper end of that interval.")] = 0.0
    score_margin: Annotated[float, about("A difference within this counts as the same.")] = 0.0
    new_faults: Annotated[int, about("The games in which the new version had a fault.")] = 0
    old_faults: Annotated[int, about("The games in which the old version had a fault.")] = 0


class Evidence:
    """The rounds so far.

    While every seating has only ever given one course, repeats prove nothing about strength, so the test is
    held back. They go on just until any variation that is still unseen is too rare to change the verdict.
    Once a seed has made a difference all rounds count, since dropping the common ones would bias the mean.
    """

    def __init__(self, margin: float, seatings: int) -> None:
        self._margin = margin
        self._seatings = seatings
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
    def _mean_of_firsts(self) -> float:
        return math.fsum(value for _, value in self._firsts.values()) / self._seatings

    @property
    def is_exact(self) -> bool:
        if not self._repeats or len(self._firsts) < self._seatings:
            return False
        effect = abs(self._mean_of_firsts)
        return self._repeats >= -math.log(ERROR) * (1 + effect) / max(effect, self._margin)

    @property
    def verdict(self) -> Conclusion:
        return self._verdict(self.is_exact)

    def _verdict(self, is_exact: bool) -> Conclusion:
        if is_exact:
            effect = self._mean_of_firsts
            if abs(effect) < 1e-9:
                return "same"
            return "better" if effect > 0 else "worse"
        if self._repeats:
            return "undecided"
        better, worse, not_much_worse, not_much_better = (each.has_won for each in self._gamblers)
        if better:
            return "better"
        if worse:
            return "worse"
        return "same" if not_much_worse and not_much_better else "undecided"

    def finding(self, is_exact: bool = False, scale: float = 1.0) -> Finding:
        """What the evidence shows.

        With `is_exact`, another measure of the same games has shown them to be deterministic.
        """
        values = Counter(value for _, value in self._firsts.values()) if self._repeats else self._values
        effect = math.fsum(values.elements()) / max(values.total(), 1)
        is_exact = is_exact or self.is_exact
        low, high = (effect, effect) if is_exact else interval(values)
        return Finding(
            verdict=self._verdict(is_exact),
            games=2 * values.total(),
            played=2 * self._values.total(),
            deterministic=is_exact,
            effect=round(scale * effect, 4),
            low=round(scale * low, 4),
            high=round(scale * high, 4),
            margin=scale * self._margin,
            ahead=sum(times for value, times in values.items() if value > 0),
            level=values[0],
            behind=sum(times for value, times in values.items() if value < 0),
        )


class ScoreEvidence:
    """Differences in score, as shares of the widest that is possible. It starts again when that grows."""

    def __init__(self, margin: float, seatings: int) -> None:
        self._new_evidence = partial(Evidence, margin, seatings)
        self._evidence = self._new_evidence()
        self._bound = 0.0
        self._rounds: list[tuple[object, str, float]] = []

    def add(self, seating: object, course: str, gain: float, bound: float) -> None:
        self._rounds.append((seating, course, gain))
        if is_wider := bound > self._bound:
            self._evidence = self._new_evidence()
            self._bound = bound
        for each_seating, each_course, each_gain in self._rounds[0 if is_wider else -1 :]:
            self._evidence.add(each_seating, each_course, each_gain / (self._bound or 1))

    @property
    def verdict(self) -> Conclusion:
        return self._evidence.verdict

    @property
    def is_exact(self) -> bool:
        return self._evidence.is_exact

    def finding(self, is_exact: bool = False) -> Finding:
        return self._evidence.finding(is_exact, self._bound)
