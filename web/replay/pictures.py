"""The pictures that a game ships in its `pictures` folder, for its viewer and its rule page."""

import base64
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from games import Game

PICTURE_TYPES = {
    ".avif": "image/avif",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
# An SVG that is opened by itself may style its shapes, and do nothing else.
PICTURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
_IN_STYLE = re.compile(r"""url\(\s*(["']?)(?:\./)?pictures/([^#\n]+?)(#[\w-]*)?\1\s*\)""")


def pictures_of(game: Game[Any]) -> dict[str, Path]:
    """A game's pictures, by their paths within the folder.

    Links are left out, since they might lead to any file.
    """
    folder = game.folder.resolve() / "pictures"
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        is_picture = path.suffix.lower() in PICTURE_TYPES and path.is_file()
        if is_picture and "/." not in f"/{name}" and path.resolve() == path:
            found[name] = path
    return found


def picture_type(path: Path) -> str:
    return PICTURE_TYPES[path.suffix.lower()]


def data_url(path: Path) -> str:
    return f"data:{picture_type(path)};base64,{base64.b64encode(path.read_bytes()).decode()}"


def data_urls(game: Game[Any]) -> dict[str, str]:
    """Each picture by its name, for a viewer, which can load no files."""
    return {name: data_url(path) for name, path in pictures_of(game).items()}


def embed_pictures(style: str, game: Game[Any]) -> str:
    """A style sheet with the picture itself in place of each `url(pictures/NAME)`."""
    paths = pictures_of(game)

    def embedded(found: re.Match[str]) -> str:
        path = paths.get(unquote(found[2]))
        return f'url("{data_url(path)}{found[3] or ""}")' if path else found[0]

    return _IN_STYLE.sub(embedded, style)
