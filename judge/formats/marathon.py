"""Everyone solves the same cases alone, and is measured against the best on each, or by total score."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from games import about
from judge.formats.format import Format
from judge.formats.noise import Noise, of_cases
from judge.formats.values import (
    EARLIER_SUBMISSION,
    BaselineRow,
    Column,
    Exposure,
    Field,
    Fixture,
    Results,
    Row,
    SampleSize,
    compare,
)

MAX_CASES = 10_000
_EXAMPLE = "Example"
_MAX_GROUPS = 7

Cases = Annotated[int, Meta(ge=1, le=MAX_CASES)]


class Marathon(Format, frozen=True, kw_only=True):
    examples: Annotated[int, Meta(ge=0, le=1000), about("open cases, on the seeds from first_seed on")] = 10
    first_seed: Annotated[int, Meta(ge=0, le=10**6), about("the seed of the first example")] = 1
    provisional: Annotated[Cases, about("hidden cases behind the leaderboard")] = 100
    system: Annotated[Cases, about("other hidden cases, which decide after the deadline")] = 500
    output_only: Annotated[bool, about("entrants upload answers to the examples, and no program")] = False
    rank_by: Annotated[
        Literal["relative", "score"],
        about('"relative" for the share of the best score on each case, or "score" for the total score'),
    ] = "relative"

    name = "marathon"
    options_from_game = ("first_seed", "rank_by")
    can_start_early = True
    has_head_to_head = False
    sample_size = SampleSize("system", "case", MAX_CASES)

    @property
    def columns(self) -> tuple[Column, ...]:
        lacking = "Unanswered" if self.output_only else "Invalid"
        score = Column("score", "Total score", None) if self.is_by_total else Column("score", "Score", 3)
        return score, Column("bests", "Bests"), Column("invalid", lacking)

    @property
    def is_by_total(self) -> bool:
        return self.rank_by == "score"

    @property
    def example_seeds(self) -> range:
        return range(self.first_seed, self.first_seed + self.examples)

    @property
    def takes_answers(self) -> bool:
        return self.output_only

    def __post_init__(self) -> None:
        if self.output_only and not self.examples:
            raise ValueError(
                "An output-only marathon needs at least one of 'examples', since those are its cases."
            )

    @staticmethod
    def seats_among(possible: range) -> int:
        return 1

    def describe(self, field: Field) -> str:
        pool = "latest submissions"
        lacking = "an invalid answer"
        earlier = "submission"
        if self.output_only:
            cases = f"Download the {self.examples} cases and upload answers. Your best on each case counts."
            pool = "answers"
            lacking = "an unanswered case"
            earlier = "last improvement"
        else:
            cases = (
                f"You see all of your program's runs on {self.examples} examples. The leaderboard comes from"
                f" {self.provisional} hidden cases, and the result from {self.system} other hidden ones,"
                " after the deadline."
            )
        if self.is_by_total:
            best = "lowest" if field.lower_is_better else "highest"
            penalty = f"{lacking.capitalize()} scores 0."
            if _gains_by_a_gap(field):
                gaps = "unanswered cases" if self.output_only else "invalid answers"
                penalty = f"A bot with fewer {gaps} ranks higher, whatever its total."
            return (
                f"{cases} The {best} total score wins. {penalty}"
                f" On equal totals, the earlier {earlier} ranks higher."
            )
        ratio = "the best score over yours" if field.lower_is_better else "your score over the best"
        if field.has_signed_scores:
            ratio = "how far your score is on the way from the worst to the best"
        return (
            f"{cases} The standing is 100 times the mean of {ratio}, among everyone's {pool};"
            f" {lacking} earns 0. On equal standings, the earlier {earlier} ranks higher."
        )

    def shortened(self) -> Self:
        return replace(self, system=min(self.system, 2), output_only=False)

    def ranked_cases(self, field: Field) -> list[str]:
        if self.output_only:
            return _labels(_EXAMPLE, self.example_seeds)
        kind, count = ("System", self.system) if field.locked else ("Provisional", self.provisional)
        return _labels(kind, range(1, count + 1))

    def _cases(self, field: Field) -> list[str]:
        shown = [] if field.locked or self.output_only else _labels(_EXAMPLE, self.example_seeds)
        return shown + self.ranked_cases(field)

    def match_count(self, field: Field) -> int:
        return len(field.players) * len(self._cases(field))

    def fixtures(self, field: Field, results: Results) -> Iterator[Fixture]:
        cases = self._cases(field)
        wanted = (Fixture((player,), label) for player in field.players for label in cases)
        return (fixture for fixture in wanted if fixture not in results)

    def baseline_games(self, field: Field) -> int:
        return len(self.ranked_cases(field))

    def baseline_fixtures(self, field: Field, baseline: int) -> list[Fixture]:
        return [Fixture((baseline,), label) for label in self.ranked_cases(field)]

    def baseline_row(self, field: Field, results: Results, rows: Sequence[Row], baseline: int) -> BaselineRow:
        """A baseline's record.

        A baseline sets no best, so it earns at most 1 on a case. Each case is one game of a record.
        """

        def worth(player: int, label: str) -> float | None:
            if not (result := results.get(Fixture((player,), label))):
                return None
            if (score := result.scores[0]) < 0 and not field.has_signed_scores:
                return -math.inf
            return -score if field.lower_is_better else score

        cases = self.ranked_cases(field)
        records = {}
        for player in field.players:
            pairs = ((worth(player, label), worth(baseline, label)) for label in cases)
            leads = [compare(a, b) for a, b in pairs if a is not None and b is not None]
            records[player] = (leads.count(1), leads.count(0), leads.count(-1))
        own = self.shares(replace(field, players=(*field.players, baseline)), results)[baseline]
        figures = self._figures(field, results, baseline, own)
        merit = self._merit(field, figures, own.count(None))
        below = sum(self._merit(field, row.figures, row.pending) > merit for row in rows)
        return BaselineRow(baseline, below, figures, own.count(None), records)

    def counts(self, field: Field, details: Any) -> Callable[[Fixture], bool]:
        cases = set(self._cases(field))
        return lambda fixture: fixture.label in cases

    def seed_of(self, field: Field, fixture: Fixture) -> int:
        kind, _, number = fixture.label.partition(" ")
        return int(number) if kind == _EXAMPLE else field.seed(fixture.label)

    def exposure(self, label: str) -> Exposure:
        return "own" if label.startswith(_EXAMPLE) else "secret"

    def bests(self, field: Field, results: Results, known: Mapping[str, float] = {}) -> dict[str, float]:
        """The best score of each case that has a valid answer."""
        bests = {}
        for label in self.ranked_cases(field):
            found = (results.get(Fixture((player,), label)) for player in field.players)
            scores = [
                *([known[label]] if label in known else []),
                *(each.scores[0] for each in found if each),
            ]
            if valid := [score for score in scores if score >= 0 or field.has_signed_scores]:
                bests[label] = min(valid) if field.lower_is_better else max(valid)
        return bests

    def shares(self, field: Field, results: Results) -> dict[int, list[float | None]]:
        """Each player's share of the best, by case: None without a result, and -1 for an invalid one."""
        bests = self.bests(field, results)
        cases = self.ranked_cases(field)
        upside_down = replace(field, lower_is_better=not field.lower_is_better)
        worsts = Marathon.bests(self, upside_down, results) if field.has_signed_scores else {}

        def share(player: int, label: str) -> float | None:
            if not (result := results.get(Fixture((player,), label))):
                return None
            if (score := result.scores[0]) < 0 and not field.has_signed_scores:
                return -1
            if score == (best := bests[label]):
                return 1
            if field.has_signed_scores:
                return abs(score - worsts[label]) / abs(best - worsts[label])
            return min(score, best) / max(score, best)

        return {player: [share(player, label) for label in cases] for player in field.players}

    def earnings(self, field: Field, results: Results) -> dict[int, list[float]]:
        """What each player earns by case, from 0 to 1. A relative standing is 100 times the mean."""
        return {player: list(map(_earned, own)) for player, own in self.shares(field, results).items()}

    def _valid_scores(self, field: Field, results: Results, player: int) -> list[float | None]:
        """A player's score on each case, or None where it has no valid one."""
        found = (results.get(Fixture((player,), label)) for label in self.ranked_cases(field))
        return [
            each.scores[0] if each and (each.scores[0] >= 0 or field.has_signed_scores) else None
            for each in found
        ]

    def _figures(
        self, field: Field, results: Results, player: int, shares: list[float | None]
    ) -> dict[str, float]:
        if self.is_by_total:
            score = math.fsum(each or 0 for each in self._valid_scores(field, results, player))
        else:
            score = _standing(shares)
        return {"score": score, "bests": shares.count(1), "invalid": shares.count(-1)}

    def _merit(self, field: Field, figures: Mapping[str, float], pending: int) -> tuple[float, float]:
        """What decides a player's rank. The greater merit ranks higher."""
        if not (self.is_by_total and _gains_by_a_gap(field)):
            return 0, figures["score"]
        gaps = figures["invalid"] + pending
        return -gaps, -figures["score"] if field.lower_is_better else figures["score"]

    def standings(self, field: Field, results: Results) -> list[Row]:
        shares = self.shares(field, results)
        figures = {player: self._figures(field, results, player, own) for player, own in shares.items()}
        pending = {player: own.count(None) for player, own in shares.items()}
        merits = {player: self._merit(field, figures[player], pending[player]) for player in shares}
        order = sorted(field.players, key=merits.__getitem__, reverse=True)
        rows = []
        for rank, player in enumerate(order, 1):
            is_tied = not pending[player] and rank < len(order) and merits[order[rank]] == merits[player]
            note = EARLIER_SUBMISSION if is_tied else ""
            rows.append(Row(player, rank, figures[player], pending[player], note))
        return rows

    def noise(self, field: Field, results: Results) -> Noise | None:
        if self.output_only:  # the example cases are the contest, and not a sample of others
            return None
        if self.is_by_total:
            return of_cases(self._parts_of_totals(field, results))
        return of_cases(list(self.earnings(field, results).values()))

    def _parts_of_totals(self, field: Field, results: Results) -> list[list[float]]:
        """What each case is worth to each player, so that the sums are in the order of the ranks."""
        table = [self._valid_scores(field, results, player) for player in field.players]
        sign = -1 if field.lower_is_better else 1
        gap = 0.0
        if _gains_by_a_gap(field):  # a gap costs more than any two totals differ by
            gap = -1 - 2 * max((sum(abs(score or 0) for score in own) for own in table), default=0)
        return [[gap if score is None else sign * score for score in own] for own in table]

    def setbacks(self, field: Field, results: Results, player: int) -> list[Fixture]:
        """The cases in which a player lacks the best score, the lowest share first.

        By total score, invalid answers come first, and then the cases that cost the most points.
        A player who is alone has every best, and gets all cases in the order of its own scores.
        """
        sign = -1 if field.lower_is_better else 1
        shares = {
            Fixture((player,), label): share
            for label, share in zip(
                self.ranked_cases(field), self.shares(field, results)[player], strict=True
            )
            if share is not None
        }
        bests = self.bests(field, results)

        def place(fixture: Fixture) -> tuple[float, float]:
            score = results[fixture].scores[0]
            if not self.is_by_total:
                return shares[fixture], sign * score
            return -math.inf if shares[fixture] < 0 else -abs(score - bests[fixture.label]), sign * score

        behind = [fixture for fixture, share in shares.items() if share < 1]
        if not behind and len(field.players) == 1:
            return sorted(shares, key=place)
        return sorted(behind, key=place)

    def details(self, field: Field, results: Results) -> list[dict[str, Any]]:
        """The relative standing within groups of cases, for each of the game's case parameters."""
        if not field.case_parameters:
            return []
        cases = [
            field.case_parameters(self.seed_of(field, Fixture((), label)))
            for label in self.ranked_cases(field)
        ]
        shares = self.shares(field, results)
        breakdown = []
        for name in cases[0]:
            groups = _groups([case[name] for case in cases])
            scores = {
                str(player): [round(_standing([own[case] for case in group]), 3) for group in groups.values()]
                for player, own in shares.items()
            }
            breakdown.append(
                {
                    "parameter": name,
                    "groups": list(groups),
                    "cases": list(map(len, groups.values())),
                    "scores": scores,
                }
            )
        return breakdown


