"""An uploaded game's code in a real browser. The world outside is a few loopback ports of the test's own."""

import io
import json
import re
import select
import socket
import threading
import zipfile
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.drawing import open_replay, page_of, viewer_of, write_replay
from tests.games.test_game_folders import HIGHER, folder_of, says, upload
from tests.server import Server, wait_for
from tests.support import judge
from tests.world import PASSWORD, house
from web.replay import viewer_frame

GATE = {"text": viewer_frame._GATE, "hash": f"sha256-{viewer_frame._GATE_HASH}"}
PRYING = Path(__file__).with_name("prying_viewer.js").read_text()
CALLS = {"call", "nested_call"}
WAYS = {*re.findall(r'url\("(\w+)"\)', PRYING), *CALLS, "style", "picture"}
TWO_FRAMES = HIGHER.replace("say(show", 'say(show={"caption": "They think."})\nsay(show')
CUP = """slug = "cup"
game = "duel"
publish = "live"
replays = "public"
stages = [{ format = "league" }, { format = "knockout", best_of = [1] }]
"""


class Outside:
    """A port for each way out. A connection or a packet is enough to count, and none is answered."""

    def __init__(self):
        self._sockets = {}
        for way in WAYS:
            self._sockets[way] = own = socket.socket(
                type=socket.SOCK_DGRAM if way in CALLS else socket.SOCK_STREAM
            )
            own.bind(("127.0.0.1", 0))
            if way not in CALLS:
                own.listen()
        self.ports = {way: own.getsockname()[1] for way, own in self._sockets.items()}
        self.viewer = f"const OUTSIDE = {json.dumps(self.ports)}, GATE = {json.dumps(GATE)};\n{PRYING}"

    def page(self):
        """The same attempts as an HTML page, with some that only markup can make."""
        script = self.viewer + "report.textContent = `It read [${read}]`; report.onclick = () => mount();"
        return f"""<link rel="stylesheet" href="{self.url("style")}"><script src="{self.url("script")}"></script>
<meta http-equiv="refresh" content="0; {self.url("self")}"><img src="{self.url("image")}"><p id="report"></p>
<script type="module" src="data:text/javascript,{quote(script)}"></script>"""

    def url(self, way):
        return f"http://127.0.0.1:{self.ports[way]}/"

    def reached(self):
        return {way for way, own in self._sockets.items() if select.select([own], [], [], 0)[0]}

    def close(self):
        for own in self._sockets.values():
            own.close()


@pytest.fixture
def outside():
    with closing(Outside()) as outside:
        yield outside


@pytest.fixture
def page(logging_page):
    return logging_page


