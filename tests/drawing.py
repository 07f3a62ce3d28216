"""Plug-ins and frames for the tests of what a browser draws."""

import shutil
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from random import Random
from urllib.error import HTTPError

from games import load_game
from tests.server import wait_for
from tests.support import judge
from web.replay import player

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}


def install_four(folder, monkeypatch, **more_games):
    """Lets new processes find a copy of `judge_four`, and more entry points if given. Returns the copy."""
    package = shutil.copytree(Path(__file__).with_name("plugins") / "judge_four", folder / "judge_four")
    points = "".join(
        f"{name} = {where}\n" for name, where in {"four": "judge_four:GAME", **more_games}.items()
    )
    (about := folder / "judge_four-1.dist-info").mkdir()
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: judge-four\nVersion: 1\n")
    (about / "entry_points.txt").write_text(f"[judge.games]\n{points}")
    monkeypatch.setenv("PYTHONPATH", str(folder))
    return package


def write_replay(folder, data):
    """Writes the page that `judge view` would write. A replay that names no game gets the files in `folder`."""
    game = load_game(data["game"]) if "game" in data else replace(load_game("reversi"), folder=folder)
    text = player.standalone_page({"names": ["Ada", "Bob"], "settings": {}, **data}, game)
    (folder / "replay.html").write_text(text, encoding="utf-8")
    return folder / "replay.html"


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    # The full browser spends two seconds on the toolbar of each window, which no test sees.
    path = (
        shutil.which("chromium-headless-shell")
        or shutil.which("chromium")
        or shutil.which("chromium-browser")
    )
    assert path, "Chromium is missing; `make test` installs it"
    offline = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--disable-sync",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=offline)


def open_replay(page, folder, data):
    page.goto(write_replay(folder, data).as_uri())
    wait_until_drawn(page)
    return page


def viewer_of(page):
    """Where the viewer's own nodes are found: in a frame within a frame."""
    return page.frame_locator(".viewer-stage iframe").frame_locator("iframe")


def page_of(page):
    """Where the nodes of a game's own HTML page are found: in a further frame, once it has loaded."""
    return viewer_of(page).frame_locator('.page-box[aria-busy="false"] iframe')


def wait_until_drawn(page):
    page.locator('.viewer-stage[aria-busy="false"]').wait_for(state="attached")


def seek(page, index):
    page.get_by_label("Position").fill(str(index))
    wait_until_drawn(page)


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")


def filling(height, width, moves, **keys):
    """The frames of two seats that put pieces on cells drawn by lot."""
    grid = [["."] * width for _ in range(height)]
    frames = [{"grid": list(map("".join, grid)), "seats": "xo", "caption": "{0} moves first.", **keys}]
    for turn, cell in enumerate(Random(1).sample(range(height * width), moves)):
        row, column = divmod(cell, width)
        grid[row][column] = "xo"[turn % 2]
        news = {"grid": list(map("".join, grid)), "last": [row, column], "caption": f"{{{turn % 2}}} moves."}
        frames.append(frames[0] | news)
    return frames


BOARDS = {
    "connect four": filling(6, 7, 20, kind="holes", columns="1234567"),
    "tic-tac-toe": filling(3, 3, 7, pieces="marks"),
    "hex": filling(
        11,
        11,
        50,
        kind="hexes",
        columns="abcdefghijk",
        rows=list(range(1, 12)),
        edges=[["top", "bottom"], ["left", "right"]],
    ),
    "go": filling(
        19, 19, 150, kind="lines", pieces="stones", columns="ABCDEFGHJKLMNOPQRST", rows=list(range(19, 0, -1))
    ),
}


def add_knockout(server, game):
    """By a command, since only new processes find a plug-in."""
    contest = f'slug = "cup"\ngame = "{game}"\n[[stages]]\nformat = "knockout"\n'
    (file := server.data.with_name("cup.toml")).write_text(contest)
    judge("contest", "add", file, "--data", server.data)


def start_finals(server, game="four"):
    """Plays a knockout of two, and returns the organizer's browser with the show at its first game."""
    add_knockout(server, game)
    for name, column in (("Ada", "0"), ("Bob", "free.length - 1")):
        source = f"function think(free) {{ return free[{column}]; }}".encode()
        assert server.upload("cup", server.add_user(name)["token"], "bot.js", source)[0] == 201
    desk = server.desk()
    desk.post("/contests/cup/desk/close")

    def is_playing():
        with suppress(HTTPError):  # the matches are still being played
            desk.post("/contests/cup/show/remote", move="next")
        return server.request("/api/v1/contests/cup/show")[1]["kind"] == "play"

    wait_for(is_playing)
    return desk
