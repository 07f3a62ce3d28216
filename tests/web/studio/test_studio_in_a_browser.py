"""The studio and a person's games, on a real server in a real browser."""

import re
import signal
from contextlib import suppress
from functools import partial

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from judge.people import accounts
from judge.store import Database, uploads
from tests.drawing import viewer_of
from tests.server import wait_for, write_source
from tests.web.studio.test_drafts import PROJECT
from tests.web.studio.test_studio import zipped
from tests.web.test_every_page import flaws_of
from tests.world import PASSWORD, always

CUP = 'slug = "cup"\ngame = "duragonball"\npublish = "live"\nsubmissions_per_day = 5\n'
MISTAKEN = """function think(hp, mp, you_hp, you_mp, history) {
  console.log("turn", history.length + 1);
  return "charge" + oops
}
"""


@pytest.fixture
def studio(server, new_page):
    """Opens the studio for one entrant, each time in a new browser."""
    accounts.add(Database(server.data), "ann@example.org", "Ann", PASSWORD)

    def open_studio(contest=CUP, **options):
        if contest:
            server.add_contest(contest)
        page = new_page(**options)
        page.on("dialog", lambda dialog: dialog.accept())
        server.sign_in(page, "ann@example.org", PASSWORD)
        page.goto(f"{server.url}/contests/cup/submit")
        return page

    return open_studio


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def count(server, rows="submissions"):
    return Database(server.data).value(f"SELECT count() FROM {rows}")


def let_sign_ins_run_out(server):
    db = Database(server.data)
    db.write("UPDATE credentials SET ends_at = ?", db.now() - 1)


def run(page, title, action="Run"):
    button(page, action).click()
    expect(page.locator("#progress")).to_contain_text(f"{title}:")
    page.wait_for_timeout(450)  # or the next click is taken for a double tap


def expect_saved(page):
    expect(page.locator("#draft-note")).to_have_text("Your draft is saved.")


def sent_files(server, id):
    db = Database(server.data)
    files = uploads.source(db, uploads.by_id(db, id).program).files
    return {name: data.decode() for name, data in files.items()}


def test_an_entrant_mends_a_mistake_runs_the_bot_plays_it_and_submits(server, studio):
    page, loads = studio(), []
    page.on("load", lambda _: loads.append(page.url))
    source = page.locator("#source")
    expect(page.locator(".ace_keyword").first).to_be_visible()
    write_source(page, MISTAKEN)
    page.get_by_label("against").select_option("turtle")
    run(page, "Practice 1")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text("3")
    assert flaws_of(page) == []

    page.get_by_role("link", name="Go to line 3").click()
    for _ in " + oops":
        page.keyboard.press("Backspace")
    expect(source).to_have_value(mended := MISTAKEN.replace(" + oops", ""))
    page.keyboard.press("Control+Enter")
    expect(page.locator("#progress")).to_contain_text(
        re.compile(r"Practice 2: played. It \w+ \d+–\d+ against the house bot turtle")
    )
    expect(page.locator(".ace_error")).to_have_count(0)
    page.get_by_role("button", name="Round 2").click()
    page.get_by_role("button", name="Step forward").click()
    page.get_by_role("button", name="Step forward").click()
    expect(page.locator(".player-private")).to_contain_text(
        re.compile(r'turn 2\s+It was asked\s+hp = \d+, mp = 1.*history = \[\["charge","\w+"\]\]', re.S)
    )
    current = page.locator("[data-log-of] .is-current")
    expect(current).to_have_attribute("data-where", "Round 2, turn 2")
    page.locator('[data-move="3"]').click()
    expect(viewer_of(page).locator(".duel-clock")).to_contain_text("Round 1 · turn 3")
    assert loads == []

    write_source(page, unsent := f"{mended}// unsent\n")
    button(page, "Play against it").click()
    button(page, "attack").click()
    expect(page.locator(".player-caption")).to_contain_text("Ann attacks")
    page.reload()
    expect(viewer_of(page).locator(".duel-clock")).to_contain_text("turn 1 of")
    expect(button(page, "block")).to_be_enabled()
    assert flaws_of(page) == []

    page.get_by_role("link", name="Back to my bot").click()
    expect(source).to_have_value(unsent)
    expect(page.locator("#opened")).to_contain_text("practice 2")
    expect(page.get_by_label("against")).to_have_value("turtle")
    run(page, "Version 1", "Submit")
    expect(page.locator("#standing")).to_contain_text("Your bot is in play")
    expect(page.locator("#allowance")).to_have_text("4 submissions left today")
    button(page, "Show the changes").click()
    expect(page.locator(".added")).to_have_text(re.compile("5.*// unsent", re.S))
    assert flaws_of(page) == []


