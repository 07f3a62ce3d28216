"""Finds the line of a bot's source that a compiler's or a runtime's message blames."""

import re
from collections.abc import Collection
from typing import NamedTuple

from submissions import Source
from submissions.languages import is_source

# As in `bot.c:3`, `Bot.cs(3,5)`, `bot.py, line 3` and `File "bot.py", line 3`.
_PLACE = re.compile(r'(?<![\w./+-])([\w./+-]{1,300}\.\w{1,4})(?::|\(|"?, line )([0-9]{1,7})')
_THINK_LINE = re.compile(r"\bLine ([0-9]{1,7}): ")
_ASIDE = re.compile(r": (warning|note)\b|^In file included|\brequired from\b", re.I)


class ErrorLine(NamedTuple):
    file: str
    line: int


def error_line(message: str, source: Source) -> ErrorLine | None:
    if (found := _THINK_LINE.search(message)) and len(source.files) == 1:
        return ErrorLine(source.entry, int(found[1]))
    places = []
    is_aside = False
    for text in message.splitlines():
        # Rust gives the place on the line after its warning.
        is_aside = bool(_ASIDE.search(text)) or text.startswith("warning") or (is_aside and "-->" in text)
        if is_aside:
            continue
        for path, line in _PLACE.findall(text):
            if file := _own_file(path, source.files):
                places.append(ErrorLine(file, int(line)))
    if not places:
        return None
    # Python's traceback ends at the innermost call. The others begin there, or at the first error.
    return places[-1] if source.language == "python" else places[0]


def note_on_name(message: str, source: Source, file_name: str) -> str:
    """A line to add to a message that calls a single file by the name under which it is run."""
    is_renamed = len(source.files) == 1 and file_name != source.entry and is_source(file_name)
    if is_renamed and error_line(message, source) and source.entry in message:
        return f"\n{source.entry} is your {file_name}: a single file is run under that name."
    return ""


def _own_file(path: str, files: Collection[str]) -> str | None:
    """The upload's file that a path in a message stands for.

    A message may name a file with more folders than the upload has, or with fewer.
    """
    fitting = [name for name in files if f"/{path}".endswith(f"/{name}")]
    return max(fitting, key=len, default=None) or next((x for x in files if x.endswith(f"/{path}")), None)
