import csv
import io

import pytest

from games import load_game
from judge.contests.contest_file import read_toml
from judge.store import audit
from judge.store.audit import Act
from tests.judge.contests.test_rulings import KNOCKOUT, LEAGUE, closed
from tests.support import OWN_GAMES
from tests.world import always, form_in, text_of

DESK = "/contests/cup/desk"


def save(world, **changes):
    fields = form_in(world.organizer.get(f"{DESK}/edit")) | changes
    return world.organizer.attempt(f"{DESK}/edit", **fields)


@pytest.mark.parametrize(
    "closes",
    ["2027-04-21", "2027-10-31T02:30:00+02:00", "2027-10-31T02:30:00+01:00", "2027-05-01T12:00:07.25"],
)
def test_saving_the_form_moves_nothing(world, closes):
    before = world.add_contest(
        timezone="Europe/Berlin", closes=closes, languages=["python"], about="a\n\nb"
    ).config
    assert save(world).status_code == 302
    assert world.contest().config == before
    assert read_toml(world.organizer.get(f"{DESK}/contest.toml").text) == before


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"timezone": "Asia/Soeul"}, "Did you mean 'Asia/Seoul'?"),
        ({"settings.rounds": "many"}, "'rounds' must be a whole number"),
        ({"stages.0.options": "leg = 2"}, "Did you mean 'legs'?"),
        ({"stages.1.options": "draw: seeded"}, "one entry to a line"),
        ({"slug": "other"}, "cannot be changed"),
    ],
)
def test_the_form_checks_as_the_file_does_and_keeps_what_was_typed(world, changes, words):
    world.add_contest()
    response = save(world, about="A long text.", **changes)
    assert (response.status_code, world.contest().config.about) == (400, "")
    assert words in text_of(response)
    assert "A long text." in response.text


@pytest.mark.parametrize("game", [*OWN_GAMES, "openspiel.kuhn_poker"])
def test_a_contest_of_any_game_has_its_pages(world, game):
    text = f'slug = "cup"\ngame = "{game}"'
    world.organizer.do("/desk/import", file=(io.BytesIO(text.encode("utf-16")), "cup.toml"))
    assert save(world).status_code == 302
    assert world.contest().config == read_toml(text)
    for page in ("", "/rules", "/leaderboard", "/submit", "/desk", "/desk/edit", "/desk/entrants"):
        world.organizer.text(f"/contests/cup{page}")
    assert load_game(game).title in world.organizer.text(f"/desk/new?game={game}")


def test_a_deadline_can_be_extended_until_the_stage_is_decided(world):
    world.add_contest(closes="2027-04-13")
    world.enter(a=always("attack"), b=always("charge"))
    world.settle("2027-04-14 01:00")
    world.organizer.do("/contests/cup/show/remote", speed="2")
    save(world, closes="2027-04-14T12:00")
    world.enter(c=always("block"))
    world.settle("2027-04-14 13:00")
    assert len(world.hidden_standings()) == 3
    world.organizer.do(f"{DESK}/stages/1/start")
    assert "Stage 1 has been decided" in text_of(save(world, closes="2027-04-15T12:00"))


def test_new_settings_wait_for_a_previewed_rejudge(world):
    world.add_contest(publish="live", settings={"rounds": 1})
    fades = 'function think(a, b, c, d, e, old) { return old.length ? "charge" : "attack"; }'
    grows = 'function think(a, b, c, d, e, old) { return old.length ? "attack" : "charge"; }'
    world.enter(fades=fades, grows=grows)
    world.settle()
    save(world, **{"settings.rounds": "3"})
    assert "no finished rejudge" in world.organizer.post(f"{DESK}/rejudge/apply").text
    world.settle()
    assert (world.names(), world.contest().config.settings["rounds"]) == (["fades", "grows"], 1)
    preview = world.organizer.text(f"{DESK}/boards/1-preview")
    assert "rounds from 1 to 3" in preview
    assert "1 ▲1 grows" in preview
    key = world.db.value("SELECT key FROM results ORDER BY id DESC")
    assert world.person("fades").get(f"/contests/cup/matches/{key}").status_code == 404
    world.organizer.do(f"{DESK}/rejudge/apply")
    world.settle()
    assert (world.names(), world.contest().config.settings["rounds"], world.count_results()) == (
        ["grows", "fades"],
        3,
        4,
    )
    assert "Applied the rejudge" in world.organizer.text(f"{DESK}/audit")


