"""From results to marks, late uploads, and the marks back in a platform's gradebook."""

import io
import re

import openpyxl
import pytest

from judge.courses.class_list_file import open_table
from judge.courses.marks import counted_versions
from judge.errors import InputError
from tests.judge.courses.helpers import DESK, email, grades, import_list, invitation
from tests.judge.courses.test_platforms import as_workbook
from tests.support import judge
from tests.world import always, text_of

MARKS = {
    "entered": 1,
    "baselines": [{"name": "house:charger", "rate": 75, "marks": 5}],
    "ranks": [{"top": 1, "marks": 4}, {"top": "50%", "marks": 2}],
    "late_days": 2,
    "late_cost": "25%",
}
WINNER, LOSER = always("attack"), always("charge")


def add_course(world, format="league", **values):
    usual = {"settings": {"rounds": 3}, "baselines": ["house:charger"], "closes": "2027-04-20 12:00"}
    stage = {"format": format} | ({} if format == "league" else {"games": 2})
    return world.add_contest(**usual | {"publish": "live", "marks": MARKS} | values, stages=[stage])


def marks_by_name(world):
    return {each["name"]: each["mark"] for each in grades(world).values()}


def own_page(world, name):
    return world.person(name).text("/contests/cup/submit")


def test_a_student_sees_only_what_the_public_results_give(world):
    add_course(world, publish="daily")
    world.enter(Ann=WINNER, Bob=LOSER, Cy=always("charge", "too"))
    world.settle()
    assert marks_by_name(world) == {"Ann": 10, "Bob": 3, "Cy": 1}
    assert "Your mark: 1 of 10" in own_page(world, "Ann") and "No results are public" in own_page(
        world, "Ann"
    )
    world.settle("2027-04-14 09:01")
    assert "Your mark: 10 of 10" in own_page(world, "Ann") and "Won 2 of 2" in own_page(world, "Ann")
    world.enter(Ann=always("charge", "worse"))
    world.settle("2027-04-14 10:00")
    assert marks_by_name(world)["Ann"] == 1 and "Your mark: 10" in own_page(world, "Ann")
    assert "Win at least 75% of the games against charger 5" in world.stranger.text("/contests/cup/rules")


@pytest.mark.parametrize("format", ["league", "gauntlet"])
def test_a_late_upload_earns_less_and_changes_no_rank(world, tmp_path, format):
    add_course(world, format)
    world.enter(Ann=LOSER, Bob=always("charge", "too"), Di=always("charge", "also"))
    world.settle("2027-04-20 12:01")
    world.settle()
    world.organizer.do(f"{DESK}/stages/0/reveal")
    standings, count = world.standings(), world.count_results()
    assert "An upload now is 1 day late" in own_page(world, "Bob")
    world.enter(Bob=WINNER, Ann=always("charge", "no better"))
    assert "each late day has only one" in world.person("Bob").upload(always("attack", "again")).json["error"]
    world.settle("2027-04-21 12:00")
    world.enter(Cy=WINNER)
    world.restart()
    world.settle()
    # Bob keeps 2 for his rank, and gets three quarters of 1 + 5. Cy gets half of those, and no rank.
    assert marks_by_name(world) == {"Ann": 5, "Bob": 6.5, "Di": 1, "Cy": 3}
    late = grades(world)[email(world, "Cy")]
    assert (late["state"], late["days_late"], late["rank"], late["final"]) == ("sent late", 2, None, False)
    assert late["baselines"]["charger"]["wins"] == 2
    assert "rest on only 2 games" in world.organizer.text(DESK) and "taken until" in world.organizer.text(
        DESK
    )
    assert "Your mark: 6.5" in own_page(world, "Bob") and "1 day late -1.5" in own_page(world, "Bob")
    assert (
        len(counted_versions(world.db, world.contest())) == 5
    )  # three in time, and Bob's and Cy's late ones
    world.set_time("2027-04-22 12:00")
    assert world.person("Di").upload(WINNER).status_code == 403
    assert all(each["final"] for each in grades(world).values())
    assert (world.standings(), world.count_results()) == (standings, count)
    (tmp_path / "cup.zip").write_bytes(world.archive())
    judge("verify", tmp_path / "cup.zip")


