"""A game's own drawings and its own HTML page, in a real browser."""

import base64
import io
import json
import re
import zipfile
from dataclasses import replace
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from games import load_game, viewer_page
from judge.matches.folders.bundles import read_path
from judge.matches.folders.game import game_of
from judge.plugins import conformance
from tests.drawing import DESKTOP, PHONE, open_replay, overflow, page_of, seek, viewer_of, write_replay
from tests.games.test_game_folders import HEAD, START, folder_of, says, upload
from tests.server import Server
from tests.support import judge
from tests.web.replay.test_viewer_isolation import CUP, TWO_FRAMES
from tests.world import PASSWORD

GAME_WITH_A_PAGE = {"game.toml": f"has_viewer_page = true\n{HEAD}", "referee.py": TWO_FRAMES}
PROJECTOR = {"width": 1920, "height": 1080}
DOT = "R0lGODlhAQABAIAAAP8AAAAAACH5BAAAAAAALAAAAAABAAEAAAICRAEAOw=="  # a GIF of one pixel
SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{0}"><rect width="100%" height="100%"/></svg>'
WITH_A_SLIDER = """<body onload="turn.textContent = 'Turn ' + names[0]">
<script>const names = ["one", "two", "three"]; localStorage.setItem("speed", 2); document.write("<i>Written</i>")</script>
<input type="range" max="2" value="0" oninput="draw(value)"><p id="turn"></p><div id="later"></div>
<script type="text/plain">This is no script.</script>
<script>
function draw(at) { turn.textContent = `Turn ${names[at]}` }
addEventListener("DOMContentLoaded", () => (later.innerHTML = `<button onclick="draw(1)">Middle</button>`));
</script>"""
PAGE_WITH_FILES = {
    "viewer.html": """<link rel="stylesheet" href="viewer/style.css"><script type="module" src="/viewer/main.js"></script>
<script src="./viewer/old script.js"></script><img src="viewer/art/square.svg"><p></p><output></output>""",
    "viewer/style.css": "p { background: url(art/square.svg) }",
    "viewer/old script.js": "const word = 'Frame';",
    "viewer/art/square.svg": SQUARE.format(50),
    "viewer/art/words.json": '{"of": "of"}',
    "viewer/parts/count.js": 'import "../main.js"; export const count = () => replay.frames.length;',
    "viewer/main.js": """import { count } from './parts/count.js';
const words = fetch("viewer/art/words.json").then((answer) => answer.json());
addEventListener("message", async ({ data }) => {
  const { of } = await words;
  document.querySelector("output").textContent = `${word} ${data.index} ${of} ${count()}`;
});""",
}


def drawing(media_type, content, **keys):
    key = "text" if media_type in ("text/html", "image/svg+xml") else "base64"
    return {"drawing": {"type": media_type, key: content}, **keys}


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize("viewport", [PHONE, PROJECTOR], ids=["phone", "projector"])
def test_a_drawing_fits_the_screen(new_page, tmp_path, viewport):
    frames = [
        drawing("image/gif", DOT),
        drawing("image/svg+xml", SQUARE.format(3000)),
        drawing("text/html", f"<html><body>{SQUARE.format(1000)}</body></html>"),
        drawing("text/html", f"<center>{SQUARE.format(300)}</center>"),
        drawing("image/svg+xml", '<svg width="500" height="500"><text y="20">R&D</text></svg>'),  # no XML
    ]
    page = open_replay(new_page(viewport=viewport), tmp_path, {"frames": frames})
    room = min(page.locator(".player-stage").bounding_box()["width"], 0.7 * viewport["height"])
    for index in range(len(frames)):
        seek(page, index)
        if index < 2:
            expect(viewer_of(page).locator("img")).to_have_attribute("src", re.compile(["gif", "svg"][index]))
        else:
            expect(viewer_of(page).locator(".plain-drawing > *")).to_have_count(1)
            expect(page_of(page).locator("svg")).to_be_visible()
        box = viewer_of(page).locator("img, .page-window").bounding_box()
        assert (box["width"], box["height"]) == pytest.approx((room, room), rel=0.03)
        assert overflow(page) == 0