class OnSeeds(Marathon, frozen=True, kw_only=True):
    """The local tester's marathon: open cases of one's own choosing, and best scores from earlier runs."""

    seeds: tuple[int, ...]
    known: dict[int, float]

    def ranked_cases(self, field: Field) -> list[str]:
        return _labels(_EXAMPLE, self.seeds)

    def bests(self, field: Field, results: Results, known: Mapping[str, float] = {}) -> dict[str, float]:
        return super().bests(
            field, results, {example_label(seed): score for seed, score in self.known.items()}
        )

    def bests_by_seed(self, field: Field, results: Results) -> dict[int, float]:
        bests = self.bests(field, results)
        return {self.seed_of(field, Fixture((), label)): score for label, score in bests.items()}


def example_label(seed: int) -> str:
    return f"{_EXAMPLE} {seed}"


def _labels(kind: str, numbers: Sequence[int]) -> list[str]:
    return [f"{kind} {number}" for number in numbers]


def _gains_by_a_gap(field: Field) -> bool:
    """Whether a case without a valid score could improve a total, in which it counts as 0."""
    return field.lower_is_better or field.has_signed_scores


def _earned(share: float | None) -> float:
    """A missing or invalid answer earns nothing."""
    return max(share or 0, 0)


def _standing(shares: Sequence[float | None]) -> float:
    return 100 * math.fsum(map(_earned, shares)) / len(shares)


def _groups(values: Sequence[float]) -> dict[str, list[int]]:
    """The cases with each value, or with each range of values if there are many."""
    distinct = sorted(set(values))
    size = -(-len(distinct) // _MAX_GROUPS)
    ranges = [distinct[start : start + size] for start in range(0, len(distinct), size)]
    return {
        f"{each[0]:g}–{each[-1]:g}" if len(each) > 1 else f"{each[0]:g}": [
            case for case, value in enumerate(values) if each[0] <= value <= each[-1]
        ]
        for each in ranges
    }