def test_an_extension_puts_a_late_upload_in_time(world):
    add_course(world)
    world.enter(Ann=LOSER)
    world.settle("2027-04-20 13:00")
    world.enter(Bob=WINNER)
    world.settle()
    assert marks_by_name(world) == {"Ann": 5, "Bob": 4.5}
    world.organizer.do(f"{DESK}/extensions", email=email(world, "Bob"), until="2027-04-20T14:00")
    world.settle("2027-04-20 14:01")
    world.settle()
    assert marks_by_name(world) == {"Ann": 1, "Bob": 10}


def test_staff_set_a_mark_with_a_reason_and_take_it_back(quick):
    quick.add_contest(marks={"entered": 2})
    import_list(quick, f"email,name\n{email(quick, 'Ann')},Ann\n{email(quick, 'Bob')},Bob")
    helper = quick.person("helper")
    quick.organizer.do(f"{DESK}/assistants", email=helper.user.email)
    ann = {"email": email(quick, "Ann")}
    assert "reason is empty" in text_of(helper.attempt(f"{DESK}/marks/set", **ann, mark="1", reason=" "))
    assert "not 'nan'" in text_of(helper.attempt(f"{DESK}/marks/set", **ann, mark="nan", reason="Ill"))
    helper.do(f"{DESK}/marks/set", **ann, mark="1,5", reason="Was ill")
    assert marks_by_name(quick) == {"Ann": 1.5, "Bob": 0} and "Was ill" in quick.organizer.text(
        f"{DESK}/audit"
    )
    assert "Was ill" in own_page(quick, "Ann") and "Was ill" not in own_page(quick, "Bob")
    helper.do(f"{DESK}/marks/unset", **ann)
    assert marks_by_name(quick) == {"Ann": 0, "Bob": 0}


@pytest.mark.parametrize(
    ("marks", "words"),
    [
        ({"baselines": [{"name": "house:turtle", "marks": 1}]}, "must be in"),
        ({"entered": 1, "late_cost": 1}, "needs"),
        ({"entered": 1, "late_days": 1, "late_cost": "lots"}, "a share such as"),
        ({"late_days": 1}, "gives no marks"),
    ],
)
def test_marks_that_cannot_be_meant_are_refused(quick, marks, words):
    with pytest.raises(InputError, match=words):
        quick.add_contest(marks=marks)


def test_someone_who_sent_a_bot_and_left_is_not_said_to_have_sent_nothing(world):
    world.add_contest(team_size=2)
    import_list(world, email(world, "Ann"))
    world.enter(Ann=WINNER)
    world.person("Bob").do(invitation(world.person("Ann")))
    world.person("Ann").do(f"/contests/cup/team/{world.person('Ann').entrant().id}/leave")
    assert grades(world)[email(world, "Ann")]["state"] == "left their team"


GRADEBOOKS = {
    "Canvas, with decimal commas": (
        'Student;ID;SIS Login ID;Bot (7);Quiz (8)\r\n    Points Possible;;;10,00;5,00\r\n"Ito; Mei";1;mei@example.org;{};4,50\r\n'
        'Sam;2;SAM@example.org;EX;"1,00"\r\n"Roe, \u00c9va";3;eva@example.org;9,00;\r\n',
        "8,5",
        "cp1252",
    ),
    "Brightspace, with only ids": (
        "OrgDefinedId,Bot Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n#007,{},#",
        "8.5",
        "utf-8-sig",
    ),
    "Blackboard": (
        '"Username"\t"Notes"\t"Bot [Total Pts: 10] |7"\r\n"mei"\t"one\r\n""two"""\t"{}"\r\n',
        "8.5",
        "utf-16",
    ),
    "a first cell that is empty": (",Email,Bot\n,mei@example.org,{}\n", "8.5", "utf-8"),
}


