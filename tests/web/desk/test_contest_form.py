"""The contest's form: where its errors stand, and what it does in a browser."""

import io
import re
from html import unescape

import pytest
from playwright.sync_api import expect

from judge.contests.contest import find
from judge.contests.people import baselines
from judge.contests.setup.rehearsal import rehearsal_slug
from judge.formats.bracket import Bracket
from judge.matches.bots.admitting import house_bot
from judge.store import Database, uploads
from tests.web.test_every_page import flaws_of
from tests.world import form_in, text_of

EDIT = "/contests/cup/desk/edit"
NEW = "/desk/new?game=duragonball&kind=cup"
STAGES = [{"format": "league", "advance": 8}, {"format": "league", "advance": 4}, {"format": "knockout"}]


def errors_in(page):
    return {name: unescape(text) for name, text in re.findall(r'id="([\w.]+)-error">([^<]*)', page.text)}


@pytest.mark.parametrize(
    ("typed", "field", "message"),
    [
        ({"opens": "2027-05-02T00:00"}, "closes", "“Deadline” must come after “Opens”."),
        (
            {"stages.1.opens": "2027-04-20T00:00"},
            "stages.1.opens",
            "Stage 2: “Opens” must come after the contest's own “Deadline”.",
        ),
        (
            {"stages.1.closes": "2027-06-02T00:00", "stages.2.opens": "2027-06-01T00:00"},
            "stages.2.opens",
            "Stage 3: “Opens” must come after “Deadline” of stage 2.",
        ),
        (
            {"stages.1.format": "", "stages.2.advance": "x"},
            "stages.2.advance",
            "Stage 3: “How many go on” must",
        ),
        ({"stages.1.options": "legs = 0"}, "stages.1.options", "Stage 2: The league option 'legs' must be"),
        ({"stages.1.options": "leg = 1"}, "stages.1.options", "Stage 2: There is no key 'leg'."),
        (
            {"stages.1.options": "legs: 1"},
            "stages.1.options",
            "Stage 2: “Options” must have one entry to a line",
        ),
        (
            {"stages.0.format": "leage", "stages.0.options": ""},
            "stages.0.format",
            "Stage 1: “Format” is not",
        ),
        ({"settings.rounds": "0.5"}, "settings.rounds", "The highest setting 'rounds' must be"),
        ({"settings.round": "5"}, "settings", "There is no highest setting 'round'."),
        ({"hidden": "true"}, "hidden", "“Hide it from everyone else” needs a class list"),
        ({"languages": "cobol"}, "languages", "“Languages” is not valid."),
        ({"timezone": "KST"}, "timezone", "“Time zone” is not valid."),
        ({"slug": "other"}, "slug", "“Slug” cannot be changed."),
        ({"prizes": "the key 'title'"}, "prizes", "“The last place of each prize” has an entry that must be"),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_an_error_stands_at_its_field_and_all_that_was_typed_stays(quick, typed, field, message):
    quick.add_contest(closes="2027-05-01T00:00", stages=STAGES)
    refused = quick.organizer.press(EDIT, **typed)
    assert refused.status_code == 400
    assert list(errors_in(refused)) == [field]
    assert errors_in(refused)[field].startswith(message)
    assert f'href="#{field}"' in refused.text
    if field != "settings":  # the page has no field for a setting that does not exist
        assert {name: form_in(refused)[name][0] for name in typed} == typed


def links_in(page):
    return re.findall(r'<a href="#([\w.]+)">', page.text.partition('role="alert"')[2])


def test_all_errors_stand_at_their_fields_and_the_summary_has_them_in_the_forms_order(quick):
    quick.add_contest()
    typed = {
        "slug": "cup",
        "timezone": "KST",
        "closes": "soon",
        "prizes": "0",
        "team_size": "0",
        "hidden": "true",
        "settings.think_s": "long",
        "settings.rounds": "0",
        "stages.0.advance": "half",
        "stages.0.options": "legs: 1",
        "stages.1.options": 'draw = "seed"',
    }
    refused = quick.organizer.press(NEW, **typed)
    assert refused.status_code == 400
    assert errors_in(refused).keys() == typed.keys()
    assert errors_in(refused)["slug"] == "There is already a contest with the slug 'cup'."
    assert links_in(refused) == list(errors_in(refused))
    assert {name: form_in(refused)[name][0] for name in typed} == typed


def test_what_an_edit_may_not_change_is_refused_together_with_the_wrong_values(quick):
    before = quick.add_contest(stages=STAGES).config
    refused = quick.organizer.press(EDIT, slug="other", prizes="0", **{"stages.1.advance": "x"})
    assert links_in(refused) == list(errors_in(refused)) == ["slug", "prizes", "stages.1.advance"]
    assert quick.contest().config == before


def test_options_that_do_not_go_together_mark_their_field(quick):
    options = {"stages.0.options": "output_only = true\nexamples = 0"}
    refused = quick.organizer.press("/desk/new?game=snake", **options)
    assert "at least one of 'examples'" in errors_in(refused)["stages.0.options"]


def test_a_house_bot_whose_name_an_uploaded_baseline_has_marks_the_baselines(quick):
    contest = quick.add_contest()
    name = contest.game.sparring_partner
    baselines.put(quick.db, contest, name, uploads.keep_source(quick.db, house_bot(contest.game, name)))
    refused = quick.organizer.press(EDIT, baselines=f"house:{name}")
    assert errors_in(refused) == {"baselines": f"There is a baseline called {name} already."}


def test_an_imported_file_has_all_its_mistakes_listed(quick):
    quick.add_contest()
    text = b'slug = "cup"\ngame = "duragonball"\nprizes = [0]\n"<b>" = 1'
    refused = quick.organizer.post("/desk/import", file=(io.BytesIO(text), "cup.toml"))
    assert refused.status_code == 400
    for words in ("these 3 mistakes", "already a contest", "prizes", "&lt;b&gt;"):
        assert words in refused.text


def despite(page):
    return re.search(r'name="despite" value="(\w+)"', page.text)[1]


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("closes", "2020-05-01T00:00", "The deadline, Fri 1 May 2020, 00:00 UTC, is already past."),
        ("stages.1.closes", "2020-05-01T00:00", "Stage 2: The deadline, Fri 1 May 2020"),
        ("stages.0.advance", "1", "Stage 1: With only 1 going on, stage 2 (Knockout) has no match to play."),
    ],
    ids=["deadline", "later deadline", "advance"],
)
def test_a_doubtful_contest_is_created_only_by_a_second_press(quick, field, value, words):
    asked = quick.organizer.press(NEW, title="Cup", **{field: value})
    assert words in text_of(asked)
    assert (links_in(asked), form_in(asked)[field], quick.contest()) == ([field], [value], None)
    assert quick.organizer.send(asked, despite=despite(asked)).status_code == 302
    assert words in quick.organizer.text("/contests/cup/desk")


