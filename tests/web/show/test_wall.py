import json
import re
import signal

import pytest
from playwright.sync_api import expect

from judge.events.news import NewsFinder
from tests.drawing import viewer_of
from tests.games.guided.open_deal import OPEN_DEAL
from tests.server import Server
from tests.stand_ins import says
from tests.web.test_every_page import flaws_of
from tests.world import PASSWORD, always, charges_to

DESK, FULL_HD = "/contests/cup/desk", {"width": 1920, "height": 1080}
BETS = "function think(turn) { console.log('PRIVATE'); return 1; }"


def wall_of(world, visitor=None):
    world.settle()
    world.now += 1
    return (visitor or world.stranger).api("/contests/cup/wall").json


def names_on(world):
    return [row["name"] for row in wall_of(world)["rows"]]


def test_a_daily_wall_shows_nothing_early_even_to_an_organizer(quick):
    quick.add_contest(stages=[{"format": "league"}])
    empty = wall_of(quick)
    quick.enter(ann=says(5), bob=says(1))
    assert wall_of(quick, quick.organizer) == empty
    quick.settle("2027-04-14 09:01")
    first = wall_of(quick)
    quick.enter(cy=says(9), bob=says(7))
    assert wall_of(quick, quick.organizer) == first and len(first["rows"]) == 2
    (match,) = first["matches"]
    assert (
        quick.organizer.get(f"/contests/cup/wall/{match['key']}.json").status_code == 403
        and not first["has_replays"]
    )
    quick.close()
    assert wall_of(quick) == first | {"phase": "closed"}


def test_a_replay_on_the_wall_is_the_publics_whoever_is_signed_in(world):
    world.add_contest(game="openspiel.kuhn_poker", publish="live", replays="public", settings={"games": 5})
    world.enter(ann=BETS, bob=BETS + "//")
    path = f"/contests/cup/wall/{wall_of(world)['matches'][0]['key']}.json"
    (seen,) = {visitor.get(path).text for visitor in (world.stranger, world.organizer, world.person("ann"))}
    assert "caption" in seen and "PRIVATE" not in seen and not re.search(OPEN_DEAL, seen)


def test_a_frozen_wall_follows_only_names_and_announcements(quick):
    quick.add_contest(publish="live")
    quick.enter(ann=says(5), bob=says(1))
    matches = [each["key"] for each in wall_of(quick)["matches"]]
    quick.organizer.confirm(quick.organizer.press(f"{DESK}/event", f"{DESK}/wall/freeze"))
    quick.enter(cy=says(9))
    quick.settle()
    quick.organizer.do(f"{DESK}/wall/freeze")  # from a stale page
    quick.organizer.do(f"{DESK}/entrants/{quick.person('bob').entrant().id}/name", name="polite")
    quick.organizer.do(f"{DESK}/announcements", text="**Ten** <minutes>")
    quick.restart()
    frozen = wall_of(quick)
    assert (names_on(quick), frozen["announcements"]) == (["ann", "polite"], ["Ten <minutes>"])
    assert [each["key"] for each in frozen["matches"]] == matches
    quick.organizer.do(f"{DESK}/wall/unfreeze")
    assert names_on(quick) == ["cy", "ann", "polite"]


