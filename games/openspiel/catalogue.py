"""The OpenSpiel games that are available, and why others are not."""

import tomllib
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

PREFIX = "openspiel."


class CatalogueEntry(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    summary: str
    seats: tuple[int, ...]
    usual_seats: int = 0
    open_moves: bool = False
    signed: bool = False
    spec: str = ""  # for one that OpenSpiel has under no name of its own, and that takes no parameters


class Catalogue(Struct, frozen=True):
    games: dict[str, CatalogueEntry]
    left_out: dict[str, str]


@cache
def catalogue() -> Catalogue:
    text = Path(__file__).with_name("catalogue.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), Catalogue)
