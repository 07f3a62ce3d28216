"""Signing out, Back and other tabs, over plain HTTP in a browser whose back/forward cache is on."""

import json
import resource
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect

from judge.people import accounts
from judge.store import Database
from tests.server import Browser, wait_for, write_source
from tests.world import PASSWORD, Visitor, always

HOST = "judge.test"  # a browser treats a loopback address as if it had HTTPS
SECRET = "ann-s-secret-plan"
CUP = 'slug = "cup"\ngame = "duragonball"'
STUDIO = "/contests/cup/submit"


class Computer:
    """A browser with a profile on disk, which can be closed and opened again."""

    def __init__(self, browser_type, profile, server):
        self._browser_type, self.profile = browser_type, profile
        self.url = f"http://{HOST}:{server.port}"
        self.db = Database(server.data)
        self.context = None

    def open(self, **options):
        path = shutil.which("chromium")
        assert path, "Chromium is missing; `make test` installs it"
        self.context = self._browser_type.launch_persistent_context(
            self.profile,
            executable_path=path,
            ignore_default_args=["--disable-back-forward-cache"],
            args=[f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND", "--no-proxy-server"],
            **options,
        )
        self.context.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        self.context.on("dialog", lambda dialog: dialog.accept())
        return self.context.pages[0]

    def close(self):
        self.context.close()

    def sign_in(self, page, name="ann", stays=False):
        page.goto(f"{self.url}/signin?next={STUDIO}")
        fill_in_sign_in(page, name, stays)
        page.wait_for_url(f"**{STUDIO}")

    def sign_out(self, page):
        page.locator("a.who").click()
        press(page, "Sign out")
        expect(page.locator("a.who")).to_have_count(0)

    def count(self, rows):
        return self.db.value(f"SELECT count() FROM {rows}")


@pytest.fixture
def computer(browser, server, tmp_path):
    computer = Computer(browser.browser_type, tmp_path / "profile", server)
    server.add_contest(CUP)
    for name in ("ann", "bob"):
        accounts.add(computer.db, f"{name}@example.org", name.title(), PASSWORD)
    yield computer
    computer.close()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def fill_in_sign_in(page, name="ann", stays=False):
    page.get_by_label("E-mail address").fill(f"{name}@example.org")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Stay signed in").set_checked(stays)
    press(page, "Sign in")


def evaluate(page, script):
    """Asks the browser itself, since Playwright loses track of a page that comes out of the cache."""
    tools = page.context.new_cdp_session(page)
    try:
        return tools.send("Runtime.evaluate", {"expression": script, "returnByValue": True})["result"].get(
            "value"
        )
    except Error:  # it is between two pages
        return None
    finally:
        tools.detach()


def go_back(page):
    evaluate(page, "window.isLeft = true; addEventListener('pageshow', () => isLeft = false); history.back()")
    wait_for(lambda: evaluate(page, "!window.isLeft && document.readyState === 'complete'"))


def everything_on(page):
    fields = "[...document.querySelectorAll('input, textarea')].map(field => field.value)"
    return evaluate(page, f"document.documentElement.outerHTML + {fields} + JSON.stringify(localStorage)")


def test_after_signing_out_back_and_the_disk_give_nothing_away(computer):
    page = computer.open()
    page.goto(f"{computer.url}/")
    page.evaluate("window.wasHere = true")
    page.get_by_role("link", name="Sign up").click()
    go_back(page)
    assert evaluate(page, "[window.wasHere, isSecureContext]") == [True, False]  # so the cache is in use

    page = computer.context.new_page()
    computer.sign_in(page)
    write_source(page, f'function think() {{ console.log("{SECRET}"); return "block"; }}')
    press(page, "Submit")
    expect(page.locator("[data-log-of]")).to_contain_text(SECRET)
    write_source(page, always("attack", SECRET))
    page.get_by_role("link", name="Version 1", exact=True).first.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("version 1")
    for path in ("/submissions/1/original", "/submissions/1/replay.json", "/api/v1/submissions/1/trial"):
        assert SECRET in page.evaluate("path => fetch(path).then(answer => answer.text())", path)
    computer.sign_out(page)

    for _ in ("the account", "the version", "the studio", "the sign-in"):
        go_back(page)
        assert evaluate(page, "location.pathname") == "/signin"
        shown = everything_on(page)
        assert [each for each in (SECRET, PASSWORD, "ann@example.org") if each in shown] == []
    computer.close()
    files = [path for path in Path(computer.profile).rglob("*") if path.is_file()]
    assert any(b"export function" in path.read_bytes() for path in files)  # so the cache is on the disk
    traces = (SECRET.encode(), SECRET.encode("utf-16-le"))
    assert [path for path in files if any(each in path.read_bytes() for each in traces)] == []


def test_signing_out_clears_the_other_tabs(computer):
    studio = computer.open()
    computer.sign_in(studio)
    write_source(studio, always("block", SECRET))
    expect(studio.locator("#draft-note")).to_have_text("Your draft is saved.")
    other = computer.context.new_page()
    other.goto(f"{computer.url}/")
    computer.sign_out(other)
    expect(studio.get_by_role("heading", level=1)).to_have_text("Sign in")
    assert SECRET not in everything_on(studio)

    computer.sign_in(studio)
    expect(studio.locator("#source")).to_have_value(always("block", SECRET))
    computer.sign_in(other, "bob")  # without Ann's signing out
    expect(studio.locator("a.who")).to_have_text("Bob")
    assert SECRET not in everything_on(studio)


def test_a_sign_in_that_is_ended_from_elsewhere_clears_its_tabs(computer, server, new_page):
    studio = computer.open()
    computer.sign_in(studio)
    write_source(studio, always("block", SECRET))
    expect(studio.locator("#draft-note")).to_have_text("Your draft is saved.")
    account = computer.context.new_page()
    account.goto(f"{computer.url}/account")
    server.sign_in(home := new_page(), "ann@example.org", PASSWORD)
    home.goto(f"{server.url}/account")
    press(home, "End it")
    for page in (studio, account):
        expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
        assert [each for each in (SECRET, "ann@example.org") if each in everything_on(page)] == []


def test_a_sign_in_that_ran_out_is_not_taken_for_one_that_was_ended(world):
    ann = world.person("ann")
    ann.get("/")  # which gives her a password
    lab, home = Visitor(world), Visitor(world)
    assert lab.get("/account/session").json == {"is_revoked": False}
    lab.do("/signin", email=ann.user.email, password=PASSWORD)
    world.now += 13 * 3600
    home.do("/signin", email=ann.user.email, password=PASSWORD)
    assert lab.get("/account").status_code == 302
    assert lab.get("/account/session").json == {"is_revoked": False}
    home.do("/account/password", current=PASSWORD, password="a new password")
    assert [each.get("/account/session").json["is_revoked"] for each in (lab, home)] == [True, False]


def test_signing_out_in_another_tab_saves_the_typing_first(computer):
    studio = computer.open()
    computer.sign_in(studio)
    other = computer.context.new_page()
    other.goto(f"{computer.url}/account")
    studio.evaluate("window.setTimeout = () => 0")  # so the draft's own turn never comes
    write_source(studio, always("block", SECRET))
    press(other, "Sign out")
    expect(studio.get_by_role("heading", level=1)).to_have_text("Sign in")
    computer.sign_in(studio)
    expect(studio.locator("#source")).to_have_value(always("block", SECRET))


def test_back_onto_a_refused_form_shows_a_page(computer):
    page = computer.open()
    page.goto(f"{computer.url}/signin")
    fill_in_sign_in(page, "nobody")
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_role("link", name="Sign up").first.click()
    page.wait_for_url("**/signup*")
    go_back(page)
    assert evaluate(page, "document.querySelector('h1').textContent") == "Sign in"


def test_a_sign_in_ends_with_the_browser_unless_it_is_to_stay(computer):
    page = computer.open()
    for stays, reached in ((False, "Sign in"), (True, "Your account")):
        computer.sign_in(page, stays=stays)
        computer.close()
        page = computer.open()
        page.goto(f"{computer.url}/account")
        expect(page.get_by_role("heading", level=1)).to_have_text(reached)


@pytest.mark.parametrize("has_scripts", [True, False])
def test_a_button_acts_again_after_back(computer, has_scripts):
    def press_and_wait(name, rows, count):
        evaluate(
            page,
            f"[...document.querySelectorAll('button')].find(each => each.innerText === '{name}').click()",
        )
        wait_for(lambda: computer.count(rows) == count)
        wait_for(
            lambda: evaluate(
                page, "location.pathname !== '/submissions/1' && document.readyState === 'complete'"
            )
        )

    def form_key():
        return evaluate(page, "document.querySelector('[name=form_key]')?.value")

    def back_to(path):
        tools = computer.context.new_cdp_session(page)
        history = tools.send("Page.getNavigationHistory")
        tools.send(
            "Page.navigateToHistoryEntry", {"entryId": history["entries"][history["currentIndex"] - 1]["id"]}
        )
        wait_for(
            lambda: evaluate(page, f"location.pathname === '{path}' && document.readyState === 'complete'")
        )

    page = computer.open(java_script_enabled=has_scripts)
    computer.sign_in(page)
    press(page, "Run")
    wait_for(lambda: computer.count("submissions WHERE status = 'accepted'"))
    page.goto(f"{computer.url}/submissions/1")
    for name, rows, before in (
        ("Enter this version", "submissions", 1),
        ("Play against it", "person_games", 0),
    ):
        for presses in (1, 2):
            used_key = form_key()
            press_and_wait(name, rows, before + presses)
            back_to("/submissions/1")
            # The page counts as complete a moment before it is shown, which is too soon for any person.
            wait_for(lambda used_key=used_key: form_key() not in (None, used_key))


def test_signing_in_works_again_after_back(computer):
    page = computer.open()
    computer.sign_in(page)
    computer.sign_out(page)
    for _ in range(3):
        go_back(page)
    fill_in_sign_in(page)
    expect(page.locator("a.who")).to_have_text("Ann")


def test_drafts_that_the_last_release_left_in_the_browser_move_to_the_server_or_go(computer):
    def old_draft(person, text):
        value = {"id": "0", "path": "", "title": "the starter", "text": text, "language": "python", "at": 1}
        return {
            f"judge-draft cup 1700000000 {person} 0 ": json.dumps(value),
            f"judge-place cup 1700000000 {person}": json.dumps({"id": "0", "path": ""}),
        }

    page = computer.open()
    page.goto(f"{computer.url}/")
    stored = old_draft(1, f"# {SECRET}") | old_draft(2, "# Bob's")
    page.evaluate("stored => Object.assign(localStorage, stored)", stored)
    computer.sign_in(page)
    wait_for(lambda: page.evaluate("localStorage.length") == 0)
    page.get_by_role("link", name="Open the draft").click()
    expect(page.locator("#source")).to_have_value(f"# {SECRET}")
    expect(page.get_by_label("Language")).to_have_value("python")
    assert computer.count("drafts") == 1


def test_the_server_ends_a_sign_in_that_a_browser_has_restored(world):
    ann = world.person("ann")
    ann.get("/")  # which gives her a password
    lab, home = Visitor(world), Visitor(world)
    lab.do("/signin", email=ann.user.email, password=PASSWORD)
    home.do("/signin", email=ann.user.email, password=PASSWORD, stay="1")
    assert [bool(each.client.get_cookie("judge").expires) for each in (lab, home)] == [False, True]
    for hours, statuses in ((11, [200, 200]), (2, [302, 200])):
        world.now += hours * 3600
        assert [each.get("/account").status_code for each in (lab, home)] == statuses
    home.do("/account/password", current=PASSWORD, password="a new password")
    world.now += 13 * 3600
    assert home.get("/account").status_code == 200


def test_signing_out_works_on_a_full_disk(server):
    account = server.add_user("boss", is_organizer=True)
    browser, db = Browser(server, account), Database(server.data)
    copied = "; ".join(f"{each.name}={each.value}" for each in browser.cookies)
    assert b"Your account" in server.request("/account", Cookie=copied)[1]
    unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, unlimited[1]))
    browser.post("/signout", form_key="a key")
    assert "Your account" not in browser.text("/account")
    assert b"Your account" not in server.request("/account", Cookie=copied)[1]
    sessions = "SELECT count() FROM credentials WHERE kind = 'session'"
    assert db.value(sessions) == 1  # so it could not be written
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
    wait_for(lambda: server.request("/") and db.value(sessions) == 0)
