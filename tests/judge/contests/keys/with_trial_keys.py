"""Finds the keys of trial_keys.py everywhere. test_declared_once.py runs these in a process that has them."""

from datetime import UTC, datetime

import jsonschema
import openapi_spec_validator
import pytest

from judge.contests.config import Grading, Step, Venue
from judge.contests.contest_file import read_config, read_toml, to_toml
from judge.contests.setup import key_reference
from judge.errors import InputError
from judge.store.audit import AuditLog
from tests.stand_ins import GAME, says
from tests.web.test_api import strict
from tests.world import form_in, text_of

EDIT = "/contests/cup/desk/edit"
HEAD = f'slug = "cup"\ngame = "{GAME.name}"\n'
FILE = f"""{HEAD}
locale = "ko"
mirrors = ["a.example.org", "b.example.org"]
days = [2, 3]
greeting = ""
token = "007"
weights = {{ "week 1" = 2 }}
venue = {{ room = "12" }}

[grading]
passing = 60
due = 2027-05-01
steps = [{{ beats = "random", points = 2.5, counts = false }}]

[[stages]]
format = "league"
streamed = true
"""
TYPED = {
    "locale": "ko",
    "mirrors": "a.example.org\r\n\r\n b.example.org",
    "days": ["2", "3"],
    "greeting": "",
    "token": "007",
    "weights": '"week 1" = 2',
    "venue.room": "12",
    "grading.passing": "60",
    "grading.due": "2027-05-02T00:00",
    "grading.steps.0.beats": "random",
    "grading.steps.0.points": "2.5",
    "grading.steps.0.counts": [],
    "stages.0.streamed": "true",
}


@pytest.fixture
def cup(quick):
    quick.add_contest(stages=[{"format": "league"}])
    return quick


def test_the_file(stand_in_game):
    config = read_toml(FILE)
    assert (config.locale, config.mirrors, config.days) == ("ko", ("a.example.org", "b.example.org"), (2, 3))
    assert (config.greeting, config.weights, config.venue) == ("", {"week 1": 2}, Venue(room="12"))
    steps = (Step(beats="random", points=2.5, counts=False),)
    assert config.grading == Grading(passing=60, due=datetime(2027, 5, 2, tzinfo=UTC), steps=steps)
    assert config.stages[0].streamed
    assert read_toml(to_toml(config)) == config


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('locale = "kr"', "The key 'locale' is not valid. There is no choice 'kr'. Choose from: en, ko."),
        ('mirrors = "example.org"', "The key 'mirrors' must be a list"),
        (f"mirrors = {['a'] * 101}", "The key 'mirrors' has too many entries: the limit is 100."),
        (f"greeting = '{'a' * 201}'", "The key 'greeting' is too long: the limit is 200 characters."),
        ("weights = { a = 'b' }", "The key 'weights' has an entry that must be a whole number"),
        ("grading = 1", "The key 'grading' must be a table"),
        ("[grading]\npassing = 101", "The key 'grading.passing' must be a whole number <= 100"),
        ("[grading]\npasing = 1", "Did you mean 'passing'?"),
        ("[[grading.steps]]\npoints = 1", "Step 1: The key 'beats' is missing."),
    ],
    ids=lambda text: text[:30],
)
def test_the_files_errors(stand_in_game, text, words):
    with pytest.raises(InputError) as caught:
        read_toml(HEAD + text)
    assert words in str(caught.value)


def test_the_form_shows_them(cup):
    page = cup.organizer.get(EDIT)
    for words in (
        "Language English Korean Of the pages.",
        "The hall Days 1 2 3",
        "Grading Pass mark In per cent.",
    ):
        assert words in text_of(page)
    fields = form_in(page)
    shown = [
        fields[name] for name in ("locale", "days", "greeting", "grading.passing", "grading.steps.0.counts")
    ]
    assert shown == [["en"], ["1"], ["Hello"], ["50"], ["true"]]


