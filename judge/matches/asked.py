"""What a seat was asked at each of its moves, in a form that is small enough to send with a replay."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from games import Ask, Game, Prompt
from judge.matches.replays import RecordedQuestion

_ALL_BYTES = 2 << 20
_LEAST_BYTES = 200


def questions_to(seat: int, questions: Iterable[RecordedQuestion], count: int) -> list[Any]:
    """What a seat was asked at each of its `count` moves: a text, or else `args` and `news`.

    `news` has a pair for each history: how much of the last call's is kept, and the items that follow.
    """
    most = max(_ALL_BYTES // max(count, 1), _LEAST_BYTES)
    found: list[Any] = []
    sent: list[tuple[list[Any], int]] = []
    for ask, told, _ in (each for each in questions if each.ask.seat == seat):
        if isinstance(ask, Prompt):
            found.append(_cut(told + ask.text, most))
            continue
        news = []
        for index, history in enumerate(ask.histories):
            start = sent[index][1] if index < len(sent) and sent[index][0] is history else 0
            news.append((start, history[start:]))
        text = msgspec.json.encode({"args": ask.args, "news": news})
        fits = len(text) <= most
        found.append(msgspec.json.decode(text) if fits else _cut(msgspec.json.encode(ask.args), most))
        sent = [(history, len(history)) for history in ask.histories] if fits else []
    return found[: _ALL_BYTES // _LEAST_BYTES]


def _cut(text: bytes, most: int) -> str:
    more = " [cut short: the download of the input has all of it]" if len(text) > most else ""
    return text[:most].decode(errors="replace").rstrip() + more


def argument_names(game: Game[Any]) -> list[str]:
    return list(game.question.arguments) if game.question else []


def arguments_of(game: Game[Any], ask: Ask) -> dict[str, Any]:
    values = () if isinstance(ask, Prompt) else (*ask.args, *ask.histories)
    return dict(zip(argument_names(game), values, strict=False))


def listed_moves(game: Game[Any], ask: Ask) -> Sequence[Any]:
    """The answers that the game's `question` names, or says where to find in what is asked."""
    place = game.question.choices if game.question else ()
    if not isinstance(place, str):
        return place
    found: Any = arguments_of(game, ask)
    for key in place.split("."):
        found = found.get(key) if isinstance(found, dict) else None
    return found if isinstance(found, list | tuple) else ()
