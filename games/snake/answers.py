"""Reads a solver's output: as the official tester does, or forgiving what is plainly harmless."""

import json
import re

from games import InvalidMove

MAX_BYTES = 1 << 20  # two hundred times the longest answer

_COUNT = re.compile(r"([+-]?)(\d+)")
_MAX_COUNT = 2**31 - 1


class BadAnswer(InvalidMove):
    def __init__(self, reason: str, explanation: str, move: int | None = None) -> None:
        super().__init__(f"{reason}: {explanation}")
        self.reason = reason
        self.move = move


class _Unfinished(BadAnswer):
    """More output could still put it right."""


def _decode(output: bytes) -> str:
    """An answer starts in ASCII, as JSON does, so its first bytes tell its encoding without any guess."""
    return output.decode(json.detect_encoding(output), "replace")


def _read_count(line: str) -> int:
    """Java's `Integer.parseInt`, which takes the digits of any script in the Basic Multilingual Plane."""
    found = _COUNT.fullmatch(line)
    if found and max(line) <= "\uffff":
        digits = "".join(str(int(digit)) for digit in found[2]).lstrip("0") or "0"
        if len(digits) <= 10 and 0 <= (count := int(found[1] + digits)) <= _MAX_COUNT:
            return count
    raise BadAnswer("unreadable", f"the first line must be the number of moves, not {line[:60]!r}.")


def read_moves(output: bytes, size: int, strict: bool, ended: bool = True) -> str:
    """A letter per move, of which none has been checked yet."""
    text = output.decode(errors="replace") if strict else _decode(output)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    first, line_end, rest = (text if strict else text.lstrip()).partition("\n")
    if not line_end and not (ended and first):
        raise _Unfinished("unreadable", "there is no output. The first line must be the number of moves.")
    count = _read_count(first if strict else first.strip())
    most = size * size - 1
    too_many = BadAnswer(
        "too_many_moves", f"it announced {count:,} moves, and the board has room for {most:,}."
    )
    if count > most and not strict:
        raise too_many
    # A line's first letter is all that counts, so the last one need not be complete.
    lines = rest.removesuffix("\n").split("\n") if rest else []
    lines = lines[:count] if strict else [line for line in map(str.strip, lines) if line][:count]
    if "" in lines:
        raise BadAnswer("unreadable", f"the line of move {lines.index('') + 1} is empty.")
    if len(lines) < count:
        kind = _Unfinished if 2 * count < MAX_BYTES else BadAnswer
        raise kind("unreadable", f"it announced {count:,} moves, but {len(lines):,} lines follow.")
    if count > most:
        raise too_many
    return "".join(line[0] if strict or not line[0].isascii() else line[0].upper() for line in lines)


def is_complete(output: bytes, size: int, strict: bool) -> bool:
    """Whether the verdict on this output is settled, even if the program is still running."""
    try:
        read_moves(output, size, strict, ended=False)
    except BadAnswer as error:
        return not isinstance(error, _Unfinished)
    return True
