"""Notes on versions, a new season, the past winners, and an entrant's page across contests."""

import pytest

from tests.support import judge
from tests.world import always, text_of

LADDER = {"format": "ladder", "margin": 300, "daily_games": 0, "games": 2}
QUICK = {"settings": {"rounds": 3}, "publish": "live"}


def test_a_note_stays_with_its_version_and_only_its_owner_sees_it(world):
    world.add_contest(**QUICK, stages=[LADDER])
    ann = world.person("Ann")
    first = ann.submit(always("attack"), note=" tries <b>\n harder ")
    world.enter(Bob=always("charge"))
    world.settle()
    assert ann.submission(first)["note"] == "tries <b> harder"
    bot_page = f"/contests/cup/bots/{ann.entrant().id}"
    for path in ("/contests/cup/submit", f"/submissions/{first}", bot_page):
        assert "tries &lt;b&gt; harder" in ann.get(path).text
    assert "harder" not in world.person("Bob").get(bot_page).text
    assert ann.api(f"/submissions/{first}/again", method="POST").json["note"] == "tries <b> harder"
    world.settle()
    assert "the same code as version 1" in ann.text("/contests/cup/submit")
    assert "limit is 1000" in ann.upload(always("block"), note="x" * 1001).json["error"]
    judge("user", "erase", ann.user.email, "--yes", "--data", world.folder)
    assert b"harder" not in b"".join(path.read_bytes() for path in world.folder.glob("judge.db*"))


def test_all_of_an_entrants_bots_in_play_are_marked(world):
    world.add_contest(**QUICK, stages=[LADDER | {"bots": 2}])
    ann = world.person("Ann")
    ids = [ann.submit(always("attack", remark)) for remark in "abc"]
    world.settle()
    assert [ann.submission(id)["active"] for id in ids] == [False, True, True]
    assert "with 1 bot in play" in world.organizer.text("/contests/cup/desk")


def test_a_new_season_keeps_the_people_and_their_bots_and_no_result(world):
    world.add_contest(**QUICK, title="Club 2027", team_size=2, stages=[LADDER | {"bots": 2}])
    ann, bob, cy, di = map(world.person, ("Ann", "Bob", "Cy", "Di"))
    for remark in "abc":
        ann.submit(always("attack", remark), note=remark)
    world.enter(Bob=always("charge"), Cy=always("block"), Di=always("charge", "too"))
    world.settle()
    cy.do("/contests/cup/withdraw")
    world.organizer.do(f"/contests/cup/desk/entrants/{di.entrant().id}/disqualify", reason="Copied")
    world.finish()
    old_standings = world.standings()

    page = world.organizer.get("/contests/cup/desk")
    sent = world.organizer.send(page, "/contests/cup/desk/copy", slug="next", opens="2028-01-01")
    assert sent.status_code == 302, text_of(sent)
    assert not world.contest("next").config.closes
    assert 'href="/contests/next">Go to the next season' in world.stranger.get("/contests/cup").text
    count = world.count_results()
    world.settle()
    assert world.names("next") == [] and world.count_results() == count
    world.settle("2028-01-01 00:00")
    assert world.names("next") == ["Ann", "Bob"] and world.standings() == old_standings
    carried = ann.api("/contests/next/entry").json["submissions"]
    assert [(each["note"], each["active"]) for each in carried] == [("b", True), ("c", True)]
    assert cy.api("/contests/next/entry").json["state"] == "no good version" and not di.entrant("next")
    bob.submit(always("block"), "next")


def test_a_season_keeps_a_class_list_with_new_links(world, tmp_path):
    world.add_contest(**QUICK, access="roster", hidden=True, team_size=2)
    ann = world.person("Ann")
    (tmp_path / "list.csv").write_text(f"email,team\n{ann.user.email},Red\nlate@example.org,Red\n")
    judge("roster", "import", "cup", tmp_path / "list.csv", "--data", world.folder)
    ann.submit(always("attack"))
    world.settle()
    judge("contest", "copy", "cup", "next", "--opens", "2027-04-13", "--season", "--data", world.folder)
    assert ann.api("/contests/next/entry").json["name"] == "Red"
    links = world.db.rows("SELECT link, entrant_id FROM places WHERE user_id IS NULL").fetchall()
    assert len({link for link, _ in links}) == 2 and links[1][1] == ann.entrant("next").id


@pytest.mark.parametrize(
    ("title", "first_day", "expected"),
    [
        ("AI 2027/2028", "2028-04-01", "AI 2028/2029"),
        ("AI 2027", "2027-10-01", "AI 2027 (2027-10-01)"),
        ("Club (2027-04-13)", "2028-01-01", "Club (2028-01-01)"),
    ],
)
def test_a_copy_gets_a_title_of_its_own(world, title, first_day, expected):
    world.add_contest(title=title)
    world.organizer.do("/contests/cup/desk/copy", slug="next", opens=first_day)
    assert world.contest("next").config.title == expected


def test_winners_and_an_entrants_page_tell_no_more_than_the_boards_do(world):
    ann, bob = world.person("Ann"), world.person("Bob")
    for slug, name in (("cup", "Ann"), ("second", "ANN"), ("third", "Masked"), ("unseen", "Ann")):
        publish = "daily" if slug == "unseen" else "live"
        world.add_contest(**QUICK | {"publish": publish}, slug=slug, stages=[{"format": "league"}])
        ann.submit(always("attack"), slug, name=name)
        bob.submit(always("charge"), slug)
    world.close()
    assert "No contest has finished" in world.stranger.text("/winners")
    assert "/winners" not in world.stranger.get("/").text
    world.organizer.do("/contests/cup/desk/stages/0/reveal")
    page = f"/entrants/{ann.entrant().id}"
    assert "/winners" in world.stranger.get("/").text and page in world.stranger.get("/winners").text
    assert "second" not in world.stranger.text("/winners")
    for rival in (world.stranger, bob):
        text = rival.text(page)
        assert "2 contests" in text and "second" in text and "third" not in text and "unseen" not in text
    assert "Under other names" in ann.text(page) and "Masked" in ann.text(page)
    assert world.stranger.get(f"/entrants/{ann.entrant('unseen').id}").status_code == 404
