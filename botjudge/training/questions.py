"""What `botjudge.env` asks its caller: a referee's questions, in a form that shares nothing with the game."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from games import Ask, Call, Game
from judge.matches.live_match import LiveMatch
from judge.matches.values import Match


def _without_numpy(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} has no such form")


_encode = msgspec.json.Encoder(enc_hook=_without_numpy).encode
_decode = msgspec.json.Decoder().decode


def as_after_json(value: Any) -> Any:
    """A value as it arrives at the other end of a pipe. It shares nothing with the original."""
    return _decode(_encode(value))


class UntimedMatch(LiveMatch):
    """A table at which no clock runs, and which notes the answers that a referee program rejects."""

    def __init__(self, match: Match, game: Game[Any]) -> None:
        self.rejections: dict[int, str] = {}
        super().__init__(match, lambda seat: 0.0, None, game)

    def show(self, frame: Any, views: Any = None) -> None:
        """Keeps no frames, since nobody watches."""

    def reject(self, seat: int, reason: str) -> None:
        self.rejections[seat] = reason


class EnvQuestion(Struct):
    """What one seat, which counts from 0, is asked. All of it is the caller's to keep or to change.

    `input` is the list of `think`'s arguments, or the text that a program reads. `legal` has the legal moves,
    or is None if the game does not list them. An automatic question only wants its one answer, as a command
    of a protocol wants an acknowledgement.
    """

    seat: int
    input: Any
    legal: list[Any] | None
    is_automatic: bool = False


class QuestionMaker:
    """Makes the questions of one game."""

    def __init__(self, game: Game[Any]) -> None:
        choices = game.question.choices if game.question else ()
        self._way_to_legal: list[int | str] = []  # the indexes that lead there from a call's arguments
        self._always_legal: Sequence[Any] = ()
        if game.question and isinstance(choices, str):
            argument, *keys = choices.split(".")
            self._way_to_legal = [list(game.question.arguments).index(argument), *keys]
        elif len(choices) > 1:  # a single one is only a starter's answer
            self._always_legal = choices

    def question(self, ask: Ask, live: LiveMatch) -> EnvQuestion:
        given: Any
        if isinstance(ask, Call):
            given = [*ask.args, *ask.histories]
            if not ask.is_fresh:
                given = as_after_json(given)
            if legal := self._legal_in(given):
                return EnvQuestion(ask.seat, given, legal)
        else:
            given = (live.told[ask.seat] + ask.text).decode(errors="replace")
            live.told[ask.seat] = b""
        if ask.choices and (choices := ask.choices()):
            legal = as_after_json([each.move for each in choices])
            return EnvQuestion(ask.seat, given, legal, choices[0].is_automatic)
        return EnvQuestion(ask.seat, given, as_after_json(self._always_legal) or None)

    def _legal_in(self, arguments: list[Any]) -> list[Any] | None:
        found: Any = arguments if self._way_to_legal else None
        try:
            for index in self._way_to_legal:
                found = found[index]
        except (LookupError, TypeError):
            return None
        return found.copy() if isinstance(found, list) else None
