"""Contests for a domain, private sites, and the projector's link. test_access.py walks their routes."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from botjudge.cli.server.serving import serve
from judge.contests.contest_file import read_config
from judge.contests.visibility import is_insider
from judge.errors import InputError
from judge.people import accounts, domains
from judge.store import Database, contests, notices, places, users
from tests.drawing import viewer_of
from tests.judge.courses.helpers import DESK, import_list
from tests.released.make import FOLDER
from tests.server import Server
from tests.stand_ins import says
from tests.web.account.test_own_data import sign_up
from tests.web.account.test_second_factor import code_at
from tests.web.test_every_page import flaws_of
from tests.world import PASSWORD, charges_to, text_of

MAIL = {"has_mail": True, "url": "http://localhost"}


def config_with(**keys):
    return read_config({"slug": "cup", "game": "duragonball", "access": "confirmed", **keys})


def confirm(world, browser):
    browser.get(re.search(r"/confirm/\S+", notices.outbox(world.db)[-1].body)[0])


@pytest.mark.parametrize(
    ("typed", "inside", "outside"),
    [
        (
            " @Example.ORG ",
            ["a@example.org"],
            ["a@cs.example.org", "a@myexample.org", "a@example.org.evil.com"],
        ),
        ("*.example.org", ["a@cs.example.org", "a@x.y.example.org"], ["a@example.org", "a@myexample.org"]),
        ("BÜCHER.example.", ["a@bücher.example", "a@xn--bcher-kva.example"], ["a@bucher.example"]),
        ("xn--fa-hia.de", ["a@faß.de"], ["a@fass.de"]),
        (
            "*@example.org",
            ["a+b@example.org"],
            ["a%evil.com@example.org", "=?utf-8?q?a=40evil.com?=@example.org"],
        ),
    ],
)
def test_which_addresses_a_domain_has(typed, inside, outside):
    read = config_with(domains=[typed]).domains
    assert [each for each in inside + outside if domains.is_at(each, read)] == inside
    assert config_with(domains=list(read)).domains == read


@pytest.mark.parametrize(
    "typed", ["", "org", "*", "*.org", "ann@example.org", "https://example.org", "a..org"]
)
def test_what_is_no_domain_is_refused(typed):
    with pytest.raises(InputError, match="domains"):
        config_with(domains=[typed])


def test_domains_need_confirmed_addresses_and_hiding_needs_domains():
    assert config_with(domains=["a.org, B.org", "a.org"], hidden=True).domains == ("a.org", "b.org")
    with pytest.raises(InputError, match="only go by confirmed addresses"):
        config_with(domains=["example.org"], access="open")
    with pytest.raises(InputError, match="needs a class list or domains"):
        config_with(hidden=True)


def test_a_hidden_contest_and_its_game_are_for_proven_addresses_at_its_domain(quick):
    quick.restart(**MAIL)
    game = quick.add_contest(access="confirmed", domains=["corp.example"], hidden=True).config.game
    paths = ["/contests/cup", "/api/v1/contests/cup/show", f"/games/{game}/viewer.js"]
    ann = sign_up(quick, "ann@corp.example")
    for outsider in (quick.stranger, quick.person("proven elsewhere"), ann):
        assert [outsider.get(path).status_code for path in paths] == [404] * 3
        assert outsider.api("/contests/cup").json == outsider.api("/contests/none").json
    confirm(quick, ann)
    assert [ann.get(path).status_code for path in paths] == [200] * 3
    assert "address at corp.example may enter" in ann.text("/contests/cup/rules")
    ann.submit(says(1))

    for address, refusal in (
        ("ann@home.example", "for addresses at corp.example"),
        ("lee@corp.example", None),
    ):
        ann.do("/account/email", current=PASSWORD, email=address)
        assert ann.upload(says(2)).status_code == 403 and ann.get("/contests/cup").status_code == 200
        confirm(quick, ann)
        answer = ann.upload(says(2))
        assert refusal in answer.json["error"] if refusal else answer.status_code == 201


def test_an_edit_that_shuts_entrants_out_names_them_first(quick):
    quick.add_contest(access="confirmed")
    quick.enter(ann=says(1), guest=says(2))
    import_list(quick, quick.person("guest").user.email)
    preview = quick.organizer.press(f"{DESK}/edit", domains="@Corp.example")
    assert (
        "withdraw them: ann of ann The audit log" in text_of(preview) and not quick.contest().config.domains
    )
    quick.organizer.confirm(preview)
    assert [quick.person(name).upload(says(3)).status_code for name in ("ann", "guest")] == [403, 201]


def test_a_private_site_takes_no_sign_up_but_accounts_and_links_from_organizers(world):
    world.restart(**MAIL)
    contest = world.add_contest()
    earlier = sign_up(world, "earlier@example.org")
    confirm(world, earlier)
    world.restart(is_private=True)
    assert (
        world.stranger.post("/signup", email="a@example.org", name="A", password=PASSWORD).status_code == 403
    )
    assert (earlier.get("/").status_code, earlier.api("/contests").status_code) == (403, 403)
    page = f"/desk/accounts/{accounts.find(world.db, 'earlier@example.org').id}"
    assert "does not let them in" in world.organizer.text(page)
    world.organizer.do(f"{page}/email", email="earlier@example.org")
    import_list(world, "listed@example.org")
    listed = world.visitor(world)
    listed.do(f"/join/{places.of_contest(world.db, contest.id)[0].link}", name="Listed", password=PASSWORD)
    assert [each.get("/contests/cup").status_code for each in (earlier, listed, world.person("added"))] == [
        200
    ] * 3


def test_signing_up_at_the_sites_domain_gives_access_only_while_the_address_is_proven(world):
    world.restart(is_private=True, domains=("corp.example",), **MAIL)
    refused = world.stranger.post("/signup", email="a@evil.example", name="A", password=PASSWORD)
    assert "Sign up with your address at corp.example" in refused.text
    ann = sign_up(world, "ann@corp.example")
    confirm(world, world.stranger)  # as a mail scanner would
    assert "is not confirmed yet" in ann.get("/").text and ann.api("/contests").status_code == 403
    confirm(world, ann)
    assert ann.get("/").status_code == 200
    ann.do("/account/email", current=PASSWORD, email="ann@home.example")
    confirm(world, ann)
    assert ann.get("/").status_code == 403


def test_what_programs_get_from_a_private_site(world):
    world.add_contest()
    world.restart(is_private=True)
    world.app.get("/new-route")(lambda: "PRIVATE")
    world.settle()
    ann, program = world.person("ann"), world.app.test_client()
    token = {"Authorization": f"Bearer {ann.token}"}
    assert (
        program.get("/healthz").json == {"ok": True}
        and "problems" in program.get("/healthz", headers=token).json
    )
    assert (
        program.get("/metrics").status_code == 401
        and "judge_up" in program.get("/metrics", headers=token).text
    )
    for path in ("/new-route", "/nothing", "/static/studio/studio.js", "/static/core/../studio/studio.js"):
        assert program.get(path).location.startswith("/signin"), path
    address = re.search(r"/wheels/([^/]+)/\S+\.whl", ann.text("/contests/cup/install"))
    assert program.get(address[0]).status_code == 200
    assert program.get(address[0].replace(address[1], "wrong")).status_code == 404
    world.organizer.do("/desk/erase", email=ann.user.email)
    assert program.get(address[0]).status_code == 404


@pytest.mark.parametrize("is_private", [False, True])
def test_a_projectors_link_opens_one_wall_until_it_is_revoked(quick, is_private):
    hidden = {"access": "confirmed", "domains": ["example.org"], "hidden": True}
    contest = quick.add_contest(publish="live", replays="public", **hidden)
    quick.add_contest(slug="other", **hidden)
    for name in ("logo", "plan.png"):
        contests.put_picture(quick.db, contest.id, name, "image/png", b"")
    quick.enter(ann=says(5), bob=says(1))
    quick.restart(is_private=is_private)
    quick.settle()
    quick.organizer.press(f"{DESK}/event", f"{DESK}/wall/link")
    link = re.search(r"/wall/[\w-]{22}", quick.organizer.text(f"{DESK}/event"))[0]
    hall = quick.stranger
    assert hall.get(link).location == "/contests/cup/wall"
    key = hall.get("/api/v1/contests/cup/wall").json["matches"][0]["key"]
    needed = [f"/contests/cup/{each}" for each in ("wall", f"wall/{key}.json", "pictures/logo", "look.css")]
    needed += [f"/games/{contest.game.address}/viewer.js", "/api/v1/contests/cup/wall"]
    others = ["/contests/cup", "/contests/cup/pictures/plan.png", "/contests/other/wall"]
    assert [path for path in needed + others if hall.get(path).status_code == 200] == needed
    quick.organizer.press(f"{DESK}/event", f"{DESK}/wall/link/revoke")
    quick.organizer.do(f"{DESK}/wall/link")
    assert [path for path in needed if hall.get(path).status_code == 200] == []
    assert hall.get(link).status_code == 404


def test_a_private_site_in_a_browser(world, new_page):
    world.set_time("2026-01-10 10:00")  # the server goes by the real clock
    world.add_contest(publish="live", replays="public", settings={"rounds": 1}, accent="#0b7a5c")
    world.enter(ann=charges_to(1), bob=charges_to(3))
    world.settle()
    world.organizer.do("/account/name", name="Boss")
    world.person("deputy", is_organizer=True)
    boss, hall = new_page(), new_page(viewport={"width": 1920, "height": 1080})
    refused = []
    for page in (boss, hall):
        page.on("response", lambda answer: answer.status >= 400 and refused.append(answer.url))
    with Server(world.folder, "--private", "--domain", "@Corp.example", "--jobs", "1") as server:
        server.sign_in(boss, world.organizer.user.email, PASSWORD)
        boss.goto(f"{server.url}/contests/cup/matches/{world.db.value('SELECT key FROM results')}")
        expect(viewer_of(boss).locator(".duel-clock")).to_be_visible()
        boss.goto(f"{server.url}{DESK}/event")
        boss.get_by_role("button", name="Make a link").click()
        hall.goto(boss.locator("#wall-link").inner_text())
        expect(hall.locator("#standings li")).to_have_count(2)
        expect(viewer_of(hall).locator(".duel-clock")).to_be_visible()
        assert refused == [] and flaws_of(boss) == []
        boss.get_by_role("button", name="Revoke the link").click()
        expect(hall.locator("#connection")).to_contain_text("Sign in again")

        boss.goto(f"{server.url}/account/second-factor")
        assert flaws_of(boss) == []
        secret = boss.locator("#secret").inner_text().replace(" ", "")
        boss.get_by_label("Your password").fill(PASSWORD)
        boss.get_by_label("Code", exact=True).fill(code_at(secret, boss.evaluate("Date.now() / 1000")))
        boss.get_by_role("button", name="Turn it on").click()
        codes = boss.locator("#recovery-codes").inner_text().split()
        boss.get_by_role("link", name="I have saved them").click()
        boss.get_by_role("button", name="Sign out").click()
        boss.wait_for_url(re.compile("/signin"))
        server.sign_in(boss, world.organizer.user.email, PASSWORD)
        boss.get_by_label("Code", exact=True).fill(codes[0])
        assert flaws_of(boss) == []
        boss.get_by_role("button", name="Sign in").click()
        boss.get_by_role("link", name="Boss").click()
        erasing = boss.locator("form[action='/account/erase']")
        erasing.get_by_label("Your password").fill(PASSWORD)
        assert flaws_of(boss) == []
        erasing.get_by_label("Code").fill(codes[1])
        erasing.get_by_role("button").click()
        boss.get_by_role("button", name="Erase my account for good").click()
        expect(boss.get_by_text("Your account is erased")).to_be_visible()


def test_the_servers_options_are_checked(tmp_path):
    for options, words in (
        (["--domain", "a.org"], "Add --private"),
        (["--private", "--domain", "org"], "--domain takes"),
    ):
        with pytest.raises(InputError, match=words):
            serve.main([*options, "--data", str(tmp_path)], standalone_mode=False)


def test_after_an_upgrade_those_who_only_signed_up_are_no_insiders(tmp_path):
    db = Database(shutil.copytree(FOLDER / "format-1/data", tmp_path / "data"))
    assert [each.email for each in users.everyone(db) if each.is_vouched_for] == ["person0@example.org"]
    assert [is_insider(db, each, ["example.org"]) for each in users.everyone(db)] == [
        True,
        False,
        False,
        False,
    ]
