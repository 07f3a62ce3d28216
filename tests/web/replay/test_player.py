"""The replay player around any viewer: the seats' names, the keys, and controls that stay in place."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from games import load_game
from judge.matches.replays import unpack
from judge.plugins.packages import own_game_names
from tests.drawing import (
    BOARDS,
    DESKTOP,
    PHONE,
    install_four,
    open_replay,
    overflow,
    seek,
    start_finals,
    viewer_of,
    write_replay,
)
from tests.server import Server
from tests.support import play
from web.replay.player import player_data

VIEWER = "export const mount = (root, {{ names }}) => ({{ show() {{ root.textContent = {}; }}, {} }});"


@pytest.mark.parametrize(
    ("drawn", "keys", "is_listed"),
    [
        ("'a board'", "", True),
        ("'Adam and Bobby'", "", True),
        ("names.join(' v ')", "", False),
        ("'a canvas'", "namesSeats: true", False),
        ("names.join(' v ')", "namesSeats: false", True),
    ],
)
def test_the_seats_are_named_unless_the_viewer_does_it(new_page, tmp_path, drawn, keys, is_listed):
    (tmp_path / "viewer.js").write_text(VIEWER.format(drawn, keys))
    legend = viewer_of(open_replay(new_page(), tmp_path, {"frames": [0]})).locator(".seat-legend")
    expect(legend).to_be_visible(visible=is_listed)
    assert legend.locator("bdi").all_text_contents() == ["Ada", "Bob"]


@pytest.mark.parametrize("game", sorted(own_game_names()))
def test_our_viewers_name_each_seat_once_and_leave_the_controls_in_place(arena, new_page, tmp_path, game):
    bots = ["house:random"] * load_game(game).usual_seats
    settings = load_game(game).demo.get("settings", {})
    names = [f"Seat{seat}'s bot, whose name is long" for seat in range(len(bots))]
    data = player_data(unpack(play(arena, game, *bots, **settings).replay)) | {"names": names, "reports": {}}
    for viewport in (PHONE, DESKTOP):
        page = open_replay(new_page(viewport=viewport), tmp_path, data)
        for name in names:
            expect(viewer_of(page).locator("bdi:visible", has_text=name)).to_have_count(1)
        tops = page.evaluate(
            """async () => {
                const slider = document.querySelector("input"), tops = new Set();
                for (let step = 0; step <= 100; step++) {
                    slider.value = (step * slider.max) / 100;
                    slider.dispatchEvent(new Event("input"));
                    while (document.querySelector("[aria-busy=true]")) await new Promise(setTimeout);
                    tops.add(Math.round(slider.getBoundingClientRect().top));
                }
                return [...tops];
            }"""
        )
        assert len(tops) == 1, viewport
        assert overflow(page) <= 0
    flaws = Axe().run(page.frames[-1], options={"resultTypes": ["violations"]}).response["violations"]
    assert [each["nodes"] for each in flaws if each["impact"] in ("serious", "critical")] == []


def test_space_plays_and_pauses_whichever_control_was_used(new_page, tmp_path):
    page = open_replay(new_page(), tmp_path, {"frames": BOARDS["go"]})
    for use in (page.get_by_label("Position").click, page.get_by_label("Step back").click):
        use()
        for label in ("Pause", "Play"):
            page.keyboard.press("Space")
            expect(page.locator(".primary")).to_have_text(label)
    seek(page, 5)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".player-position")).to_have_text("6 / 150")


def test_the_keys_work_while_the_viewer_has_the_focus(new_page, tmp_path):
    page = open_replay(new_page(), tmp_path, {"frames": BOARDS["go"]})
    viewer_of(page).locator(".plain-board").click()
    assert page.evaluate("document.activeElement.tagName") == "IFRAME"
    for key, position in (("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1)):
        page.keyboard.press(key)
        expect(page.locator(".player-position")).to_have_text(f"{position} / 150")
    page.keyboard.press("Space")
    expect(page.locator(".primary")).to_have_text("Pause")


def test_a_viewer_is_told_of_tweens_and_follows_the_pages_colours_and_width(new_page, tmp_path):
    drawn = '`${index} ${tweenMs} ${color("--accent")} ${root.clientWidth}`'
    show = f"show(index, tweenMs) {{ root.textContent = {drawn}; }}"
    (tmp_path / "viewer.js").write_text(f"export const mount = (root, _, {{ color }}) => ({{ {show} }});")
    page = open_replay(new_page(viewport=DESKTOP), tmp_path, {"frames": [0, 1]})
    root = viewer_of(page).locator(".viewer-root")
    page.get_by_label("Step forward").click()
    expect(root).to_have_text("1 300 rgb(67, 56, 202) 1022")
    page.emulate_media(color_scheme="dark")
    expect(root).to_have_text("1 0 rgb(165, 173, 255) 1022")
    page.add_style_tag(content=":root { --accent: light-dark(#010203, #040506); }")
    page.set_viewport_size(PHONE)
    expect(root).to_have_text("1 0 rgb(4, 5, 6) 294")


@pytest.mark.parametrize(
    ("height", "least", "most"), [("50vh", 400, 400), ("1500px", 1500, 1500), ("110vh", 880, 900)]
)
def test_a_viewer_gets_the_height_that_it_would_have_on_the_page(new_page, tmp_path, height, least, most):
    (tmp_path / "viewer.js").write_text(
        VIEWER.format(f"(root.style.height = '{height}')", "namesSeats: true")
    )
    page = open_replay(new_page(viewport=DESKTOP), tmp_path, {"frames": [0] * 9})
    for index in range(9):
        seek(page, index)
        page.screenshot()  # which lets the frame be laid out
    assert least <= page.locator(".player-stage").bounding_box()["height"] <= most


def test_a_viewer_that_fails_is_named_and_the_player_goes_on(new_page, tmp_path):
    show = (
        "show(index) { if (index === 1) throw new Error('<b>no board'); }, caption: (index) => `At ${index}`"
    )
    (tmp_path / "viewer.js").write_text(f"export const mount = () => ({{ {show} }});")
    page = open_replay(new_page(), tmp_path, {"frames": [0, 1, 2]})
    for index, words in ((1, "This frame could not be drawn: <b>no board."), (2, "At 2")):
        seek(page, index)
        expect(page.locator(".player-caption")).to_have_text(words)


def test_a_viewer_with_a_syntax_error_is_named(browser, tmp_path):
    (tmp_path / "viewer.js").write_text("export const frameMs=;")
    with browser.new_context() as context:  # `new_page` allows no error in the console
        page = context.new_page()
        page.goto(write_replay(tmp_path, {"frames": [0]}).as_uri())
        page.get_by_text("viewer.js cannot be loaded (SyntaxError").wait_for()


def test_the_show_names_the_seats_of_a_grid_and_fits_it_in(tmp_path, monkeypatch, new_page):
    install_four(tmp_path / "plugin", monkeypatch)
    with Server(tmp_path / "data") as server:
        start_finals(server)
        for viewport in (DESKTOP, PHONE):
            hall = new_page(viewport=viewport)
            hall.goto(f"{server.url}/contests/cup/show")
            expect(hall.locator(".show-caption")).to_contain_text("has four in a row")
            assert sorted(viewer_of(hall).locator(".seat-legend").inner_text().split()) == ["Ada", "Bob"]
            expect(viewer_of(hall).locator(".plain-board .plain-disc")).to_have_count(7)
            assert hall.locator(".scene").evaluate("scene => scene.scrollHeight <= scene.clientHeight")
            assert (
                viewer_of(hall).locator(".plain-board").bounding_box()["width"] > min(viewport.values()) * 0.7
            )
