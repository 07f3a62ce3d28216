"""A real server, with real workers, in a real browser."""

import re
import signal

from playwright.sync_api import expect

from judge.contests.contest import listed
from judge.store import Database, entrants
from judge.text.names import MAX_NAME
from tests.drawing import viewer_of
from tests.server import Server, wait_for, write_source
from tests.support import OWN_GAMES, judge
from tests.world import PASSWORD, always, charges_to, house

DOUBLE_TAP_MS = 400
LIVE = 'slug = "cup"\ngame = "duragonball"\ntitle = "The Cup"\npublish = "live"\n'


def test_an_entrant_signs_up_submits_and_watches_a_replay(server, new_page):
    server.add_contest(f'{LIVE}timezone = "Asia/Seoul"\ncloses = 2099-01-01T18:00:00')
    assert server.upload("cup", server.add_user("rival")["token"], *house("charger"))[0] == 201
    page = new_page(timezone_id="America/New_York", viewport={"width": 390, "height": 800})
    page.goto(server.url)
    page.get_by_role("link", name="The Cup").click()
    expect(page.locator("dd", has_text="18:00 KST")).to_contain_text("04:00 your time")
    expect(page.locator("[data-left]")).to_have_text(re.compile(r"days, \d\d:\d\d:\d\d"))
    page.get_by_role("link", name="Enter a bot").click()
    page.get_by_role("link", name="Make an account").click()
    page.get_by_label("Your name").fill("김하늘")
    page.get_by_label("E-mail address").fill("sky@example.org")
    page.get_by_label("Password").fill("long enough")
    page.get_by_role("button", name="Sign up").click()

    page.get_by_label("Name your bot").fill("<하늘>")
    page.get_by_label("Language").select_option("python")
    source = page.locator("#source")
    expect(source).to_have_value(re.compile("def think"))
    starter = source.input_value()
    write_source(page, starter.replace("if mp + 1", "if pm + 1"))
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#verdict")).to_contain_text("Line 8: NameError")
    page.get_by_role("link", name="Version 1").first.click()
    page.get_by_role("link", name="Mend it").click()
    expect(source).to_have_value(re.compile(r"if pm \+ 1"))
    write_source(page, starter)
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#verdict")).to_contain_text("In play")

    server.complete_standings("cup", 2)
    page.get_by_role("link", name="Leaderboard", exact=True).click()
    page.get_by_role("link", name="<하늘>").click()
    page.get_by_role("link", name="Watch").first.click()
    clock = viewer_of(page).locator(".duel-clock")
    page.get_by_role("button", name="Step forward").click()
    expect(clock).to_contain_text("turn 1 of")
    page.get_by_role("button", name="Play").click()
    expect(clock).not_to_contain_text("turn 1 of")
    page.get_by_role("button", name="Pause").click()
    page.get_by_label("Position").press("End")
    expect(page.locator(".player-caption")).to_contain_text("the match")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_an_organizer_runs_a_contest_and_a_spectator_follows_the_show(server, new_page):
    account = server.add_user("boss", is_organizer=True)
    desk, hall = new_page(), new_page(viewport={"width": 1280, "height": 720})
    desk.on("dialog", lambda dialog: dialog.accept())
    server.sign_in(desk, account["email"], account["password"])
    desk.get_by_role("link", name="Create one at the desk").click()
    desk.get_by_role("link", name="Duragonball").click()
    desk.get_by_label("Slug").fill("cup")
    desk.get_by_text("Stages: League, then Knockout").click()
    desk.get_by_label("Format").first.select_option("swiss")
    desk.get_by_role("button", name="Create the contest").last.click()
    for action in ("charge", "attack"):
        server.upload("cup", server.add_user(action)["token"], "bot.js", always(action).encode())
    for button, effect in (
        ("Close entries now", "No later upload counts"),
        ("Make the draw", "These bots go on"),
    ):
        desk.get_by_role("button", name=button).click()
        expect(desk.locator(".effects")).to_contain_text(effect)
        desk.get_by_role("button", name="Confirm").click()
    desk.get_by_role("link", name="Present the finals").click()

    hall.goto(f"{server.url}/contests/cup/show")
    screen = hall.locator("#screen")
    for words in ("The draw", "Best of 5", "Round 1"):
        expect(screen).not_to_contain_text(words)
        desk.get_by_role("button", name="Next").click()
        expect(screen).to_contain_text(words)
        desk.wait_for_timeout(DOUBLE_TAP_MS)
    desk.get_by_label("Speed").select_option("16")
    expect(screen).to_contain_text("attack wins round 1.")
    assert hall.locator(".scene").evaluate("scene => scene.scrollHeight <= scene.clientHeight")

    server.stop(signal.SIGKILL)
    expect(hall.locator("#connection")).to_contain_text("Reconnecting")
    server.start()
    hall.reload()
    expect(screen).to_contain_text("attack wins round 1.")
    desk.get_by_role("button", name="Skip").click()
    expect(screen).to_contain_text("attack wins 3–0")
    assert server.standings("cup")["standings"] == []
    expect(desk.locator("#problem")).to_contain_text("Next is the podium")
    desk.keyboard.press("ArrowRight")
    expect(hall.locator(".step-1")).to_contain_text("attack")
    assert [row["name"] for row in server.standings("cup")["standings"]] == ["attack", "charge"]


def test_an_acknowledged_upload_survives_a_kill_and_a_second_server_is_refused(server):
    server.add_contest(LIVE)
    assert "already running" in judge("serve", "--data", server.data, "--port", 0, status=2).stderr
    token = server.add_user("author")["token"]
    status, answer = server.upload("cup", token, *house("predictor"))
    server.stop(signal.SIGKILL)
    server.start()
    assert status == 201
    wait_for(lambda: server.request(f"/api/v1/submissions/{answer['id']}", token)[1]["status"] == "accepted")
    assert server.upload("cup", token, "big.js", bytes(30 << 20))[0] == 413
    assert server.stop() == 0
    assert "Traceback" not in server.output


