"""Who is erased, what stays, and how a contest goes on. tests/web/test_no_trace.py looks for traces."""

import io
import zipfile

import pytest

from judge.archive import checking, packing
from judge.erasing import leftovers
from judge.errors import StoreError
from judge.people import accounts
from judge.store import erasure
from judge.work import backlog
from tests.crawling import holding, stored_bytes
from tests.judge.courses.helpers import DESK, grades, import_list, invitation
from tests.server import wait_for
from tests.stand_ins import says
from tests.support import judge
from tests.world import form_in, text_of


def erase(world, email):
    """Returns the preview's text."""
    preview = world.organizer.post("/desk/erase", email=email)
    world.organizer.confirm(preview)
    return text_of(preview)


def flaw_in_archive(world, tmp_path):
    world.archive(sources="1")
    (tmp_path / "cup.zip").write_bytes(world.organizer.get(f"{DESK}/archive.zip").data)
    with packing.Reader(tmp_path / "cup.zip") as archive:
        return checking.first_flaw(archive, None, None)


def test_the_preview_changes_nothing_and_lists_what_goes_and_what_is_out_of_reach(quick):
    quick.add_contest(publish="live")
    quick.enter(Zed=says(9), bob=says(1))
    quick.settle()
    (quick.folder / "monday.db").write_text(quick.person("Zed").user.email)
    preview = text_of(quick.organizer.post("/desk/erase", email=quick.person("Zed").user.email))
    for words in ("stop playing", "Zed in cup, becomes Entrant 3", "monday.db", "out of reach"):
        assert words in preview
    assert quick.names() == ["Zed", "bob"] and quick.person("Zed").get("/account").status_code == 200


@pytest.mark.parametrize("has_account", [False, True], ids=["listed", "unconfirmed"])
def test_a_listed_person_is_erased_with_or_without_an_account(quick, has_account):
    quick.add_contest(closes="2027-04-20")
    import_list(quick, "email,name,id\nzq@example.org,Zebulon Quixote,ID-4711\nbob@example.org,Bob,8")
    quick.organizer.do(f"{DESK}/extensions", email="zq@example.org", until="2027-04-22")
    quick.organizer.do(f"{DESK}/roster/mail")
    if has_account:
        accounts.add(quick.db, "zq@example.org", "Zebulon", None)
    erase(quick, " ZQ@example.org")
    assert list(grades(quick)) == ["bob@example.org"] and not quick.contest().extensions
    assert holding(["Zebulon", "zq@", "ID-4711"], stored_bytes(quick.folder)) == []
    assert "on no class list" in text_of(quick.organizer.post("/desk/erase", email="zq@example.org"))


@pytest.mark.parametrize(
    ("person", "teammate", "team", "is_renamed"),
    [
        ("Li", "Bob", "Alliance", False),
        ("Li", "Bob", "Li and Bob", True),
        ("Ann Lee", "Bob Lee", "The Lee family", False),
        ("Ann Lee", "Bob", "AnnLee2", True),
        ("김민수", "Bob", "김민수팀", True),
    ],
)
def test_a_team_loses_its_name_only_if_that_is_the_persons(quick, person, teammate, team, is_renamed):
    quick.add_contest(team_size=2, publish="live")
    quick.person(teammate).do(invitation(quick.person(person), name=team))
    quick.person(person).submit(says(1))
    quick.settle()
    erase(quick, quick.person(person).user.email)
    assert quick.names() == [f"Entrant {quick.person(teammate).entrant().id}" if is_renamed else team]


def test_other_peoples_names_and_files_stay(quick):
    quick.add_contest(publish="live")
    quick.enter(**{"Li": says(1), "Li Wei": says(1)})
    quick.organizer.do(f"{DESK}/announcements", text="Li Wei and Li lead the Alliance. Listen!")
    quick.settle()
    assert "Li Wei and Li lead" in erase(quick, quick.person("Li").user.email)
    assert "Li Wei and Entrant 3 lead the Alliance. Listen!" in quick.stranger.text("/contests/cup")
    assert quick.person("Li Wei").api("/submissions/2/original").text == says(1)


