"""The parameters that a search varies, and the ranges of cases that it is split by."""

import math
from collections.abc import Callable, Sequence
from itertools import count, islice, pairwise, product
from typing import Any, NamedTuple

from games import Game
from judge.errors import InputError
from judge.matches.bots.params import check_params, key_of
from judge.text.validation import unknown

MAX_RANGES = 64
_SAMPLED_CASES = 600
_USUAL_PARTS = 3


class Parameter(NamedTuple):
    key: str
    low: float = 0
    high: float = 0
    is_whole: bool = False
    is_logarithmic: bool = False
    choices: tuple[str, ...] = ()

    @property
    def extremes(self) -> tuple[str, ...]:
        """The values that stand for all: a bot that takes these takes any other."""
        return self.choices or tuple(
            str(int(each) if self.is_whole else each) for each in (self.low, self.high)
        )

    def suggest(self, trial: Any) -> str:
        if self.choices:
            return str(trial.suggest_categorical(self.key, self.choices))
        if self.is_whole:
            return str(trial.suggest_int(self.key, int(self.low), int(self.high), log=self.is_logarithmic))
        value = trial.suggest_float(self.key, self.low, self.high, log=self.is_logarithmic)
        # Four digits of the range are plenty, and can be typed.
        unit = value if self.is_logarithmic else self.high - self.low
        return repr(min(max(round(value, 3 - math.floor(math.log10(unit))), self.low), self.high) + 0.0)


def read_parameter(text: str, has_options: bool = False) -> Parameter:
    key, _, values = (part.strip() for part in text.partition("="))
    key = key_of(key, has_options)
    problem = InputError(f"--param takes KEY=LOW:HIGH, KEY=LOW:HIGH:log or KEY=A,B,C, not {text!r:.100}.")
    if "," in values:
        choices = tuple(dict.fromkeys(each.strip() for each in values.split(",")))
        for each in choices:
            check_params({key: each})
        return Parameter(key, choices=choices)
    check_params({key: ""})
    parts = [each.strip() for each in values.split(":")]
    is_logarithmic = parts[2:] == ["log"]
    try:
        low, high = map(float, parts[:2])
    except ValueError:
        raise problem from None
    if len(parts) != (3 if is_logarithmic else 2) or not max(abs(low), abs(high)) < 1e15:
        raise problem
    if not low < high or (is_logarithmic and low <= 0):
        raise InputError(f"--param {key}: LOW must be below HIGH, and above 0 on a logarithmic scale.")
    return Parameter(key, low, high, all(each.lstrip("+-").isdigit() for each in parts[:2]), is_logarithmic)


class CaseRange(NamedTuple):
    """The cases whose parameters are from the first of each pair, and below the second."""

    bounds: dict[str, tuple[float, float]]

    @property
    def title(self) -> str:
        titles = []
        for name, (low, high) in self.bounds.items():
            title = name
            if low > -math.inf:
                title += f" from {low:g}"
            if high < math.inf:
                title += f" below {high:g}"
            titles.append(title)
        return ", ".join(titles)

    def has(self, game: Game[Any], seed: int) -> bool:
        case = game.case_parameters(seed) if game.case_parameters and self.bounds else {}
        return all(low <= case[name] < high for name, (low, high) in self.bounds.items())

    def seeds(self, game: Game[Any], seed_of: Callable[[int], int]) -> Callable[[int], int]:
        """The stream of seeds from `seed_of`, without the cases that are outside this range."""
        stream = (seed for seed in map(seed_of, count()) if self.has(game, seed))
        found: list[int] = []

        def nth(index: int) -> int:
            found.extend(islice(stream, max(index + 1 - len(found), 0)))
            return found[index]

        return nth


def read_ranges(game: Game[Any], given: Sequence[str]) -> list[CaseRange]:
    """Reads the ranges of cases.

    Each `NAME` is cut into thirds, and `NAME=10,20` at those values. Ranges without cases are left out.
    """
    if not given:
        return [CaseRange({})]
    if not game.case_parameters:
        raise InputError(f"The cases of {game.title} have no parameters, so there is nothing for --per.")
    sample = range(1, _SAMPLED_CASES + 1)
    spans = {}
    cases = list(map(game.case_parameters, sample))
    for name, _, typed in (each.partition("=") for each in given):
        if name not in cases[0]:
            raise unknown("case parameter", name, cases[0])
        values = sorted(case[name] for case in cases)
        try:
            cuts = (
                set(map(float, typed.split(",")))
                if typed
                else {values[len(values) * part // _USUAL_PARTS] for part in range(1, _USUAL_PARTS)}
            )
        except ValueError:
            raise InputError(
                f"--per takes NAME, or NAME=10,20 to cut at those values, not {typed!r:.50}."
            ) from None
        spans[name] = list(pairwise([-math.inf, *sorted(filter(math.isfinite, cuts)), math.inf]))
    if math.prod(map(len, spans.values())) > MAX_RANGES:
        raise InputError(f"That makes too many ranges: the limit is {MAX_RANGES}.")
    ranges = (CaseRange(dict(zip(spans, bounds, strict=True))) for bounds in product(*spans.values()))
    return [each for each in ranges if any(each.has(game, seed) for seed in sample)]
