"""What pages tell entrants and organizers who have only those pages to go by."""

import io

import pytest

from games import load_game
from judge.contests.setup import estimates
from tests.games.test_stateful import zipped
from tests.stand_ins import says
from tests.world import text_of
from web.core.formatting import score_line, with_code

TESTER = 'name = "tiles"\nseats = 1\n[tester]\nsource = "t.py"\narguments = ["{bot}"]\nscore = "Score = (.+)"'


@pytest.mark.parametrize(
    ("scores", "line"), [((6, 2), "6–2"), ((1, -1), "1 : -1"), ((-1.5, 0), "-1.50 : 0"), ((-3,), "-3")]
)
def test_a_minus_sign_stands_apart_from_the_dash(scores, line):
    assert score_line(scores) == line


def test_code_in_a_message_stays_text():
    assert with_code("Run `a <b>` & <i>`") == "Run <code>a &lt;b&gt;</code> &amp; &lt;i&gt;`"


@pytest.mark.parametrize("rules", [None, "Lay tiles.", "You have $case_s s of CPU time and ${memory_mb} MB."])
def test_an_uploaded_game_always_states_its_limits_once(world, rules):
    name, data = zipped(
        {"game.toml": TESTER, "t.py": "print('Score = 1')"} | ({"rules.md": rules} if rules else {})
    )
    told = text_of(world.upload_game(data, name))
    assert ("It has no rules.md" in told) == (rules is None)
    world.organizer.do("/desk/new", game="tiles", slug="cup", **{"settings.case_s": "7"})
    page = world.stranger.text("/contests/cup/rules")
    assert page.count("7 s of CPU time") == page.count("1,024 MB") == 1
    (stage,) = estimates.estimates(world.db, world.contest(), 2, 1)
    assert (stage.expected_s, stage.worst_s) == (None, 7 * stage.matches)


def test_connect_four_shows_a_question_and_its_worst_time(world):
    contest = world.add_contest(game="openspiel.connect_four", publish="live", stages=[{"format": "league"}])
    page = world.stranger.text("/contests/cup/rules")
    assert '"name": "column 1", "column": 0' in page and "It has 7 columns and 6 rows" in page
    assert "Games in a match: 1 ." in page
    assert next(estimates.estimates(world.db, contest, 2, 1)).worst_s == 2 * 42
    assert "$EXAMPLE" not in load_game("openspiel.kuhn_poker").rule_page()
    world.settle()
    assert "All matches are played" not in world.stranger.text("/contests/cup/leaderboard")


def test_the_desk_gives_the_address_and_a_course_its_own_next_steps(quick):
    quick.add_contest(access="roster", hidden=True, stages=[{"format": "league"}])
    quick.organizer.do("/contests/cup/desk/roster", file=(io.BytesIO(b"email\nperson1@example.org"), "a.csv"))
    assert "Send entrants to http://localhost/contests/cup ." in quick.organizer.text("/contests/cup/desk")
    ann = quick.person("ann")
    assert "Enter a bot" in ann.text("/contests/cup")
    quick.enter(ann=says(1))
    quick.settle()
    assert "Improve your bot" in ann.text("/contests/cup")
    quick.close()
    desk = quick.organizer.text("/contests/cup/desk")
    assert all(
        each in desk for each in ("must be signed in", "Publish without a show", "Download the grades")
    )
