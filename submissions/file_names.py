"""Spells the names of a project's files as its code does, whichever system packed them."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress

from submissions.text import CODE_PAGES

# Windows writes the names in a zip in the code page of its console, not in that of its text files.
_CONSOLE_CODE_PAGES = ("cp850", "cp437", "cp852", "cp866", "cp857", "cp737", "cp775", "cp862", "cp720")
_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\u3099\u309a])+")  # letters, with their accents


def _unusual_words(text: str) -> set[str]:
    return {word for word in _WORD.findall(text) if not word.isascii()}


def encoding_by_mentions(names: bytes, text: str) -> str | None:
    """The encoding in which most words of some file names are words of a text, if any is."""
    mentioned = _unusual_words(text)
    counts = {}
    for encoding in (*_CONSOLE_CODE_PAGES, *CODE_PAGES):
        with suppress(UnicodeDecodeError):
            words = _unusual_words(names.decode(encoding)) & mentioned
            counts[encoding] = sum(len(word) > 1 for word in words)  # one letter may fit by chance
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] else None


def spelled_as_in(code: str, names: Collection[str]) -> dict[str, str]:
    """A name for each of the names, with accents written as the code writes them.

    macOS stores é as an e and an accent, and opens the file by either spelling. Linux tells the two apart.
    """
    mentioned = _unusual_words(code)

    def respelled(word: re.Match[str]) -> str:
        spellings = (word[0], unicodedata.normalize("NFC", word[0]), unicodedata.normalize("NFD", word[0]))
        return next((each for each in spellings if each in mentioned), word[0])

    spelled = {name: _WORD.sub(respelled, name) for name in names}
    has_clash = len(set(spelled.values())) < len(spelled)
    return {name: name for name in names} if has_clash else spelled
