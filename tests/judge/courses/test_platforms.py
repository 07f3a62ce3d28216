"""Class lists in the shapes that learning platforms export, and the choices that correct a reading."""

import csv
import io

import openpyxl
import pytest

from judge.errors import InputError
from judge.store import places
from tests.judge.courses.helpers import DESK, grades, import_list, read
from tests.support import judge
from tests.world import form_in, text_of

EXPORTS = {
    "Canvas's gradebook": """Student,ID,SIS User ID,SIS Login ID,Section,Bot (77),Final Score
,,,,,Manual Posting,
    Points Possible,,,,,20.00,(read only)
"Ito, Mei",901,0041,mei@example.org,CS 1,19.50,97
"Okoro, Sam",902,0042,sam@example.org,CS 1,,0
"Student, Test",999,,0123456789abcdef0123456789abcdef01234567,CS 1,,
""",
    "Canvas's groups": """name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Ito, Mei",901,0041,mei@example.org,CS 1,,,
"Okoro, Sam",902,0042,sam@example.org,CS 1,,,
""",
    "Brightspace": """OrgDefinedId,Username,Last Name,First Name,Email,Bot Points Grade <Numeric MaxPoints:20>,End-of-Line Indicator
#0041,#mi41,Ito,Mei,mei@example.org,,#
#0042,#so42,Okoro,Sam,sam@example.org,3,#
""",
    "Blackboard": """"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Bot [Total Pts: 20 Score] |5"
"Ito"\t"Mei"\t"mei"\t"0041"\t""
"Okoro"\t"Sam"\t"sam"\t"0042"\t""
"Teacher_PreviewUser"\t"The"\t"teacher_previewuser"\t""\t""
""",
    "Moodle in Japanese": "姓,名,IDナンバー,メールアドレス\nIto,Mei,0041,mei@example.org\nOkoro,Sam,0042,sam@example.org\n",
    "headings in an unknown language": """Vezetéknév;Keresztnév;Azonosító;Intézmény;Levelezési cím;Pontszám
Ito;Mei;0041;ELTE;mei@example.org;100
Okoro;Sam;0042;ELTE;sam@example.org;95,5
""",
    "logins under unknown headings": "Jméno;Příjmení;Přihlášení;Číslo\nMei;Ito;mei;0041\nSam;Okoro;sam;0042\n",
    "no header": "Mei Ito,mei@example.org,0041\nSam Okoro,sam@example.org,0042\n",
    "a total below": "email,name,id\nmei@example.org,Mei Ito,0041\nsam@example.org,Sam Okoro,0042\nIn all: 2,,\n",
}
PEOPLE = [("mei@example.org", "Mei Ito", "0041"), ("sam@example.org", "Sam Okoro", "0042")]
GROUPS = """First name,Last name,Email address,Groups
A,One,a@example.org,"Lab 1, Owls"
B,Two,b@example.org,"Lab 1, Owls"
C,Three,c@example.org,"Lab 1, Foxes"
D,Four,d@example.org,Lab 2
"""


def as_workbook(text):
    book = openpyxl.Workbook()
    book.active.append(["About this export"])
    sheet = book.create_sheet("People")
    for row in csv.reader(io.StringIO(text), delimiter=max(",;\t", key=text.partition("\n")[0].count)):
        sheet.append([int(cell) if cell.isdigit() else cell or None for cell in row])
        for cell, typed in zip(sheet[sheet.max_row], row, strict=False):
            if typed.startswith("00"):
                cell.number_format = "0000"
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_reads_as_it_comes(export):
    text = EXPORTS[export]
    saved = [text.encode("utf-8-sig"), text.replace("\n", "\r\n").encode("utf-16")]
    if "@" in text:
        saved.append(as_workbook(text))
    for data in saved:
        assert [each[1:4] for each in read(data, domain="example.org").people] == PEOPLE


def test_rows_that_are_not_people_are_named():
    classroom = (
        "Last Name,First Name,Email Address,Bot\nDate,,,1-Oct\nPoints,,,20\nIto,Mei,mei@example.org,20\n"
    )
    assert "left out: row 2 (Date), row 3 (Points)." in read(classroom).notes()[-1]
    assert "row 6 (Student, Test)" in read(EXPORTS["Canvas's gradebook"]).notes()[-1]