def test_the_scripts_of_a_drawing_work_and_its_slider_is_the_only_one(logging_page, tmp_path):
    page = open_replay(logging_page, tmp_path, {"frames": [drawing("text/html", WITH_A_SLIDER)]})
    drawn = page_of(page)
    expect(drawn.locator("#turn")).to_have_text("Turn one")
    expect(drawn.locator("i")).to_have_text("Written")
    drawn.get_by_role("slider").press("End")
    expect(drawn.locator("#turn")).to_have_text("Turn three")
    drawn.get_by_role("button").click()
    expect(drawn.locator("#turn")).to_have_text("Turn two")
    expect(page.locator(".player-controls")).to_be_hidden()


def test_a_marathon_opens_at_its_picture_above_the_remarks(new_page, tmp_path):
    frames = [
        {"caption": "The case", "text": "3 4"},
        drawing("image/svg+xml", SQUARE.format(100), caption="vis.svg"),
        {"caption": "It scored 7.", "text": "Score = 7"},
    ]
    page = open_replay(new_page(viewport=DESKTOP), tmp_path, {"frames": frames, "names": ["Ada"]})
    picture, text = viewer_of(page).locator("img"), viewer_of(page).locator(".is-shown .plain-screen")
    expect(page.locator(".player-caption")).to_have_text("It scored 7.")
    expect(picture).to_be_visible()
    expect(text).to_have_text("Score = 7")
    seek(page, 0)
    expect(picture).to_have_count(0)
    expect(text).to_have_text("3 4")


def test_a_replay_holds_its_drawings(new_page, tmp_path):
    shown = json.dumps(drawing("image/gif", DOT))
    folder = folder_of(tmp_path, **{"referee.py": f"{START}say(show={shown})\nsay(scores=[1, 0])\n"})
    (tmp_path / "bot.js").write_text(says(1))
    judge("play", folder, "bot.js", "bot.js", "--replay", "a.replay", cwd=tmp_path)
    assert "--game" not in judge("view", "a.replay", cwd=tmp_path).stderr
    page = new_page()
    page.goto((tmp_path / "a.html").as_uri())
    expect(viewer_of(page).locator("img")).to_have_js_property("naturalWidth", 1)


def test_a_drawing_that_cannot_be_shown_says_why(new_page, tmp_path):
    frames = [
        drawing("image/png", base64.b64encode(b"no picture").decode()),
        drawing("text/html", '<script src="https://cdn.invalid/d3.js"></script>'),
        drawing("application/pdf", "AA=="),
        {"drawing": 7},
    ]
    page = open_replay(new_page(), tmp_path, {"frames": frames})
    for index, words in enumerate(["is damaged", "needs the script https://cdn.invalid/d3.js", "pdf", ": 7"]):
        seek(page, index)
        expect(viewer_of(page).locator(".plain-layer.is-shown")).to_contain_text(words)


def test_a_page_that_grows_with_its_window_comes_to_rest(new_page, tmp_path):
    html = """<div style="height: 100vh; background: red"></div><p>Below</p>
<script>let count = 0; setInterval(() => (document.body.dataset.count = ++count), 50)</script>"""
    page = open_replay(new_page(), tmp_path, {"frames": [drawing("text/html", html)]})
    expect(page_of(page).locator("body")).to_have_attribute("data-count", re.compile(r"[2-9]\d"))
    assert int(viewer_of(page).locator("iframe").get_attribute("height")) < 700


def test_a_games_page_has_its_files_and_follows_the_player(new_page, tmp_path):
    write_files(tmp_path, PAGE_WITH_FILES)
    page = open_replay(new_page(), tmp_path, {"frames": [{"caption": "{1} begins."}, 1, 2]})
    own = page_of(page)
    expect(own.locator("output")).to_have_text("Frame 0 of 3")
    expect(page.locator(".player-caption")).to_have_text("Bob begins.")
    expect(own.locator("img")).to_have_js_property("naturalWidth", 50)
    expect(own.locator("p")).to_have_css("background-image", re.compile("data:image/svg"))
    seek(page, 2)
    expect(own.locator("output")).to_have_text("Frame 2 of 3")
    own.locator("img").click()
    page.keyboard.press("ArrowLeft")
    expect(own.locator("output")).to_have_text("Frame 1 of 3")


