"""How true a ladder's ranks, ratings and intervals are. It is the real format, on simulated results."""

import math
import statistics
from functools import partial
from itertools import chain
from random import Random

import numpy as np
from msgspec.structs import replace

from judge.formats import Field, Fixture, Score
from judge.formats.ladder import RatingLadder
from judge.formats.rating.history import ResultHistory
from judge.matches.values import derive_seed

BOTS = 1000
TOP = 8
FIELDS = 40
OPEN_FIELDS = 4
NEWCOMERS = 150
NEWCOMERS_GAMES = 100
WIN = Score((1, 0), (1, 2))
LOSS = Score((0, 1), (2, 1))


def result_of(fixture: Fixture, elo: np.ndarray, random: Random) -> Score:
    first, second = fixture.players
    return WIN if random.random() < 1 / (1 + 10 ** ((elo[second] - elo[first]) / 400)) else LOSS


def field_of(players: list[int], seed: int, **more: object) -> Field:
    seeds = partial(derive_seed, str(seed).encode())
    entrants = {player: player for player in players}
    return Field(players=tuple(players), entrants=entrants, seeding=tuple(players), seed=seeds, **more)


def misses(rows: list, elo: np.ndarray) -> dict[int, tuple[float, float]]:
    """Each bot's error, and its margin. Both ratings and the truth are taken from the field's mean."""
    offset = statistics.fmean(row.figures["rating"] - elo[row.player] for row in rows)
    return {
        row.player: (row.figures["rating"] - offset - elo[row.player], row.figures["margin"]) for row in rows
    }


def share_held(found: list[tuple[float, float]]) -> float:
    return statistics.fmean(abs(error) <= margin for error, margin in found)


def decided(seed: int) -> tuple[int, int, int, float]:
    """How many of the true top a deciding ladder and a league find, the ladder's matches, and what held."""
    numbers = np.random.default_rng(seed)
    random = Random(seed)
    elo = numbers.normal(0, 200, BOTS)
    best = set(np.argsort(-elo)[:TOP])
    wins = np.triu(numbers.binomial(2, 1 / (1 + 10 ** ((elo - elo[:, None]) / 400))), 1)
    by_league = np.argsort(-(wins + np.tril(2 - wins.T, -1)).sum(axis=1), kind="stable")
    field = field_of(list(range(BOTS)), seed)
    results: dict[Fixture, Score] = {}
    while fixtures := list(RatingLadder().fixtures(field, results)):
        results |= {each: result_of(each, elo, random) for each in fixtures}
    rows = RatingLadder().standings(field, results)
    by_ladder = {row.player for row in rows[:TOP]}
    held = share_held(list(misses(rows, elo).values()))
    return len(best & by_ladder), len(best & set(by_league[:TOP])), len(results), held


def newcomers(seed: int) -> tuple[list[tuple[float, float]], list[tuple[float, float]]]:
    """The errors of newcomers after their first games, one at a time, and then of the whole field."""
    random = Random(seed)
    elo = np.random.default_rng(seed).normal(0, 400, BOTS + NEWCOMERS)
    history = ResultHistory()
    field = field_of(list(range(BOTS)), seed, locked=False, history=history)
    patient = RatingLadder(margin=60)  # so that every newcomer plays as many games as are measured
    while fixtures := list(patient.fixtures(field, {})):
        for each in fixtures:
            history.add(each, result_of(each, elo, random))
    found = []
    for newcomer in range(BOTS, BOTS + NEWCOMERS):
        with_it = replace(field_of([*range(BOTS), newcomer], seed), locked=False, history=history)
        games = 0
        while games < NEWCOMERS_GAMES:
            own = [each for each in patient.fixtures(with_it, {}) if newcomer in each.players]
            for each in own[: NEWCOMERS_GAMES - games]:
                history.add(each, result_of(each, elo, random))
                games += 1
        found.append(misses(patient.standings(with_it, {}), elo)[newcomer])
    return found, list(misses(patient.standings(field, {}), elo).values())


def main() -> None:
    by_ladder, by_league, matches, held = zip(*map(decided, range(FIELDS)), strict=True)
    for title, found, count in (
        ("a deciding ladder", by_ladder, matches[0]),
        ("a full league", by_league, BOTS * (BOTS - 1)),
    ):
        error = statistics.stdev(found) / FIELDS**0.5
        share = count / BOTS / (BOTS - 1)
        mean = statistics.mean(found)
        print(f"{title}: {mean:.2f} ± {error:.2f} of {TOP}, in {count:,} matches ({share:.1%})")
    print(f"the deciding ladder's intervals held {statistics.fmean(held):.1%} of the time")
    new, settled = (list(chain(*part)) for part in zip(*map(newcomers, range(OPEN_FIELDS)), strict=True))
    for title, errors in ((f"newcomers after {NEWCOMERS_GAMES} games", new), ("the field", settled)):
        rms = math.sqrt(statistics.fmean(error**2 for error, _ in errors))
        print(f"{title}: {rms:.1f} Elo off (root mean square), and intervals held {share_held(errors):.1%}")


if __name__ == "__main__":
    main()