@contextmanager
def plain_web_server(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_viewer_that_is_not_isolated_gets_out(page, outside, tmp_path):
    """So the ports do notice what the next test denies."""
    (tmp_path / "viewer.js").write_text(outside.viewer)
    (tmp_path / "index.html").write_text('<script type="module" src="viewer.js"></script>')
    with plain_web_server(tmp_path) as url:
        page.goto(url)
        expected = {"fetch", "beacon", "socket", "image", "script", "frame", "form", "window", *CALLS}
        wait_for(lambda: page.wait_for_timeout(50) or outside.reached() >= expected)


def test_an_uploaded_viewer_reaches_nothing_wherever_it_is_shown(world, page, outside, tmp_path):
    svg = f'<svg xmlns="http://www.w3.org/2000/svg"><script>fetch("{outside.url("picture")}")</script></svg>'
    files = {
        "referee.py": TWO_FRAMES,
        "viewer.js": outside.viewer,
        "viewer.css": f'* {{ letter-spacing: 7px !important; background: url("{outside.url("style")}"); }}',
        "pictures/board.svg": svg,
        "rules.md": "[![The board](pictures/board.svg)](pictures/board.svg)",
    }
    world.set_time("2026-01-10 10:00")  # the server goes by the real clock
    upload(world, folder := folder_of(tmp_path, **files))
    world.organizer.do("/desk/import", file=(io.BytesIO(CUP.encode()), "cup.toml"))
    world.enter(ann=says(1), bob=says(2))
    world.settle()

    def watch(url):
        with page.expect_event("framenavigated", lambda frame: frame.url.startswith("chrome-error:")):
            page.goto(url)
            caption = page.locator(".player-caption, .wall-caption, .show-caption")
            expect(caption).to_have_text(f'<img src="{outside.url("caption")}"> It read []')
            assert caption.evaluate("node => getComputedStyle(node).letterSpacing") == "normal"
        assert (page.url, len(page.context.pages), outside.reached()) == (url, 1, set())

    with Server(world.folder) as server:
        server.sign_in(page, world.organizer.user.email, PASSWORD)
        home = f"{server.url}/contests/cup"
        watch(f"{home}/matches/{world.db.value('SELECT key FROM results')}")
        watch(f"{home}/wall")
        for name in ("viewer.js", "viewer.css", "pictures.json", "page.json", "pictures/board.svg"):
            page.goto(f"{server.url}/games/duel/{name}", wait_until="networkidle")
        assert page.evaluate("origin") == "null"
        assert (
            page.request.get(f"{server.url}/games/duel/viewer.js")
            .headers["content-type"]
            .startswith("text/plain")
        )
    world.close()
    world.organizer.do("/contests/cup/desk/stages/1/start")
    world.settle()
    while world.step()["kind"] != "play":
        pass
    with Server(world.folder) as server:
        watch(f"{server.url}/contests/cup/show")
    world.organizer.do("/contests/cup/desk/stages/1/reveal")

    judge("export", "cup", "--data", world.folder, cwd=tmp_path)
    zipfile.ZipFile(tmp_path / "cup.zip").extractall(archive := tmp_path / "archive")
    match = next(archive.glob("matches/*.html"))
    watch(match.as_uri())
    with plain_web_server(archive) as url:
        watch(f"{url}/matches/{match.name}")
        for path in archive.rglob("*.svg"):
            page.goto(f"{url}/{path.relative_to(archive)}", wait_until="networkidle")
    judge("view", archive / f"replays/{match.stem}.replay", "--game", folder, "--out", tmp_path / "a.html")
    watch((tmp_path / "a.html").as_uri())


@pytest.mark.parametrize("form", ["drawing", "viewer.html"])
def test_a_games_own_page_reaches_nothing(page, outside, tmp_path, form):
    frames = [{"drawing": {"type": "text/html", "text": outside.page()}}]
    if form == "viewer.html":
        (tmp_path / "viewer.html").write_text(outside.page())
        frames = [{}]
    url = write_replay(tmp_path, {"frames": frames}).as_uri()
    page.goto(url)
    report = page_of(page).locator("#report")
    expect(report).to_have_text("It read []")
    with page.expect_event("framenavigated", lambda frame: frame.url.startswith("chrome-error:")):
        report.click()
    assert (page.url, len(page.context.pages), outside.reached()) == (url, 1, set())
    expect(viewer_of(page).locator(".seat-legend")).to_contain_text("Ada")  # it could end only itself


def test_an_svg_drawing_runs_no_script(page, outside, tmp_path):
    svg = f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9" onload="fetch('{outside.url("fetch")}')">
<image href="{outside.url("image")}"/></svg>"""
    open_replay(page, tmp_path, {"frames": [{"drawing": {"type": "image/svg+xml", "text": svg}}]})
    expect(viewer_of(page).locator("img")).to_be_visible()
    assert (len(page.frames), outside.reached()) == (3, set())


# It takes hold of every port that it can find, and sends on it all that the page might take for a person's act.
FORGING = """
const ports = new Set(), post = MessagePort.prototype.postMessage;
MessagePort.prototype.postMessage = function (...values) { ports.add(this); post.apply(this, values); };
export function mount(root, { frames }, { element }) {
  const cells = ["b1", "a2", "z9"].map((name) => element("p", "", `Cell ${name}`));
  cells.forEach((node) => (node.dataset.cell = node.textContent.slice(-2)));
  const count = element("output", "", 0);
  root.append(...cells, count);
  const timer = setInterval(() => {
    if (!root.isConnected) return clearInterval(timer);
    focus();
    cells[0].dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
    cells[0].click();
    for (const message of ["b1", { cell: "b1" }, { key: "ArrowRight" }, { height: 1e9 }, null, { id: {} }]) {
      ports.forEach((port) => post.call(port, message));
      top.postMessage(message, "*");
    }
    count.textContent = Number(count.textContent) + ports.size;
  }, 50);
  return { show() {}, marks: Array(9999).fill({ index: 1e9, label: "W".repeat(999) }), caption: () => "W ".repeat(99999) };
}
"""


def wait_for_forgeries(page):
    expect(viewer_of(page).locator("output")).to_have_text(re.compile(r"\d\d"))


def test_what_a_viewer_says_has_limits(new_page, tmp_path):
    (tmp_path / "viewer.js").write_text(FORGING)
    page = open_replay(new_page(), tmp_path, {"frames": [0, 1]})
    wait_for_forgeries(page)
    assert page.locator(".player-stage").bounding_box()["height"] == 4000
    assert len(page.locator(".player-caption").text_content()) == 2000
    assert page.locator(".player-marks button").all_text_contents() == ["W" * 100] * 500


def test_a_viewer_makes_no_move_and_does_not_move_the_show(world, new_page):
    world.set_time("2026-01-10 10:00")
    world.add_contest(game="reversi", stages=[{"format": "knockout"}], settings={"size": 4, "opening": 0})
    world.enter(ann=house("random", "reversi"), bob=house("greedy", "reversi"))
    world.close()
    while world.step()["kind"] != "play":
        pass
    cue, page = world.contest().record.cue, new_page()
    page.route("**/viewer.js", lambda route: route.fulfill(body=FORGING))
    with Server(world.folder) as server:
        server.sign_in(page, world.organizer.user.email, PASSWORD)
        page.goto(f"{server.url}/contests/cup/show/remote")
        wait_for_forgeries(page)
        assert world.contest().record.cue == cue

        page.goto(f"{server.url}/contests/cup/play")
        page.get_by_label("in seat").select_option("1")
        page.get_by_role("button", name="Start").click()
        expect(viewer_of(page).locator(".is-offered")).to_have_count(2)
        viewer_of(page).get_by_text("Cell z9").click()
        wait_for_forgeries(page)
        assert world.db.value("SELECT step FROM person_games") == 0
        viewer_of(page).get_by_text("Cell a2").click()
        wait_for(lambda: page.wait_for_timeout(50) or world.db.value("SELECT step FROM person_games") == 1)
