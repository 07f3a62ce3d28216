"""A crawl of every route, as each kind of person, finds no frozen result and no erased name.

Each check is also run with a part of its fix taken out, and must then find something.
"""

import io
import zipfile

import pytest

from judge.contests import visibility
from judge.contests.contest import Contest
from judge.erasing import texts
from judge.store import entrants, erasure
from tests.crawling import crawl, holding, paths_of, stored_bytes
from tests.judge.courses.helpers import DESK, import_list, invitation
from tests.stand_ins import says

ERASED = ("Zebulon", "Quixote", "zq4711", "Maidenname", "Zebbot")
ABOUT_THE_SERVER = ("/metrics", "/healthz")  # they count requests and time


def frozen_traces(world, publish):
    """What differs, for those who are not staff, after others have played on behind a freeze."""
    world.add_contest(publish=publish, replays="public", challenges=True, team_size=2, closes="2027-04-30")
    world.enter(ann=says(5), bob=says(3), cy=says(1))
    world.person("teammate").do(invitation(world.person("ann")))
    world.person("teammate").get("/")  # which shows them the message that they have joined
    world.person("cy").do("/contests/cup/challenges", open="1")
    world.settle("2027-04-14 10:00")
    world.organizer.confirm(world.organizer.press(f"{DESK}/event", f"{DESK}/wall/freeze"))
    world.settle("2027-04-14 11:00")
    visitors = {name: world.person(name) for name in ("ann", "teammate", "bob", "outsider")}
    visitors["stranger"] = world.stranger
    earlier_paths, looked_at = paths_of(world), world.now + 3 * 86_400

    def look(paths):
        world.now = looked_at
        return {
            (name, path): answer
            for name, visitor in visitors.items()
            for path, answer in crawl(visitor, paths).items()
            if path not in ABOUT_THE_SERVER
        }

    before = look(earlier_paths)
    assert b"frozen" in before["stranger", "/contests/cup/leaderboard"][1]
    world.db.write("DELETE FROM jobs")  # which the crawl has asked for, and only a real worker can do
    world.set_time("2027-04-14 12:00")
    world.enter(cy=says(50), Newcomer=says(90))
    world.person("cy").do("/contests/cup/name", name="Newname")
    world.settle("2027-04-17 11:00")
    assert [row["name"] for row in world.hidden_standings()][:2] == ["Newcomer", "Newname"]
    after = look(paths_of(world))
    assert len(after) > len(before) > 500

    changed = [key for key in before if after[key] != before[key]]
    opened = [key for key in after.keys() - before.keys() if after[key][0] == 200]
    named = holding(["Newcomer", "Newname"], {key: data for key, (_, data) in after.items()})
    # On the public pages, staff see what the public sees.
    for path in ("/", "/contests/cup", "/contests/cup/leaderboard", "/api/v1/contests/cup/wall"):
        named += holding(["Newcomer", "Newname"], {("organizer", path): world.organizer.get(path).data})
    return {*changed, *opened, *named}


@pytest.mark.parametrize("publish", ["live", "daily"])
def test_nobody_learns_anything_of_what_is_played_behind_a_freeze(quick, publish):
    assert frozen_traces(quick, publish) == set()
    quick.organizer.confirm(quick.organizer.press(f"{DESK}/event", f"{DESK}/wall/unfreeze"))
    assert quick.names()[:2] == ["Newcomer", "Newname"]
    assert len(quick.stranger.api(f"/contests/cup/bots/{quick.standings()[0]['id']}").json["matches"]) == 6


def test_the_crawl_finds_frozen_results_without_the_rule(quick, monkeypatch):
    rule = visibility.last_public_result

    def without_freeze(contest, pool):
        with monkeypatch.context() as patch:
            patch.setattr(Contest, "freeze", None)
            return rule(contest, pool)

    monkeypatch.setattr(visibility, "last_public_result", without_freeze)
    assert any("/matches/" in path for _, path in frozen_traces(quick, "live"))


def project(number):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("Zebulon-homework/bot.js", says(number))
    return "Zebulon Quixote.zip", packed.getvalue()


