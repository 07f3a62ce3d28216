"""A program that answers calls: it is sent `think`'s arguments as a line of JSON, and answers with one."""

from contextlib import suppress
from typing import Any, Literal

import msgspec

from games import Call, InvalidMove, Prompt, Reply
from judge.matches.programs import ProgramSeat, SurvivedFault

_FAILED_CALL = msgspec.json.Decoder(tuple[Literal["crash", "invalid_move"], str])
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def line_of(call: Call) -> bytes:
    return msgspec.json.encode([*call.args, *call.histories]) + b"\n"


class StatefulSeat(ProgramSeat):
    def answer(self, ask: Any) -> Any:
        return super().answer(
            Prompt(seat=ask.seat, text=line_of(ask), parse=_parse, check=ask.check, limit_s=ask.limit_s)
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
