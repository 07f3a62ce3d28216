"""Takes the covers of judge's own games from their replays: `python -m tests.games.own_covers`."""

import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from games import load_game
from judge.matches import replays
from tests.drawing import chromium, seek, viewer_of, wait_until_drawn
from tests.games.guided.covers import NAMES, picture_of
from tests.support import JUDGE
from web.replay.player import player_data, standalone_page

COVER_PIXELS = 240  # a cover is also sent with each replay, as all of a game's pictures are
WINDOW = {"width": 440, "height": 900}
# By game: the house bot in every seat, how far into the replay, and the part of the viewer.
SCENES = {
    "chess": ("random", 0.03, ".chess-board"),
    "duragonball": ("random", 0.3, ".duel"),
    "monopoly": ("investor", 0.04, ".estates"),
    "paperio": ("planner", 0.3, "canvas"),
    "reversi": ("random", 0.6, ".reversi-board"),
    "snake": ("random", 1, "canvas"),
}


def write_cover(browser, name, folder):
    game = load_game(name)
    bot, share, part = SCENES[name]
    bots = [f"house:{bot}"] * game.usual_seats
    subprocess.run([*JUDGE, "play", name, *bots, "--seed", "1", "--replay", folder / name], check=True)
    data = player_data(replays.unpack((folder / name).read_bytes()))
    data["names"] = [*NAMES, "Flo"][: game.usual_seats]
    (folder / "replay.html").write_text(standalone_page(data, game), encoding="utf-8")
    with browser.new_page(viewport=WINDOW, reduced_motion="reduce", device_scale_factor=2) as page:
        page.goto((folder / "replay.html").as_uri())
        wait_until_drawn(page)
        seek(page, round(share * int(page.get_by_label("Position").get_attribute("max"))))
        cover = picture_of(viewer_of(page).locator(part).first)
    cover.thumbnail((COVER_PIXELS, COVER_PIXELS), Image.Resampling.LANCZOS)
    (game.folder / "pictures").mkdir(exist_ok=True)
    cover.quantize(128, Image.Quantize.FASTOCTREE).save(game.folder / "pictures/cover.png", optimize=True)


if __name__ == "__main__":
    with chromium() as browser, tempfile.TemporaryDirectory() as scratch:
        for each in SCENES:
            write_cover(browser, each, Path(scratch))
