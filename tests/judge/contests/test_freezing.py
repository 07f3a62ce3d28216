"""When a freeze begins and ends, and what a live board says of itself. test_no_trace.py looks for leaks."""

import pytest

from judge.events.news import NewsFinder
from judge.store import notices
from tests.stand_ins import says
from tests.world import text_of

DESK = "/contests/cup/desk"


@pytest.fixture
def live(quick):
    quick.add_contest(publish="live", stages=[{"format": "league", "advance": 2}, {"format": "knockout"}])
    quick.enter(ann=says(9), bob=says(5), cy=says(1))
    quick.settle()
    return quick


def wall(world):
    return world.stranger.api("/contests/cup/wall").json


def test_every_page_of_results_says_so_and_an_entrant_still_gets_their_own_runs(live):
    live.organizer.do(f"{DESK}/wall/freeze")
    cy = live.person("cy")
    entry, practice = cy.submit(says(50)), cy.submit(says(50), practice="1")
    live.settle()
    assert [cy.submission(id)["status"] for id in (entry, practice)] == ["accepted", "accepted"]
    for path in (
        "/contests/cup",
        "/contests/cup/leaderboard",
        "/contests/cup/submit",
        f"/submissions/{entry}",
    ):
        assert "The leaderboard is frozen" in cy.text(path)
    assert "Frozen" in live.stranger.text("/")
    assert cy.api(f"/submissions/{entry}/matches").json["matches"] == []
    standings = cy.api("/contests/cup/standings").json
    assert standings["frozen_at"] and [row["version"] for row in standings["standings"]] == [1, 1, 1]
    assert live.hidden_standings()[0]["name"] == "cy"


def test_an_upload_from_before_the_freeze_that_is_accepted_after_it_changes_no_row(live):
    again = live.person("cy").submit(says(1))
    live.now += 1
    live.organizer.do(f"{DESK}/wall/freeze")
    frozen = live.standings()
    live.settle()
    assert live.person("cy").submission(again)["version"] == 2
    assert live.standings() == frozen


def test_revealing_lifts_the_freeze_and_its_preview_says_so(live):
    live.organizer.do(f"{DESK}/wall/freeze")
    live.enter(cy=says(50))
    live.close()
    assert (wall(live)["is_frozen"], live.names()[0]) == (True, "ann")
    preview = live.organizer.post(f"{DESK}/stages/0/reveal", revision="0")
    assert "The freeze ends" in text_of(preview)
    live.organizer.confirm(preview)
    now = wall(live)
    assert (now["is_frozen"], now["title"], now["rows"][0]["name"]) == (
        False,
        "League: final standings",
        "cy",
    )


def test_lifting_it_during_the_show_warns_and_tells_the_chat_of_no_leader(quick):
    quick.add_contest(publish="live", stages=[{"format": "league"}])
    quick.organizer.do(f"{DESK}/wall/freeze")
    quick.enter(ann=says(9), bob=says(5), cy=says(1))
    quick.close()
    quick.step()
    preview = quick.organizer.press(f"{DESK}/event", f"{DESK}/wall/unfreeze")
    assert "The show is under way" in preview.text
    quick.organizer.confirm(preview)
    NewsFinder(quick.db).follow(quick.contest())
    assert quick.names()[0] == "ann" and notices.news_of(quick.db, quick.contest().id) == []


def test_a_new_format_drops_the_frozen_board_of_the_old_one(quick):
    quick.add_contest(publish="live", stages=[{"format": "league"}])
    quick.enter(ann=says(9))
    quick.settle()
    quick.organizer.do(f"{DESK}/wall/freeze")
    quick.organizer.press(f"{DESK}/edit", **{"stages.0.format": "swiss", "stages.0.options": ""})
    assert quick.contest().format.name == "swiss" and quick.contest().freeze
    assert "Nobody is on the leaderboard" in quick.stranger.text("/contests/cup/leaderboard")


def test_an_applied_rejudge_stays_behind_the_freeze(live):
    live.organizer.press(f"{DESK}/edit", **{"settings.rounds": "5"})
    live.settle()
    page = f"/contests/cup/bots/{live.person('ann').entrant().id}"
    live.organizer.do(f"{DESK}/wall/freeze")
    before = live.stranger.api(page).json
    live.organizer.do(f"{DESK}/rejudge/apply")
    live.settle()
    assert before["matches"] and live.stranger.api(page).json == before
    latest = live.db.value("SELECT key FROM results ORDER BY id DESC")
    assert {
        live.person(name).api(f"/contests/cup/matches/{latest}").status_code for name in ("ann", "bob")
    } == {404}


def test_a_disqualified_leader_is_marked_on_a_board_that_cannot_change(live):
    live.organizer.do(f"{DESK}/wall/freeze")
    live.organizer.do(f"{DESK}/entrants/{live.person('ann').entrant().id}/disqualify", reason="Copied.")
    live.settle()
    assert [row["is_disqualified"] for row in wall(live)["rows"]] == [True, False, False]
    for path in ("/", "/contests/cup", "/contests/cup/leaderboard"):
        page = live.stranger.get(path).text
        assert "Disqualified" in page and "rank-1" not in page


def test_a_row_names_its_version_and_is_pending_from_the_verdict_of_the_next(live):
    cy = live.person("cy")
    id = cy.submit(says(50))
    while cy.submission(id)["status"] != "accepted":
        live.scheduler.step(0)
    standings = live.stranger.api("/contests/cup/standings").json
    rows = [(row["name"], row["version"], row["pending"] > 0) for row in standings["standings"]]
    assert (standings["complete"], rows) == (False, [("ann", 1, False), ("bob", 1, False), ("cy", 1, True)])
    assert "a newer version is being played" in live.stranger.text("/contests/cup/leaderboard")
    live.settle()
    standings = live.stranger.api("/contests/cup/standings").json
    assert standings["complete"] and standings["standings"][0]["version"] == cy.submission(id)["version"] == 2


def test_the_desk_never_offers_an_archive_with_a_name_that_was_changed(live):
    live.finish()
    live.archive()
    live.organizer.do(f"{DESK}/entrants/{live.person('ann').entrant().id}/name", name="Polite")
    assert "has changed since" in text_of(live.organizer.get(f"{DESK}/archive.zip"))
