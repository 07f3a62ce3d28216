"""The isolated frame in which every game's viewer runs: on the site, in an archive and in `judge view`.

A viewer is a game's code, and may have been uploaded. The page reads its files as text, and sends them and
the replay into the frame by message (stage.js and viewer-frame.js in static/replay). There are two frames:

    the page > an outer frame, with the policy and no script > an inner frame, with the viewer

Both are sandboxed, so they have no origin, cookies, storage, forms or pop-ups, and cannot navigate the page.
The inner one inherits the policy, which allows no network. A frame's own policy cannot stop it from going to
another address. Only its parent's can, and that is why the outer frame exists.
"""

import base64
import html
import posixpath
import re
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from games import Game
from web.replay.pictures import data_urls, embed_pictures

STATIC = Path(__file__).parents[1] / "static"

_POLICY = (
    "default-src 'none'; script-src data:; style-src 'unsafe-inline'; img-src data: blob:; font-src data:;"
    " media-src data: blob:; worker-src 'none'; form-action 'none'; base-uri 'none'"
)
FRAME_HEADERS = {
    "Content-Security-Policy": f"{_POLICY}; frame-ancestors 'self'; sandbox allow-scripts",
    # This header also covers what a content policy does not, such as looking up a name.
    "Connection-Allowlist": "()",
}
_IMPORT = re.compile(r'(?<= from ")\.[\w./-]+\.js(?=";)')


def static_text(*names: str) -> str:
    return "".join((STATIC / name).read_text(encoding="utf-8") for name in names)


def _module_url(name: str) -> str:
    """One of our modules as an address that holds it and its imports. Browsers load none from a folder."""
    folder = posixpath.dirname(name)
    text = _IMPORT.sub(lambda found: _module_url(posixpath.join(folder, found[0])), static_text(name))
    return f"data:text/javascript;base64,{base64.b64encode(text.encode()).decode()}"


@cache
def frame_page() -> str:
    """The outer frame's page. It is the same for every game."""
    inner = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>The game</title>
<style>{static_text("core/base.css", "replay/viewer-frame.css")}</style>
<script type="module" src="{_module_url("replay/viewer-frame.js")}"></script>
<body></body>
</html>"""
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta http-equiv="X-DNS-Prefetch-Control" content="off">
<title>The game</title>
<style>
:root {{ color-scheme: light dark; }}
iframe {{ position: fixed; inset: 0; width: 100%; height: 100%; border: 0; }}
</style>
<iframe title="The game" sandbox="allow-scripts" srcdoc="{html.escape(inner)}"></iframe>
</html>
"""


def _script_path(game: Game[Any]) -> Path:
    """The path of a game's viewer. A game with no viewer of its own gets the plain one."""
    own = game.folder / "viewer.js"
    return own if own.exists() else STATIC / "replay/plain-viewer.js"


def _text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")  # as a browser would read it


def viewer_script(game: Game[Any]) -> str:
    return _text_of(_script_path(game))


def viewer_style(game: Game[Any]) -> str:
    """A viewer's style sheet, with its pictures embedded. A game's own sheet may restyle the plain viewer."""
    sheets = dict.fromkeys([_script_path(game).with_suffix(".css"), game.folder / "viewer.css"])
    return embed_pictures("".join(_text_of(sheet) for sheet in sheets if sheet.exists()), game)


def script_json(value: object) -> str:
    """JSON that may stand in a script element, which a "<" in someone's text could end."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def offline_player(game: Game[Any]) -> str:
    """A script that plays the page's replay with no server. The game's files are only strings in it."""
    files = {"script": viewer_script(game), "style": viewer_style(game), "pictures": data_urls(game)}
    options = script_json({"viewer": {"files": files, "frame": frame_page()}})
    mount = f'mountPlayer(document.querySelector("[data-player]"), {options})'
    return f'import("{_module_url("replay/player.js")}").then(({{ mountPlayer }}) => {mount});\n'
