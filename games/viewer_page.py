"""The HTML page that a game may ship to draw its replays: `viewer.html`, with its files in `viewer/`."""

import posixpath
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

PAGE = "viewer.html"
MAX_PAGE_MB = 50  # with its files


def page_files(folder: Path) -> dict[str, Path]:
    """The page and its files, by their paths within the game's folder. Without a page there are none.

    Hidden files are left out, and so are links, since they might lead to any file.
    """
    folder = folder.resolve()
    found = {}
    for path in [folder / PAGE, *sorted((folder / "viewer").rglob("*"))]:
        name = path.relative_to(folder).as_posix()
        if path.is_file() and "/." not in name and path.resolve() == path:
            found[name] = path
    return found if PAGE in found else {}


def why_too_large(files: dict[str, Path]) -> str | None:
    size = sum(path.stat().st_size for path in files.values())
    if size > MAX_PAGE_MB << 20:
        return f"{PAGE} and viewer/ have {size / 2**20:,.1f} MB, and the limit is {MAX_PAGE_MB} MB"
    return None


class _Scripts(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.addresses: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "script" and (address := dict(attrs).get("src")):
            self.addresses.append(address.strip())


def missing_scripts(files: dict[str, Path]) -> list[str]:
    """The addresses of the scripts that the page names and cannot have."""
    scripts = _Scripts()
    scripts.feed(files[PAGE].read_text(encoding="utf-8", errors="replace"))

    def is_there(address: str) -> bool:
        try:
            parts = urlsplit(address)
        except ValueError:
            return False
        if parts.scheme or parts.netloc:
            return parts.scheme == "data"
        return posixpath.normpath(f"/{unquote(parts.path)}").lstrip("/") in files

    return [address for address in scripts.addresses if not is_there(address)]
