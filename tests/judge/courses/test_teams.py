import pytest

from judge.contests.uploads import entries
from judge.errors import NotAllowed
from judge.practice import comparing
from judge.store import users
from tests.judge.courses.helpers import DESK, email, grades, invitation
from tests.stand_ins import says
from tests.world import text_of

TEAM = "/contests/cup/team"


@pytest.fixture
def people(quick):
    quick.add_contest(team_size=2, publish="live", submissions_per_day=3, closes="2027-04-20")
    return list(map(quick.person, ("ann", "bob", "cy")))


def leave(person):
    return person.post(f"{TEAM}/{person.entrant().id}/leave")


def left_today(person):
    return person.api("/contests/cup/entry").json["left_today"]


def test_members_share_versions_limits_and_one_rank(quick, people):
    ann, bob, cy = people
    link = invitation(ann, name="Red")
    for _ in range(2):
        bob.do(link)
    first, second = ann.submit(says(1)), bob.submit(says(2))
    assert "is full" in text_of(cy.post(link))
    cy.submit(says(0))
    quick.settle()
    assert quick.names() == ["Red", "cy"]
    assert [(ann.submission(id)["sent_by"], bob.submission(id)["active"]) for id in (first, second)] == [
        ("ann", False),
        ("bob", True),
    ]
    bob.do(f"/submissions/{first}/again")
    assert (left_today(ann), ann.upload(says(3)).status_code) == (0, 429)
    assert [(each["team"], each["rank"]) for each in grades(quick).values()] == [
        ("Red", 1),
        ("Red", 1),
        ("cy", 2),
    ]
    contacts = quick.organizer.get(f"{DESK}/contacts.json?top=1").json["contacts"]
    assert [each["person"] for each in contacts] == ["ann", "bob"]
    assert "has 2 people" in text_of(quick.organizer.press(f"{DESK}/edit", team_size="1"))


def test_the_hourly_limit_on_comparisons_follows_a_change_of_team(quick):
    def two_versions(person):
        versions = {"new": person.submit(says(1)), "old": person.submit(says(2))}
        quick.settle()
        return versions

    def compare(person, versions):
        answer = person.post("/contests/cup/comparisons", **versions)
        if answer.status_code == 302:
            person.do(f"{answer.location}/stop")
        return answer.status_code

    quick.add_contest(team_size=2, closes="2027-04-20")
    ann, bob = quick.person("ann"), quick.person("bob")
    bob.do(invitation(ann, name="Red"))
    shared = two_versions(ann)
    for _ in range(comparing.PER_HOUR - 1):
        assert compare(bob, shared) == 302
    leave(bob)
    quick.now += 1
    assert compare(ann, shared) == 302  # after he left, so it is not counted against him
    own = two_versions(bob)
    assert [compare(bob, own), compare(bob, own)] == [302, 429]
    quick.now += 3600
    assert compare(bob, own) == 302


def test_leaving_resets_no_limit_and_shows_no_later_work(quick, people):
    ann, bob, _ = people
    bob.do(link := invitation(ann, name="Red"))
    own, shared = bob.submit(says(1)), ann.submit(says(2))
    stale = bob.get(TEAM)
    team = bob.entrant()
    leave(bob)
    quick.now += 1
    later = ann.submit(says(3))
    assert [bob.get(f"/submissions/{id}").status_code for id in (own, shared, later)] == [404] * 3
    assert [bob.get(f"/submissions/{id}/original").status_code for id in (own, shared, later)] == [
        200,
        404,
        404,
    ]
    assert bob.get(link).status_code == 404
    bob.submit(says(4))
    assert (left_today(bob), left_today(ann)) == (0, 0)
    bob.send(stale, f"{TEAM}/{team.id}/leave")
    assert bob.entrant().name == "bob"
    with pytest.raises(NotAllowed, match="team changed"):
        upload = entries.Upload("bot.js", says(1).encode(), quick.now, True, sender=bob.user)
        entries.submit(quick.db, quick.contest(), team, upload)
    quick.settle("2027-04-14 10:00")
    assert left_today(bob) == 3