def test_accepting_one_caution_does_not_accept_another(quick):
    asked = quick.organizer.press(NEW, title="Cup", closes="2020-05-01T00:00")
    again = quick.organizer.send(asked, despite=despite(asked), **{"stages.0.advance": "1"})
    assert (links_in(again), quick.contest()) == (["closes", "stages.0.advance"], None)


@pytest.mark.parametrize(
    ("game", "stages", "idle"),
    [
        ("duragonball", [("league", 2), ("league", "50%"), ("swiss", None)], ["3"]),
        ("duragonball", [("league", 1), ("league", 8), ("knockout", None)], ["2", "3"]),
        ("duragonball", [("league", "1%"), ("knockout", 1)], []),
        ("snake", [("marathon", 1), ("marathon", None)], []),
    ],
)
def test_a_stage_draws_a_caution_only_if_no_field_could_give_it_a_match(quick, game, stages, idle):
    quick.add_contest(game=game, stages=[{"format": name, "advance": advance} for name, advance in stages])
    assert re.findall(r"stage (\d) \(\w+\) has no match", quick.organizer.text("/contests/cup/desk")) == idle


def test_the_form_builds_its_brackets_only_once(quick, monkeypatch):
    quick.add_contest()
    first = quick.organizer.text(EDIT)
    monkeypatch.delattr(Bracket, "match_count")
    assert quick.organizer.text(EDIT) == first


def test_what_was_typed_is_quoted_as_it_is(quick):
    quick.add_contest()
    assert "or 'opens'" in errors_in(quick.organizer.press(EDIT, closes="or 'opens'"))["closes"]


