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

BOTS, SPREAD, FIELDS, TOP = 1000, 200, 40, 8
GAMES, FINALISTS, LEGS = 64, 32, 36
WIN, LOSS = Score((1, 0), (1, 2)), Score((0, 1), (2, 1))


def play(format: Format, players: list[int], chances: np.ndarray, random: Random) -> tuple[list[int], int]:
    """The ranking, and the number of matches."""
    seed = partial(derive_seed, random.randbytes(8))
    field = Field(players=tuple(players), entrants={x: x for x in players}, seeding=tuple(players), seed=seed)
    results = {
        each: WIN if random.random() < chances[each.players] else LOSS for each in format.fixtures(field, {})
    }
    return [row.player for row in format.standings(field, results)], len(results)


def one_field(seed: int) -> tuple[int, int, int]:
    numbers, random = np.random.default_rng(seed), Random(seed)
    elo = numbers.normal(0, SPREAD, BOTS)
    chances, best = 1 / (1 + 10 ** ((elo - elo[:, None]) / 400)), set(np.argsort(-elo)[:TOP])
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
        mean, share = statistics.mean(found), count / BOTS / (BOTS - 1)
        print(f"{title}: {mean:.2f} ± {error:.2f} of {TOP}, in {count:,} matches ({share:.1%})")
