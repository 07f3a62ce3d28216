"""The pages and pictures that a game's own tool writes for a match, as frames of its replay."""

import base64
import math
import re
from pathlib import Path
from typing import Any

from judge.matches.frames import MAX_KEPT_MB

DRAWING_TYPES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
_TEXT_TYPES = ("text/html", "image/svg+xml")
_MOST_MB = MAX_KEPT_MB * 2 // 3  # as JSON, a drawing grows by a third


def remove_old(folder: Path, pattern: str) -> None:
    """Removes drawings that came with a tool, which are of some other match."""
    for path in _matching(folder, pattern):
        path.unlink()


def frames_of(folder: Path, pattern: str) -> list[dict[str, Any]]:
    """A frame for each drawing, in the order of the numbers in their names.

    If they are too large together, only every so many are kept, and always the last.
    """
    paths = _matching(folder, pattern)
    sizes = [path.stat().st_size for path in paths]
    room = _MOST_MB << 20
    if paths and sizes[-1] > room:
        return [{"caption": f"The picture is not shown, since it has over {_MOST_MB} MB."}]
    step = max(math.ceil(sum(sizes) / room), 1)
    while sum(sizes[::-step]) > room:
        step += 1
    return [{"drawing": _drawing(path)} for path in reversed(paths[::-step])]


def _matching(folder: Path, pattern: str) -> list[Path]:
    if not pattern:
        return []
    paths = [path for path in folder.glob(pattern) if path.suffix.lower() in DRAWING_TYPES and path.is_file()]
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)))


def _drawing(path: Path) -> dict[str, str]:
    kind = DRAWING_TYPES[path.suffix.lower()]
    if kind in _TEXT_TYPES:
        return {"type": kind, "text": path.read_text(encoding="utf-8", errors="replace")}
    return {"type": kind, "base64": base64.b64encode(path.read_bytes()).decode()}
