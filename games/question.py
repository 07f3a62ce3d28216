"""A game's description of what it asks by `Call`, from which judge writes starters in every language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from games.referee import Move


@dataclass(frozen=True, kw_only=True)
class Question:
    arguments: Mapping[str, str]  # the name and meaning of each of `think`'s, histories included
    answer: str  # what to return, in words
    # What a starter picks from at random. Either answers that are always legal, or else where the
    # arguments list the legal ones: "moves" for an argument, or "turn.moves" for a key of one.
    choices: Sequence[Move] | str
    example: Sequence[Any] = ()  # typical arguments, on which a program may warm up when it is built

    def __post_init__(self) -> None:
        if not all(name.isascii() and name.isidentifier() for name in self.arguments):
            raise ValueError(f"A question's arguments need plain names, not {', '.join(self.arguments)}.")
        if not self.choices:
            raise ValueError("A question needs choices, or the place where its arguments list them.")
        if isinstance(self.choices, str) and self.choices.partition(".")[0] not in self.arguments:
            raise ValueError(f"A question's choices are in {self.choices!r}, which is none of its arguments.")
