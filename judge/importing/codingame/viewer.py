"""Puts the SDK's own viewer into a game folder, from the files under view/ in the game's jars."""

import json
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from games.viewer_page import MAX_PAGE_MB
from judge.importing.game_draft import GameDraft

_FILES = Path(__file__).with_name("files")
_PIXI = re.compile(r"lib/pixi[\d.]*(\.min)?\.js")
_RUNNERS_PAGES = re.compile(r"(app|player|statement|stub|test)\.\w+|images/statement/.*|lib/cginput\.js")
_SOURCES = (".ts", ".map")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")


def write_viewer(draft: GameDraft, files: Mapping[str, bytes]) -> bool:
    """Returns whether the game now has a viewer. If not, the draft says why."""
    needed = {
        name: data
        for name, data in files.items()
        if not (_RUNNERS_PAGES.fullmatch(name) or _PIXI.fullmatch(name) or name.endswith(_SOURCES))
    }
    pixi = max(filter(_PIXI.fullmatch, files), default=None)
    if not {"config.js", "core/Drawer.js"} <= files.keys():
        return _do_without(draft, "the jar has no viewer")
    if not pixi:
        return _do_without(draft, "the viewer needs the SDK's runner jar. Put that beside the game's jar")
    needed["pixi.js"] = files[pixi]
    needed["demo.js"] = b"export const demo = null;\n"  # a trailer, which is never shown
    needed["assets.js"] = f"export const assets = {json.dumps(_list_assets(needed), indent=2)};\n".encode()
    if sum(map(len, needed.values())) > (MAX_PAGE_MB - 1) << 20:
        return _do_without(draft, f"the game's viewer does not fit in {MAX_PAGE_MB} MB")
    for name, data in needed.items():
        draft.write(f"viewer/{name}", data)
    draft.copy(_FILES / "viewer.html")
    draft.copy(_FILES / "viewer.js")
    return True


def _do_without(draft: GameDraft, reason: str) -> bool:
    draft.left_to_do.append(f"Replays are shown as text, since {reason}.")
    return False


def _list_assets(files: Mapping[str, bytes]) -> dict[str, Any]:
    """What the viewer is to load. The SDK's runner makes this list whenever it shows a match."""
    assets = sorted(name for name in files if name.startswith("assets/"))
    sheets = {name: picture for name in assets if (picture := _picture_of_sheet(name, files[name]))}
    pictures = [name for name in assets if name.lower().endswith(_PICTURES) and name not in sheets.values()]
    return {
        "baseUrl": "viewer/",
        "images": {name.removeprefix("assets/"): name for name in pictures},
        "sprites": list(sheets),
        "fonts": [name for name in assets if name.endswith(".fnt")],
    }


def _picture_of_sheet(name: str, data: bytes) -> str | None:
    """The picture that a sprite sheet cuts up, if this file is a sprite sheet."""
    if not name.endswith(".json"):
        return None
    try:
        return posixpath.join(posixpath.dirname(name), json.loads(data)["meta"]["image"])
    except (ValueError, LookupError, TypeError):
        return None
