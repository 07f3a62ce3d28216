"""A game's pictures, wherever its viewer or its rule page is shown."""

import io
import re
import zipfile

import pytest

from tests.drawing import PHONE, add_knockout, install_four, overflow, start_finals, viewer_of
from tests.server import Server
from tests.support import judge, judge_json
from web.core.markdown import markdown

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="20"><circle r="20" style="fill:red"/></svg>'
FILES = {
    "pictures/board.svg": SVG.format(900),
    "pictures/discs/red #1.svg": SVG.format(30),
    "pictures/notes.txt": "not a picture",
    "pictures/.draft.svg": SVG.format(1),
    "secret.svg": SVG.format(2),
    "rules.md": "![The board](pictures/board.svg)",
    "viewer.css": '.painted { background: url("pictures/board.svg"); }',
    "viewer.js": """export function mount(root, replay, { element, picture }) {
        root.append(element("div", "painted", Object.assign(element("img"), { src: picture("discs/red #1.svg") })));
        return { show() {} };
    }""",
}
WIDTH_OF = """async node => {
    const image = new Image();
    image.src = node.src ?? getComputedStyle(node).backgroundImage.slice(5, -2);
    await image.decode();
    return image.naturalWidth;
}"""


@pytest.fixture
def package(tmp_path, monkeypatch):
    package = install_four(tmp_path / "plugin", monkeypatch)
    for name, text in FILES.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(text)
    (package / "pictures/link.svg").symlink_to(package / "secret.svg")
    return package


def viewer_widths(page, url):
    page.goto(url)
    return [viewer_of(page).locator(each).evaluate(WIDTH_OF) for each in (".painted", ".painted img")]


def test_pictures_reach_the_site_the_show_the_archive_and_the_wheel(package, tmp_path, new_page):
    page = new_page(viewport=PHONE)
    with Server(tmp_path / "data", "--share-game", "four") as server:
        desk = start_finals(server)
        assert viewer_widths(page, f"{server.url}/contests/cup/show") == [900, 30]
        desk.post("/contests/cup/desk/stages/0/reveal")
        page.goto(f"{server.url}/contests/cup/rules")
        assert page.get_by_alt_text("The board").evaluate(WIDTH_OF) == 900
        assert overflow(page) <= 0
        wheel = re.search(r"/wheels/judge_four[\w.+-]+whl", desk.text("/contests/cup/install"))[0]
        assert (
            "judge_four/pictures/discs/red #1.svg" in zipfile.ZipFile(io.BytesIO(desk.get(wheel))).namelist()
        )

        judge("export", "cup", "--data", server.data, cwd=tmp_path)
        zipfile.ZipFile(tmp_path / "cup.zip").extractall(archive := tmp_path / "archive")
        match = next(archive.glob("matches/*.html"))
        assert viewer_widths(page, f"{server.url}/contests/cup/matches/{match.stem}") == [900, 30]
    assert viewer_widths(page, match.as_uri()) == [900, 30]
    page.goto((archive / "rules.html").as_uri())
    assert page.get_by_alt_text("The board").evaluate(WIDTH_OF) == 900
    assert judge_json("verify", tmp_path / "cup.zip")["ok"]


def test_a_replay_in_a_file_carries_its_pictures(package, tmp_path, new_page):
    judge("play", "four", "house:random", "house:random", "--replay", "match.replay", cwd=tmp_path)
    judge("view", "match.replay", cwd=tmp_path)
    assert viewer_widths(new_page(), (tmp_path / "match.html").as_uri()) == [900, 30]


def test_only_pictures_are_served_and_a_style_sheet_adds_to_the_plain_viewer(package, tmp_path):
    (package / "viewer.js").unlink()
    with Server(tmp_path / "data") as server:
        add_knockout(server, "four")
        assert server.request("/games/four/pictures/board.svg")[0] == 200
        assert server.last_headers["Content-Type"].startswith("image/svg+xml")
        assert server.last_headers["Content-Security-Policy"].endswith("sandbox")
        for name in ("notes.txt", ".draft.svg", "link.svg", "../secret.svg", "%2e%2e/secret.svg", "discs"):
            assert server.request(f"/games/four/pictures/{name}")[0] == 404, name
        style = server.request("/games/four/viewer.css")[1]
        assert style.index(b".plain-board") < style.index(b".painted")


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ('![a "b"](./pictures/x.png)', '<img src="/g/pictures/x.png" alt="a &quot;b&quot;">'),
        ("[large](pictures/x.png)", '<a href="/g/pictures/x.png">large</a>'),
        ("![<b>](https://example.org/x.png)", '<a href="https://example.org/x.png">&lt;b&gt;</a>'),
        ("[![a](x.png)](/y)", '<a href="/y">a</a>'),
        ("![a](pictures/../../signout)", '<a href="pictures/../../signout">a</a>'),
        ("![a](javascript:alert(1))", "![a](javascript:alert(1))"),
    ],
)
def test_markdown_shows_only_a_games_own_pictures(text, html):
    assert markdown(text, "/g") == f"<p>{html}</p>\n"
    assert "<img" not in markdown(text)
