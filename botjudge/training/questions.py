"""What `botjudge.env` asks its caller: a referee's questions, in a form that shares nothing with the game."""

from collections.abc import Callable, Sequence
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


def _arguments_as_json(asks: Sequence[Ask]) -> dict[int, bytes]:
    return {ask.seat: _encode([*ask.args, *ask.histories]) for ask in asks if isinstance(ask, Call)}


class Transcript:
    """The moves of a match so far, and the questions that it waits at.

    Copying a call's arguments takes a tenth of a quick game's time, and a random playout never reads them. So
    they are copied when they are read. If that is after their turn, a second table plays these moves again.
    """

    def __init__(self, match: Match, game: Game[Any], turns: Sequence[list[Any]]) -> None:
        self.turns = list(turns)
        self.asks: Sequence[Ask] = ()  # none while the referee runs, or once the match is over or closed
        self._match = match
        self._game = game
        self._second_table: UntimedMatch | None = None
        self._made_again: list[dict[int, bytes]] = []  # by turn and seat

    def arguments_at(self, turn: int, seat: int) -> bytes:
        if turn == len(self.turns):
            for ask in self.asks:
                if ask.seat == seat and isinstance(ask, Call):
                    return _encode([*ask.args, *ask.histories])
        if not self._second_table:
            self._second_table = UntimedMatch(self._match, self._game)
            self._made_again.append(_arguments_as_json(self._second_table.advance()))
        for moves in self.turns[len(self._made_again) - 1 : turn]:
            self._made_again.append(_arguments_as_json(self._second_table.advance(moves)))
        return self._made_again[turn][seat]


class EnvQuestion(Struct, eq=False):
    """What one seat, which counts from 0, is asked.

    `legal` has the legal moves, or is None if the game does not list them. An automatic question only wants
    its one answer, as a command of a protocol wants an acknowledgement.
    """

    seat: int
    legal: list[Any] | None
    _source: bytes | Transcript  # the input as JSON, or where to get that
    _turn: int = 0
    is_automatic: bool = False

    @property
    def input(self) -> Any:
        """The list of `think`'s arguments, or the text that a program reads. Each reading is a new copy."""
        return _decode(self._input_as_json())

    def _input_as_json(self) -> bytes:
        if isinstance(self._source, Transcript):
            self._source = self._source.arguments_at(self._turn, self.seat)
        return self._source

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return EnvQuestion, (self.seat, self.legal, self._input_as_json(), 0, self.is_automatic)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EnvQuestion) and self.__reduce__() == other.__reduce__()

    def __repr__(self) -> str:
        return f"EnvQuestion(seat={self.seat}, input={self.input!r}, legal={self.legal!r})"


class QuestionMaker:
    """Makes the questions of one game."""

    def __init__(self, game: Game[Any]) -> None:
        self._has_referee_program = bool(game.digest)
        choices = game.question.choices if game.question else ()
        self._way_to_legal: list[int | str] = []  # the indexes that lead there from a call's arguments
        self._always_legal: Sequence[Any] = ()
        if game.question and isinstance(choices, str):
            argument, *keys = choices.split(".")
            self._way_to_legal = [list(game.question.arguments).index(argument), *keys]
        elif len(choices) > 1:  # a single one is only a starter's answer
            self._always_legal = choices

    def question(self, ask: Ask, live: LiveMatch, transcript: Transcript) -> EnvQuestion:
        turn = len(transcript.turns)
        source: bytes | Transcript = transcript
        if not isinstance(ask, Call):
            source = _encode((live.told[ask.seat] + ask.text).decode(errors="replace"))
            live.told[ask.seat] = b""
        elif self._has_referee_program:  # which is too slow to start for a second table
            source = transcript.arguments_at(turn, ask.seat)
        if self._way_to_legal and isinstance(ask, Call):
            legal: Any = (*ask.args, *ask.histories) if ask.histories else ask.args
            try:
                for index in self._way_to_legal:
                    legal = legal[index]
            except (LookupError, TypeError):
                legal = None
            if legal:
                return EnvQuestion(ask.seat, _decode(_encode(legal)), source, turn)
        if ask.choices and (choices := ask.choices()):
            legal = as_after_json([each.move for each in choices])
            return EnvQuestion(ask.seat, legal, source, turn, choices[0].is_automatic)
        return EnvQuestion(ask.seat, as_after_json(self._always_legal) or None, source, turn)