def test_the_form_saves_them_and_then_moves_nothing(cup):
    before = cup.contest().config
    for typed, config in (({}, before), (TYPED, read_toml(FILE)), ({}, read_toml(FILE))):
        response = cup.organizer.press(EDIT, **typed)
        assert response.status_code == 302, text_of(response)
        assert cup.contest().config == config
    cup.organizer.press(EDIT, **{"venue.room": "", "venue.kind": "", "grading.steps.0.beats": "", "days": []})
    config = cup.contest().config
    assert (config.venue, config.grading.steps, config.days) == (None, (), ())


def test_a_new_contest_takes_them(quick):
    page = quick.organizer.get(f"/desk/new?game={GAME.name}&kind=hackathon")
    assert quick.organizer.send(page, title="cup", **TYPED).status_code == 302
    assert quick.contest().config.grading == read_toml(FILE).grading


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("grading.passing", "101", "“Pass mark” must be a whole number &lt;= 100"),
        ("grading.scale", "letters", "“Scale” cannot be changed."),
        ("grading.steps.0.points", "many", "Step 1: “Points” must be a number"),
        ("weights", "a: 1", "“Weights” must have one entry to a line"),
        ("days", "4", "“Days” is not valid."),
    ],
)
def test_the_form_shows_an_error_at_its_field(cup, field, value, message):
    refused = cup.organizer.press(EDIT, **TYPED | {field: value})
    assert refused.status_code == 400
    assert f'id="{field}-error">{message}' in refused.text
    assert (form_in(refused)[field], form_in(refused)["mirrors"]) == ([value], [TYPED["mirrors"]])


def test_the_preview_and_the_audit_log(cup):
    cup.enter(ann=says(1))
    preview = cup.organizer.press(EDIT, closes="2027-04-13T09:00", **TYPED)
    cup.organizer.confirm(preview)
    for text in (text_of(preview), AuditLog(cup.db, "cup")[0:1][0].text):
        for words in (
            "Language from “English” to “Korean”",
            "Mirror sites from none to a.example.org, b.example.org",
            "Grading, Pass mark from 50 to 60",
            "Grading, Step 1, Points from none to 2.5",
            "Stage 1, Streamed from off to on",
            "Token",
        ):
            assert words in text
        assert "007" not in text


def test_the_api_and_its_description(cup):
    cup.organizer.press(EDIT, **TYPED)
    public = cup.stranger.api("/contests/cup").json
    assert (public["locale"], public["grading"], public["stages"][0]["streamed"]) == (
        "ko",
        {"passing": 60},
        True,
    )
    assert not public.keys() & {"mirrors", "token", "venue"}
    everything = cup.organizer.api("/contests/cup/desk/keys").json
    assert read_config(everything) == read_toml(FILE)

    description = cup.stranger.api("/openapi.json").json
    openapi_spec_validator.validate(description)
    for path, answer in (("", public), ("/desk/keys", everything)):
        content = description["paths"]["/api/v1/contests/{slug}" + path]["get"]["responses"]["2XX"]["content"]
        schema = content["application/json"]["schema"] | {"components": description["components"]}
        jsonschema.validate(answer, strict(schema))
    described = description["components"]["schemas"]["ContestInFull"]["properties"]
    assert described["locale"] == {
        "title": "Language",
        "description": "Language. Of the pages.",
        "enum": ["en", "ko"],
    }
    assert "mirrors" not in described


def test_the_reference_page():
    page = key_reference.page()
    for line in (
        '| `locale` | Language | `"en"` (English) or `"ko"` (Korean) | `"en"` | Yes | Of the pages. |',
        "| `mirrors` | Mirror sites | a list of up to 100, each text of up to 200 characters |  | No |",
        "## Grading: `[grading]`",
        "| `passing` | Pass mark | a whole number from 0 up to 100 | `50` | Yes | In per cent. |",
        "## Steps: `[[grading.steps]]`",
        "| `streamed` | Streamed |",
    ):
        assert line in page