def a_contest_with_someone_to_erase(world):
    world.add_contest(
        publish="daily", replays="public", team_size=2, closes="2027-04-20", stages=[{"format": "league"}]
    )
    world.add_contest(slug="other", team_size=2)
    zed, bob, desk = world.person("Zebulon Maidenname"), world.person("bob"), world.organizer
    desk.do(f"/desk/accounts/{zed.user.id}/email", email="zq4711@example.org")
    import_list(world, "email,name,id\nzq4711@example.org,Zebulon Quixote,zq4711")
    desk.do(f"{DESK}/assistants", email=world.person("assistant").user.email)
    zed.submit(("Zebulon.js", says(9, "by Zebulon").encode()))
    zed.submit(says(8, "Zebulon's experiment"), practice="1")
    zed.do("/contests/cup/draft", source="// Zebulon's next idea", language="javascript", form_key="1")
    zed.submit(project(7), "other")
    zed.do("/contests/other/team/invite")
    bob.do(f"/contests/other/invitations/{zed.entrant('other').invitation}")
    bob.get("/")  # which shows him the message that he has joined
    world.enter(bob=says(1), cy=says(2))
    world.settle("2027-04-15 10:00")
    zed.do("/account/name", name="Zebulon Quixote")
    zed.do("/contests/cup/name", name="Zebbot")
    desk.do(f"{DESK}/extensions", email="zq4711@example.org", until="2027-04-22")
    desk.do(f"{DESK}/entrants/{zed.entrant().id}/name", name="Zebbot II")
    desk.do(f"{DESK}/entrants/{world.person('cy').entrant().id}/disqualify", reason="Quixote did it first.")
    desk.do(f"{DESK}/announcements", text="Well done, zebulon\nquixote (zq4711@example.org)!")
    world.settle("2027-04-23 10:00")
    desk.do(f"{DESK}/stages/0/reveal")
    world.archive(sources="1")


def erased_traces(world):
    """Where their names are, in what the site hands out and in its data folder."""
    paths = paths_of(world)
    world.archive(sources="1")
    paths += [path.replace("/cup", "/other") for path in paths if "/cup" in path and "/matches/" not in path]
    visitors = {name: world.person(name) for name in ("organizer", "assistant", "bob", "cy", "outsider")}
    visitors["stranger"] = world.stranger
    pages = {
        f"{name} {path}": data
        for name, visitor in visitors.items()
        for path, (_, data) in crawl(visitor, paths).items()
    }
    assert len(pages) > 1000
    return holding(ERASED, pages | stored_bytes(world.folder))


def erase(world):
    world.organizer.confirm(world.organizer.post("/desk/erase", email="zq4711@example.org"))


def test_an_erased_person_leaves_no_trace_and_all_results_stand(quick):
    a_contest_with_someone_to_erase(quick)
    names = quick.stranger.api("/contests/cup/standings").json["boards"]
    before = [[row | {"name": ""} for row in quick.standings(board=name)] for name in names]
    assert quick.db.value("SELECT count() FROM drafts") == 1
    offered = quick.organizer.get(f"{DESK}/archive.zip").data
    erase(quick)
    assert quick.organizer.get(f"{DESK}/archive.zip").data != offered
    assert erased_traces(quick) == []
    assert [[row | {"name": ""} for row in quick.standings(board=name)] for name in names] == before
    assert quick.names() == [f"Entrant {before[-1][0]['id']}", "bob"]
    (kept,) = quick.person("bob").api("/contests/other/entry").json["submissions"]
    assert (
        says(7)
        in zipfile.ZipFile(io.BytesIO(quick.person("bob").api(f"/submissions/{kept['id']}/original").data))
        .read("main.js")
        .decode()
    )


def test_the_crawl_finds_an_erased_name_without_each_part_of_the_fix(quick, monkeypatch):
    a_contest_with_someone_to_erase(quick)
    monkeypatch.setattr(entrants, "overwrite_names", lambda *_: None)
    monkeypatch.setattr(erasure, "erase_uploads", lambda *_: set())
    monkeypatch.setattr(texts, "take_out_names", lambda *_: [])
    erase(quick)
    assert {
        "stranger /contests/cup/leaderboard?board=1-2027-04-14",
        "organizer /desk/audit",
        "organizer /contests/cup/desk/sources.zip",
        "organizer /contests/cup/desk/archive.zip",
        "stranger /contests/cup",
        "judge.db",
    } <= set(erased_traces(quick))
