"""How long each stage will take, before it has a field."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from games import Game
from judge.contests.contest import Contest
from judge.formats import Format, Roll, formats_for
from judge.matches.game_record import fitted_settings
from judge.store import Database, results

COMPARED_SIZES = (16, 100, 1000)

# Counting can mean building a bracket. By the format, its seats, whether a tie is one match, and the size.
_usual_counts: dict[tuple[type[Format], int, bool, int], int] = {}


class Estimate(NamedTuple):
    entrants: int
    matches: int
    expected_s: float | None  # None if the game does not say, and nothing has been measured yet
    worst_s: float | None  # if every bot used all of its time


def match_count(game: Game[Any], format: Format, entrants: int) -> int:
    return format.match_count(format.field(game, Roll.of_size(entrants), lambda *labels: 0))


def _usual_match_count(game: Game[Any], kind: type[Format], entrants: int) -> int:
    """`match_count` with the format's usual options, worked out once."""
    key = (kind, kind().seats_in(game), game.series is not None, entrants)
    if key not in _usual_counts:
        _usual_counts[key] = match_count(game, kind(), entrants)
    return _usual_counts[key]


def _estimate(
    game: Game[Any], values: dict[str, Any], format: Format, entrants: int, workers: int, seat_s: float | None
) -> Estimate:
    """Estimates one stage.

    `seat_s` is the time that a bot was measured to take in a match, if that is known.
    """
    settings = msgspec.convert(fitted_settings(game, values), game.settings)
    usual_s, most_s = game.seat_seconds(settings) if game.seat_seconds else (None, None)
    usual_s = seat_s or usual_s or None
    most_s = min(filter(None, (most_s, settings.match_s)), default=None)
    if format == type(format)() and entrants in COMPARED_SIZES:
        matches = _usual_match_count(game, type(format), entrants)
    else:
        matches = match_count(game, format, entrants)
    seats_in_turn = format.seats_in(game) * matches / max(min(workers, matches), 1)
    return Estimate(entrants, matches, usual_s and seats_in_turn * usual_s, most_s and seats_in_turn * most_s)


def _measured_seat_s(db: Database, contest: Contest) -> float | None:
    match_s = results.recent_mean_s(db, contest.stage.epoch)
    return match_s and match_s / contest.seats


def estimates(db: Database, contest: Contest, entrants: int, workers: int) -> Iterator[Estimate]:
    """An estimate for each stage's deciding matches. Earlier ones are played as uploads arrive."""
    seat_s = _measured_seat_s(db, contest)
    for stage, format in zip(contest.config.stages, contest.formats, strict=True):
        yield _estimate(contest.game, contest.config.settings, format, entrants, workers, seat_s)
        entrants = stage.advancing(entrants)


def of_every_format(
    db: Database, game: Game[Any], contest: Contest | None, workers: int
) -> list[tuple[Format, list[Estimate]]]:
    """Each format that suits the game, with its usual options, for fields of `COMPARED_SIZES`."""
    values, seat_s = (contest.config.settings, _measured_seat_s(db, contest)) if contest else ({}, None)
    return [
        (kind(), [_estimate(game, values, kind(), size, workers, seat_s) for size in COMPARED_SIZES])
        for kind in formats_for(game.seats).values()
    ]
