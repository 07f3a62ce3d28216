"""Choosing the game of a new contest among more than a hundred."""

import re

import pytest
from playwright.sync_api import expect

from games import load_game
from judge.plugins.packages import own_game_names
from tests.drawing import PHONE, install_four, overflow
from tests.server import Server

FAMILY = """
from dataclasses import replace
from pathlib import Path
from judge_four import GAME

Path(__file__).with_name("family-was-loaded").touch()
for number in range(120):
    summary = "Cards, and <b>bluffs</b>." if number % 40 == 7 else "A board."
    globals()[f"G{number}"] = replace(GAME, name=f"a.game_{number}", title=f"Game {number}", summary=summary)
"""


@pytest.mark.parametrize("has_scripts", [True, False])
def test_the_picker_is_searched_and_has_guided_games_on_top(tmp_path, monkeypatch, new_page, has_scripts):
    family = {f"a.game_{number}": f"judge_four.family:G{number}" for number in range(120)}
    package = install_four(tmp_path / "plugin", monkeypatch, broken="no_such_module:GAME", **family)
    (package / "family.py").write_text(FAMILY)
    page = new_page(viewport=PHONE, java_script_enabled=has_scripts)
    search, shown = page.get_by_label("Search the games"), page.locator("#games li:visible")
    with Server(tmp_path / "data") as server:
        boss = server.add_user("boss", is_organizer=True)
        server.sign_in(page, boss["email"], boss["password"])
        page.goto(f"{server.url}/desk")
        expect(page.get_by_role("link", name="Four in a row")).to_be_visible()
        assert not (package / "family-was-loaded").exists()
        search.fill("BLUFF cards")
        search.press("Enter")
        expect(shown.locator("a")).to_have_text(["Game 47", "Game 7", "Game 87"])
        expect(shown.first).to_contain_text("<b>bluffs</b>")

        def look_for(words):
            search.fill(words)
            if not has_scripts:
                with page.expect_navigation():
                    search.press("Enter")
            expect(page.locator("#games[aria-busy=true]")).to_have_count(0)
            return [each.split()[0] for each in shown.locator("small").all_inner_texts()]

        names, own = look_for(""), sorted(own_game_names())
        guided = {name for name in names if name.startswith("openspiel.") and load_game(name).is_guided}
        assert set(names[: len(guided)]) == guided and "openspiel.connect_four" in guided
        assert names[len(guided) :][: len(own) + 2] == [*own, "four", "a.game_0"] and set(family) < set(names)
        raw = page.locator("h2:has-text('raw text') ~ ul small")
        assert raw.count() == len(names) - len(guided) - len(own) - len(family) - 1
        assert page.locator("#games img").count() == len(guided) + len(own)
        expect(page.locator("#games img").first).not_to_have_js_property("naturalWidth", 0)
        assert overflow(page) <= 0
        assert look_for('"><xyzzy') == []
        expect(page.get_by_role("status")).to_contain_text(f"0 of {len(names)} games")
        assert look_for("connect 4")[0] == "openspiel.connect_four" and look_for("go")[0] == "openspiel.go"
        assert look_for("a.game_119") == ["a.game_119"]
        shown.get_by_role("link").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("Game 119")


def test_a_game_is_found_by_what_people_call_it(world):
    best = {
        "Connect 4": ["openspiel.connect_four"],
        "go": ["openspiel.go"],
        "noughts and crosses": ["openspiel.tic_tac_toe"],
        "tictactoe": ["openspiel.tic_tac_toe", "openspiel.ultimate_tic_tac_toe"],
        "draughts": ["openspiel.checkers"],
        "othello": ["openspiel.othello", "reversi"],
        "poker": ["openspiel.kuhn_poker", "openspiel.leduc_poker", "openspiel.universal_poker"],
        "yahtzee": ["openspiel.yacht"],
        "ludo": ["openspiel.maedn"],
        "argere": ["openspiel.maedn"],
        "liars dice": ["openspiel.liars_dice"],
        "chess": ["chess", "openspiel.chess"],
        "backg": ["openspiel.backgammon"],
    }
    for query, names in best.items():
        page = world.organizer.get(f"/desk/games?q={query}").text
        assert re.findall(r'href="/desk/new\?game=([^"]+)', page)[: len(names)] == names, query