def test_a_post_that_is_not_from_the_form_undoes_nothing(quick):
    before = quick.add_contest(access="confirmed", team_size=2, challenges=True).config
    answer = quick.organizer.post(EDIT, slug="cup", title="New")
    assert (answer.status_code, quick.contest().config) == (409, before)
    assert (form_in(answer)["title"], form_in(answer)["access"]) == (["New"], ["confirmed"])


def test_saving_keeps_a_key_that_the_form_would_not_offer(quick):
    before = quick.add_contest(accent="#123456", stages=[{"format": "league", "automatic": True}]).config
    assert quick.organizer.press(EDIT).status_code == 302
    assert quick.contest().config == before


def test_a_preview_lists_the_changed_keys_without_the_invite_code(quick):
    quick.add_contest()
    preview = text_of(quick.organizer.press(EDIT, closes="2027-04-13T09:00", invite_code="dragon"))
    assert "You are changing: Deadline from none to Tue 13 Apr 2027, 09:00 UTC Invite code Nothing" in preview


def organizers_page(server, new_page, **options):
    account = server.add_user("boss", is_organizer=True)
    page = new_page(**options)
    server.sign_in(page, account["email"], account["password"])
    page.goto(f"{server.url}/desk/new?game=duragonball")
    return page


def test_a_contest_is_made_and_corrected_without_scripts(server, new_page):
    page = organizers_page(server, new_page, java_script_enabled=False)
    page.get_by_label("Title").fill("Cup")
    page.get_by_label("Time zone").fill("Seoul")
    page.get_by_role("button", name="Create the contest").first.click()
    expect(page.get_by_label("Time zone")).to_have_accessible_description(
        re.compile("Did you mean 'Asia/Seoul'")
    )
    page.get_by_label("Time zone").fill("Asia/Seoul")
    page.get_by_role("group", name="Stage 3").get_by_label("Format").select_option("league")
    page.get_by_role("button", name="Create the contest").click()
    page.wait_for_url("**/contests/cup/desk")
    config = find(Database(server.data), "cup").config
    assert (config.title, config.timezone, len(config.stages)) == ("Cup", "Asia/Seoul", 3)


def test_scripts_fill_in_the_zone_and_a_formats_options_and_an_error_is_accessible(server, new_page):
    page = organizers_page(server, new_page, timezone_id="Europe/Berlin")
    expect(page.get_by_label("Time zone")).to_have_value("Europe/Berlin")
    page.get_by_text("Stages: League").click()
    stage = page.get_by_role("group", name="Stage 1")
    stage.get_by_label("Format").select_option("swiss")
    expect(stage.get_by_label("Options")).to_have_value("rounds = 7\nlegs = 1")
    stage.get_by_label("How many go on").fill("half")
    page.get_by_role("button", name="Create the contest").first.click()
    page.get_by_role("link", name="Go to that field").click()
    expect(stage.get_by_label("How many go on")).to_be_focused()
    assert flaws_of(page) == []


def test_the_summary_leads_to_each_field_and_one_press_accepts_a_caution(server, new_page):
    page = organizers_page(server, new_page, viewport={"width": 360, "height": 800})
    page.get_by_label("Slug").fill("My Cup")
    page.get_by_label("Time zone").fill("Seoul")
    page.locator("#closes").fill("2020-05-01T00:00")
    page.get_by_text("Stages: League").click()
    advance = page.get_by_role("group", name="Stage 1").get_by_label("How many go on")
    advance.fill("half")
    page.get_by_role("button", name="Create the contest").first.click()
    expect(page.get_by_role("alert").get_by_role("link")).to_have_count(3)
    page.get_by_role("alert").get_by_role("link").last.click()
    expect(advance).to_be_focused()
    assert flaws_of(page) == []
    advance.fill("1")
    page.get_by_label("Slug").fill("cup")
    page.get_by_label("Time zone").fill("Asia/Seoul")
    page.get_by_role("button", name="Create the contest").click()
    expect(page.get_by_role("alert").get_by_role("link")).to_have_count(2)
    assert flaws_of(page) == []
    page.get_by_role("button", name="Create it anyway").click()
    page.wait_for_url("**/contests/cup/desk")
    assert find(Database(server.data), "cup").config.stages[0].advance == 1


def test_a_contest_with_the_longest_title_can_be_rehearsed(quick):
    quick.add_contest(title="x" * 200)
    quick.organizer.do("/contests/cup/desk/rehearse")
    assert quick.contest(rehearsal_slug(quick.contest())).config.title.endswith("x (rehearsal)")
