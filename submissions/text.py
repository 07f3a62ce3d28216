"""Decodes text however it was saved, and says so whenever that took a guess."""

import codecs
import logging
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import chardet

Tell: TypeAlias = Callable[[str], object]
"""Takes a note for the person whose file it is."""

tell_on_stderr: Tell = logging.getLogger(__name__).warning

CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1254": "Turkish",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
}
"""The legacy encodings that are guessed. Any other can be named."""

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_NOT_FOR_FILES = ("idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape", "utf-7")
_CODING_LINE = re.compile(
    rb"(?:[^\n]*\n)??[ \t]*(?:[#;]|//|/\*|--)[^\n]{0,200}?coding[:=][ \t]*([-\w.]{1,40})"
)
_LINES_NAMED = 10
_FILES_NAMED = 5
_NAME_CHARS = 200
_BY_CODING_LINE = "name its encoding in a comment on its first line, such as coding: cp1251"


class Decoded(NamedTuple):
    text: str  # with Unix line endings and no byte-order mark
    encoding: str
    guessed_lines: Sequence[int] = ()  # the lines that another encoding would read otherwise
    bad_lines: Sequence[int] = ()  # the lines that are not UTF-8 after a guess, or else not in `encoding`

    @property
    def is_unicode(self) -> bool:
        return self.encoding in _UNICODE and not self.bad_lines

    def note(self, name: str, by_hand: str = _BY_CODING_LINE) -> str:
        """What the file's owner must be told, if anything. `by_hand` says how to set the encoding."""
        name = name[-_NAME_CHARS:]
        if self.guessed_lines:
            is_mixed = 0 < len(self.bad_lines) < len(self.guessed_lines)
            where = f" at {_in_words(self.bad_lines)}" if is_mixed else ""
            return (
                f"{name} is not UTF-8{where}. It was read as {title_of(self.encoding)}, which is a guess"
                f" and affects {_in_words(self.guessed_lines)}."
                f" If that is wrong, save it as UTF-8, or {by_hand}."
            )
        if self.bad_lines:
            return (
                f"{name} was read as {title_of(self.encoding)}, but has other bytes at"
                f" {_in_words(self.bad_lines)}. They were replaced by \ufffd. Save it as UTF-8, or {by_hand}."
            )
        return ""


def decode(data: bytes, encoding: str | None = None) -> Decoded:
    """Decodes bytes, and never fails.

    What is not Unicode is read as its coding line says, as `encoding`, or by a guess.
    """
    detected = chardet.detect(
        data, include_encodings=(*_UNICODE, *CODE_PAGES), max_bytes=len(data) + 1, compat_names=False
    )["encoding"]
    named = None if detected in _UNICODE else _named_by_coding_line(data) or encoding
    taken = named or detected or "utf-8"  # the library names none for what looks binary
    text = _tidy(data.decode(taken, "replace"))
    if named or taken in _UNICODE:
        is_damaged = "\ufffd" in text and text != _tidy(data.decode(taken, "ignore"))
        return Decoded(text, taken, bad_lines=_lines_with("\ufffd", text) if is_damaged else ())
    as_utf8 = _tidy(data.decode("utf-8", "surrogateescape"))
    return Decoded(text, taken, _lines_with("[^\0-\x7f]", text), _lines_with("[\udc80-\udcff]", as_utf8))


def decode_and_tell(data: bytes, name: str, tell: Tell, encoding: str | None = None) -> str:
    decoded = decode(data, encoding)
    if note := decoded.note(name):
        tell(note)
    return decoded.text


def summary(notes: Sequence[str]) -> str:
    """The notes on the files of one upload, a line each."""
    lines = list(notes[:_FILES_NAMED])
    if len(notes) > _FILES_NAMED:
        lines.append(f"Other files that are not UTF-8: {len(notes) - _FILES_NAMED:,}.")
    return "\n".join(lines)


def known_encoding(name: str) -> str | None:
    """Python's name for an encoding of text files, if this is one."""
    try:
        codec = codecs.lookup(name).name
        b"a".decode(codec, "replace")  # refuses those that are not for text, such as base64
    except (LookupError, ValueError):
        return None
    return None if codec in _NOT_FOR_FILES else codec


def title_of(encoding: str) -> str:
    return f"{encoding} ({CODE_PAGES[encoding]})" if encoding in CODE_PAGES else encoding


def _named_by_coding_line(data: bytes) -> str | None:
    found = _CODING_LINE.match(data)
    return known_encoding(found[1].decode()) if found else None


def _tidy(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").removesuffix("\x1a")


def _lines_with(pattern: str, text: str) -> list[int]:
    search = re.compile(pattern).search
    return [number for number, line in enumerate(text.split("\n"), 1) if search(line)]


def _in_words(lines: Sequence[int]) -> str:
    words = [str(number) for number in lines[:_LINES_NAMED]]
    if len(lines) > _LINES_NAMED:
        words.append(f"{len(lines) - _LINES_NAMED:,} more")
    return f"lines {', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else f"line {words[0]}"
