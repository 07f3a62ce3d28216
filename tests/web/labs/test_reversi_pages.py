"""What Reversi's replays, explorer and reports tell their reader."""

import re
from threading import Thread

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from judge.matches.replays import unpack
from tests.drawing import PHONE, open_replay, seek, viewer_of
from tests.support import judge, play
from tests.web.test_every_page import flaws_of
from tests.world import house
from web.replay.player import player_data

EXPLORE = "/labs/reversi/explore"
ENDED = "XXXXXXXXXXX-OO--"  # 11 discs to 2


def assert_labelled(page, columns, rows):
    """Each label is in line with the squares that it names."""
    for kind, signs, place, extent in (("columns", columns, "x", "width"), ("rows", rows, "y", "height")):
        labels = page.locator(f".reversi-{kind} span")
        expect(labels).to_have_text(list(signs))
        for sign, label in zip(signs, labels.all(), strict=True):
            boxes = (
                label.bounding_box(),
                page.locator(f".reversi-board [title*='{sign}']").first.bounding_box(),
            )
            one, other = (box[place] + box[extent] / 2 for box in boxes)
            assert one == pytest.approx(other, abs=2)


def test_a_replay_has_coordinates_and_explains_passes_and_the_result(new_page, tmp_path):
    frames = [
        {"board": "-----OX--XO-----", "turn": 0},
        {"board": "-X---XX--XO-----", "turn": 0, "move": "b1", "seat": 0},
        {"board": ENDED, "turn": None, "move": "a1", "seat": 0},
    ]
    data = {"game": "reversi", "settings": {"size": 4}, "frames": frames}
    page = open_replay(new_page(viewport=PHONE), tmp_path, data)
    assert_labelled(viewer_of(page), "abcd", "1234")
    for index, words in enumerate(
        ["Bob has no move, and passes.", "Ada wins by 12: the discs are 11 to 2, and the winner gets the 3"],
        1,
    ):
        seek(page, index)
        expect(page.locator(".player-caption")).to_contain_text(words)


def test_the_explorer_has_coordinates_and_lets_a_mistyped_board_be_mended(server, new_page):
    page = new_page(viewport=PHONE)
    page.goto(f"{server.url}/labs/reversi")
    page.get_by_label("A board").fill("XXXXXXXXXXX-00--")
    page.get_by_label("Who moves").select_option("O")
    page.get_by_role("button", name="Explore").click()
    expect(page.get_by_role("alert")).to_contain_text("The board has '0'")
    expect(page.get_by_label("A board")).to_have_value("XXXXXXXXXXX-00--")
    expect(page.get_by_label("Who moves")).to_have_value("O")
    page.get_by_label("A board").fill("XXXXXXXXXXX-XX--")
    page.get_by_role("button", name="Explore").click()
    expect(page.get_by_role("status")).to_contain_text(
        "Black wins by 16. The discs are 13 to 0, and the winner gets the 3 empty squares."
    )
    assert_labelled(page, "abcd", "1234")
    page.goto(f"{server.url}{EXPLORE}?size=4x6&board=XXXXXX{'X' * 17}-")
    assert_labelled(page, "abcdef", "1234")


def test_the_lab_announces_passes(world):
    board = "board=XO--XXXXXXXXXO--"  # White has no move, before or after c1
    assert "had no move" not in world.stranger.text(f"{EXPLORE}?{board}")
    assert "White had no move, and passed." in world.stranger.text(f"{EXPLORE}?{board}&side=O")
    assert re.search("White had no move.* c1 pass", world.stranger.text(f"{EXPLORE}?{board}&moves=c1"))
    assert "had no move" not in world.stranger.text(f"{EXPLORE}?{board}&moves=c1c4")


def test_protocol_commands_are_not_counted_as_moves(arena):
    bots = ("house:greedy", "house:greedy")
    result = play(arena, "reversi", *bots, opening=0)
    placed = len(player_data(unpack(result.replay))["frames"]) - 1
    assert result.played_moves == placed < result.moves / 2
    assert f", {placed} moves." in judge("play", "reversi", *bots, "--set", "opening=0").stdout
    assert f", {2 * placed} moves." in judge("league", "reversi", *bots, "--set", "opening=0").stdout


def test_a_trial_counts_moves_apart_from_answers(world):
    world.add_contest(game="reversi", settings={"size": 4})
    id = world.enter(ada=house("greedy", "reversi"))["ada"]
    world.settle()
    page = world.person("ada").text(f"/submissions/{id}")
    moves, answers = map(int, re.search(r"Moves (\d+) among (\d+) answers", page).groups())
    assert 0 < moves <= 10 and answers > 2 * moves


def test_the_lab_leads_a_visitor_to_a_game_against_the_solver(world, new_page):
    """The world's workers play, since they share one build of the solver with other tests."""
    site = make_server("127.0.0.1", 0, world.app)
    Thread(target=site.serve_forever, daemon=True).start()
    try:
        page = new_page(viewport=PHONE)
        page.goto(f"http://127.0.0.1:{site.port}/labs/reversi")
        page.get_by_role("button", name="4×4 as black").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("You against the solver on 4×4")
        expect(page.get_by_role("status")).to_contain_text(
            "being set up. A bot's first game can take a minute"
        )
        page.go_back()
        page.get_by_role("link", name="Against the solver on 4×4").click()
        world.settle()
        with page.expect_response(lambda response: response.request.method == "POST"):
            page.get_by_role("button", name="b1").click()
        world.settle()
        expect(page.locator(".person-note")).to_have_text("a1 is proven best, for +10.")
        assert flaws_of(page) == []
    finally:
        site.shutdown()
