"""Formats: pure functions from a field and its results so far to further fixtures and to standings."""

from collections.abc import Mapping
from typing import Any

from judge.errors import InputError
from judge.formats.format import Column, Field, Fixture, Format, Results, Row, Score, traits_of
from judge.formats.knockout import Knockout
from judge.formats.league import League
from judge.formats.marathon import Marathon
from judge.formats.tables import Tables
from judge.validation import convert, unknown

__all__ = [
    "FORMATS",
    "Column",
    "Field",
    "Fixture",
    "Format",
    "Results",
    "Row",
    "Score",
    "read_format",
    "traits_of",
]

FORMATS: dict[str, type[Format]] = {kind.name: kind for kind in (League, Knockout, Tables, Marathon)}


def read_format(name: object, options: Mapping[str, Any], seats: range) -> Format:
    """`seats` is how many may play one match of the game."""
    if not isinstance(name, str) or name not in FORMATS:
        raise unknown("format", name, FORMATS)
    if not FORMATS[name].suits(seats):
        fitting = ", ".join(other for other, kind in FORMATS.items() if kind.suits(seats))
        raise InputError(f"This game cannot be played in the format {name}. Formats that suit it: {fitting}.")
    return convert(options, FORMATS[name], f"{name} option")
