"""How long each stage will take, before it has a field."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from judge.contests.contest import Contest
from judge.formats import Field, Format, Roll
from judge.matches.game_record import fitted_settings
from judge.store import Database, results


class Estimate(NamedTuple):
    entrants: int
    matches: int
    expected_s: float | None  # None if the game does not say, and nothing has been measured yet
    worst_s: float | None  # if every bot used all of its time


def sample_field(contest: Contest, format: Format, size: int) -> Field:
    return format.field(contest.game, Roll.of_size(size), lambda *labels: 0)


def estimates(db: Database, contest: Contest, entrants: int, workers: int) -> Iterator[Estimate]:
    """An estimate for each stage's deciding matches. Earlier ones are played as uploads arrive."""
    game = contest.game
    settings = msgspec.convert(fitted_settings(game, contest.config.settings), game.settings)
    usual_s, most_s = game.seat_seconds(settings) if game.seat_seconds else (None, None)
    most_s = min(filter(None, (most_s, settings.match_s)), default=None)
    measured_s = results.recent_mean_s(db, contest.stage.epoch)
    usual_s = measured_s / contest.seats if measured_s else usual_s
    for stage, format in zip(contest.config.stages, contest.formats, strict=True):
        field = sample_field(contest, format, entrants)
        matches = format.match_count(field)
        seats_in_turn = field.seats * matches / max(min(workers, matches), 1)
        yield Estimate(
            entrants, matches, usual_s and seats_in_turn * usual_s, most_s and seats_in_turn * most_s
        )
        entrants = stage.advancing(entrants)
