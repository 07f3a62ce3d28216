"""How well two-seat `tables` and a league of its best find the true top 8 of 1,000, against one full league.

Strengths are normal, with a spread of 200 Elo. The two stages are the real formats, on simulated results.
"""

import statistics
from functools import partial
from random import Random

import numpy as np

from judge.formats import Field, Format, Score
from judge.formats.league import League
from judge.formats.tables import Tables
from judge.matches.values import derive_seed

BOTS = 1000
SPREAD = 200
FIELDS = 40
TOP = 8
GAMES = 64
FINALISTS = 32
LEGS = 36
WIN = Score((1, 0), (1, 2))
LOSS = Score((0, 1), (2, 1))


def play(format: Format, players: list[int], chances: np.ndarray, random: Random) -> tuple[list[int], int]:
    """The ranking, and the number of matches."""
    seed = partial(derive_seed, random.randbytes(8))
    field = Field(players=tuple(players), entrants={x: x for x in players}, seeding=tuple(players), seed=seed)
    results = {
        each: WIN if random.random() < chances[each.players] else LOSS for each in format.fixtures(field, {})
    }
    return [row.player for row in format.standings(field, results)], len(results)


def one_field(seed: int) -> tuple[int, int, int]:
    numbers = np.random.default_rng(seed)
    random = Random(seed)
    elo = numbers.normal(0, SPREAD, BOTS)
    chances = 1 / (1 + 10 ** ((elo - elo[:, None]) / 400))
    best = set(np.argsort(-elo)[:TOP])
    wins = np.triu(numbers.binomial(2, chances), 1)
    by_league = np.argsort(-(wins + np.tril(2 - wins.T, -1)).sum(axis=1), kind="stable")
    rated, first = play(Tables(games=GAMES), list(range(BOTS)), chances, random)
    final, second = play(League(legs=LEGS), sorted(rated[:FINALISTS]), chances, random)
    return len(best & set(final[:TOP])), len(best & set(by_league[:TOP])), first + second


if __name__ == "__main__":
    staged, full, matches = zip(*map(one_field, range(FIELDS)), strict=True)
    for title, found, count in (
        ("tables, then a league", staged, matches[0]),
        ("a full league", full, BOTS * (BOTS - 1)),
    ):
        error = statistics.stdev(found) / FIELDS**0.5
        mean = statistics.mean(found)
        share = count / BOTS / (BOTS - 1)
        print(f"{title}: {mean:.2f} ± {error:.2f} of {TOP}, in {count:,} matches ({share:.1%})")
