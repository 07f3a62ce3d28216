"""The values that a bot logs about a match, in the spellings of psytester and psyleague.

[DATA] depth = 7      the last one counts. [PDATA] and [TDATA] are the same
[PDATA+] nodes = 120  these are added up, as are [DATA+] and [TDATA+]
[PDATA][12] gold = 3  cgarena's value of one turn. The last one counts
"""

import math
import re
from typing import TypeAlias

MAX_KEYS = 100
MAX_TEXT = 100

Value: TypeAlias = int | float | str

_LINE = re.compile(r"\[[PT]?DATA(\+?)\](?:\[\d{1,9}\])?[ \t]*([^\s=]{1,50})[ \t]*=(.*)")
_LARGEST_EXACT = 2**53


def read_value(text: str) -> Value:
    """A number if the text is one, and otherwise the text."""
    try:
        number = float(text)
    except ValueError:
        return text[:MAX_TEXT]
    return _tidy(number) if math.isfinite(number) else text[:MAX_TEXT]


def _tidy(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) <= _LARGEST_EXACT else number


def data_in(lines: bytes) -> dict[str, Value]:
    data: dict[str, Value] = {}
    for is_summed, key, text in _LINE.findall(lines.decode(errors="replace")):
        value = read_value(text.strip())
        earlier = data.get(key, 0)
        if is_summed and not isinstance(value, str) and not isinstance(earlier, str):
            value = read_value(repr(float(earlier + value)))
        if key in data or len(data) < MAX_KEYS:
            data[key] = value
    return data
