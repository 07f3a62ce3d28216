"""A new version's defaults reach the settings that a contest left alone, and no others."""

import io

import pytest

from judge.courses import copying
from tests.games.test_game_folders import HEAD, HIGHER, folder_of, says, upload, zip_of
from tests.world import text_of

DESK = "/contests/cup/desk"
CUP = b"""slug = "cup"
game = "duel"
publish = "live"
settings = { rows = 8 }
stages = [{ format = "league", advance = 2 }, { format = "knockout" }]"""


def version_with(tmp_path, line, rows):
    manifest = f"{HEAD}[settings]\nline = {line}\nrows = {rows}\n"
    return folder_of(tmp_path, **{"game.toml": manifest, "referee.py": HIGHER, "house/random.js": says(1)})


@pytest.fixture
def cup(world, tmp_path):
    upload(world, version_with(tmp_path, line=4, rows=6))
    world.organizer.do("/desk/import", file=(io.BytesIO(CUP), "cup.toml"))
    return world


def use(world, folder):
    """Uploads a version and confirms it. Returns the preview."""
    page = world.organizer.do("/desk/games", file=(io.BytesIO(zip_of(folder)), "duel.zip")).location
    world.settle()
    preview = world.organizer.press(page, f"{page}/use")
    world.organizer.confirm(preview)
    world.settle()
    return text_of(preview)


def played(contest):
    return contest.epoch.settings["line"], contest.epoch.settings["rows"]


def test_a_contest_without_results_follows_at_once_and_the_preview_says_what_stays(cup, tmp_path):
    preview = use(cup, version_with(tmp_path, line=5, rows=7))
    assert "were left at their defaults, and follow the new ones: line from 4 to 5." in preview
    assert "were changed for this contest, and stay: rows at 8, where the new default is 7." in preview
    assert played(cup.contest()) == (5, 8) and cup.contest().config.settings["line"] == 5


def test_a_rejudge_has_the_new_default_and_going_back_loses_no_choice(cup, tmp_path):
    cup.enter(low=says(1), high=says(2))
    cup.settle()
    use(cup, version_with(tmp_path, line=5, rows=8))
    assert "The rejudge that is under way is dropped." in use(cup, version_with(tmp_path, line=4, rows=6))
    use(cup, version_with(tmp_path, line=5, rows=8))
    assert played(cup.contest()) == (4, 8)
    cup.organizer.do(f"{DESK}/rehearse")
    assert played(cup.contest("cup~rehearsal")) == (5, 8)
    cup.organizer.do(f"{DESK}/rejudge/apply")
    assert played(cup.contest()) == (5, 8)


def test_later_stages_and_copies_follow_while_what_was_played_stays(cup, tmp_path):
    cup.enter(low=says(1), high=says(2))
    cup.close()
    cup.organizer.do(f"{DESK}/stages/0/reveal")
    use(cup, version_with(tmp_path, line=5, rows=7))
    assert played(cup.contest()) == (4, 8)
    cup.organizer.do(f"{DESK}/stages/1/start")
    cup.settle()
    cup.organizer.do(f"{DESK}/stages/1/reveal")
    upload(cup, version_with(tmp_path, line=6, rows=7))
    assert played(cup.contest()) == (5, 8) and cup.contest().config.settings["line"] == 5
    assert played(copying.copy(cup.db, cup.contest(), "a test", "next", "2028-01-01")) == (6, 8)
