"""Where a program's answer to a referee program ends, and the move that it makes."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from games import Reply

_MAX_ANSWER_BYTES = 1 << 20  # up to a terminator


class LineFraming(Struct, frozen=True, array_like=True):
    """The `frame` of a prompt: so many lines, or all up to a line that is `until`.

    It is a value, so that it can go with a bot's input to someone who does not have the referee.
    """

    lines: Annotated[int, Meta(ge=1, le=100_000)] = 1
    until: str | None = None

    @property
    def max_bytes(self) -> int:
        return 65_536 + 100 * self.lines if self.until is None else _MAX_ANSWER_BYTES

    def __call__(self, output: bytes, ended: bool) -> int | None:
        if self.until is None:
            return _so_many_lines(self.lines, output, ended)
        return _lines_until(self.until.strip().encode(), output, ended)


def lines_as_move(raw: bytes) -> Reply:
    return Reply(raw.decode(errors="replace").replace("\r", "").rstrip())


def _so_many_lines(count: int, output: bytes, ended: bool) -> int | None:
    *lines, rest = output.split(b"\n", count)
    if len(lines) == count:
        return len(output) - len(rest)
    return len(output) if ended and rest and len(lines) == count - 1 else None


def _lines_until(terminator: bytes, output: bytes, ended: bool) -> int | None:
    last_line = rb"^[ \t]*+%b[ \t\r]*+\n" % re.escape(terminator)
    is_unfinished = ended and not output.endswith(b"\n") and bool(output)
    found = re.search(last_line, output + b"\n" if is_unfinished else output, re.MULTILINE)
    return min(found.end(), len(output)) if found else None
