"""Someone who joins the staff and leaves it again gets their place back, while that is possible."""

import pytest

from tests.judge.courses.helpers import DESK, import_list, invitation
from tests.stand_ins import says
from tests.world import text_of


@pytest.fixture(params=["organizer", "assistant"])
def set_staff(quick, request):
    """Changes someone's role, and returns the text of the preview."""

    def change(person, is_staff):
        id = person.user.id
        if request.param == "organizer":
            preview = quick.organizer.post(f"/desk/accounts/{id}/{'promote' if is_staff else 'demote'}")
        elif is_staff:
            preview = quick.organizer.post(f"{DESK}/assistants", email=person.user.email)
        else:
            preview = quick.organizer.post(f"{DESK}/assistants/{id}/remove")
        quick.organizer.confirm(preview)
        quick.now += 1
        quick.settle()
        return text_of(preview)

    quick.add_contest(team_size=2, publish="live")
    return change


def test_they_return_to_their_team_unless_it_is_full(quick, set_staff):
    ann, bob, cy = map(quick.person, ("ann", "bob", "cy"))
    bob.do(invitation(ann, name="Red"))
    assert "they return to it: Red" in set_staff(bob, True)
    bob.submit(says(1))
    assert bob.entrant().kind == "test"
    assert "returns to this team, and sees all its work: Red" in set_staff(bob, False)
    assert bob.entrant() == ann.entrant()

    set_staff(bob, True)
    cy.do(invitation(ann))
    assert "does not return to this team, since it is full: Red" in set_staff(bob, False)
    assert bob.entrant() is None


def test_their_bot_plays_again_unless_it_was_out_for_another_reason(quick, set_staff):
    quick.enter(ann=says(1), bob=says(2), cy=says(3), di=says(4))
    quick.settle()
    _, bob, cy = people = list(map(quick.person, ("ann", "bob", "cy")))
    before = [each.entrant() for each in people]
    quick.organizer.do(f"{DESK}/entrants/{bob.entrant().id}/withdraw")
    quick.organizer.do(f"{DESK}/entrants/{cy.entrant().id}/disqualify", reason="Copied")
    for each in people:
        set_staff(each, True)
    assert quick.names() == ["di"]
    assert ["come into play" in set_staff(each, False) for each in people] == [True, False, False]
    assert quick.names() == ["di", "ann"]
    assert [each.entrant() for each in people] == before


def test_they_keep_their_result_after_the_deadline(quick, set_staff):
    quick.enter(ann=says(1), bob=says(2))
    quick.close()
    bob = quick.person("bob")
    team = bob.entrant()
    standings = quick.hidden_standings()
    set_staff(bob, True)
    set_staff(bob, False)
    assert bob.entrant() == team
    assert quick.hidden_standings() == standings


def test_the_class_list_says_where_they_return(quick, set_staff):
    ann, bob = map(quick.person, ("ann", "bob"))
    rows = f"email,team\n{ann.user.email},Red\n{bob.user.email},"
    import_list(quick, f"{rows}Blue")
    set_staff(bob, True)  # which deletes Blue, since it has sent nothing
    set_staff(bob, False)
    assert bob.entrant().listed_as == "Blue"
    set_staff(bob, True)
    import_list(quick, f"{rows}Red")
    set_staff(bob, False)
    assert bob.entrant() == ann.entrant()


def test_nobody_returns_to_a_team_that_they_left_by_choice(quick):
    quick.add_contest(team_size=2)
    ann, bob = map(quick.person, ("ann", "bob"))
    bob.do(invitation(ann, name="Red"))
    bob.do(f"/contests/cup/team/{bob.entrant().id}/leave")
    for change in ("promote", "demote"):
        assert quick.organizer.post(f"/desk/accounts/{bob.user.id}/{change}").status_code == 302
    assert bob.entrant() is None
