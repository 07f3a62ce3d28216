import pytest

from judge.archive import checking, packing
from judge.store import notices
from tests.judge.courses.helpers import DESK, email, grades, import_list, invitation
from tests.stand_ins import says
from tests.world import text_of

LEAGUE = [{"format": "league"}]


def begin(world, stages=LEAGUE, **more):
    world.add_contest(closes="2027-04-14", stages=stages, **more)
    world.enter(ann=says(0), bob=says(10), cy=says(20))
    world.settle()
    return world.person("ann")


def extend(world, until, name="ann"):
    return world.organizer.attempt(f"{DESK}/extensions", email=email(world, name), until=until)


def deciding(world):
    return world.db.value("SELECT count() FROM results WHERE locked")


@pytest.mark.parametrize(("format", "meanwhile"), [("league", 2), ("knockout", 0)])
def test_only_the_matches_that_need_the_team_wait(quick, tmp_path, format, meanwhile):
    ann = begin(quick, [{"format": format}])
    extend(quick, "2027-04-16T12:00")
    quick.settle("2027-04-15 10:00")
    assert (quick.contest().stage.state, deciding(quick)) == ("locked", meanwhile)
    assert "Entries closed on Thu 15" in quick.person("bob").upload(says(1)).json["error"]
    assert "You have an extension" in ann.text("/contests/cup/submit")
    assert "extension" not in quick.person("bob").text("/contests/cup") + quick.stranger.text(
        "/contests/cup/leaderboard"
    )
    assert "waits for an extension" in text_of(quick.organizer.post(f"{DESK}/stages/0/reveal"))
    assert "Extended the deadline of ann to Fri 16 Apr 2027, 12:00" in quick.organizer.text(f"{DESK}/audit")
    quick.restart()
    ann.submit(says(30))
    quick.settle("2027-04-16 12:00")
    assert "Entries closed on Fri 16" in ann.upload(says(1)).json["error"]
    own = grades(quick)[ann.user.email]
    assert (own["rank"], own["submitted_at"], own["final"]) == (1, "2027-04-15T10:00:00+00:00", True)
    assert deciding(quick) == 6 or format == "knockout"

    quick.organizer.do(f"{DESK}/stages/0/reveal")
    assert quick.stranger.api("/contests/cup/standings").json["rulings"] == []
    (archive := tmp_path / "cup.zip").write_bytes(quick.archive())
    with packing.Reader(archive) as reader:
        assert checking.first_flaw(reader, None, None) is None
        reader.manifest.stages[0].extensions.clear()
        assert "last version before the deadline" in checking.first_flaw(reader, None, None)


def test_one_after_the_results_were_decided_takes_them_back_and_can_be_ended(quick):
    ann = begin(quick, [{"format": "league", "advance": 2}, {"format": "knockout"}])
    quick.settle("2027-04-15 10:00")
    quick.organizer.do(f"{DESK}/tell")
    preview = quick.organizer.press(
        f"{DESK}/course", f"{DESK}/extensions", email=ann.user.email, until="2027-04-20T10:00"
    )
    assert "hidden standings are dropped" in text_of(preview) and "get a correction: bob cy" in text_of(
        preview
    )
    quick.organizer.confirm(preview)
    assert [each.subject for each in notices.outbox(quick.db)][-1].endswith("a correction")
    ann.submit(says(30))
    quick.organizer.do(f"{DESK}/extensions/{ann.entrant().id}/end")
    quick.settle()
    assert [row["name"] for row in quick.hidden_standings()] == ["ann", "cy", "bob"]
    assert deciding(quick) == 6 + 4
    quick.organizer.do(f"{DESK}/stages/1/start")
    assert "too late" in text_of(extend(quick, "2027-04-30"))


def test_someone_who_has_not_entered_can_get_one(quick):
    begin(quick, publish="live")
    quick.settle("2027-04-15 10:00")
    extend(quick, "2027-04-15", "di")
    quick.person("di").submit(says(30), name="Late")
    quick.settle()
    assert quick.names()[0] == "Late"
    quick.settle("2027-04-16 00:00")
    assert quick.hidden_standings()[0]["name"] == "Late"


@pytest.mark.parametrize(
    ("until", "name", "words"),
    [
        ("2027-04-14", "ann", "not after the contest's deadline"),
        ("2027-04-15T09:00", "ann", "already past"),
        ("next week", "ann", "The new deadline must be a date"),
        ("2027-04-20", "organizer", "Staff have no deadline"),
    ],
)
def test_a_bad_one_changes_nothing(quick, until, name, words):
    begin(quick)
    quick.settle("2027-04-15 10:00")
    assert words in text_of(extend(quick, until, name))
    assert quick.contest().stage.is_decided


def test_a_clock_that_ran_past_one_does_not_end_it(quick):
    ann = begin(quick)
    extend(quick, "2027-04-20")
    quick.settle("2027-05-01 10:00")
    quick.settle("2027-04-16 10:00")
    assert (ann.upload(says(30)).status_code, quick.person("bob").upload(says(30)).status_code) == (201, 403)


@pytest.mark.parametrize("how", ["by invitation", "by the class list", "before they have an account"])
def test_an_extension_goes_with_its_person_into_a_team(quick, how):
    quick.add_contest(closes="2027-04-20", team_size=2)
    bob = quick.person("bob")
    email = "ann@example.org" if how == "before they have an account" else quick.person("ann").user.email
    import_list(quick, f"email\n{email}\n{bob.user.email}")
    quick.organizer.do("/contests/cup/desk/extensions", email=email, until="2027-04-22")
    if how == "by invitation":
        quick.person("ann").do(invitation(bob))
    else:
        bob.submit(says(1))
        import_list(quick, f"email,team\n{email},Red\n{bob.user.email},Red")
    assert list(quick.contest().extensions) == [bob.entrant().id]
    quick.settle("2027-04-22 12:00")
    assert bob.upload(says(2)).status_code == 201