def test_the_matches_are_a_new_leaders_upsets_and_close_games(quick):
    quick.add_contest(publish="live", stages=[{"format": "league"}])
    quick.enter(
        **{f"bot{number}": says(4 + number // 6 + 2 * (number == 11), number) for number in range(12)}
    )
    quick.settle()
    NewsFinder(quick.db).follow(quick.contest())
    view = wall_of(quick)
    ranks = {row["name"]: row["rank"] for row in view["rows"]}
    view["matches"] = [each for each in view["matches"] if each["reason"] != "A draw"]
    assert {each["reason"] for each in view["matches"]} >= {"A new leader", "An upset", "A close game"}
    for each in view["matches"]:
        winner, loser = (ranks[name] for _, name in sorted(zip(each["ranks"], each["names"], strict=True)))
        assert {
            "A new leader": winner == 1,
            "An upset": winner >= loser + 3,
            "A close game": min(each["scores"]) >= 0.75 * max(each["scores"]),
        }[each["reason"]]


def test_the_wall_moves_outlasts_a_restart_and_becomes_the_show_of_a_double_elimination(world, new_page):
    world.set_time("2026-01-10 10:00")  # the server goes by the real clock
    stages = [{"format": "league"}, {"format": "double_elimination", "best_of": [1], "automatic": True}]
    world.add_contest(publish="live", replays="public", settings={"rounds": 1}, stages=stages)
    world.enter(**{f"bot{mp}": charges_to(mp) for mp in range(1, 5)})
    world.settle()
    world.organizer.do(f"{DESK}/announcements", text="Welcome")
    hall, remote = new_page(viewport=FULL_HD), new_page()
    remote.on("dialog", lambda dialog: dialog.accept())
    with Server(world.folder) as server:
        hall.goto(f"{server.url}/contests/cup/wall")
        expect(hall.locator("#standings li")).to_have_count(4)
        expect(viewer_of(hall).locator(".duel-clock")).to_be_visible()
        expect(hall.locator("#announcement")).to_have_text("Welcome")
        expect(hall.locator("#join")).to_contain_text(f"{server.port}/contests/cup")
        assert flaws_of(hall) == []
        hall.set_viewport_size(FULL_HD)
        hall.evaluate("window.isSamePage = true")
        server.stop(signal.SIGKILL)
        expect(hall.locator("#connection")).to_contain_text("Reconnecting")
        server.start()
        server.upload("cup", server.add_user("late")["token"], "bot.js", always("attack").encode())
        expect(hall.locator("#standings li")).to_have_count(5)

        server.desk().post(f"{DESK}/close")
        server.sign_in(remote, world.organizer.user.email, PASSWORD)
        remote.goto(server.url + DESK)
        remote.get_by_role("link", name="Present the finals").click()
        screen, sections = hall.locator("#screen"), set()
        while (view := server.request("/api/v1/contests/cup/show")[1])["kind"] != "podium":
            if view["kind"] in ("bracket", "result", "line-up"):
                expect(hall.locator(f".scene.is-{view['kind']}")).to_be_visible()
                assert hall.locator(".scene").evaluate("scene => scene.scrollHeight <= scene.clientHeight")
                sections.update(hall.locator(".bracket-title, .scene.is-line-up h1").all_inner_texts())
            with remote.expect_response(lambda response: response.request.method == "POST"):
                remote.get_by_role("button", name="Skip" if view["kind"] == "line-up" else "Next").click()
            remote.wait_for_timeout(400)
        expect(screen.locator(".step-1")).to_contain_text(server.standings("cup")["standings"][0]["name"])
    assert sections >= {"Winners' bracket", "Losers' bracket", "Losers' final", "Grand final"}
    assert hall.evaluate("window.isSamePage") and hall.url.endswith("/show")


def test_a_replay_is_whole_and_large_on_a_small_projector(world, new_page):
    world.set_time("2026-01-10 10:00")
    world.add_contest(publish="live", replays="public", settings={"rounds": 1})
    world.enter(ann=charges_to(1), bob=charges_to(3))
    world.settle()
    hall = new_page(viewport={"width": 1280, "height": 720})
    with Server(world.folder) as server:
        hall.goto(f"{server.url}/contests/cup/wall")
        expect(viewer_of(hall).locator(".duel-clock")).to_be_visible()
        expect(hall.locator(".wall-names")).to_be_visible()
        panel, caption = (hall.locator(part).bounding_box() for part in ("#match", ".wall-caption"))
        stage = hall.locator(".wall-stage").bounding_box()
    assert stage["width"] > 0.7 * panel["width"]
    assert stage["y"] + stage["height"] <= caption["y"]
    assert caption["y"] + caption["height"] <= panel["y"] + panel["height"] + 1


@pytest.mark.parametrize("count", [5, 40, 300])
def test_every_bot_comes_round_in_large_type_and_memory_stays_flat(world, new_page, count):
    world.set_time("2026-01-10 10:00")
    world.add_contest(publish="live", replays="public", settings={"rounds": 1})
    world.enter(ann=charges_to(1), bob=charges_to(3))
    view = wall_of(world)
    view["rows"] = [
        {"id": at, "rank": at + 1, "name": f"{at} {'W' * (at % 57)}", "figure": "1,234"}
        for at in range(count)
    ]
    replay = world.stranger.get(f"/contests/cup/wall/{view['matches'][0]['key']}.json").json
    hall, seen = new_page(viewport=FULL_HD, reduced_motion="reduce"), set()
    with Server(world.folder) as server:
        hall.clock.install()
        # Answered in the page, so that its hours take seconds.
        hall.add_init_script(f"""const view = {json.dumps(view)}, replay = {json.dumps(replay)}, ask = fetch;
            window.fetch = async (url) => url.startsWith("/games/") ? ask(url) : ({{ ok: true, status: 200, headers: new Headers(), json: async () => structuredClone(url.endsWith(".json") ? replay : view) }});""")
        hall.goto(f"{server.url}/contests/cup/wall")
        expect(viewer_of(hall).locator(".duel-clock")).to_be_visible()
        for _ in range(23):
            rows = hall.locator("#standings li").evaluate_all(
                "rows => rows.map(row => [row.firstChild.textContent, parseFloat(getComputedStyle(row).fontSize), row.scrollWidth <= row.clientWidth && row.getBoundingClientRect().bottom <= document.querySelector('footer').offsetTop])"
            )
            assert all(size >= 28 and fits for _, size, fits in rows)
            seen.update(rank for rank, *_ in rows)
            hall.clock.fast_forward(7000)
        assert len(seen) == count
        tools, nodes = hall.context.new_cdp_session(hall), []
        for _ in range(2 * (count == 300)):
            for _ in range(150):
                hall.clock.fast_forward(7000)
            tools.send("HeapProfiler.collectGarbage")
            nodes.append(tools.send("Memory.getDOMCounters")["nodes"])
        assert not nodes or nodes[1] < nodes[0] + 1000
