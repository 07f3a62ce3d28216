"""Takes the guided games' covers from their replays: `python -m tests.games.guided.covers [NAME...]`.

With `--shots FOLDER` it also puts a sheet of screenshots for each game there, to look at.
"""

import io
import tempfile
from pathlib import Path

import click
from PIL import Image

from games import load_game
from games.openspiel.examples import Example
from games.openspiel.guided import guide_of
from tests.drawing import chromium, seek, viewer_of, wait_until_drawn
from tests.games.guided.positions import GUIDED, as_sent, watched
from web.replay.player import standalone_page

NAMES = ["Ann", "Bob", "Cy", "Di", "Ed"]
COVER_PIXELS = 560
PHONE = {"width": 375, "height": 720}
HALL = {"width": 1280, "height": 720}


def opened(browser, game, frames, seats, viewport, **options):
    page = browser.new_page(viewport=viewport, reduced_motion="reduce", **options)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "replay.html")
        path.write_text(standalone_page({"names": NAMES[:seats], "frames": frames}, game), encoding="utf-8")
        page.goto(path.as_uri())
        wait_until_drawn(page)
    return page


def picture_of(node):
    return Image.open(io.BytesIO(node.screenshot())).convert("RGB")


def write_cover(browser, name):
    game, guide = load_game(f"openspiel.{name}"), guide_of(name)
    settings = game.settings(parameters=dict(guide.cover_parameters))
    frame = as_sent(Example(settings, game.usual_seats, guide.example_turn).frame)
    with opened(browser, game, [frame], game.usual_seats, HALL, device_scale_factor=2) as page:
        cover = picture_of(viewer_of(page).locator(".plain-board"))
    cover.thumbnail((COVER_PIXELS, COVER_PIXELS), Image.Resampling.LANCZOS)
    (game.folder / "pictures").mkdir(exist_ok=True)
    cover.quantize(128, Image.Quantize.FASTOCTREE).save(game.folder / "pictures/cover.png", optimize=True)


def write_sheet(browser, name, folder):
    """A row of phones: the start, the middle and the end. Below it, the middle and the end on a dark hall."""
    game = load_game(f"openspiel.{name}")
    by_viewer = watched(name, games=min(2, guide_of(name).games))
    secret = game.has_hidden_information
    phones = [(0, 0), (0, 0.4), (0, 1), *([(None, 0.4)] if secret else [])]
    rows = []
    for viewport, scheme, shots in ((PHONE, "light", phones), (HALL, "dark", [("all", 0.7), (None, 1)])):
        rows.append([])
        for viewer, share in shots:
            frames = by_viewer[viewer]
            with opened(browser, game, frames, game.usual_seats, viewport, color_scheme=scheme) as page:
                seek(page, round(share * (len(frames) - 1)))
                rows[-1].append(picture_of(page.locator(".player")))
    heights = [max(each.height for each in row) for row in rows]
    sheet = Image.new("RGB", (max(sum(each.width for each in row) for row in rows), sum(heights)), "grey")
    for number, row in enumerate(rows):
        for at, each in enumerate(row):
            sheet.paste(each, (sum(left.width for left in row[:at]), sum(heights[:number])))
    folder.mkdir(parents=True, exist_ok=True)
    sheet.save(folder / f"{name}.png")


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(GUIDED))
@click.option("--shots", type=click.Path(path_type=Path))
def main(names, shots):
    with chromium() as browser:
        for name in names or GUIDED:
            write_cover(browser, name)
            if shots:
                write_sheet(browser, name, shots)


if __name__ == "__main__":
    main()
