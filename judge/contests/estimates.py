"""How long each stage will take."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from judge.contests.contest import Contest
from judge.formats import Field, traits_of
from judge.store import Database, results


class Estimate(NamedTuple):
    entrants: int
    matches: int
    expected_s: float | None  # None if the game does not say, and nothing has been measured yet
    worst_s: float | None  # if every bot used all of its time


def sample_field(contest: Contest, size: int) -> Field:
    players = tuple(range(size))
    return Field(
        players=players,
        entrants=dict(enumerate(players)),
        seeding=players,
        seed=lambda *labels: 0,
        **traits_of(contest.game),
    )


def estimates(db: Database, contest: Contest, entrants: int, workers: int) -> Iterator[Estimate]:
    """For each stage's deciding matches. Those while entries are open are played as uploads arrive."""
    game, seats = contest.game, contest.game.seats[-1]
    settings = msgspec.convert(contest.config.settings, game.settings)
    usual_s, most_s = game.seat_seconds(settings) if game.seat_seconds else (None, None)
    most_s = min(filter(None, (most_s, settings.match_s)), default=None)
    match_s = results.recent_mean_s(db, contest.stage.epoch) or (usual_s and usual_s * seats)
    for stage, format in zip(contest.config.stages, contest.formats, strict=True):
        matches = format.match_count(sample_field(contest, entrants))
        each = matches / max(min(workers, matches), 1)
        yield Estimate(entrants, matches, match_s and each * match_s, most_s and each * most_s * seats)
        entrants = stage.advancing(entrants)
