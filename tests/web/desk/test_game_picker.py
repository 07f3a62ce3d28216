"""Choosing the game of a new contest among more than a hundred."""

import pytest
from playwright.sync_api import expect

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
def test_the_picker_is_searched_and_has_our_games_on_top(tmp_path, monkeypatch, new_page, has_scripts):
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
            return [each.split()[0] for each in shown.locator("small").all_inner_texts()]

        names, own = look_for(""), sorted(own_game_names())
        assert names[: len(own) + 2] == [*own, "four", "a.game_0"] and set(family) < set(names)
        assert overflow(page) <= 0
        assert look_for('"><nothing') == []
        expect(page.get_by_role("status")).to_contain_text(f"0 of {len(names)} games")
        assert look_for("a.game_119") == ["a.game_119"]
        shown.get_by_role("link").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("Game 119")