def test_a_mistyped_address_is_no_login():
    with pytest.raises(InputError, match=r"Row 4: 'cy\.example\.org' is not an e-mail address"):
        list(read("email\na@example.org\nb@example.org\ncy.example.org", domain="example.org").people)


def test_only_groups_that_can_be_teams_are_taken_for_teams():
    assert [each.team for each in read(GROUPS, team_size=2).people] == ["Owls", "Owls", "Foxes", ""]
    assert [each.team for each in read(GROUPS, teams={"Lab 1"}).people] == ["Lab 1", "Lab 1", "Lab 1", ""]
    assert {each.team for each in read(GROUPS, teams=set()).people} == {None}
    with pytest.raises(InputError, match="Row 2: This person is in Lab 1 and in Owls"):
        list(read(GROUPS, teams={"Lab 1", "Owls"}).people)


def test_the_desk_asks_for_a_domain_and_remembers_it(quick):
    quick.add_contest()
    file = (io.BytesIO(EXPORTS["Blackboard"].encode("utf-16")), "gc.xls")
    asked = quick.organizer.press(f"{DESK}/course", f"{DESK}/roster", file=file)
    assert asked.status_code == 400 and "logins, such as 'mei'" in text_of(asked)
    quick.organizer.confirm(quick.organizer.send(asked, domain="@Example.org", look_again="1"))
    import_list(quick, "Username\nzoe")
    assert list(grades(quick)) == ["mei@example.org", "sam@example.org", "zoe@example.org"]


def test_columns_and_groups_that_are_chosen_in_the_preview_are_remembered(quick):
    quick.add_contest(team_size=2)

    def preview_of(text):
        return quick.organizer.press(
            f"{DESK}/course", f"{DESK}/roster", file=(io.BytesIO(text.encode()), "a.csv")
        )

    canvas = EXPORTS["Canvas's gradebook"]
    quick.organizer.confirm(preview_of(canvas))
    again = preview_of(canvas)
    assert "changes nothing" in text_of(again) and form_in(again)["id_in"] == ["C"]
    changed = quick.organizer.send(again, id_in="B", look_again="1")
    assert "id 0041 → 901" in text_of(changed)
    quick.organizer.confirm(changed)
    assert form_in(preview_of(canvas))["id_in"] == ["B"]

    first = preview_of(GROUPS)
    assert form_in(first)["teams"] == ["Owls", "Foxes"]
    unseen = quick.organizer.send(first, teams=["Owls"])  # Confirm, after a choice that was not previewed
    assert unseen.status_code == 409 and "a@example.org" not in grades(quick)
    quick.organizer.confirm(unseen)
    assert form_in(preview_of(GROUPS))["teams"] == ["Owls"]
    assert [grades(quick)[f"{each}@example.org"]["team"] for each in "abc"] == ["Owls", "Owls", None]


def test_the_command_takes_a_domain_and_columns(quick, tmp_path):
    contest = quick.add_contest(team_size=2)
    (tmp_path / "a.csv").write_text("Login,Table,Name\nmei,T1,Mei\nsam,T1,Sam\n")
    command = ("roster", "import", "cup", tmp_path / "a.csv", "--data", quick.folder)
    assert "Add it with --domain" in judge(*command, status=2).stderr
    assert "There is no column 'Tabel'" in judge(*command, "--column", "team=Tabel", status=2).stderr
    said = judge(*command, "--domain", "example.org", "--column", "team=Table", "--column", "name=").stdout
    assert "team from “Table”" in said and "not read: Name" in said
    assert [(each.name, each.team) for each in places.of_contest(quick.db, contest.id)] == [("", "T1")] * 2
    assert "0 added, 0 updated" in judge(*command).stdout


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_grades_read_as_the_class_list_that_they_came_from(quick, suffix):
    quick.add_contest(team_size=2)
    import_list(quick, "email,name,id,team\nmei@example.org,=Mei(),007,-Red-\n")
    (person,) = read(quick.organizer.get(f"{DESK}/grades.{suffix}").data).people
    assert person[1:] == ("mei@example.org", "=Mei()", "007", "-Red-")
