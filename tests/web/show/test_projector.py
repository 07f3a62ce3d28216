"""What the wall and the show say, in a real browser."""

import re

from playwright.sync_api import expect

from tests.drawing import viewer_of
from tests.judge.contests.test_finals import rule
from tests.server import Server
from tests.world import PASSWORD, charges_to, house


def test_a_ties_score_follows_its_bots_when_they_change_seats(world, new_page):
    world.set_time("2026-01-10 10:00")  # the server goes by the real clock
    stages = [{"format": "knockout", "best_of": [5]}]
    world.add_contest(game="reversi", stages=stages, settings={"size": 4, "opening": 0}, accent="#008000")
    world.enter(ann=house("search", "reversi"), bob=house("greedy", "reversi"))
    world.close()
    hall, seatings = new_page(), []
    with Server(world.folder) as server:
        hall.goto(f"{server.url}/contests/cup/show")
        while (view := world.step())["kind"] != "result":
            if view.get("game") in (2, 3) and view["start"] == 0:
                wins = dict(zip(view["bracket"][0]["sides"], view["wins"], strict=True))
                first, second = view["replay"]["names"]
                expect(viewer_of(hall).locator(".reversi-side bdi")).to_have_text([first, second])
                expect(hall.locator(".match-score")).to_have_text(
                    f"{first}{wins[first]}–{wins[second]}{second}"
                )
                seatings.append((first, sorted(wins.values())))
                accent = "node => getComputedStyle(node).getPropertyValue('--accent')"
                assert viewer_of(hall).locator(".reversi").evaluate(accent) == hall.locator("body").evaluate(
                    accent
                )
    assert seatings[0][0] != seatings[1][0] and seatings[0][1] == [0, 1]


def test_a_remote_and_a_hidden_contests_projector_say_that_the_sign_in_has_ended(world, new_page):
    world.set_time("2026-01-10 10:00")
    world.add_contest(stages=[{"format": "league"}], settings={"rounds": 1})
    world.add_contest(slug="secret", hidden=True, access="roster")
    world.enter(ann=charges_to(1), bob=charges_to(3))
    world.close()
    remote = new_page()
    hall = remote.context.new_page()
    with Server(world.folder) as server:
        server.sign_in(remote, world.organizer.user.email, PASSWORD)
        remote.goto(f"{server.url}/contests/cup/show/remote")
        hall.goto(f"{server.url}/contests/secret/wall")
        remote.context.clear_cookies()
        expect(hall.locator("#connection")).to_contain_text("your sign-in has ended")
        expect(hall.get_by_role("link", name="Sign in again")).to_be_visible()
        problem = remote.locator("#problem")
        expect(problem).to_have_text("Your sign-in has ended. Sign in again to go on with the show.")
        with remote.expect_response(lambda response: response.request.method == "POST"):
            remote.get_by_role("button", name="Next").click()
        expect(problem).to_contain_text("Your sign-in has ended")
        problem.get_by_role("link").click()
        expect(remote).to_have_url(re.compile(r"/signin\?next=.*remote"))
    answer = world.stranger.get("/contests/cup/show/remote", headers={"Accept": "application/json"})
    assert answer.json == {"error": "Your sign-in has ended. Please sign in again."}


def test_the_wall_follows_the_title_the_freeze_the_deadline_and_a_disqualification(world, new_page):
    world.set_time("2026-01-10 10:00")
    world.add_contest(publish="live", stages=[{"format": "league"}], settings={"rounds": 1})
    world.enter(ann=charges_to(1), bob=charges_to(3))
    world.settle()
    hall, leader = new_page(), world.names()[0]
    with Server(world.folder) as server:
        hall.goto(f"{server.url}/contests/cup/wall")
        expect(hall.locator("#standings li:has(.rank-1)")).to_contain_text(leader)
        expect(hall.locator("#join span")).to_have_text("Join at")
        world.organizer.press("/contests/cup/desk/edit", title="The Spring Cup")
        expect(hall.locator("h1")).to_have_text("The Spring Cup")
        world.organizer.do("/contests/cup/desk/wall/freeze")
        expect(hall.locator("#standings h2")).to_contain_text(re.compile("Frozen since .*10:00"))
    world.finish()
    rule(world, leader, "disqualify")
    with Server(world.folder) as server:
        hall.goto(f"{server.url}/contests/cup/wall")
        expect(hall.locator("#join span")).to_have_text("Results at")
        expect(hall.locator("#standings li", has_text=leader)).to_contain_text("Disqualified")
        expect(hall.locator("#standings .rank-1")).to_have_count(0)
