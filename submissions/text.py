"""Decodes text however it was saved."""

import math

from charset_normalizer import from_bytes

_ENCODINGS = "utf_8 utf_16 utf_16_le utf_16_be utf_32 cp949 cp932 cp950 gb18030 cp1251 cp1252 latin_1".split()


def decode(data: bytes) -> str:
    """The text, with Unix line endings and no byte-order mark. It never fails."""
    # Code looks like noise to the library, so no reading is ruled out, and its samples are many and short.
    readings = from_bytes(
        data, steps=16, chunk_size=32, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    # They come best first, but by itself the library would take a third of short UTF-8 for something else.
    text = str(min(readings, key=lambda each: each.encoding != "utf_8" or "\0" in str(each)))
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").removesuffix("\x1a")
