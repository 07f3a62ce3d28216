import csv
import io
import re

import pytest

from judge.courses import enrolment
from judge.courses.class_list_file import MAX_PEOPLE
from judge.errors import InputError
from judge.people import accounts
from judge.store import entrants, notices, places
from tests.judge.courses.helpers import DESK, email, grades, import_list, invitation, read
from tests.stand_ins import says
from tests.support import judge, judge_json
from tests.world import PASSWORD, Visitor, text_of

CLEAN = "email,name,id,team\nann@example.org,Ann Müller,007,Red\nbob@example.org,Bob Lee,0120,\n"
SAVED = {
    "semicolons and a mark": CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "a Western code page": CLEAN.encode("cp1252"),
    "a title and empty rows": f"sep=,\nAI 101; spring, e-mail list\n,,,\n{CLEAN},,,\n\n".encode(),
    "a header on each page, and a repeat": (CLEAN + CLEAN).encode(),
    "Moodle": b'"First name",Surname,"ID number",Department,"Email address",Groups\n'
    + 'Ann,Müller,007,"CS, AI",ANN@example.org,Red\nBob,Lee,0120,,bob@example.org,\n'.encode(),
    "Canvas": "name,ID,SIS User ID,login_id,group_name\nAnn Müller,1,007,ann@example.org,Red\nBob Lee,2,0120,bob@example.org,".encode(),
    "typed by hand": """Vorname, Name, E-Mail, Team, Student no.\nAnn, Müller,\u00a0ann@example.org , Red, ="007"\nBob, Lee, Bob <bob@example.org>, , '0120""".encode(),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_list_reads_the_same_however_it_was_saved(saved):
    found = read(SAVED[saved])
    assert [each[1:] for each in found.people] == [
        ("ann@example.org", "Ann Müller", "007", "Red"),
        ("bob@example.org", "Bob Lee", "0120", ""),
    ]


def test_bare_addresses_will_do_and_tutorial_groups_are_no_teams():
    assert len(read("ann@example.org\n\nbob@example.org").people) == 2
    found = read(SAVED["Moodle"], team_size=1)
    assert found.people[0].team is None and "These columns are not read: Department, Groups." in found.notes()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN + "\ncy@gmail,Cy,3,", "Row 5: 'cy@gmail' is not an e-mail address"),
        (CLEAN + ",Cy,3,", "Row 4: It has no e-mail address"),
        (CLEAN + "ANN@example.org,Anne,9,", "Row 4: The address ann@example.org is also in row 2"),
        (CLEAN + "cy@example.org,Cy,007,", "Row 4: The id 007 is also in row 2"),
        (CLEAN + "cy@example.org,Lee, Cy,3,Red", "Row 4: It has more cells"),
        (CLEAN + "cy@example.org,Cy,2.02712E+11,", "Row 4: A spreadsheet has rounded"),
        (CLEAN.replace("Ann M", '"Ann M'), "row 2: a quote is not closed"),
        ("name,id\nAnn,1", "no column of addresses"),
        ("email,Email\na@example.org,b@example.org", "Two columns"),
        ("email\n", "nobody"),
        ("PK\x03\x04", "neither CSV nor an xlsx workbook"),
        ("email\n" + "".join(f"{each}@example.org\n" for each in range(MAX_PEOPLE + 1)), "limit is 5,000"),
    ],
    ids=range(12),
)
def test_a_bad_list_is_refused_with_its_row(text, words):
    with pytest.raises(InputError, match=re.escape(words)):
        list(read(text).people)


def test_the_desk_previews_and_a_second_import_updates(quick):
    contest = quick.add_contest(access="roster", team_size=2)
    preview = quick.organizer.press(
        f"{DESK}/course", f"{DESK}/roster", file=(io.BytesIO(SAVED["Moodle"]), "a.csv")
    )
    assert "added: ann@example.org Ann Müller, 007, Red" in text_of(preview)
    assert "not read: Department" in text_of(preview)
    assert places.of_contest(quick.db, contest.id) == []
    quick.organizer.confirm(preview)
    assert quick.organizer.send(preview).status_code == 302  # sent twice
    import_list(quick, "id;email\n0120;robert@example.org\n3;cy@example.org")
    assert [(each["email"], each["name"], each["id"], each["team"]) for each in grades(quick).values()] == [
        ("ann@example.org", "Ann Müller", "007", "Red"),
        ("robert@example.org", "Bob Lee", "0120", None),
        ("cy@example.org", "", "3", None),
    ]
    import_list(quick, "cy@example.org", remove_missing="on")
    assert (list(grades(quick)), entrants.listing(quick.db, contest.id, [])[0:9]) == (["cy@example.org"], [])


