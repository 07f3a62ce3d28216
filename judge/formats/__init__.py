"""Formats: pure functions from a field and its results so far to further fixtures and to standings."""

from collections.abc import Mapping
from typing import Any, TypeVar

from games import Game
from judge.errors import InputError
from judge.formats.double_elimination import DoubleElimination
from judge.formats.format import Format
from judge.formats.gauntlet import Gauntlet
from judge.formats.knockout import Knockout
from judge.formats.ladder import RatingLadder
from judge.formats.league import League
from judge.formats.marathon import Marathon
from judge.formats.noise import Certainty
from judge.formats.swiss import Swiss
from judge.formats.tables import Tables
from judge.formats.values import BaselineRow, Column, Field, Fixture, Results, Roll, Row, Score
from judge.text.validation import convert, unknown
from judge.text.words import one_of

__all__ = [
    "FORMATS",
    "BaselineRow",
    "Certainty",
    "Column",
    "Field",
    "Fixture",
    "Format",
    "Results",
    "Roll",
    "Row",
    "Score",
    "format_for",
    "formats_for",
    "read_format",
    "read_options",
    "usual_format",
]

FormatT = TypeVar("FormatT", bound=Format)

FORMATS: dict[str, type[Format]] = {
    kind.name: kind
    for kind in (League, Swiss, Knockout, DoubleElimination, Tables, Marathon, RatingLadder, Gauntlet)
}


def formats_for(seats: range) -> dict[str, type[Format]]:
    """The formats that suit a game. `seats` is how many may play one of its matches."""
    return {name: kind for name, kind in FORMATS.items() if kind.seats_among(seats) in seats}


def usual_format(seats: int) -> str:
    return next(iter(formats_for(range(seats, seats + 1))))


def read_format(name: object, options: Mapping[str, Any], seats: range) -> Format:
    if not isinstance(name, str) or name not in FORMATS:
        raise unknown("format", name, FORMATS)
    kind = FORMATS[name]
    if seats[-1] == 1 and kind.for_one_seat:
        kind = FORMATS[kind.for_one_seat]
    return read_options(kind, options, seats)


def format_for(game: Game[Any], name: object, options: Mapping[str, Any]) -> Format:
    """Like `read_format`, for a new stage, which takes some options from its game unless they are given."""
    usual = FORMATS[name].usual_options(game.stages) if isinstance(name, str) and name in FORMATS else {}
    return read_format(name, {**usual, **options}, game.seats)


def read_options(kind: type[FormatT], options: Mapping[str, Any], seats: range) -> FormatT:
    if kind.name not in formats_for(seats):
        fitting = ", ".join(formats_for(seats))
        raise InputError(
            f"This game cannot be played in the format {kind.name}. Formats that suit it: {fitting}."
        )
    format = convert(options, kind, f"{kind.name} option")
    if format.chosen_seats and format.chosen_seats not in seats:
        raise InputError(f"A match of this game seats {one_of(seats)}, not {format.chosen_seats}.")
    return format
