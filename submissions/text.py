"""Decodes text however it was saved."""

import codecs
import re
from contextlib import suppress

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_DECLARED = re.compile(rb"\A(?:[^\n]*\n)?[ \t]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
_CODE_PAGES = ("cp949", "cp932", "cp950", "gb18030", "cp1251", "cp1252")
# In these, a character's second byte can be a backslash. Read wrongly, it joins a comment to the next line.
_BACKSLASH_PAGES = ("cp932", "cp950", "gb18030")
_ENDS_IN_BACKSLASH = re.compile(rb"[\x81-\xfe]\\(?:\r|\n|\Z)")
_NOT_ASCII = re.compile(rb"[\x80-\xff]+(?:[ -~]{1,2}[\x80-\xff]+)*[@-~]?")


def decode(data: bytes) -> str:
    """The text, with Unix line endings and no byte-order mark. It never fails."""
    text = data.decode(_encoding_of(data), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").removesuffix("\x1a")


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Source code is mostly ASCII, so in UTF-16 about every other byte is zero.
    head = data[:4000]
    for zeros, others, encoding in (
        (head[1::2], head[::2], "utf-16-le"),
        (head[::2], head[1::2], "utf-16-be"),
    ):
        if zeros.count(0) > len(zeros) / 3 and others.count(0) < len(others) / 10:
            return encoding
    if _fits(data, "utf-8"):
        return "utf-8"
    if (declared := _DECLARED.match(data[:500])) and _is_code_page(name := declared[1].decode(), data):
        return name
    pages = [page for page in _CODE_PAGES if _fits(data, page)]
    if _ENDS_IN_BACKSLASH.search(data):
        pages = [page for page in pages if page in _BACKSLASH_PAGES] or pages
    return _likeliest(data, pages) if pages else "utf-8"


def _fits(data: bytes, encoding: str) -> bool:
    with suppress(UnicodeError):
        data.decode(encoding)
        return True
    return False


def _is_code_page(name: str, data: bytes) -> bool:
    """Python also has codecs that are no character set, some of them very slow."""
    with suppress(LookupError):
        known = codecs.lookup(name).name.startswith(("cp", "iso", "euc", "koi", "gb", "big", "shift", "mac"))
        return known and _fits(data, name)
    return False


def _likeliest(data: bytes, pages: list[str]) -> str:
    from charset_normalizer import from_bytes

    # The code around the comments would only drown out the evidence.
    evidence = b" ".join(_NOT_ASCII.findall(data[:200_000])[:500])
    guess = from_bytes(evidence, cp_isolation=pages, preemptive_behaviour=False).best()
    return guess.encoding if guess and guess.encoding in pages else pages[0]