def test_the_keyboard_indents_undoes_and_leaves_the_editor(studio):
    page = studio()
    source, starter = page.locator("#source"), page.locator("#source").input_value()
    write_source(page, "function think() {")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(source).to_have_value(re.compile(r"\{\n {4}"))
    for _ in range(4):
        page.keyboard.press("Control+z")
    expect(source).to_have_value(starter)
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(button(page, "Use a plain field")).to_be_focused()
    page.keyboard.press("Enter")
    source.fill("// typed plainly")
    expect_saved(page)
    page.reload()
    expect(source).to_be_visible()
    button(page, "Use the editor").click()
    expect(page.locator(".ace_line").first).to_have_text("// typed plainly")


def test_a_draft_outlasts_other_versions_a_refusal_and_the_end_of_the_sign_in(server, studio):
    page = studio()
    source, progress = page.locator("#source"), page.locator("#progress")
    for number, action in enumerate(("charge", "block"), 1):
        write_source(page, always(action))
        run(page, f"Version {number}", "Submit")
    write_source(page, draft := always("attack", "한글"))
    page.get_by_role("link", name="Open version 1").click()
    expect(source).to_have_value(always("charge"))
    page.locator("#other-drafts").get_by_role("link", name="version 2").click()
    page.get_by_text("Rename or withdraw").click()
    page.get_by_label("Your bot's name").fill(" ")
    button(page, "Rename").click()
    expect(page.get_by_role("alert")).to_contain_text("name")
    expect(source).to_have_value(draft)

    for end in (lambda: let_sign_ins_run_out(server), page.context.clear_cookies):
        end()
        button(page, "Submit").click()
        expect(progress).to_contain_text("Your sign-in has ended. Your work is saved.")
        page.get_by_role("link", name="Sign in again").click()
        page.get_by_label("E-mail address").fill("ann@example.org")
        page.get_by_label("Password").fill(PASSWORD)
        button(page, "Sign in").click()
        expect(source).to_have_value(draft)
    page.context.clear_cookies()
    other_tab = page.context.new_page()
    server.sign_in(other_tab, "ann@example.org", PASSWORD)
    expect(other_tab.locator("a.who")).to_be_visible()
    run(page, "Version 3", "Submit")  # with the token of the other tab's sign-in
    write_source(page, "nonsense")
    button(page, "Discard changes").click()
    expect(source).to_have_value(draft)
    assert (count(server), count(server, "drafts")) == (3, 0)


def test_two_files_of_a_project_are_changed_and_both_are_submitted(server, studio):
    page = studio(f"{CUP}[settings]\nstateful = true")
    name, data = zipped(PROJECT)
    page.get_by_label("Or upload").set_input_files(
        {"name": name, "mimeType": "application/zip", "buffer": data}
    )
    button(page, "Run").click()
    page.get_by_role("link", name="Edit and submit again").click()
    write_source(page, main := f"{PROJECT['main.py']}# changed\n")
    button(page, "plan.py").click()
    expect(page.locator("#source")).to_have_value(PROJECT["plan.py"])
    expect(button(page, "main.py changed")).to_be_visible()
    assert flaws_of(page) == []
    write_source(page, plan := "def choose(): return 'block'\n")
    run(page, "Version 1", "Submit")
    assert sent_files(server, 2) == sent_files(server, 1) | {"main.py": main, "plan.py": plan}
    write_source(page, plan := "def choose(): return 'attack'\n")
    run(page, "Practice 2")
    assert sent_files(server, 3) == sent_files(server, 2) | {"plan.py": plan}
    assert count(server, "drafts") == 0


def test_an_older_tab_never_overwrites_or_deletes_a_newer_draft(server, studio):
    older = studio()
    write_source(older, always("charge"))
    expect_saved(older)
    newer = older.context.new_page()
    newer.goto(f"{server.url}/contests/cup/submit")
    expect(newer.locator("#source")).to_have_value(always("charge"))
    write_source(newer, always("block"))
    expect_saved(newer)
    write_source(older, always("attack"))
    expect(older.locator("#draft-note")).to_contain_text("changed on another page")
    run(older, "Practice 1")
    assert list(sent_files(server, 1).values()) == [always("attack")]
    older.locator("#other-drafts").get_by_role("link").click()
    expect(older.locator("#source")).to_have_value(always("block"))


def test_a_file_is_sent_only_while_the_page_shows_it(server, studio):
    page = studio()
    file = {"name": "old.js", "mimeType": "text/plain", "buffer": always("charge").encode()}
    write_source(page, "// typed first")
    page.get_by_label("Or upload").set_input_files(file)
    expect(page.locator("#chosen-file")).to_contain_text("old.js will be sent")
    expect(page.locator(".ace_editor")).to_be_hidden()
    button(page, "Submit").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Ann, version 1")
    page.go_back()
    expect(page.locator("#source")).to_have_value("// typed first")
    write_source(page, always("block"))
    run(page, "Version 2", "Submit")
    assert [list(sent_files(server, id).values()) for id in (1, 2)] == [[always("charge")], [always("block")]]


