"""Names and other short text that people choose, in any script."""

import unicodedata

from judge.errors import InputError

MAX_NAME = 60
_JOINERS = "\u200c\u200d"  # invisible, but Persian, Indic scripts and emoji need them
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"


def clean_line(text: str, what: str, limit: int = MAX_NAME) -> str:
    """One line, without control characters or anything that would turn the text around it."""
    if len(text) > 4 * limit:
        raise InputError(f"The {what} is too long: the limit is {limit} characters.")
    kept = (
        letter
        for letter in " ".join(unicodedata.normalize("NFC", text).split())
        if letter in _JOINERS or unicodedata.category(letter) not in ("Cc", "Cf", "Cs")
    )
    line = "".join(kept).strip()
    if not name_key(line):
        raise InputError(f"The {what} is empty.")
    if len(line) > limit:
        raise InputError(f"The {what} is too long: the limit is {limit} characters.")
    return line


def name_key(name: str) -> str:
    """The same for names that differ only in case, width or what cannot be seen."""
    visible = name.translate(dict.fromkeys(map(ord, _JOINERS + _BLANK_LETTERS)))
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())
