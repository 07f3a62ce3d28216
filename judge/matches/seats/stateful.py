"""A program that answers calls: it is sent `think`'s arguments as a line of JSON, and answers with one."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

import msgspec

from games import Call, InvalidMove, Prompt, Reply
from judge.matches.seats.programs import ProgramSeat, SurvivedFault

_FAILED_CALL = msgspec.json.Decoder(tuple[Literal["crash", "invalid_move"], str])
_encode = msgspec.json.Encoder().encode
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def line_of(call: Call) -> bytes:
    return _encode([*call.args, *call.histories]) + b"\n"


class _EncodedHistory:
    """A history as JSON. A history only grows, so each of its items is encoded once."""

    def __init__(self, items: list[Any]) -> None:
        self.items = items
        self._count = 0
        self._text = b"[]"

    def text(self) -> msgspec.Raw:
        if news := self.items[self._count :]:
            more = _encode(news)
            self._text = b"%b,%b" % (self._text[:-1], more[1:]) if self._count else more
            self._count += len(news)
        return msgspec.Raw(self._text)


class StatefulSeat(ProgramSeat):
    _histories: Sequence[_EncodedHistory] = ()

    def answer(self, ask: Any) -> Any:
        known = {id(each.items): each for each in self._histories}
        self._histories = [known.get(id(items)) or _EncodedHistory(items) for items in ask.histories]
        line = _encode([*ask.args, *map(_EncodedHistory.text, self._histories)]) + b"\n"
        return super().answer(
            Prompt(
                seat=ask.seat,
                text=line,
                parse=_parse,
                check=ask.check,
                limit_s=ask.limit_s,
                bank_s=ask.bank_s,
            )
        )


def _parse(line: bytes) -> Reply:
    if line.startswith(b"!"):  # from the launcher of a `think` file
        with suppress(*_UNREADABLE):
            verdict, detail = _FAILED_CALL.decode(line[1:])
            raise SurvivedFault(verdict, detail[:1300])
    try:
        return Reply(msgspec.json.decode(line))
    except _UNREADABLE as error:
        text = line.decode(errors="replace").strip()
        raise InvalidMove(
            f"It wrote {text!r:.80}, which is not JSON. Text needs double quotes. Logs go to stderr."
        ) from error