def test_text_that_cannot_be_saved_says_so_and_is_saved_later(server, studio):
    page = studio(viewport={"width": 390, "height": 600})
    note = page.locator("#draft-note")
    server.stop()
    write_source(page, "// while the server is away")
    expect(note).to_contain_text("not saved. The server cannot be reached")
    expect(note).to_be_in_viewport()
    server.start()
    expect_saved(page)

    let_sign_ins_run_out(server)
    write_source(page, "// while signed out")
    expect(note).to_contain_text("not saved, since your sign-in has ended")
    with page.expect_popup() as opened:
        note.get_by_role("link", name="Sign in again").click()
    server.sign_in(opened.value, "ann@example.org", PASSWORD)
    expect_saved(page)
    opened.value.goto(f"{server.url}/contests/cup/submit")
    expect(opened.value.locator("#source")).to_have_value("// while signed out")
    assert count(server, "drafts") == 1


def test_a_page_that_updates_itself_says_when_the_sign_in_has_ended(server, studio):
    page = studio()
    run(page, "Version 1", "Submit")
    page.goto(f"{server.url}/submissions/1")
    let_sign_ins_run_out(server)
    expect(page.get_by_role("alert")).to_contain_text("Your sign-in has ended, so this is no longer")


def test_a_replay_that_loads_as_the_sign_in_ends_says_so(server, studio):
    page = studio()
    write_source(page, always("block"))

    def end_the_sign_in(route):
        let_sign_ins_run_out(server)
        route.continue_()

    page.route("**/replay.json", end_the_sign_in)
    button(page, "Run").click()
    expect(page.locator("[data-player]")).not_to_contain_text("Loading")
    assert "Your sign-in has ended" in page.locator("[data-player]").inner_text()