def test_merging_withdraws_the_emptied_bot_even_while_its_trial_waits(quick, people):
    ann, bob, cy = people
    quick.enter(ann=says(1), bob=says(2), cy=says(3))
    assert "only member" in text_of(leave(bob))
    link = invitation(ann)
    assert "whose bot is then withdrawn" in bob.text(link)
    bob.do(link)
    quick.settle()
    assert (quick.names(), left_today(ann)) == (["cy", "ann"], 1)
    assert "bot.js" in bob.text(TEAM)
    cy.do(f"{TEAM}/invite", replaces=(old := invitation(cy)).rpartition("/")[2])
    assert ann.post(old).status_code == 404


def test_nobody_escapes_a_disqualification_or_joins_one(quick, people):
    ann, bob, cy = people
    quick.enter(ann=says(1), cy=says(2))
    to_ann, to_cy = invitation(ann), invitation(cy)
    quick.organizer.do(f"{DESK}/entrants/{ann.entrant().id}/disqualify", reason="Copied.")
    assert ["disqualified" in text_of(each) for each in (ann.post(to_cy), bob.post(to_ann))] == [True, True]


def test_teams_lock_at_the_deadline_even_with_an_extension_but_not_for_the_organizer(quick, people):
    ann, bob, cy = people
    quick.enter(ann=says(1), cy=says(2))
    page = bob.get(invitation(ann))
    quick.organizer.do(f"{DESK}/extensions", email=ann.user.email, until="2027-04-25")
    quick.settle("2027-04-21 10:00")
    assert "Teams locked" in text_of(bob.send(page))
    here = f"{DESK}/entrants/{cy.entrant().id}"
    preview = quick.organizer.press(here, f"{here}/add", email=bob.user.email)
    assert bob.entrant() is None
    quick.organizer.confirm(preview)
    assert bob.entrant() == cy.entrant()
    assert "is full" in text_of(quick.organizer.post(f"{here}/add", email=ann.user.email))


def test_staff_are_never_ranked(quick, people):
    ann, bob, cy = people
    bob.do(invitation(ann, name="Red"))
    quick.enter(ann=says(1), cy=says(2), di=says(3))
    quick.organizer.do(f"/desk/accounts/{cy.user.id}/promote")
    for name in ("bob", "di"):
        quick.organizer.do(f"{DESK}/assistants", email=email(quick, name))
    quick.enter(bob=says(5), cy=says(6))
    quick.settle()
    assert (quick.names(), list(grades(quick))) == (["Red"], [ann.user.email])
    assert "Staff cannot" in text_of(bob.post(invitation(ann)))
    quick.organizer.do(f"{DESK}/assistants/{bob.user.id}/remove")
    bob.submit(says(7))
    quick.settle()
    assert (quick.names(), bob.get(f"{DESK}/entrants").status_code) == (["Red"], 403)
    assert bob.entrant() == ann.entrant()


def test_a_contest_without_teams_shows_none(quick):
    quick.add_contest()
    quick.enter(ann=says(1))
    ann = quick.person("ann")
    assert "team" not in (ann.text("/contests/cup/submit") + ann.text("/contests/cup/rules")).lower()
    assert "no teams" in text_of(ann.post(f"{TEAM}/invite"))
    assert "team_size" not in quick.organizer.get(f"{DESK}/contest.toml").text


def test_an_organizer_who_was_promoted_before_the_upgrade_is_flagged(quick, people):
    quick.enter(ann=says(1), bob=says(2))
    users.change(quick.db, people[0].user.id, is_organizer=True)
    assert [len(each["flags"]) for each in quick.organizer.api("/contests/cup/desk").json["entrants"]] == [
        1,
        0,
    ]
