"""Notices to finalists follow the truth."""

from judge.store import notices
from tests.judge.contests.test_changes import CUP, EDIT
from tests.judge.contests.test_rulings import DESK, LEAGUE, closed, rule
from tests.stand_ins import says


def notices_of(world):
    """By bot: what its page says, and the subjects of its mail."""
    found = {}
    for name, person in world.people.items():
        if person.entrant():
            page = person.text("/contests/cup/submit")
            says = [
                words for words in ("You are through", "A correction", "being played again") if words in page
            ]
            mail = [
                each.subject.removeprefix("cup: ")
                for each in notices.outbox(world.db)
                if each.recipient == person.user.email
            ]
            notice = person.api("/contests/cup/entry").json["finalist_notice"]
            assert (notice == "through") == (says == ["You are through"])
            found |= {name: [*says, *mail]} if says or mail else {}
    return found


THROUGH = ["You are through", "you are through"]
CORRECTED = ["A correction", "you are through", "a correction"]


def test_nobody_hears_anything_before_the_organizer_tells_and_nobody_twice(quick):
    closed(quick, 4, *CUP)
    rule(quick, "bot1", "disqualify")
    assert notices_of(quick) == {}
    for _ in range(2):
        quick.organizer.do(f"{DESK}/tell")
    assert notices_of(quick) == {"bot2": THROUGH, "bot3": THROUGH}


def test_a_withdrawal_and_a_ruling_move_the_notice_on_and_back(quick):
    closed(quick, 4, *CUP)
    quick.organizer.do(f"{DESK}/tell")
    quick.person("bot1").do("/contests/cup/withdraw")
    assert notices_of(quick) == {"bot1": CORRECTED, "bot2": THROUGH, "bot3": THROUGH}
    rule(quick, "bot1", "reinstate")
    assert notices_of(quick) == {
        "bot1": ["You are through", *CORRECTED[1:], "you are through"],
        "bot2": THROUGH,
        "bot3": CORRECTED,
    }


def test_a_rejudge_that_changes_the_finalists_corrects_them(quick):
    closed(quick, 3, *CUP)
    quick.organizer.do(f"{DESK}/tell")
    quick.organizer.do(f"{DESK}/rejudge/start")
    quick.executor._numbers = {program: 100 - number for program, number in quick.executor._numbers.items()}
    quick.settle()
    assert notices_of(quick) == {"bot1": THROUGH, "bot2": THROUGH}
    quick.organizer.do(f"{DESK}/rejudge/apply")
    assert notices_of(quick) == {"bot1": CORRECTED, "bot2": THROUGH, "bot3": THROUGH}


def test_while_a_stage_is_played_again_nobody_is_promised_anything(quick):
    closed(quick, 3, *CUP)
    quick.organizer.do(f"{DESK}/tell")
    quick.organizer.do(f"{DESK}/effort", amount="3")
    assert notices_of(quick)["bot1"] == ["being played again", "you are through"]
    quick.settle()
    assert notices_of(quick) == {"bot1": THROUGH, "bot2": THROUGH}


def test_a_new_deadline_corrects_everyone_and_waits_to_be_told_again(quick):
    closed(quick, 3, *CUP)
    quick.organizer.do(f"{DESK}/tell")
    quick.organizer.confirm(quick.organizer.press(EDIT, closes="2027-04-20T00:00"))
    quick.enter(newcomer=says(99))
    quick.close()
    assert notices_of(quick) == {"bot1": CORRECTED, "bot2": CORRECTED}
    assert "deadline moved" in quick.person("bot1").text("/contests/cup/submit")
    quick.organizer.do(f"{DESK}/tell")
    assert [name for name, found in notices_of(quick).items() if found[0] == "You are through"] == [
        "bot1",
        "newcomer",
    ]


def test_an_earlier_stages_notice_does_not_outlive_the_next_cut(quick):
    closed(quick, 4, LEAGUE | {"advance": 3}, LEAGUE | {"advance": 2}, LEAGUE)
    quick.organizer.do(f"{DESK}/tell")
    quick.organizer.do(f"{DESK}/stages/1/start")
    quick.settle()
    assert "the next stage, League 2" in quick.person("bot3").text("/contests/cup/submit")
    quick.organizer.confirm(quick.organizer.press(DESK, f"{DESK}/tell"))
    assert notices_of(quick)["bot3"] == ["you are through"]
    assert "the next stage, League 3" in quick.person("bot2").text("/contests/cup/submit")
