"""Searches for a bot's best parameters, and then tests those against its defaults on fresh seeds.

Optuna proposes candidates. All play the same games in the same order, and those behind the median are
dropped after a quarter and after half of them. The search depends only on its seed and its results, so an
interrupted one is resumed by running it again over the results that it has.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from statistics import fmean
from typing import Any, NamedTuple

import msgspec

from judge.errors import InputError
from judge.formats import Fixture, Score
from judge.formats.values import compare, score_lead
from judge.matches.values import Match, Params, Result, derive_seed
from judge.work.executor import Executor
from judge.work.runner import Runner, Seating
from judge.workbench.evidence import Finding, Measure
from judge.workbench.lineup import Lineup
from judge.workbench.running import LocalComparison, read_field
from judge.workbench.search_space import CaseRange, Parameter

MIN_GAMES = 20  # for each range of cases
_CONFIRMING = 0.2  # a share of all the games
_RUN_OFF = 0.1  # a share of all the games
_AT_ONCE = 4
_FINALISTS = 4
_MOST_CANDIDATES = 1000
_INVALID = -3.0  # as a twentieth of the first score on that case


class Candidate(NamedTuple):
    params: Params
    value: float
    is_dropped: bool


class Tuned(NamedTuple):
    cases: CaseRange
    best: Params
    candidates: list[Candidate]
    confirmation: Finding


def import_optuna() -> Any:
    try:
        import optuna
    except ImportError:
        raise InputError("Tuning needs Optuna. Install it beside judge: pip install optuna") from None
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    return optuna


@dataclass
class Search:
    lineup: Lineup
    parameters: Sequence[Parameter]
    against: Sequence[str]
    by: Measure
    cases: CaseRange
    games: int  # in all
    executor: Executor[list[Fixture]]
    results: dict[Fixture, Score]  # also those of an interrupted run
    on_result: Callable[[Fixture, Result], None]
    on_confirming: Callable[[], None]

    def __post_init__(self) -> None:
        lineup = self.lineup
        self.candidates: list[Candidate] = []
        field, self._seats = read_field(lineup, self.against)
        self._field = field or lineup.bots
        self._seating = Seating(lineup.game, lineup.settings, [*lineup.bots, *self._field], lineup.book)
        self._runner = Runner(self.executor, self._seating.sources, lineup.game)
        self._seed = partial(derive_seed, str(lineup.seed).encode(), "tune", self.cases.title)
        self._seeds = self.cases.seeds(lineup.game, partial(self._seed, "search"))
        self._first_scores: dict[int, float] = {}  # by case
        self._played: set[Fixture] = set()

    def run(self) -> Tuned:
        confirming = max(round(_CONFIRMING * self.games / 2), 1) * 2
        searching = self.games - confirming
        depth = self._search(round(searching - _RUN_OFF * self.games))
        whole = sorted(
            (each for each in self.candidates if not each.is_dropped), key=lambda each: -each.value
        )
        finalists = list({str(each.params): each.params for each in whole}.values())[:_FINALISTS]
        more = (searching - len(self._played)) // len(finalists) // self._seats * self._seats
        run_off = min(more, 4 * depth) if len(finalists) > 1 else 0
        values = self._values(finalists, depth + run_off)
        best = finalists[values.index(max(values))]
        return Tuned(self.cases, best, self.candidates, self._confirm(best, confirming))

    def _search(self, budget: int) -> int:
        """Runs the search. Returns how many games a candidate plays unless it is dropped."""
        optuna = import_optuna()
        seats = self._seats
        # More games go to more candidates and to surer values alike.
        turns = max(round(math.sqrt(budget / len(self.parameters)) / seats), 1)
        steps = sorted({seats * -(-turns * quarters // 4) for quarters in (1, 2, 4)})
        study = optuna.create_study(
            direction="maximize",
            sampler=optuna.samplers.TPESampler(seed=self._seed("sampler") % 2**32, constant_liar=True),
            pruner=optuna.pruners.MedianPruner(n_startup_trials=_AT_ONCE),
        )
        stale = 0  # rounds that brought nothing new, as in a small space that is used up
        while stale < 10 and len(self.candidates) < _MOST_CANDIDATES:
            room = (budget - len(self._played)) // steps[-1]
            before = len(self._played)
            if not (count := min(room, max(_AT_ONCE, self.executor.jobs // 2)) or (not self.candidates)):
                break
            trials = [study.ask() for _ in range(count)]
            alive = [(trial, {each.key: each.suggest(trial) for each in self.parameters}) for trial in trials]
            for step in steps:
                tried = zip(alive, self._values([params for _, params in alive], step), strict=True)
                alive = []
                for (trial, params), value in tried:
                    trial.report(value, step)
                    if step == steps[-1]:
                        study.tell(trial, value)
                    elif trial.should_prune():
                        study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                    else:
                        alive.append((trial, params))
                        continue
                    self.candidates.append(Candidate(params, value, step < steps[-1]))
            stale = stale + 1 if len(self._played) == before else 0
        return steps[-1]

    def _fixture(self, params: Params, game: int) -> Fixture:
        turn, seat = divmod(game, self._seats)
        players = list(islice(cycle(range(1, 1 + len(self._field))), turn, turn + self._seats - 1))
        players.insert(seat, 0)
        return Fixture(tuple(players), msgspec.json.encode((self.cases.title, params, game)).decode())

    def _match_of(self, fixture: Fixture) -> Match:
        _, params, game = msgspec.json.decode(fixture.label)
        match = self._seating.match(fixture, self._seeds(game // self._seats))
        return match.with_params(
            match.params_of(seat) | ({} if player else params) for seat, player in enumerate(fixture.players)
        )

    def _values(self, candidates: Sequence[Params], games: int) -> list[float]:
        """Each candidate's mean over its first `games` games."""
        wanted = [[self._fixture(params, game) for game in range(games)] for params in candidates]
        distinct = dict.fromkeys(fixture for own in wanted for fixture in own)
        for fixture, result in self._runner.play(
            [x for x in distinct if x not in self.results], self._match_of
        ):
            self.results[fixture] = Score(result.scores, result.ranks)
            self.on_result(fixture, result)
        self._played.update(distinct)
        return [
            fmean(self._value(game, self.results[each]) for game, each in enumerate(own)) for own in wanted
        ]

    def _value(self, number: int, score: Score) -> float:
        game = self.lineup.game
        seat = number % self._seats
        sign = -1 if game.lower_is_better else 1
        own = score.scores[seat]
        if self._seats == 1 and not game.has_signed_scores:
            if own < 0:
                return _INVALID
            first = self._first_scores.setdefault(number, own)
            # A marathon counts shares of the best, so each case weighs the same.
            gain = own - first if self.by == "score" else math.log((own + 1e-9) / (first + 1e-9))
            return sign * gain if self.by == "score" else min(max(sign * gain, _INVALID), 30)
        lead = sign * score_lead(score.scores, seat)
        if self.by == "score" or self._seats == 1:
            return lead
        beaten = fmean(compare(rank, score.ranks[seat]) for rank in score.ranks)
        # The margin leads the search wherever all candidates win, or all lose.
        return beaten * self._seats / (self._seats - 1) + 0.25 * lead / (2 * max(map(abs, score.scores)) or 1)

    def _confirm(self, best: Params, games: int) -> Finding:
        (bot,) = self.lineup.bots
        fresh = self.cases.seeds(self.lineup.game, partial(self._seed, "fresh"))
        run = LocalComparison.of(
            replace(self.lineup, bots=[bot.given(best), bot]), self.against, self.by, games
        )
        # The comparison does not stop early, which would flatter the gain.
        run.comparison = replace(
            run.comparison,
            seed=lambda label, number: fresh(number) if label == "round" else self._seed(label, number),
            stops_early=False,
        )
        for _ in run.play(self.executor):
            self.on_confirming()
        return run.finding