@pytest.fixture
def marked(quick):
    quick.add_contest(marks={"entered": 10})
    import_list(
        quick, "email,id,name\nmei@example.org,007,Mei Ito\nsam@example.org,008,\nzoe@example.org,009,"
    )
    quick.organizer.do(f"{DESK}/marks/set", email="mei@example.org", mark="8.5", reason="By hand")
    return quick


def fill(world, data, column):
    page = world.organizer.press(f"{DESK}/marks", f"{DESK}/gradebook", file=(io.BytesIO(data), "book.csv"))
    assert page.status_code == 200, text_of(page)
    checked = world.organizer.send(page, column=column)
    return text_of(checked), world.organizer.send(checked, download="1").data


@pytest.mark.parametrize("name", GRADEBOOKS)
def test_a_gradebook_comes_back_with_one_column_filled_and_every_other_byte_as_it_was(marked, name):
    text, mark, encoding = GRADEBOOKS[name]
    data = text.format("").encode(encoding)
    letter = "ABCD"[open_table(data).column_called("Bot")]
    said, filled = fill(marked, data, letter)
    assert filled == text.format(mark).encode(encoding)
    assert "match no row:" in said and "zoe@example.org" in said
    if name.startswith("Canvas"):
        assert "match nobody in the contest, and stay as they are: row 5" in said and "excused" in said


def test_the_page_names_what_a_column_loses_and_downloads_no_other(marked):
    data = b"Student,ID,SIS User ID,Bot,Quiz,Total\nPoints Possible,,,5.00,5.00,(read only)\nMei,1,007,4.00,3.00,70\n"
    page = marked.organizer.press(f"{DESK}/marks", f"{DESK}/gradebook", file=(io.BytesIO(data), "book.csv"))
    assert re.findall(r'<option value="(\w)"', page.text) == ["D", "E"]
    checked = marked.organizer.send(page, column="D")
    assert "mei@example.org 4.00 → 8.5" in text_of(checked) and "is out of 5" in text_of(checked)
    other = marked.organizer.send(checked, column="E", download="1")
    assert "nothing was downloaded" in text_of(other) and "3.00 → 8.5" in text_of(other)


def test_a_workbook_comes_back_as_one(marked):
    _, filled = fill(
        marked, as_workbook("Email address,ID number,Bot\nmei@example.org,0007,\nx@example.org,1,3"), "C"
    )
    book = openpyxl.load_workbook(io.BytesIO(filled))
    assert list(book["People"].values)[1:] == [("mei@example.org", 7, 8.5), ("x@example.org", 1, 3)]
    assert book["People"]["B2"].number_format == "0000" and len(book.worksheets) == 2


def test_an_id_alone_does_not_give_a_mark_to_someone_else(marked):
    said, filled = fill(marked, b"Student,ID,Login,Bot\nAl Roe,7,al,\nSam,9,sam,\nZoe,1,zoe,\n", "D")
    assert filled == b"Student,ID,Login,Bot\nAl Roe,7,al,\nSam,9,sam,\nZoe,1,zoe,0\n"
    assert "has the id of zoe@example.org" in said


def test_the_command_fills_a_gradebook_and_says_who_did_not_match(marked, tmp_path):
    (tmp_path / "book.csv").write_text("Email,Bot 1 (7),Bot 2 (8)\nmei@example.org,,\nx@example.org,,\n")
    command = ("contest", "grades", "cup", "--data", marked.folder)
    into = (*command, "--into", tmp_path / "book.csv", "--column")
    done = judge(*into, "bot 2")
    assert done.stdout == "Email,Bot 1 (7),Bot 2 (8)\nmei@example.org,,8.5\nx@example.org,,\n"
    assert "row 3 (x@example.org)" in done.stderr
    assert "may mean the columns B (Bot 1 (7)) and C" in judge(*into, "Bot", status=2).stderr
    assert "says who a row is" in judge(*into, "Email", status=2).stderr
    assert judge(*command).stdout.startswith("\ufeffemail,")
