"""What a game with no viewer of its own looks like, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.drawing import BOARDS, DESKTOP, PHONE, open_replay, overflow, seek, viewer_of

MARKUP = "<img src=x onerror=alert(1)>"
ODD_FRAMES = [
    None,
    0,
    True,
    "",
    [],
    [[1, 2], [3]],
    {},
    {"grid": []},
    {"grid": [""]},
    {"grid": ["  "]},
    {"grid": "xo"},
    {"grid": 7},
    {"grid": [None, {}]},
    {"grid": [[[1]]]},
    {"grid": ["x" * 65]},
    {"grid": ["x"] * 65},
    {"grid": ["x" * 64] * 64, "seats": "x"},
    {"grid": ["x", "", "xox"], "last": [9, -9], "columns": "abcdefg", "rows": [], "kind": "hexes"},
    {"grid": ["abcdefgh"], "seats": "abcdefgh", "pieces": "marks", "edges": [[], ["top"]], "last": []},
    *({"grid": ["x"], key: value} for key in ("kind", "pieces") for value in ("constructor", 1, [])),
    *({"grid": ["x"], key: value} for key in ("seats", "last", "edges", "rows") for value in (1, {}, [[{}]])),
    {"grid": ["x"], "edges": [["toString"]]},
    *(
        {key: value}
        for key in ("table", "track")
        for value in (1, [], [[]], [[], [{}]], [[None]], [[{"seat": 99}]])
    ),
    {"table": [[{"cards": [{}, 0, {"seat": 7}, {"shape": "die", "face": "constructor"}]}]]},
    {
        "grid": ["x"],
        "lines": [{}],
        "areas": [{"from": [2, 2], "to": [3, 3], "piece": True}],
        "notes": [1, 2, 3],
    },
    {"caption": 5},
    {"caption": "{9} {-1} {length} " + "W" * 900},
    {"text": ["a"]},
    {"text": "W" * 200_000},
    {"text": "\n" * 5000 + "x"},
]


@pytest.fixture
def draw(new_page, tmp_path):
    def draw(frames, viewport=DESKTOP, **data):
        page = new_page(viewport=viewport, reduced_motion="reduce")
        return open_replay(page, tmp_path, {"frames": frames, **data})

    return draw


def centres(locator):
    boxes = locator.evaluate_all("nodes => nodes.map(node => node.getBoundingClientRect().toJSON())")
    return [(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes]


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
@pytest.mark.parametrize("name", BOARDS)
def test_a_board_has_its_pieces_and_fits_the_screen(draw, name, viewport):
    frames = BOARDS[name]
    page = draw(frames, viewport)
    controls = page.locator(".player-controls").bounding_box()
    seek(page, len(frames) - 1)
    for seat, sign in enumerate("xo", 1):
        pieces = viewer_of(page).locator(f".plain-board .plain-seat-{seat}:not(.plain-edge)")
        expect(pieces).to_have_count("".join(frames[-1]["grid"]).count(sign))
    labels = [*frames[-1].get("columns", ""), *map(str, frames[-1].get("rows", ""))]
    assert viewer_of(page).locator(".plain-label").all_text_contents() == labels
    assert viewer_of(page).locator(".seat-legend").inner_text().split() == ["Ada", "Bob"]
    assert page.locator(".player-controls").bounding_box() == controls
    assert controls["y"] + controls["height"] <= viewport["height"]
    assert viewer_of(page).locator(".plain-board").bounding_box()["width"] > 280
    assert overflow(page) <= 0


@pytest.mark.parametrize("kind", ["squares", "holes", "lines", "hexes"])
def test_pieces_and_the_last_move_stand_in_their_cells(draw, kind):
    page = draw([{"grid": ["xx.", [".", "o", None]], "seats": "xo", "kind": kind, "last": [1, 1]}])
    (left, top), (right, same_top), (x, y) = centres(viewer_of(page).locator(".plain-board .plain-disc"))
    assert top == pytest.approx(same_top) and y > top
    assert (x - left) / (right - left) == pytest.approx(1.5 if kind == "hexes" else 1, abs=0.01)
    assert centres(viewer_of(page).locator(".plain-last"))[0] == pytest.approx((x, y), abs=1)


@pytest.mark.parametrize("kind", ["squares", "hexes"])
def test_each_seat_has_its_own_edges(draw, kind):
    page = draw([{"grid": ["..."] * 3, "kind": kind, "edges": [["left"], ["top"]]}])
    first, second, board = (
        centres(viewer_of(page).locator(each))[0]
        for each in (".plain-seat-1", ".plain-seat-2", ".plain-cells")
    )
    assert first[0] < board[0] - 50 and first[1] == pytest.approx(board[1], abs=20)
    assert second[1] < board[1] - 50


def test_a_list_holds_longer_cells_and_other_keys_become_text(draw):
    page = draw([{"grid": [[2048, "p1", ""], ["♞", " ", "."]], "seats": ["p0", "p1"], "score": [1, 2]}])
    assert viewer_of(page).locator(".plain-sign").all_text_contents() == ["2048", "♞"]
    expect(viewer_of(page).locator(".plain-board .plain-seat-2")).to_have_count(1)
    expect(viewer_of(page).locator(".plain-screen")).to_have_text("score: [1,2]")


def test_text_keeps_its_spaces_and_stays_under_a_new_caption(draw):
    page = draw([{"text": " a\n  b", "caption": "{1} sees {0}."}, {"caption": "{0} wins."}])
    for index, caption in enumerate(["Bob sees Ada.", "Ada wins."]):
        seek(page, index)
        assert viewer_of(page).locator(".plain-screen").inner_text() == " a\n  b"
        expect(page.locator(".player-caption")).to_have_text(caption)


def test_captions_alone_tell_the_story_so_far(draw):
    page = draw([{"caption": f"{{0}} bids {bid}."} for bid in range(10)])
    seek(page, 2)
    assert viewer_of(page).locator(".plain-viewer").inner_text().split("\n\n") == [
        "Ada bids 0.",
        "Ada bids 1.",
    ]


def test_names_and_frames_stay_text(draw):
    frame = {"grid": [["<b>"]], "columns": ["<b>"], "text": MARKUP, "caption": "<b>{0} {1}"}
    page = draw([frame], names=[MARKUP, "{0} $&"])
    expect(page.locator(".player-caption")).to_have_text(f"<b>{MARKUP} {{0}} $&")
    expect(viewer_of(page).locator(".plain-screen")).to_have_text(MARKUP)
    for part in (page, viewer_of(page)):
        expect(part.locator("img, b")).to_have_count(0)


def test_odd_frames_never_break_the_page(draw):
    page = draw(ODD_FRAMES, PHONE)
    for index in range(len(ODD_FRAMES)):
        seek(page, index)
        expect(page.locator(".player-position")).to_contain_text(f"{index} /")
        assert overflow(page) <= 0 and "NaN" not in viewer_of(page).locator(".plain-viewer").inner_html()
    seek(page, ODD_FRAMES.index({"grid": 7}))
    expect(viewer_of(page).locator(".is-shown .plain-screen")).to_have_text('{ "grid": 7 }')


@pytest.mark.parametrize("frames", [[], [None], [{"caption": ""}], [{"grid": [[None]]}]], ids=str)
def test_a_replay_with_nothing_to_draw_still_has_its_seats(draw, frames):
    expect(viewer_of(draw(frames)).locator(".seat-legend")).to_contain_text("Bob")


def test_a_table_shows_faces_backs_and_names_as_text(draw):
    hands = [
        {"seat": 0, "cards": ["10♥", {"face": 5, "shape": "die"}]},
        {"seat": 1, "cards": [None], "note": MARKUP},
    ]
    frame = {"table": [hands], "heading": "{1} leads"}
    viewer = viewer_of(draw([frame], PHONE, names=["Ann", "<b>Bob</b>"]))
    expect(viewer.locator(".plain-card")).to_have_count(3)
    expect(viewer.locator(".plain-card.is-face-down")).to_have_text("")
    expect(viewer.locator(".plain-card.has-red-suit")).to_have_text("10♥")
    expect(viewer.locator(".plain-heading")).to_have_text("<b>Bob</b> leads")
    expect(viewer.get_by_role("img")).to_have_accessible_name(f"Ann: 10♥, 5. <b>Bob</b>: face down, {MARKUP}")
    expect(viewer.locator("img, b")).to_have_count(0)


def test_a_track_counts_what_it_cannot_stack(draw):
    places = [{"shape": "point", "count": 7, "seat": 0}, {"shape": "point", "count": 2, "seat": 1}]
    frame = {"track": [places, [{"count": 30}]], "dice": [3, 6], "notes": ["9 off", None]}
    viewer = viewer_of(draw([frame], PHONE))
    expect(viewer.locator(".plain-on-disc")).to_have_text("7")
    expect(viewer.locator(".plain-count")).to_have_text("30")
    expect(viewer.locator(".plain-card")).to_have_count(2)
    expect(viewer.locator(".plain-note")).to_have_text(["9 off", ""])


def test_a_line_runs_between_the_corners_that_it_names(draw):
    line = {"from": [1, 0], "to": [1, 2], "seat": 1}
    viewer = viewer_of(draw([{"grid": ["x.", ".x"], "seats": "xo", "lines": [line]}]))
    upper, lower = centres(viewer.locator(".plain-board .plain-disc"))
    (middle,) = centres(viewer.locator(".plain-line"))
    assert middle == pytest.approx(((upper[0] + lower[0]) / 2, (upper[1] + lower[1]) / 2), abs=1)


def test_a_games_own_use_of_a_pictures_word_stays_text(draw):
    viewer = viewer_of(draw([{"grid": ["x"], "lines": 3, "table": "north"}]))
    expect(viewer.locator(".plain-board")).to_be_visible()
    expect(viewer.locator(".plain-screen")).to_have_text('lines: 3\ntable: "north"')
