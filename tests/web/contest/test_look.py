"""The site's name, and a contest's colour and pictures."""

import io
import re
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from judge.archive import checking, packing
from judge.contests.contest_file import read_toml
from judge.errors import InputError
from judge.store import Database
from tests.proxies import Guest
from tests.stand_ins import says
from tests.web.test_every_page import flaws_of
from tests.world import always

DESK = "/contests/cup/desk"
SCRIPTED = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20" onload="document.title=1"><script>document.title=1</script><rect width="40" height="20" fill="red"/></svg>'


def picture(kind="PNG", size=(40, 20), **options):
    Image.new("RGB", size, "teal").save(packed := io.BytesIO(), kind, **options)
    return packed.getvalue()


def upload(world, name, data, **fields):
    return world.organizer.post(f"{DESK}/pictures", file=(io.BytesIO(data), name), **fields)


def test_the_look_is_on_pages_the_wall_the_show_and_in_the_archive(quick, tmp_path, new_page):
    quick.add_contest(
        title="The <Cup>",
        about="![Map](pictures/floor-plan.svg) [Venue](#venue)",
        stages=[{"format": "league"}],
    )
    quick.organizer.press("/desk", "/desk/name", name="Night & Code")
    quick.organizer.press(f"{DESK}/event", f"{DESK}/accent", accent="#ffee00")
    upload(quick, "l.png", picture(), logo="1")
    upload(quick, "Floor Plan.SVG", SCRIPTED)
    upload(quick, "unused.png", picture())
    quick.organizer.press(f"{DESK}/edit")
    assert read_toml(quick.organizer.get(f"{DESK}/contest.toml").text).accent == "#ffee00"
    for path in ("", "/wall", "/show"):
        page = quick.stranger.get(f"/contests/cup{path}").text
        assert 'og:title" content="The &lt;Cup&gt;"' in page and 'content="Night &amp; Code"' in page
        assert (
            "look.css?v=ffee00" in page
            and 'og:image" content="http://localhost/contests/cup/pictures/logo' in page
        )
    assert 'src="/contests/cup/pictures/floor-plan.svg"' in quick.stranger.get("/contests/cup").text

    quick.enter(ann=says(1), bob=says(2))
    quick.finish()
    (archive := tmp_path / "cup.zip").write_bytes(quick.archive())
    with packing.Reader(archive) as reader:
        assert checking.first_flaw(reader, None, None) is None
    zipfile.ZipFile(archive).extractall(site := tmp_path / "site")
    assert not list(site.rglob("unused*"))
    page = new_page()
    page.goto(next(site.rglob("index.html")).as_uri())
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [40, 40]
    red, green, blue = page.get_by_role("link", name="Venue").evaluate(
        "link => getComputedStyle(link).color.match(/\\d+/g).map(Number)"
    )
    assert red > green > blue == 0
    page.goto(next(site.rglob("floor-plan.svg")).as_uri())
    assert page.title() == ""


@pytest.mark.parametrize("accent", ["#ffff00", "#000", "FFFFFF", "#0000ff", "#e11"])
def test_any_accent_keeps_its_contrast(server, new_page, accent):
    server.add_contest(f'slug = "cup"\ngame = "duragonball"\npublish = "live"\naccent = "{accent}"')
    Database(server.data).write(
        "INSERT INTO announcements (contest_id, at, text) VALUES (1, 0, '[A link](/)')"
    )
    server.upload("cup", server.add_user("ann")["token"], "bot.js", always("block").encode())
    page = new_page()
    page.goto(f"{server.url}/contests/cup")
    assert flaws_of(page) == []


def test_a_photograph_is_turned_upright_made_smaller_and_loses_its_place(quick):
    quick.add_contest()
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "At home"
    upload(quick, "IMG 1.jpeg", picture("JPEG", (4800, 1200), exif=exif) + b"<script>")
    response = quick.stranger.get("/contests/cup/pictures/img-1.jpg")
    assert Image.open(io.BytesIO(response.data)).size == (600, 2400)
    assert b"At home" not in response.data and b"<script>" not in response.data
    assert "sandbox" in response.headers["Content-Security-Policy"]
    quick.organizer.do(f"{DESK}/pictures/img-1.jpg/delete")
    assert quick.stranger.get("/contests/cup/pictures/img-1.jpg").status_code == 404


def peak_mb(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) >> 10


def test_a_picture_of_59_megapixels_takes_none_of_the_servers_memory(server):
    server.add_contest('slug = "cup"\ngame = "duragonball"')
    large = Image.new("RGBA", (8850, 6650), (0, 128, 128, 255))
    large.paste((0, 0, 0, 0), (0, 0, 8850, 3325))
    exif = Image.Exif()
    exif[0x0112] = 6
    large.save(packed := io.BytesIO(), "PNG", compress_level=1, exif=exif)
    organizer = Guest(server.url)
    organizer.sign_in(server.add_user("boss", is_organizer=True))
    before_mb = peak_mb(server)
    organizer.post(f"{DESK}/pictures", files={"file": ("hall.png", packed.getvalue())})
    assert peak_mb(server) < before_mb + 100
    kept = Image.open(io.BytesIO(organizer.get("/contests/cup/pictures/hall.png").content))
    assert kept.size == (1803, 2400)
    assert (kept.getpixel((0, 0)), kept.getpixel((1802, 0))) == ((0, 128, 128, 255), (0, 0, 0, 0))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: b"<html><script>1</script></html>", "not a picture"),
        (lambda: b"", "not a picture"),
        (lambda: picture("BMP"), "not a picture"),
        (lambda: picture(size=(900, 900))[:200], "damaged"),
        (lambda: picture(size=(9000, 7000)), "60 megapixels"),
        (lambda: bytes(16 << 20), "15 MB"),
        (lambda: bytes(30 << 20), "15 MB"),
    ],
)
def test_what_is_no_picture_is_refused_by_its_cause(quick, make, words):
    quick.add_contest()
    assert words in upload(quick, "a.png", make()).text
    assert quick.db.value("SELECT count() FROM pictures") == 0


def test_a_colour_must_be_one():
    with pytest.raises(InputError, match="must be a colour"):
        read_toml('slug = "a"\ngame = "duragonball"\naccent = "red; } body { display: none"')
