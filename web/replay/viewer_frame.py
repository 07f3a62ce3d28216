"""The isolated frame in which every game's viewer runs: on the site, in an archive and in `judge view`.

A viewer is a game's code, and may have been uploaded. The page reads its files as text, and sends them and
the replay into the frame by message (stage.js and viewer-frame.js in static/replay). There are two frames:

    the page > an outer frame, with the policy and no script > an inner frame, with the viewer

Both are sandboxed, so they have no origin, cookies, storage, forms or pop-ups, and cannot navigate the page.
The inner one inherits the policy, which allows no network. A frame's own policy cannot stop it from going to
another address. Only its parent's can, and that is why the outer frame exists.

A game's own HTML page runs in a third frame, inside the viewer's (pages.js and page-frame.js), and inherits
the same.

No policy covers WebRTC, and every new frame has it. So a second policy lets only one script stand in markup:
the gate, which removes WebRTC and then starts another script. A script that is running may add others to its
own frame. It cannot reach into a frame that it makes, which has no origin in common with it, so all code in
any frame comes after the gate.
"""

import base64
import hashlib
import html
import posixpath
import re
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from games import Game
from games.viewer_page import page_files
from web.replay.pages import page_data
from web.replay.pictures import data_urls, embed_pictures

STATIC = Path(__file__).parents[1] / "static"

_POLICY = (
    "default-src 'none'; script-src data: blob: 'unsafe-inline' 'unsafe-eval';"
    " style-src data: 'unsafe-inline'; img-src data: blob:; font-src data: blob:; media-src data: blob:;"
    " connect-src data: blob:; worker-src 'none'; form-action 'none'; base-uri 'none'"
)
_GATE = """{
for (const name of Object.getOwnPropertyNames(window)) if (/^(webkit)?RTC/.test(name)) delete window[name];
const { run, type = "" } = document.currentScript.dataset;
document.head.append(Object.assign(document.createElement("script"), { src: run, type }));
}"""
_GATE_HASH = base64.b64encode(hashlib.sha256(_GATE.encode()).digest()).decode()
_GATE_POLICY = f"script-src 'sha256-{_GATE_HASH}' 'strict-dynamic' 'unsafe-eval'"
FRAME_HEADERS = {
    "Content-Security-Policy": f"{_POLICY}; frame-ancestors 'self'; sandbox allow-scripts",
    # This header also covers what a content policy does not, such as looking up a name.
    "Connection-Allowlist": "()",
}
_IMPORT = re.compile(r'(?<= from ")\.[\w./-]+\.js(?=";)')


def static_text(*names: str) -> str:
    return "".join((STATIC / name).read_text(encoding="utf-8") for name in names)


def _whole_module(name: str) -> str:
    """The text of one of our modules, with its imports inside. Browsers load none from a folder."""
    folder = posixpath.dirname(name)
    return _IMPORT.sub(lambda found: _module_url(posixpath.join(folder, found[0])), static_text(name))


def _module_url(name: str) -> str:
    return f"data:text/javascript;base64,{base64.b64encode(_whole_module(name).encode()).decode()}"


@cache
def frame_page() -> str:
    """The outer frame's page. It is the same for every game."""
    inner = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>The game</title>
<style>{static_text("core/base.css", "replay/viewer-frame.css")}</style>
<body>
<script data-run="{_module_url("replay/viewer-frame.js")}" data-type="module"
  data-page-frame="{_module_url("replay/page-frame.js")}">{_GATE}</script>
</body>
</html>"""
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta http-equiv="Content-Security-Policy" content="{_GATE_POLICY}">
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
    """The path of a game's viewer: its own, or one that opens its HTML page, or else the plain one."""
    own = game.folder / "viewer.js"
    if own.exists():
        return own
    return STATIC / ("replay/page-viewer.js" if page_files(game.folder) else "replay/plain-viewer.js")


def _text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")  # as a browser would read it


def viewer_script(game: Game[Any]) -> str:
    path = _script_path(game)
    return (
        _whole_module(path.relative_to(STATIC).as_posix()) if path.is_relative_to(STATIC) else _text_of(path)
    )


def viewer_style(game: Game[Any]) -> str:
    """A viewer's style sheet, with its pictures embedded. A game's own sheet may restyle the plain viewer."""
    sheets = dict.fromkeys([_script_path(game).with_suffix(".css"), game.folder / "viewer.css"])
    return embed_pictures("".join(_text_of(sheet) for sheet in sheets if sheet.exists()), game)


def script_json(value: object) -> str:
    """JSON that may stand in a script element, which a "<" in someone's text could end."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def offline_player(game: Game[Any]) -> str:
    """A script that plays the page's replay with no server. The game's files are only strings in it."""
    files = {
        "script": viewer_script(game),
        "style": viewer_style(game),
        "pictures": data_urls(game),
        "page": page_data(game),
    }
    options = script_json({"viewer": {"files": files, "frame": frame_page()}})
    mount = f'mountPlayer(document.querySelector("[data-player]"), {options})'
    return f'import("{_module_url("replay/player.js")}").then(({{ mountPlayer }}) => {mount});\n'
