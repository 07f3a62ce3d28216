"""A game's own HTML page, in the form that its viewer is sent."""

import base64
import hashlib
import mimetypes
from pathlib import Path
from typing import Any

from games import Game
from games.viewer_page import PAGE, page_files, why_too_large
from web.replay.pictures import PICTURE_TYPES

_TYPES = mimetypes.MimeTypes().types_map[True] | PICTURE_TYPES  # Python's own, which no host's files change


def page_data(game: Game[Any]) -> dict[str, Any]:
    """The page's `html` and its `files` as data, since it can fetch none. Or else, under `error`, why not."""
    files = page_files(game.folder)
    if not files:
        return {"error": f"the game has no {PAGE}"}
    if reason := why_too_large(files):
        return {"error": reason}
    html = files.pop(PAGE).read_text(encoding="utf-8-sig", errors="replace")
    return {"html": html, "files": {name: _data_url(path) for name, path in files.items()}}


def _data_url(path: Path) -> str:
    media_type = _TYPES.get(path.suffix.lower(), "application/octet-stream")
    return f"data:{media_type};base64,{base64.b64encode(path.read_bytes()).decode()}"


def page_version(game: Game[Any]) -> str:
    """A text that changes when `page_data` does, and costs no reading."""
    stats = {str(path): path.stat() for path in page_files(game.folder).values()}
    facts = [(path, stat.st_size, stat.st_mtime_ns) for path, stat in stats.items()]
    return hashlib.sha256(repr(facts).encode()).hexdigest()
