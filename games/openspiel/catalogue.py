"""The OpenSpiel games that are available, and why others are not."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from games.game import Game

PREFIX = "openspiel."


class SecretMoves(Struct, frozen=True, forbid_unknown_fields=True):
    """Regular expressions. A move is secret if both are found, and an empty one is always found."""

    name: str = ""  # in the move's name, as `moves` has it
    view: str = ""  # in the mover's `view`, just before the move


class CatalogueEntry(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    summary: str  # of the game with its usual parameters
    seats: tuple[int, ...]  # how many may play
    usual_seats: int = 0  # left out where that is the first of `seats`
    other_names: tuple[str, ...] = ()  # for a search. A guided game has its own in its guide
    spec: str = ""  # for one that OpenSpiel has under no name of its own, and that takes no parameters
    signed: bool = False  # whether it is played alone, and can score below 0
    can_hide: bool = False  # whether a parameter gives it hidden information, though it usually has none

    # Where something is hidden, only the mover knows of a move, unless `open_moves` is true. Then all know
    # of every move but the `secret_moves`.
    open_moves: bool = False
    secret_moves: SecretMoves | None = None

    # For the rule page of a game that has no guide.
    hidden: str = ""  # what a seat cannot see
    scores: str = ""  # how one game is scored. It may use `$lowest`, `$highest` and `$` with any parameter
    unset: Mapping[str, str] = {}  # what a parameter comes to, if its default only stands for "the usual"


class Catalogue(Struct, frozen=True):
    games: dict[str, CatalogueEntry]
    left_out: dict[str, str]


@cache
def catalogue() -> Catalogue:
    text = Path(__file__).with_name("catalogue.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), Catalogue)


def is_raw(game: Game[Any]) -> bool:
    """Whether a game is one of OpenSpiel's that has no guide, so that its bots read the engine's text."""
    is_openspiels = game.name.startswith(PREFIX) and game.name.removeprefix(PREFIX) in catalogue().games
    return is_openspiels and not game.is_guided
