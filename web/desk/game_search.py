"""Finds games by what people call them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from games import Game


def best_matches(query: str, games: Sequence[Game[Any]]) -> list[int]:
    """The places in `games` of those that match, the best first. Equal matches keep their order."""
    wanted = _words(query)
    fits = {place: _fit(wanted, game) for place, game in enumerate(games)}
    return sorted((place for place, fit in fits.items() if any(fit)), key=fits.__getitem__, reverse=True)


def _fit(wanted: list[str], game: Game[Any]) -> tuple[bool, ...]:
    """Whether the game matches in each of some ways, the best way first."""
    family, _, short_name = game.name.rpartition(".")
    own_names = [_words(game.title), _words(short_name)]
    other_names = [_words(name) for name in game.other_names]
    name_words = [word for name in (*own_names, *other_names) for word in name]
    # Run together, "tictactoe" and "Tic-tac-toe" are the same.
    together = "".join(wanted)
    all_text = " ".join([*name_words, *_words(family), *_words(game.summary)])
    return (
        together in map("".join, [*own_names, _words(game.name)]),
        together in map("".join, other_names),
        all(word in name_words for word in wanted),
        all(any(each.startswith(word) for each in name_words) for word in wanted),
        any(together in "".join(name) for name in (*own_names, *other_names)),
        all(word in all_text for word in wanted),
    )


def _words(text: str) -> list[str]:
    """The words of a text, without capitals, accents and apostrophes."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    plain = "".join(each for each in letters if not unicodedata.combining(each) and each not in "'’")
    return re.findall(r"[^\W_]+", plain)
