"""Monopoly's lab, rule page, leaderboard and replay, as their readers meet them."""

import re
from html import unescape

import pytest
from playwright.sync_api import expect

from games.monopoly.board import DEFAULT
from judge.labs.monopoly.config import to_text
from judge.matches.replays import unpack
from tests.drawing import PHONE, open_replay, viewer_of
from tests.support import play
from tests.world import form_in, house, text_of
from web.replay.player import player_data

LAB, CONFIG = "/labs/monopoly", to_text(DEFAULT)


def run_page(world, config):
    path = world.organizer.do(LAB, kind="simulate", games="10", config=config).location
    world.settle()
    return world.organizer.get(path)


def test_the_lab_says_what_a_contest_would_leave_out(world):
    assert "would leave out" not in run_page(world, CONFIG).text
    config = CONFIG.replace("price = 70", "price = 70\nowner = 2\nlevel = 3")
    page = run_page(world, f"{config}\n[Rules]\nturn_order = random\nmax_rounds = 80\n")
    assert "leave out the lands' owners, the lands' levels, the rule turn_order = random." in text_of(page)
    form = form_in(world.organizer.get(unescape(re.search(r'href="(/desk/new[^"]+)', page.text)[1])))
    assert form["settings.max_rounds"] == ["80"]


@pytest.mark.parametrize(
    ("parameter", "values", "words"),
    [
        ("price1", "0,10", "price1 cannot be 0: it must be a whole number of at least 1."),
        ("price1", "1.5,2", "price1 cannot be 1.5: it must be a whole number."),
        ("toll", "low,high", "toll cannot be 'low': it must be a number."),
        ("buy_chance", "1,2", "buy_chance cannot be 2: it must be a number of at most 1.0."),
        ("turn_order", "fixed,odd", "it must be one of fixed, reversed, rotating, random."),
    ],
)
def test_a_sweep_refuses_values_in_plain_words(quick, parameter, values, words):
    page = quick.organizer.post(
        LAB, kind="sweep", games="10", config=CONFIG, parameter=parameter, values=values
    )
    assert words in text_of(page)


def test_enter_never_presses_the_button_of_another_section(server, new_page):
    boss = server.add_user("boss", is_organizer=True)
    for has_scripts in (True, False):
        page, sent = new_page(java_script_enabled=has_scripts), []
        server.sign_in(page, boss["email"], boss["password"])
        page.goto(server.url + LAB)
        page.on("request", lambda request, sent=sent: request.method == "POST" and sent.append(request))
        page.get_by_label("Keep as they are").fill("nonsense")
        page.get_by_label("Keep as they are").press("Enter")
        if not has_scripts:
            page.get_by_role("button", name="Balance").click()
        expect(page.get_by_role("alert")).to_contain_text("no parameter to lock called 'nonsense'")
        assert len(sent) == 1


def test_the_rule_page_states_the_deals_and_the_rotation(quick):
    quick.add_contest(game="monopoly", settings={"deals": 1, "rotate": False})
    assert "Deals 1 Rotation of seats off" in quick.stranger.text("/contests/cup/rules")


def test_a_lone_rating_has_no_interval(world):
    stages = [{"format": "tables", "open_games": 1}]
    world.add_contest(game="monopoly", publish="live", settings={"deals": 1}, stages=stages)
    world.enter(ada=house("eager", "monopoly"))
    world.settle()
    assert "1,500 – 1" in world.stranger.text("/contests/cup/leaderboard")


def test_the_replay_can_be_read_on_a_phone(arena, new_page, tmp_path):
    data = player_data(unpack(play(arena, "monopoly", *["house:eager"] * 4, deals=1).replay))
    page = open_replay(new_page(viewport=PHONE), tmp_path, data | {"reports": {}})
    texts = (
        viewer_of(page)
        .locator(".estates :is(bdi, span)")
        .evaluate_all(
            "all => all.map(e => [parseFloat(getComputedStyle(e).fontSize), e.scrollWidth - e.clientWidth])"
        )
    )
    assert len(texts) > 50 and min(size for size, _ in texts) >= 12
    assert max(cut for _, cut in texts) == 0
