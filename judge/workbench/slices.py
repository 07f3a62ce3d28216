"""Cuts results into slices: by seat, by a case's parameters, or by a value that a bot has logged."""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from games import load_game
from judge.errors import InputError
from judge.matches.logged_data import Value, read_value
from judge.text.validation import unknown
from judge.text.words import number

SEAT = "seat"
SEED = "seed"
MAX_CHOICES = 50
_MAX_GROUPS = 8  # where nobody has chosen any
_MAX_CHARS = 1000
_NUMBER = r"-?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER})? ?(?:\.\.|–) ?({_NUMBER})?|({_NUMBER}) ?- ?({_NUMBER})")


class PlayedMatch(NamedTuple):
    key: int
    seed: int
    players: tuple[int, ...]
    scores: tuple[float, ...]
    ranks: tuple[int, ...]
    verdicts: tuple[str, ...]
    data: tuple[Mapping[str, Value], ...]  # by seat, of the seats whose logs may be read

    def as_json(self, names: Mapping[int, str]) -> dict[str, Any]:
        seats = [
            {
                "bot": names[player],
                "score": number(score),
                "rank": rank,
                "verdict": verdict,
                "data": dict(data),
            }
            for player, score, rank, verdict, data in zip(
                self.players, self.scores, self.ranks, self.verdicts, self.data, strict=True
            )
        ]
        return {"seed": self.seed, "seats": seats}


class Appearance(NamedTuple):
    """One bot's part in one match, with all that it can be sliced by."""

    match: PlayedMatch
    seat: int  # from 0
    facts: Mapping[str, Value]

    @property
    def player(self) -> int:
        return self.match.players[self.seat]


def appearances_in(
    matches: Sequence[PlayedMatch], cases: Mapping[int, Mapping[str, float]]
) -> list[Appearance]:
    """Each seat of each match. `cases` has the parameters of a one-player game's seeds.

    A bot that did not log a value takes it from another bot on the same seed. So an old version can be sliced
    by a map's size that only a new one logs.
    """
    by_seed: dict[int, dict[str, Value]] = defaultdict(dict)
    for match in matches:
        for data in match.data:
            by_seed[match.seed].update(data)
    found = []
    for match in matches:
        for seat, data in enumerate(match.data):
            place = {SEED: match.seed} if len(match.players) == 1 else {SEAT: seat + 1}
            found.append(
                Appearance(match, seat, by_seed[match.seed] | {**data, **cases.get(match.seed, {}), **place})
            )
    return found


def cases_of(game: str, seeds: Iterable[int]) -> dict[int, dict[str, float]]:
    """The parameters of an installed game's cases, by seed."""
    parameters_of = load_game(game).case_parameters
    return {seed: dict(parameters_of(seed)) for seed in seeds} if parameters_of else {}


def record_of(appearances: Sequence[Appearance]) -> dict[str, int]:
    """Wins, draws and losses. A draw is a first place that is shared."""
    record = Counter[str]()
    for each in appearances:
        ranks = each.match.ranks
        if ranks[each.seat] > 1:
            record["losses"] += 1
        else:
            record["draws" if ranks.count(1) > 1 else "wins"] += 1
    return {key: record[key] for key in ("wins", "draws", "losses")}


def keys_of(appearances: Iterable[Appearance]) -> list[str]:
    return sorted({key for each in appearances for key in each.facts})


class _Span(NamedTuple):
    """One value, or the numbers from `low` to `high`."""

    name: Value
    low: float | None = None
    high: float | None = None

    def holds(self, value: Value | None) -> bool:
        if self.low is None or self.high is None:
            return value == self.name
        return isinstance(value, int | float) and self.low <= value <= self.high


class Slicing(NamedTuple):
    """`KEY`, or `KEY=` and values or ranges with commas between them, such as `size=..10,11-20,21..`."""

    key: str
    spans: list[_Span]

    @staticmethod
    def read(text: str, appearances: Sequence[Appearance]) -> "Slicing":
        key, equals, rest = (part.strip() for part in text.partition("="))
        choices = [each.strip() for each in rest.split(",")] if equals else []
        if len(text) > _MAX_CHARS or len(choices) > MAX_CHOICES:
            raise InputError(f"The limit is {MAX_CHOICES} values or ranges, in {_MAX_CHARS:,} characters.")
        if not all(choices):
            raise InputError(f"{text!r} has an empty value. Write it as size=5, or size=5-10,11-20.")
        if appearances and key != SEAT and key not in (known := keys_of(appearances)):
            raise unknown("key to slice by", key, known)
        return Slicing(key, list(map(_span_of, choices)))

    def value_of(self, appearance: Appearance) -> Value | None:
        return appearance.facts.get(self.key, appearance.seat + 1 if self.key == SEAT else None)


def _span_of(text: str) -> _Span:
    found = _RANGE.fullmatch(text)
    if not found or not any(found.groups()):
        return _Span(read_value(text))
    low = float(found[1] or found[3] or -math.inf)
    high = float(found[2] or found[4] or math.inf)
    if low > high:
        raise InputError(f"The range {text} falls. Write the smaller number first.")
    return _Span(text, low, high)


def where(appearances: Sequence[Appearance], conditions: Iterable[str]) -> list[Appearance]:
    """The appearances that meet all conditions."""
    kept = list(appearances)
    for text in conditions:
        slicing = Slicing.read(text, appearances)
        if not slicing.spans:
            raise InputError(f"A condition is KEY=VALUE or KEY=LOW-HIGH, not {text!r:.50}.")
        kept = [each for each in kept if any(span.holds(slicing.value_of(each)) for span in slicing.spans)]
    return kept


def grouped(appearances: Sequence[Appearance], slicing: Slicing) -> list[tuple[Value, list[Appearance]]]:
    """The appearances with each value or range. Many numbers are cut into a few ranges of like sizes."""
    values = list(map(slicing.value_of, appearances))
    spans = slicing.spans or _usual_spans([each for each in values if each is not None])
    groups = [
        (span.name, [each for each, value in zip(appearances, values, strict=True) if span.holds(value)])
        for span in spans
    ]
    return [(name, members) for name, members in groups if members]


def _usual_spans(values: list[Value]) -> list[_Span]:
    texts = sorted({each for each in values if isinstance(each, str)})
    if len(texts) > MAX_CHOICES:
        raise InputError(
            f"That has {len(texts):,} different texts. Name up to {MAX_CHOICES}, as KEY=ONE,OTHER."
        )
    numbers = sorted(each for each in values if not isinstance(each, str))
    highs = sorted(set(numbers))
    if len(highs) > _MAX_GROUPS:
        highs = sorted(
            {numbers[len(numbers) * part // _MAX_GROUPS - 1] for part in range(1, _MAX_GROUPS + 1)}
        )
    spans = []
    start = 0
    for high in highs:
        low = numbers[start]
        start = bisect_right(numbers, high)
        spans.append(_Span(low) if low == high else _Span(f"{low:g}..{high:g}", low, high))
    return [*spans, *map(_Span, texts)]
