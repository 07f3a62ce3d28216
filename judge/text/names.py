"""Names and other text that people choose, in any script."""

import re
import unicodedata

from judge.errors import InputError

MAX_NAME = 60
_JOINERS = "\u200c\u200d"  # invisible, but Persian, Indic scripts and emoji need them
# Unicode's Default_Ignorable_Code_Point, and the blank Braille pattern.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff]"
)
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def plain_line(text: str) -> str:
    """One line, without control characters or anything that would turn the text around it.

    It is empty if nothing in it can be seen.
    """
    kept = (
        letter
        for letter in unicodedata.normalize("NFC", text)
        if letter in _JOINERS or letter.isspace() or unicodedata.category(letter) not in ("Cc", "Cf", "Cs")
    )
    line = " ".join("".join(kept).split())
    return line if name_key(line) else ""


def plain_text(text: str) -> str:
    """Text of many lines, without control characters other than line breaks and tabs."""
    return _CONTROLS.sub("", text)


def clean_line(text: str, what: str, limit: int = MAX_NAME) -> str:
    """A plain line that is neither empty nor too long."""
    if len(text) > 4 * limit or len(line := plain_line(text)) > limit:
        raise InputError(f"The {what} is too long: the limit is {limit} characters.")
    if not line:
        raise InputError(f"The {what} is empty.")
    return line


def name_key(name: str) -> str:
    """A key that is the same for names that differ only in case, width or what cannot be seen."""
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", name)).casefold().split())