def test_a_team_that_is_too_large_applies_nothing(quick):
    quick.add_contest(team_size=2)
    import_list(quick, CLEAN)
    before = grades(quick)
    rows = "email,team\ncy@example.org,red\ndi@example.org,Blue\nbob@example.org,RED."
    assert "Rows 4, 2: the team Red would have 3 people" in import_list(quick, rows, 400)
    assert grades(quick) == before


def test_teams_follow_the_list_and_keep_their_work(quick):
    quick.add_contest(team_size=2, publish="live")
    ann, bob, cy, di = map(quick.person, ("ann", "bob", "cy", "di"))
    first = quick.enter(ann=says(1), bob=says(2))["bob"]

    def listed(*teams):
        rows = (f"{person.user.email},{team}" for person, team in zip((ann, bob, cy, di), teams, strict=True))
        import_list(quick, "\n".join(["email,team", *rows]))
        quick.settle()
        return [person.entrant() and person.entrant().name for person in (ann, bob, cy, di)]

    assert listed("1", "1", "2", "") == ["bob", "bob", "Team 2", None]
    assert (quick.names(), ann.submission(first)["active"]) == (["bob"], True)
    assert listed("A", "A", "2", "2") == ["bob", "bob", "Team 2", "Team 2"]
    assert listed("2", "2", "A", "A") == ["Team 2", "Team 2", "bob", "bob"]
    assert (quick.names(), ann.api(f"/submissions/{first}").status_code) == (["bob"], 404)
    assert listed("2", "", "A", "A") == ["Team 2", None, "bob", "bob"]
    assert "from the class list" in text_of(ann.post("/contests/cup/team/invite"))
    assert "from the class list" in text_of(cy.post(invitation(bob, name="Mine")))


TURKISH = "email,name\r\nann@example.org,Ayşe Yılmaz\r\nbob@example.org,Bob\r\n".encode("cp1254")


def names(world):
    return [each.name for each in places.of_contest(world.db, world.contest().id)]


def test_the_preview_names_its_guess_at_the_encoding_and_takes_another(quick):
    quick.add_contest()
    import_list(quick, "cy@example.org")
    file = (io.BytesIO(TURKISH), "a.csv")
    preview = quick.organizer.press(f"{DESK}/course", f"{DESK}/roster", file=file, remove_missing="on")
    assert re.search(r"It was read as \w+ \(.*\), which is a guess and affects line 2", text_of(preview))
    for encoding, name in (("cp1251", "Ayюe Yэlmaz"), ("cp1254", "Ayşe Yılmaz")):
        preview = quick.organizer.send(preview, encoding=encoding, look_again="1")
        assert name in text_of(preview) and "a guess" not in text_of(preview)
    quick.organizer.confirm(preview)
    assert names(quick) == ["Ayşe Yılmaz", "Bob"]


def test_the_command_names_its_guess_at_the_encoding_and_takes_another(quick, tmp_path):
    quick.add_contest()
    (tmp_path / "a.csv").write_bytes(TURKISH)
    command = ("roster", "import", "cup", tmp_path / "a.csv", "--data", quick.folder)
    assert "a guess and affects line 2" in judge(*command, "--dry-run").stderr
    assert "Line 2 is not in utf-8" in judge(*command, "--encoding", "utf8", status=2).stderr
    assert "Did you mean 'cp1254'?" in judge(*command, "--encoding", "cq1254", status=2).stderr
    assert "guess" not in judge(*command, "--encoding", "windows-1254").stderr
    assert names(quick) == ["Ayşe Yılmaz", "Bob"]