def test_forbidden_acts_and_copies_are_flagged_but_starters_are_not(world):
    world.add_contest()
    starter = load_game("duragonball").starters()[0]
    starter = starter.name, starter.read_bytes()
    copy = ("copy.js", always("attack").replace("\n", "\r\n").encode("utf-16"))
    world.enter(
        a=always("attack"), b=copy, c=starter, d=starter, e=("e.py", b"import socket\ndef think(*a): pass")
    )
    world.settle()
    pages = {
        name: world.organizer.text(f"{DESK}/entrants/{world.person(name).entrant().id}") for name in "abce"
    }
    assert "same program as b" in pages["a"]
    assert "same program as a" in pages["b"]
    assert "same program" not in pages["c"]
    assert "Forbidden act" in pages["e"]


def test_a_renamed_bot_changes_on_past_boards_and_stays_renamed(world):
    world.add_contest()
    world.enter(rude=always("attack"))
    world.settle("2027-04-14 10:00")
    owner = world.person("rude")
    world.organizer.do(f"{DESK}/entrants/{owner.entrant().id}/name", name="Bot 1")
    assert owner.post("/contests/cup/name", name="rude").status_code == 403
    owner.submit(always("block"), name="rude")
    assert world.names() == ["Bot 1"]


def test_names_stay_text_on_pages_and_in_spreadsheets(world):
    world.add_contest(publish="live", about="<script>alert(1)</script> [x](javascript:alert(1))")
    names = ["=HYPERLINK(1)", "<img src=x>", "مرحبا 🐉 {0}"]
    for name, action in zip(names, ("attack", "block", "charge"), strict=True):
        world.person(name).submit(always(action))
    world.organizer.do(f"{DESK}/announcements", text="<b onclick=x>Hi</b> **all**")
    world.settle()
    assert world.names() == names
    for page in (
        "/",
        "/contests/cup",
        "/contests/cup/leaderboard",
        "/contests/cup/bots/1",
        f"{DESK}/entrants",
        "/desk/accounts",
    ):
        html = world.organizer.get(page).text
        assert "&lt;img src=x&gt;" in html
        assert not any(
            markup in html for markup in ("<img src=x", "<script>alert", "<b onclick", 'href="javascript')
        )
    rows = list(
        csv.DictReader(
            io.StringIO(world.organizer.get(f"{DESK}/contacts.csv?top=2").data.decode("utf-8-sig"))
        )
    )
    assert [(row["name"], row["email"], row["points"]) for row in rows] == [
        ("'=HYPERLINK(1)", "person1@example.org", "8"),
        (names[1], "person2@example.org", "4"),
    ]


def test_two_bots_cannot_have_names_that_look_the_same(world):
    world.add_contest()
    world.person("a").submit(always("attack"), name="Dragon")
    assert (
        "Another bot" in world.person("b").upload(always("attack"), name="ｄｒａｇｏｎ\u200b").json["error"]
    )
    world.person("DRAGON").submit(always("attack"))
    assert world.person("DRAGON").entrant().name == "DRAGON 2"


def test_the_estimate_follows_the_field_and_the_budget(world):
    world.add_contest(opens="2027-05-01", settings={"match_s": 18})
    assert "League 100 9,900 11 minutes 4.1 days" in world.organizer.text(f"{DESK}?entrants=100")


def test_only_a_contest_without_entrants_can_be_deleted(world):
    world.add_contest()
    world.add_contest(slug="typo")
    world.enter(a=always("attack"))
    world.organizer.submit(always("attack"), "typo")
    world.scheduler.step(0)
    assert "has entrants" in world.organizer.post(f"{DESK}/delete").text
    world.organizer.do("/contests/typo/desk/delete")
    world.settle()
    assert world.contest("typo") is None


def test_a_long_log_is_searched_and_paged_in_the_database(quick):
    for number in range(250):
        audit.record(
            quick.db, "someone", "", Act.ANNOUNCED, text=f"{'Ｅven' if number % 2 == 0 else 'Odd'} {number}%"
        )
    page = quick.organizer.text("/desk/audit?q=even&page=2")
    assert ("Page 2 of 2" in page, page.count("Ｅven"), "Ｅven 0%" in page, "Odd" in page) == (
        True,
        25,
        True,
        False,
    )
    assert "Nothing matches" in quick.organizer.text("/desk/accounts?q=%25")


def test_the_standings_file_says_which_stage_its_figures_are_from(quick):
    closed(quick, 3, LEAGUE | {"advance": 2}, KNOCKOUT)
    quick.organizer.do(f"{DESK}/stages/1/start")
    quick.settle()
    first = next(csv.DictReader(io.StringIO(quick.organizer.get(f"{DESK}/standings.csv").text)))
    assert (first["stage"], first["figures_from"], first["points"]) == ("Knockout", "League", "6")