def test_a_large_page_is_sent_once_and_archived_once(world, new_page, tmp_path):
    mark = "a" * 2_000_000
    files = PAGE_WITH_FILES | {"viewer.html": f"{PAGE_WITH_FILES['viewer.html']}<!--{mark}-->"}
    world.set_time("2026-01-10 10:00")  # the server goes by the real clock
    upload(world, folder_of(tmp_path, **files, **GAME_WITH_A_PAGE))
    world.organizer.do("/desk/import", file=(io.BytesIO(CUP.encode()), "cup.toml"))
    world.enter(ann=says(1), bob=says(2))
    world.settle()
    page, sent = new_page(), []
    page.on("requestfinished", lambda request: request.url.endswith("page.json") and sent.append(request))

    def watch(url, index):
        page.goto(url)
        expect(page_of(page).locator("output")).to_have_text(f"Frame {index} of 2")

    with Server(world.folder) as server:
        server.sign_in(page, world.organizer.user.email, PASSWORD)
        watch(f"{server.url}/contests/cup/matches/{world.db.value('SELECT key FROM results')}", 0)
        assert sent[0].sizes()["responseBodySize"] > len(mark)
        watch(f"{server.url}/contests/cup/wall", 1)
        assert sent[1].sizes()["responseBodySize"] < 1000
    world.close()
    world.organizer.do("/contests/cup/desk/stages/1/start")
    world.settle()
    while world.step()["kind"] != "play":
        pass
    with Server(world.folder) as server:
        watch(f"{server.url}/contests/cup/show", 1)
    world.organizer.do("/contests/cup/desk/stages/1/reveal")

    judge("export", "cup", "--data", world.folder, cwd=tmp_path)
    zipfile.ZipFile(tmp_path / "cup.zip").extractall(archive := tmp_path / "archive")
    matches = list(archive.glob("matches/*.html"))
    large = [path.name for path in archive.rglob("*") if path.stat().st_size > len(mark)]
    assert len(matches) > 1 and large == ["player.js"]
    watch(matches[0].as_uri(), 0)


def check_page(folder):
    game = replace(load_game("reversi"), folder=folder)
    conformance.has_all_that_its_viewers_page_needs(SimpleNamespace(game=game))


@pytest.mark.parametrize("address", ["https://cdn.invalid/d3.js", "//cdn.invalid/viewer/main.js", "main.js"])
def test_check_game_names_a_script_that_the_page_cannot_have(tmp_path, address):
    write_files(tmp_path, PAGE_WITH_FILES)
    check_page(tmp_path)
    (tmp_path / "viewer.html").write_text(f'<script src="{address}"></script>')
    with pytest.raises(conformance.GameFlaw, match=f"needs the script {address},"):
        check_page(tmp_path)


def test_check_game_asks_for_the_key_that_shows_a_page(tmp_path):
    folder = folder_of(tmp_path, **PAGE_WITH_FILES, **{"referee.py": TWO_FRAMES})
    game = game_of(read_path(folder), tmp_path / "cache")
    with pytest.raises(conformance.GameFlaw, match="has_viewer_page = true"):
        conformance.has_all_that_its_viewers_page_needs(SimpleNamespace(game=game))


def test_a_page_has_a_limit_and_no_links_or_hidden_files(tmp_path):
    write_files(tmp_path, {"viewer.html": "", "viewer/.secret": "", "referee.py": ""})
    (tmp_path / "viewer/link.js").symlink_to(tmp_path / "referee.py")
    assert list(viewer_page.page_files(tmp_path)) == ["viewer.html"]
    with (tmp_path / "viewer/film.mp4").open("wb") as file:
        file.truncate(51 << 20)
    words = "viewer.html and viewer/ have 51.0 MB, and the limit is 50 MB"
    with pytest.raises(conformance.GameFlaw, match=words):
        check_page(tmp_path)
    assert json.dumps({"error": words}, separators=",:") in write_replay(tmp_path, {"frames": []}).read_text()


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_one_line_under_the_last_picture_is_shown_whole(new_page, tmp_path, viewport):
    frames = [drawing("image/gif", DOT), drawing("image/gif", DOT, text="Score = 2102.0")]
    page = open_replay(new_page(viewport=viewport), tmp_path, {"frames": frames})
    seek(page, 1)
    screen = viewer_of(page).locator(".plain-screen", has_text="Score")
    assert screen.evaluate("box => box.scrollHeight <= box.clientHeight + 1")