def test_an_error_page_is_never_taken_for_a_starter(studio):
    page = studio()
    write_source(page, " ")
    page.route("**/starters/*", lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"))
    with page.expect_request_finished(lambda request: request.url.endswith(".py")):
        page.locator("select[name=language]").select_option("python")
    page.wait_for_timeout(500)
    assert page.locator("#source").input_value().strip() == ""


def test_a_double_tap_a_lost_answer_and_a_restart_each_make_one_upload(server, studio):
    page = studio(viewport={"width": 390, "height": 800}, has_touch=True)
    button(page, "Submit").dblclick(delay=60)
    expect(page.locator("#progress")).to_contain_text("Version 1: accepted")
    expect(page.locator("#verdict")).to_be_in_viewport()
    page.wait_for_timeout(450)

    page.route("**/submit", lambda route: (route.fetch(), route.abort()), times=1)
    write_source(page, always("block"))
    run(page, "Version 2", "Submit")
    server.stop(signal.SIGKILL)
    button(page, "Run").click()
    expect(page.locator("#progress")).to_contain_text("cannot be reached")
    server.start()
    expect(page.locator("#progress")).to_contain_text("Practice 1: played")
    assert count(server) == 3


def test_the_form_works_without_javascript(server, studio):
    page = studio(java_script_enabled=False)
    page.get_by_label("Source code").fill(always("block"))
    button(page, "Submit").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Ann, version 1")
    page.get_by_role("link", name="My bot", exact=True).click()
    page.get_by_label("Source code").fill(always("attack"))
    page.context.clear_cookies()
    button(page, "Run").click()
    expect(page.get_by_label("What you typed")).to_have_value(always("attack"))
    assert count(server) == 1


@pytest.mark.parametrize(
    ("game", "cells", "words"),
    [("chess", [0, 0], r"\d\."), ("reversi", [0], "plays"), ("openspiel.connect_four", [-1], "plays")],
)
def test_a_move_is_made_by_clicking_the_board(server, studio, game, cells, words):
    page = studio(f'slug = "cup"\ngame = "{game}"', viewport={"width": 390, "height": 800})
    page.goto(f"{server.url}/contests/cup")
    page.get_by_role("link", name="Play it yourself").click()
    page.get_by_label("in seat").select_option("2")
    button(page, "Start").click()
    for step in (1, 2):
        expect(page.get_by_role("status")).to_contain_text("click the board")
        # A click leaves the viewer's frame as a message, so each is awaited before the next.
        for clicks, index in enumerate(cells):
            expect(viewer_of(page).locator(".is-picked")).to_have_count(clicks)
            viewer_of(page).locator(".is-offered").nth(index).click()
        wait_for(partial(count, server, f"person_games WHERE step = {step}"))
    expect(page.get_by_role("status")).to_contain_text("Your move")
    expect(page.locator(".player-caption")).to_contain_text(re.compile(words))
    assert count(server, "person_games WHERE step = 2") == 1
    assert flaws_of(page) == []


@pytest.mark.parametrize(
    "game",
    ["dots_and_boxes", "quoridor", "backgammon", "mancala", "battleship", "hearts", "hanabi", "leduc_poker"],
)
def test_each_kind_of_guided_picture_is_played_by_clicking(server, studio, game):
    page = studio(f'slug = "cup"\ngame = "openspiel.{game}"', viewport={"width": 390, "height": 800})
    page.goto(f"{server.url}/contests/cup")
    page.get_by_role("link", name="Play it yourself").click()
    button(page, "Start").click()
    expect(page.get_by_role("status")).to_contain_text("click the board")
    viewer = viewer_of(page)

    def click_on():
        """Clicks one more of a move's places. Returns whether the move has been made."""
        if count(server, "person_games WHERE step > 0"):
            return True
        with suppress(PlaywrightTimeout):  # the move may be on its way, with nothing left to click
            viewer.locator(".is-offered").last.click(timeout=2000)
        return False

    wait_for(click_on)
    assert flaws_of(page) == []


def test_a_live_refresh_keeps_a_table_where_it_was_scrolled(server, new_page):
    server.add_contest(f"{CUP}[settings]\nrounds = 1")
    for number in range(9):
        server.upload("cup", server.add_user(f"bot{number}")["token"], "bot.js", always("block").encode())
    server.complete_standings("cup", 9)
    page = new_page(viewport={"width": 320, "height": 800})
    page.goto(f"{server.url}/contests/cup/leaderboard")
    box = page.locator(".scroll:has(.matrix)")
    box.evaluate("box => box.scrollLeft = 40")
    server.upload("cup", server.add_user("late")["token"], "bot.js", always("block").encode())
    expect(page.locator(".standings")).to_contain_text("late")
    assert box.evaluate("box => box.scrollLeft") == 40


def test_a_page_that_updates_itself_says_while_the_server_is_away(server, new_page):
    server.add_contest(CUP)
    page = new_page()
    page.goto(f"{server.url}/contests/cup/leaderboard")
    server.stop()
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
    server.start()
    expect(page.get_by_role("alert")).to_have_count(0)
    server.upload("cup", server.add_user("late")["token"], "bot.js", always("block").encode())
    expect(page.locator(".standings")).to_contain_text("late")


def test_submit_behind_an_unsaved_draft_says_that_the_server_is_away(server, studio):
    page = studio()
    server.stop()
    write_source(page, always("block"))
    expect(page.locator("#draft-note")).to_contain_text("cannot be reached")
    button(page, "Submit").click()
    expect(page.locator("#progress")).to_contain_text("it keeps trying, and submits your bot")
    server.start()
    expect(page.locator("#progress")).to_contain_text("Version 1: accepted")


def test_text_in_another_language_than_the_menus_is_said_to_be(studio):
    page = studio()
    write_source(page, always("block"))
    page.get_by_label("Language").select_option("python")
    run(page, "Practice 1")
    expect(page.locator("#progress")).to_contain_text("The menu said Python, but the text is JavaScript")
    run(page, "Practice 2")
    expect(page.locator("#progress")).not_to_contain_text("The menu said")


def test_run_and_submit_share_a_row_on_a_phone(studio):
    page = studio(viewport={"width": 375, "height": 700})
    first, second = (button(page, name).bounding_box() for name in ("Run", "Submit"))
    assert abs(first["y"] - second["y"]) < 5
    assert flaws_of(page) == []


def test_an_entrant_begins_again_empties_the_editor_and_notes_a_version(server, studio):
    page = studio()
    starter = page.locator("#source").input_value()
    write_source(page, "// half a thought")
    expect_saved(page)
    page.get_by_role("link", name="Begin again").click()
    expect(page.locator("#other-drafts")).to_contain_text("the starter")
    expect(page.locator("#source")).to_have_value(starter)

    write_source(page, " ")
    button(page, "Run").click()
    expect(page.locator("#progress")).to_contain_text("The editor is empty.")

    write_source(page, MISTAKEN)
    page.get_by_label("What is new in it").fill("Tries <b>charging</b>")
    run(page, "Practice 1")
    assert set(re.findall(r"\w+\.js\b", page.locator("#run").inner_text())) == {"main.js"}
    write_source(page, always("block"))
    page.get_by_label("What is new in it").fill("Only blocks")
    run(page, "Version 1", "Submit")
    expect(page.locator("#verdict")).to_contain_text("Note: Only blocks")
    expect(page.locator("#more .version-note")).to_have_text(["Only blocks", "Tries <b>charging</b>"])