def test_the_demo_has_days_of_history_and_finals_to_present(tmp_path, new_page):
    with Server(tmp_path / "demo", command="demo") as demo:
        page = new_page()
        demo.sign_in(
            page, *wait_for(lambda: re.search(r"Organizer: +(\S+) +password (\S+)", demo.output)).groups()
        )
        slugs = {each["slug"] for each in demo.request("/api/v1/contests")[1]["contests"]}
        assert slugs == {"cup", "ladder", "connect_four", *OWN_GAMES}
        page.goto(f"{demo.url}/contests/cup/desk")
        expect(page.get_by_role("link", name="Present the finals")).to_be_visible(timeout=240_000)
        assert len(demo.standings("cup")["boards"]) >= 5
        wait_for(lambda: len(demo.standings("ladder")["boards"]) >= 9, 240)
        page.goto(f"{demo.url}/contests/ladder/leaderboard")
        page.get_by_role("link", name="shapeshifter").first.click()
        expect(page.get_by_text("Version 3, from")).to_be_visible()
        for contest in listed(db := Database(demo.data)):
            if contest.slug != "cup":
                bots = [each for each in entrants.of_contest(db, contest.id) if each.kind == "ranked"]
                rows = demo.complete_standings(contest.slug, len(bots), timeout_s=400)
                assert len(rows) >= 3 and rows[0]["rank"] < rows[-1]["rank"]
        page.goto(re.search(r"http\S+/wall", demo.output)[0])
        expect(viewer_of(page).locator(".duel-clock")).to_be_visible()


def test_the_remote_steps_once_for_a_clicker_or_a_double_tap(world, new_page):
    world.set_time("2026-01-10 10:00")  # the server goes by the real clock
    world.add_contest(stages=[{"format": "league"}], settings={"rounds": 1})
    world.enter(**{f"bot{mp}": charges_to(mp) for mp in range(5)})
    world.organizer.do("/contests/cup/desk/rejudge/start")
    world.close()
    with Server(world.folder) as server:
        remote = new_page()
        server.sign_in(remote, world.organizer.user.email, PASSWORD)
        remote.goto(f"{server.url}/contests/cup/show/remote")
        expect(remote.locator("#problem")).to_contain_text("rejudge is under way")
        world.organizer.do("/contests/cup/desk/rejudge/discard")
        expect(remote.locator("#problem")).to_be_hidden()

        shown = remote.locator(".place:not(.is-hidden)")
        remote.get_by_label("Speed").focus()
        remote.get_by_label("Speed").select_option("2")
        with remote.expect_response(lambda response: b"next" in (response.request.post_data_buffer or b"")):
            remote.keyboard.press("PageDown")
        expect(shown).to_have_count(1)
        remote.wait_for_timeout(DOUBLE_TAP_MS)
        remote.get_by_role("button", name="Next").dblclick(delay=40)
        expect(shown).to_have_count(2)
        remote.wait_for_timeout(DOUBLE_TAP_MS)
        assert (len(world.show()["places"]), world.show()["speed"]) == (2, 2)


def test_the_longest_names_fit_the_projector(world, new_page):
    world.set_time("2026-01-10 10:00")  # the server goes by the real clock
    names = [f"{letter}{'W' * (MAX_NAME - 1)}" for letter in "ABCDEFGH"]
    for format in ("league", "knockout"):
        world.add_contest(slug=format, title="W" * 200, settings={"rounds": 1}, stages=[{"format": format}])
        world.enter(format, **{name: charges_to(mp) for mp, name in enumerate(names)})
        world.close(format)
    hall, seen = new_page(viewport={"width": 1024, "height": 768}, reduced_motion="reduce"), set()
    with Server(world.folder) as server:
        for format in ("league", "knockout"):
            kinds = [world.show(format)["kind"]]
            while kinds[-1] != "podium":
                kinds.append(world.step("skip" if kinds[-1] == "play" else "next", format)["kind"])
                if kinds[-1] not in kinds[:-1]:
                    hall.goto(f"{server.url}/contests/{format}/show")
                    overflow = (
                        "box => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]"
                    )
                    assert hall.locator(".scene").evaluate(overflow) == [0, 0], kinds[-1]
            seen.update(kinds)
    assert seen == {"title", "places", "bracket", "line-up", "play", "result", "podium"}


def test_of_the_rulings_only_a_disqualification_needs_a_reason(server, new_page):
    server.add_contest(LIVE)
    assert server.upload("cup", server.add_user("ann")["token"], "bot.js", always("block").encode())[0] == 201
    boss = server.add_user("boss", is_organizer=True)
    page = new_page()
    server.sign_in(page, boss["email"], boss["password"])
    server.complete_standings("cup", 1)
    page.goto(f"{server.url}/contests/cup/desk/entrants")
    page.get_by_role("link", name="ann", exact=True).click()
    expect(page.locator("#reason:invalid")).to_have_count(1)
    for ruling, reason, logged in [
        ("Withdraw", "", "Withdrew ann"),
        ("Reinstate", "", "Readmitted ann"),
        ("Disqualify", "It is a copy.", "Disqualified ann. It is a copy."),
        ("Reinstate", "", "Reinstated ann"),
    ]:
        page.get_by_label("Reason").fill(reason)
        page.get_by_role("button", name=ruling).click()
        expect(page.locator(".effects")).to_contain_text(f"The audit log will say: {logged}")
        page.get_by_role("button", name="Confirm").click()