@pytest.mark.parametrize("has_account", [False, True])
def test_a_corrected_address_takes_the_place_from_the_stranger_who_claimed_it(quick, has_account):
    quick.add_contest(access="roster", team_size=2)
    bob = quick.person("bob")
    rows = f"email,id,team\n{{}},007,Red\n{bob.user.email},008,Red\n"
    import_list(quick, rows.format("an@example.org"))
    old_link = links(quick)["an@example.org"]
    stranger = Visitor(quick)
    stranger.press(old_link, name="A stranger", password=PASSWORD)
    version = f"/submissions/{bob.submit(says(1))}"
    assert stranger.get(version).status_code == 200

    ann = quick.person("ann") if has_account else Visitor(quick)
    address = ann.user.email if has_account else "ann@example.org"
    file = (io.BytesIO(rows.format(address).encode()), "a.csv")
    preview = quick.organizer.press(f"{DESK}/course", f"{DESK}/roster", file=file)
    assert f"{address} takes the place in Red, with its uploads, from the account an@example.org" in text_of(
        preview
    )
    quick.organizer.confirm(preview)
    if not has_account:
        assert links(quick)[address] != old_link
        ann.press(links(quick)[address], name="Ann", password=PASSWORD)
    assert (stranger.get(version).status_code, may_enter(stranger)) == (404, False)
    assert (ann.get(version).status_code, may_enter(ann)) == (200, True)
    assert {key: each["team"] for key, each in grades(quick).items()} == {
        address: "Red",
        bob.user.email: "Red",
    }


def test_a_student_with_a_new_address_keeps_their_bot(quick):
    quick.add_contest(access="roster", publish="live")
    import_list(quick, f"email,id\n{email(quick, 'before')},007")
    version = quick.person("before").submit(says(1))
    import_list(quick, f"email,id\n{email(quick, 'after')},007")
    quick.settle()
    assert quick.person("after").submission(version)["active"]
    assert quick.person("before").entrant() is None


def test_downloaded_links_have_the_sites_public_address(quick):
    quick.add_contest()
    import_list(quick, "ann@example.org")
    quick.restart(url="http://contest.example.org")
    assert ",http://contest.example.org/join/" in quick.organizer.do(f"{DESK}/roster/links.csv").text


def sign_up(world, address):
    visitor = Visitor(world)
    visitor.do("/signup", name="Someone", email=address, password=PASSWORD)
    return visitor


def may_enter(visitor):
    return visitor.post("/contests/cup/submit", source=says(1), language="javascript").status_code == 302


def mailed_link(world):
    return re.search(r"http://localhost(\S+)", notices.outbox(world.db)[-1].body)[1]


def links(world):
    text = world.organizer.do(f"{DESK}/roster/links.csv").data.decode("utf-8-sig")
    return {
        row["email"]: row["link"].removeprefix("http://localhost")
        for row in csv.DictReader(io.StringIO(text))
    }


def test_typing_a_listed_address_gets_no_place_until_its_holder_confirms_it(quick):
    quick.add_contest(access="roster", team_size=2, invite_code="unneeded")
    import_list(quick, CLEAN)
    ann = sign_up(quick, "ann@example.org")
    assert not may_enter(ann)
    Visitor(quick).get(mailed_link(quick))  # a mail scanner, or the true owner
    assert not may_enter(ann)
    ann.get(mailed_link(quick))
    assert may_enter(ann) and "Red" in ann.text("/contests/cup/team")

    eve = sign_up(quick, "eve@example.org")
    link = mailed_link(quick)
    eve.get(link)
    assert "not on the class list" in eve.text("/contests/cup/submit")
    eve.do("/account/email", email="bob@example.org", current=PASSWORD)
    assert (eve.get(link).status_code, may_enter(eve)) == (410, False)


def test_a_one_time_link_takes_the_address_from_a_squatter_and_works_once(quick):
    quick.add_contest(access="roster")
    import_list(quick, CLEAN)
    squatter, found, bob = sign_up(quick, "bob@example.org"), links(quick), Visitor(quick)
    assert found == links(quick)
    assert "8 to 1,000" in text_of(bob.press(found["bob@example.org"], password="short"))
    page = bob.get(found["bob@example.org"])
    assert bob.send(page, password="my own password").location == "/contests/cup"
    assert may_enter(bob) and squatter.get("/account").status_code == 302
    assert Visitor(quick).post(found["bob@example.org"], name="x", password=PASSWORD).status_code == 410
    assert list(links(quick)) == ["ann@example.org"]

    quick.restart(may_sign_up=False)
    assert (
        Visitor(quick).post("/signup", name="x", email="x@example.org", password=PASSWORD).status_code == 403
    )
    for _ in range(2):
        quick.organizer.do(f"{DESK}/roster/mail")
    assert [each.recipient for each in notices.outbox(quick.db) if "place" in each.subject] == [
        "ann@example.org"
    ]
    (ann := Visitor(quick)).press(mailed_link(quick), password=PASSWORD)
    assert may_enter(ann)