def test_a_bot_of_theirs_alone_stops_playing_for_good(quick):
    quick.add_contest(publish="live")
    quick.enter(zed=says(9), bob=says(1))
    quick.settle()
    id = quick.person("zed").entrant().id
    quick.person("zed").submit(says(8))  # which still waits for its trial
    erase(quick, quick.person("zed").user.email)
    quick.enter(cy=says(2))
    quick.settle()
    assert quick.names() == ["cy", "bob"]
    assert "cannot play again" in text_of(
        quick.organizer.post(f"{DESK}/entrants/{id}/reinstate", reason="No.")
    )


@pytest.mark.parametrize("format", ["league", "swiss", "knockout", "tables"])
@pytest.mark.parametrize("moment", ["closed", "half played", "decided"])
def test_a_stage_is_finished_and_verified_wherever_the_erasure_falls(
    quick, tmp_path, monkeypatch, format, moment
):
    monkeypatch.setattr(backlog, "MAX_MATCHES", 1)
    quick.add_contest(stages=[{"format": format}])
    quick.enter(ann=says(7), bob=says(4), cy=says(1), zed=says(9))
    quick.settle()
    quick.organizer.do(f"{DESK}/close")
    quick.now += 10
    while moment != "closed" and not quick.db.value("SELECT count() FROM results WHERE locked"):
        quick.scheduler.step(0)
    if moment == "decided":
        quick.settle()
    assert quick.contest().stage.is_decided == (moment == "decided")
    erase(quick, quick.person("zed").user.email)
    quick.settle()
    if moment == "half played":
        quick.organizer.do(f"{DESK}/rejudge/start")
        quick.settle()
        quick.organizer.do(f"{DESK}/rejudge/apply")
    quick.organizer.do(f"{DESK}/stages/0/reveal")
    if format == "league":  # each rival has played it as often as the others
        expected = ["Entrant 6", "ann", "bob", "cy"] if moment == "decided" else ["ann", "bob", "cy"]
        assert quick.names() == expected
    assert flaw_in_archive(quick, tmp_path) is None


def test_an_erasure_that_is_cut_short_is_finished_later(quick, monkeypatch):
    def fail(db):
        raise StoreError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(erasure, "compact", fail)
        erase(quick, quick.person("Zebulon").user.email)
    assert "deleted bytes are still on the disk" in quick.organizer.text("/desk/accounts")
    assert holding(["Zebulon"], stored_bytes(quick.folder))
    leftovers.remove(quick.db)
    assert holding(["Zebulon"], stored_bytes(quick.folder)) == []


def test_the_command_erases_sources_logs_and_builds_beside_a_running_server(server):
    server.add_contest(
        'slug = "cup"\ngame = "duragonball"\npublish = "live"\n[settings]\nstateful = true\nrounds = 1'
    )
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(
            "bot.py", "import zebulon_tools\ndef think(*_):\n    print('Zebulon')\n    return 'attack'"
        )
        archive.writestr("zebulon_tools.py", "# by Zebulon")
    zed, bob = server.add_user("Zebulon"), server.add_user("bob")
    server.upload("cup", zed["token"], "bot.zip", packed.getvalue())
    server.upload("cup", bob["token"], "bot.py", b"def think(*_):\n    return 'charge'")
    server.complete_standings("cup", 2)
    assert {"cache", "judge.db, unpacked"} <= {
        name.partition("/")[0] for name in holding(["Zebulon"], stored_bytes(server.data))
    }
    refused = judge("user", "erase", zed["email"], "--data", server.data, input="n\n", status=1)
    assert (
        "stop playing" in refused.stdout and server.request("/api/v1/submissions/1", zed["token"])[0] == 200
    )
    judge("user", "erase", zed["email"], "--yes", "--data", server.data)
    wait_for(lambda: holding(["Zebulon"], stored_bytes(server.data)) == [], every_s=1)
    server.upload("cup", server.add_user("cy")["token"], "bot.py", b"def think(*_):\n    return 'attack'")
    assert [row["name"] for row in server.complete_standings("cup", 2)] == ["cy", "bob"]


def test_confirming_in_a_second_tab_says_that_they_are_gone(quick):
    email = quick.person("zed").user.email
    first, second = (quick.organizer.post("/desk/erase", email=email) for _ in range(2))
    quick.organizer.confirm(first)
    again = quick.organizer.client.post(
        "/desk/erase", data=form_in(second), headers={"Referer": "http://localhost/desk/erase"}
    )
    assert (again.status_code, "There is no account" in text_of(again)) == (400, True)
