"""A course from the class list to the grade file. Each page that only a course has is inspected too."""

import csv
import io
import re

from playwright.sync_api import expect

from games import load_game
from tests.server import Server, wait_for, write_source
from tests.web.test_every_page import flaws_of
from tests.world import PASSWORD, always

CLASS_LIST = """AI 101;;;;
First name;Surname;ID number;E-Mail;Team
Ann;Müller;007;ann@example.org;Red
Bob;Lee;008;bob@example.org;Red
Cy;Ng;009;cy@example.org;
Di;=Cole;010;di@example.org;
Ed;Late;011;ed@example.org;
Flo;Never;012;flo@example.org;
"""
PREDICTOR = load_game("duragonball").house_bots()["predictor"].read_text()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def shows(page, words):
    expect(page.locator("main")).to_contain_text(words)


def download(page, control):
    with page.expect_download() as pending:
        control.click()
    return list(csv.DictReader(io.StringIO(pending.value.path().read_text("utf-8-sig"))))


def submit(page, source):
    go(page, "My bot")
    write_source(page, source)
    press(page, "Submit")
    shows(page, "Accepted")


def test_a_course(tmp_path, new_page):
    flaws = {}

    def inspect(page):
        flaws[page.url] = flaws_of(page)

    with Server(tmp_path / "data", "--no-sign-up") as server:
        teacher, boss = new_page(), server.add_user("teacher", is_organizer=True)
        server.sign_in(teacher, boss["email"], boss["password"])
        teacher.goto(f"{server.url}/desk")
        teacher.get_by_role("link", name="Course").click()
        teacher.get_by_role("link", name="Duragonball").click()
        teacher.get_by_label("Slug").fill("ai")
        teacher.get_by_label("Deadline").first.fill("2099-01-01T12:00")
        teacher.get_by_text("Teams, a class list and baselines").click()
        teacher.get_by_label("People to a team").fill("2")
        teacher.get_by_label("random").uncheck()
        teacher.get_by_label("turtle").check()
        inspect(teacher)
        teacher.get_by_role("button", name="Create the contest").last.click()
        go(teacher, "Course")
        file = {"name": "class.csv", "mimeType": "text/csv", "buffer": CLASS_LIST.encode("utf-8-sig")}
        teacher.get_by_label("A class list").set_input_files(file)
        press(teacher, "Import")
        shows(teacher, "Ann Müller, 007, Red")
        inspect(teacher)
        press(teacher, "Confirm")
        links = download(teacher, teacher.get_by_role("button", name="Download the one-time links"))
        assert server.request("/contests/ai")[0] == 404

        ann, bob, cy, di, ed = students = [new_page() for _ in range(5)]
        for page, row in zip(students, links, strict=False):
            page.goto(row["link"])
            if page is ann:
                inspect(page)
            page.get_by_label("Choose a password").fill(PASSWORD)
            press(page, "Take my place")
        submit(ann, always("charge"))
        submit(bob, PREDICTOR)
        go(ann, "My bot")
        shows(ann, re.compile(r"Version 2.*In play.*Bob Lee", re.S))
        go(cy, "My bot")
        go(cy, "Start or join one")
        cy.get_by_label("Name your team").fill("Blue")
        press(cy, "Start the team")
        di.goto(cy.locator("#invitation").inner_text())
        inspect(cy)
        inspect(di)
        press(di, "Join the team")
        submit(di, always("charge"))
        go(di, "Leaderboard")
        shows(di, re.compile(r"All matches are played.*Red.*turtle Baseline.*Blue", re.S))
        inspect(di)

        teacher.goto(f"{server.url}/desk/accounts")
        teacher.get_by_text("Add an account").click()
        teacher.get_by_label("Their name").fill("Tia")
        teacher.get_by_label("Their address").fill("tia@example.org")
        press(teacher, "Add the account")
        password = teacher.locator("#password").inner_text()
        teacher.goto(f"{server.url}/contests/ai/desk/course")
        teacher.get_by_label("Their account's address").fill("tia@example.org")
        press(teacher, "Add the assistant")
        press(teacher, "Confirm")
        go(teacher, "Status")
        press(teacher, "Close entries now")
        press(teacher, "Confirm")
        shows(teacher, "The last stage is played")

        server.sign_in(assistant := new_page(), "tia@example.org", password)
        for link in ("ai", "Desk", "Course"):
            go(assistant, link)
        assistant.get_by_label("Their address").fill("ed@example.org")
        assistant.get_by_label("The new deadline").fill("2099-01-02T12:00")
        press(assistant, "Extend")
        press(assistant, "Confirm")
        go(di, "My bot")
        shows(di, "Entries closed")
        submit(ed, PREDICTOR.replace("MP_WORTH", "MY_OWN"))
        press(assistant, "End it now")
        press(assistant, "Confirm")
        shows(teacher, "The last stage is played")

        go(assistant, "Sources")
        press(assistant, "Search")
        shows(assistant, re.compile(r"100%\s*Red\s*Ed Late"))
        inspect(assistant)
        go(assistant, "Compare")
        inspect(assistant)
        teacher.goto(f"{server.url}/contests/ai/desk/course")
        inspect(teacher)
        go(teacher, "Marks")
        grades = download(teacher, teacher.get_by_role("link", name="Grades as CSV"))

    assert {url: found for url, found in flaws.items() if found} == {}
    assert [
        (row["name"], row["id"], row["team"], bool(row["submitted_at"]), row["final"]) for row in grades
    ] == [
        ("Ann Müller", "007", "Red", True, "True"),
        ("Bob Lee", "008", "Red", True, "True"),
        ("Cy Ng", "009", "Blue", True, "True"),
        ("Di =Cole", "010", "Blue", True, "True"),
        ("Ed Late", "011", "Ed Late", True, "True"),
        ("Flo Never", "012", "", False, "True"),
    ]
    ranks = [row["rank"] for row in grades]
    assert ranks in (["1", "1", "3", "3", "2", ""], ["2", "2", "3", "3", "1", ""])
    games = [sum(int(row[f"turtle {each}"]) for each in ("wins", "draws", "losses")) for row in grades]
    assert games == [2, 2, 2, 2, 2, 0]


CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Bot (77),Final Score\r
    Points Possible,,,,,10.00,(read only)\r
"Ito, Mei",901,0041,mei,CS 1,{},61.20\r
"Okoro, Sam",902,0042,sam,CS 1,{},70.00\r
"Roe, Zoe",903,0043,zoe,CS 1,{},0.00\r
"Student, Test",999,,0123456789abcdef0123456789abcdef01234567,CS 1,,\r
"""


def test_from_a_canvas_export_to_that_gradebook_filled(tmp_path, new_page):
    flaws = {}

    def inspect(page):
        flaws[page.url] = flaws_of(page)

    export = {
        "name": "cs1.csv",
        "mimeType": "text/csv",
        "buffer": CANVAS.format("", "", "").encode("utf-8-sig"),
    }
    with Server(tmp_path / "data", "--no-sign-up") as server:
        teacher, boss = new_page(), server.add_user("teacher", is_organizer=True)
        server.sign_in(teacher, boss["email"], boss["password"])
        teacher.goto(f"{server.url}/desk/new?game=duragonball&kind=course")
        teacher.get_by_label("Slug").fill("cs")
        teacher.get_by_text("Teams, a class list and baselines").click()
        teacher.get_by_label("random").uncheck()
        teacher.get_by_label("charger").check()
        teacher.locator("summary", has_text="Marks").click()
        typed = {"entered": "2", "baselines.0.name": "house:charger", "baselines.0.rate": "100"}
        typed |= {
            "baselines.0.marks": "6",
            "ranks.0.top": "1",
            "ranks.0.marks": "2",
            "late_days": "1",
            "late_cost": "1.5",
        }
        for name, value in typed.items():
            teacher.locator(f'[name="marks.{name}"]').fill(value)
        teacher.get_by_role("button", name="Create the contest").last.click()

        go(teacher, "Course")
        teacher.get_by_label("A class list").set_input_files(export)
        press(teacher, "Import")
        teacher.get_by_label("The domain of the addresses").fill("example.org")
        press(teacher, "Read it again")
        shows(teacher, re.compile(r"row 6 \(Student, Test\).*mei@example.org Mei Ito, 0041", re.S))
        inspect(teacher)
        press(teacher, "Confirm")
        links = download(teacher, teacher.get_by_role("button", name="Download the one-time links"))
        mei, sam = students = [new_page(), new_page()]
        for page, row in zip(students, links, strict=False):
            page.goto(row["link"])
            page.get_by_label("Choose a password").fill(PASSWORD)
            press(page, "Take my place")
        submit(mei, always("attack"))
        submit(sam, always("charge"))
        go(teacher, "Status")
        press(teacher, "Close entries now")
        press(teacher, "Confirm")
        shows(teacher, "The last stage is played")
        submit(sam, always("attack", "late"))
        shows(sam, "1 day late")

        def sams_mark():
            go(sam, "My bot")
            return "Your mark: 6.5" in sam.locator("main").inner_text()

        wait_for(sams_mark)
        inspect(sam)

        go(teacher, "Marks")
        teacher.get_by_label("Their address").fill("zoe@exmaple.org")
        teacher.get_by_label("The mark").fill("3")
        teacher.get_by_label("The reason").fill("An oral exam")
        press(teacher, "Set the mark")
        expect(teacher.get_by_label("The reason")).to_have_value("An oral exam")  # though it was refused
        teacher.get_by_label("Their address").fill("zoe@example.org")
        press(teacher, "Set the mark")
        press(teacher, "Confirm")
        inspect(teacher)
        teacher.get_by_label("Your platform's export").set_input_files(export)
        press(teacher, "Choose its column")
        teacher.get_by_label("The column for the marks").select_option("F")
        press(teacher, "Check this column")
        inspect(teacher)
        with teacher.expect_download() as pending:
            press(teacher, "Download the filled gradebook")
        filled = pending.value.path().read_bytes()

    assert {url: found for url, found in flaws.items() if found} == {}
    # An attack beats a bot that only charges. So Mei has 2 + 6 + 2 for her rank, and Sam 2 + 6 - 1.5.
    assert filled == CANVAS.format("10", "6.5", "3").encode("utf-8-sig")