def test_someone_taken_off_the_list_loses_the_contest(quick):
    quick.add_contest(access="roster", hidden=True, publish="live")
    import_list(quick, f"{email(quick, 'ann')}\n{email(quick, 'bob')}")
    ids = quick.enter(ann=says(1), bob=says(2))
    import_list(quick, email(quick, "ann"), remove_missing="on")
    quick.settle()
    assert [row["name"] for row in quick.person("ann").api("/contests/cup/standings").json["standings"]] == [
        "ann"
    ]
    assert [
        quick.person("bob").api(path).status_code for path in ("/contests/cup", f"/submissions/{ids['bob']}")
    ] == [404, 404]


def test_confirmed_addresses_can_be_required(quick):
    quick.add_contest(access="confirmed")
    ann = sign_up(quick, "ann@example.org")
    assert not may_enter(ann)
    quick.organizer.do("/desk/accounts/2/email", email="ann@example.org")
    assert may_enter(ann)


def test_the_commands(tmp_path):
    data = ("--data", tmp_path / "data")
    (tmp_path / "c.toml").write_text(
        'slug = "ai"\ngame = "duragonball"\naccess = "roster"\nteam_size = 2\ncloses = 2099-01-01'
    )
    assert "still empty" in judge("contest", "add", tmp_path / "c.toml", *data).stderr
    (file := tmp_path / "class.csv").write_text(CLEAN.replace("Bob Lee", "=1+1"), encoding="utf-8")
    assert "ann@example.org Ann Müller" in judge("roster", "import", "ai", file, "--dry-run", *data).stdout
    for counts in ((2, 0), (0, 0)):
        found = judge_json("roster", "import", "ai", file, *data)
        assert (found["added"], found["updated"]) == counts
    judge("user", "add", "ann@example.org", "--name", "Ann", *data)
    assert judge("roster", "links", "ai", "--url", "https://x.example", *data).stdout.count("/join/") == 1
    judge("contest", "extend", "ai", "BOB@example.org", "2099-01-03T12:00", *data)
    assert (
        "neither on the class list"
        in judge("contest", "extend", "ai", "x@example.org", "2099-01-03", *data, status=2).stderr
    )
    ann, bob = judge_json("contest", "grades", "ai", *data)["grades"]
    assert (ann["id"], ann["team"], ann["rank"], ann["submitted_at"], ann["confirmed"]) == (
        "007",
        "Red",
        None,
        None,
        True,
    )
    assert bob["extended_to"] == "2099-01-03T12:00:00+00:00"
    assert "bob@example.org,'=1+1,0120," in judge("contest", "grades", "ai", *data).stdout
    assert "Did you mean 'ai'" in judge("contest", "grades", "aii", *data, status=2).stderr


def test_a_class_that_joins_at_once_holds_up_no_upload(quick, monkeypatch):
    """Hashing a password is slow on purpose, so it must not hold the database's one write lock."""
    quick.add_contest(access="roster")
    import_list(quick, CLEAN)
    accounts.add(quick.db, "bob@example.org", "Typed by anyone", None)
    was_writing, real = [], accounts.generate_password_hash

    def watched(password):
        was_writing.append(quick.db.connection.in_transaction)
        return real(password)

    monkeypatch.setattr(accounts, "generate_password_hash", watched)
    for _, link in enrolment.links(quick.db, quick.contest(), ""):
        quick.visitor(quick).do(link, name="A student", password=PASSWORD)
    quick.organizer.do("/desk/accounts", email="cy@example.org", name="Cy")
    assert was_writing == [False] * 3
    assert accounts.sign_in(quick.db, "bob@example.org", PASSWORD).is_proven


def test_confirming_with_another_encoding_chosen_never_imports_the_guess(quick):
    quick.add_contest()
    file = io.BytesIO("email,name\nayse@example.org,Ayşe Yılmaz\n".encode("cp1254")), "class.csv"
    preview = quick.organizer.post(f"{DESK}/roster", file=file, revision="0", encoding="cp1252")
    preview = quick.organizer.send(preview, encoding="cp1254")
    assert "Ayşe Yılmaz" in text_of(preview) and grades(quick) == {}
    quick.organizer.confirm(preview)
    assert grades(quick)["ayse@example.org"]["name"] == "Ayşe Yılmaz"
