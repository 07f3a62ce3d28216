"""When a board has an upload, which matches are the worst, and which a person may list."""

import pytest

from tests.stand_ins import says
from web.api import public


def progress(person, id):
    return person.api(f"/submissions/{id}/progress").json


@pytest.mark.parametrize("format", ["league", "ladder", "swiss"])
def test_an_upload_is_ready_only_when_the_board_has_its_matches(quick, format):
    quick.add_contest(publish="live", stages=[{"format": format}])
    quick.enter(ann=says(1), bob=says(2), cy=says(3))
    quick.settle()
    ann = quick.person("ann")
    id = ann.submit(says(4))
    for _ in range(1000):
        if (news := progress(ann, id))["state"] != "playing":
            break
        quick.scheduler.step(0)
    assert news["state"] == "ready"
    row = next(each for each in quick.standings() if each["name"] == "ann")
    assert news["standing"] == row
    assert (row["rank"], row["version"], row["pending"]) == (1, 2, 0)
    assert ann.api(f"/submissions/{id}/matches").json["matches"]


def test_an_upload_waits_for_a_rival_whom_the_board_lacks(quick):
    quick.add_contest(publish="live", stages=[{"format": "league"}])
    ann = quick.person("ann")
    id = ann.submit(says(1))
    quick.settle()
    bob = quick.person("bob")
    rival = bob.submit(says(2))
    while bob.submission(rival)["status"] != "accepted":
        quick.scheduler.step(0)
    assert progress(ann, id)["state"] == "playing"
    quick.settle()
    assert progress(ann, id)["standing"]["losses"] > 0


def test_a_daily_board_a_freeze_and_the_last_day_say_when(quick):
    quick.add_contest(closes="2027-04-16 12:00")
    ids = quick.enter(ann=says(1), bob=says(2))
    ann = quick.person("ann")
    quick.settle()
    news = progress(ann, ids["ann"])
    assert (news["state"], news["due"]) == ("later", "2027-04-14T09:00:00.000+00:00")
    quick.settle("2027-04-14 09:01")
    assert progress(ann, ids["ann"])["state"] == "ready"
    quick.settle("2027-04-15 10:00")
    last = ann.submit(says(3))
    quick.settle()
    assert "The deadline is" in progress(ann, last)["message"]
    assert "replaced" in progress(ann, ids["ann"])["message"]
    quick.organizer.do("/contests/cup/desk/wall/freeze")
    assert "frozen" in progress(ann, last)["message"]


def test_what_gets_no_matches_is_not_waited_for(quick):
    quick.add_contest(publish="live")
    ann = quick.person("ann")
    ids = [ann.submit(says(1), practice="1"), ann.submit(says("")), quick.organizer.submit(says(1))]
    alone = ann.submit(says(2))
    quick.settle()
    assert [progress(quick.organizer, id)["state"] for id in ids] == ["never"] * 3
    assert progress(ann, alone)["state"] == "ready"


def test_the_worst_losses_come_first(quick):
    quick.add_contest(publish="live", stages=[{"format": "league", "legs": 1}])
    ids = quick.enter(ann=says(10), bob=says(15), cy=says(30), dee=says(1))
    quick.settle()
    ann = quick.person("ann")
    lost = ann.api(f"/submissions/{ids['ann']}/matches?lost=1").json["matches"]
    assert [each["opponents"] for each in lost] == [["cy"], ["bob"]]
    (version,) = ann.api("/contests/cup/versions").json["versions"]
    assert version["record"] == {"matches": 3, "wins": 1, "draws": 0, "losses": 2, "faults": 0}


def test_a_draw_is_no_loss(quick):
    quick.add_contest(publish="live", stages=[{"format": "league", "legs": 30}])
    ids = quick.enter(ann=says(3), bob=says(3, "too"))
    quick.settle()
    ann = quick.person("ann")
    (version,) = ann.api("/contests/cup/versions").json["versions"]
    row = next(each for each in quick.standings() if each["name"] == "ann")
    assert all(version["record"][key] == row[key] > 0 for key in ("wins", "draws", "losses"))
    assert len(ann.api(f"/submissions/{ids['ann']}/matches?lost=1").json["matches"]) == row["losses"]


def listed(person):
    found, after = [], "0"
    while after:
        page = person.api(f"/contests/cup/matches?after={after}").json
        found += [each["key"] for each in page["matches"]]
        after = page["next"]
    return found


@pytest.mark.parametrize(("replays", "counts"), [("own", [0, 4, 6]), ("public", [6, 6, 6])])
def test_a_person_is_listed_the_matches_that_they_may_watch(quick, monkeypatch, replays, counts):
    monkeypatch.setattr(public, "_PAGE_SIZE", 4)
    quick.add_contest(publish="live", replays=replays, stages=[{"format": "league"}])
    quick.enter(ann=says(1), bob=says(2), cy=says(3))
    quick.settle()
    people = [quick.stranger, quick.person("ann"), quick.organizer]
    assert [len(listed(each)) for each in people] == counts
    quick.close()
    keys = [str(key) for (key,) in quick.db.rows("SELECT key FROM results ORDER BY key")]
    for person in people:
        watchable = [key for key in keys if person.api(f"/contests/cup/matches/{key}").status_code == 200]
        assert listed(person) == watchable
