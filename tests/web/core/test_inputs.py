"""Every request is read into a struct: a value is understood, or the request is refused and changes nothing."""

import io
import re
from pathlib import Path

import pytest

from tests.stand_ins import says
from tests.world import text_of

CHALLENGES = "/contests/cup/challenges"


@pytest.fixture
def ann(quick):
    quick.add_contest(publish="live", challenges=True)
    quick.enter(ann=says(1))
    quick.settle()
    return quick.person("ann")


def uploads_of(person):
    return person.api("/contests/cup/entry").json["submissions"]


@pytest.mark.parametrize(
    ("typed", "is_practice"),
    [("no", False), ("Off", False), ("0", False), ("", False), ("yes", True), ("True", True), ("1", True)],
)
def test_each_usual_way_to_say_yes_or_no_is_understood(ann, typed, is_practice):
    assert ann.upload(says(2), practice=typed).json["practice"] is is_practice


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"practice": "maybe"}, "The field 'practice' must be true or false, not 'maybe'."),
        ({"practise": "1"}, "There is no field 'practise'. Did you mean 'practice'?"),
        ({"practice": ["1", "0"]}, "more than once"),
        ({"practice": "1", "seed_of": "last"}, "The field 'seed_of' must be a whole number"),
        ({"practice": "1", "seed_of": str(2**63)}, "The field 'seed_of' must be a whole number <="),
        ({"against": "random"}, "Add practice=1"),
        ({"file": "bot.js"}, "must be a file"),
        ({"name": (io.BytesIO(b"Ann"), "name.txt")}, "The field 'name' must be text, not a file."),
    ],
)
def test_an_upload_that_is_not_understood_is_refused_and_not_stored(ann, fields, words):
    response = ann.upload(says(2), **fields)
    assert (response.status_code, len(uploads_of(ann))) == (400, 1)
    assert words in response.json["error"]


@pytest.mark.parametrize(
    "sent", [{"data": {"open": "true"}}, {"json": {"open": True}}, {"query_string": {"open": "1"}}]
)
def test_fields_come_as_a_form_as_json_or_in_the_query(ann, sent):
    assert ann.api(CHALLENGES, method="POST", **sent).json == {"takes_challenges": True}
    assert ann.entrant().takes_challenges


@pytest.mark.parametrize(
    ("sent", "words"),
    [
        ({}, "The field 'open' is missing."),
        ({"json": {"open": "perhaps"}}, "must be true or false"),
        ({"json": [True]}, "must be a JSON object"),
        ({"data": "{", "content_type": "application/json"}, "must be a JSON object"),
        ({"data": '{"open": false}', "content_type": "application/x-www-form-urlencoded"}, "no field"),
        ({"data": "open=0", "content_type": "text/plain"}, "Send a form, or JSON."),
    ],
)
def test_a_body_that_is_not_understood_changes_nothing(ann, sent, words):
    ann.api(CHALLENGES, method="POST", data={"open": "1"})
    response = ann.api(CHALLENGES, method="POST", **sent)
    assert response.status_code == 400 and words in response.json["error"]
    assert ann.entrant().takes_challenges


def test_a_source_can_be_sent_as_json(ann):
    sent = {"source": says(2), "language": "javascript", "practice": True, "against": "house:random"}
    assert ann.api("/contests/cup/submissions", method="POST", json=sent).json["practice"] is True
    refusal = ann.api("/contests/cup/submissions", method="POST", json=sent | {"language": "cobol"}).json
    assert "There is no language 'cobol'. Choose from: javascript" in refusal["error"]


def test_only_a_page_ignores_strange_keys_in_its_query(quick, ann):
    assert "ann" in ann.text("/contests/cup/leaderboard?utm_source=chat")
    assert "Did you mean 'board'?" in ann.api("/contests/cup/standings?bord=1-live").json["error"]
    assert "must be a whole number" in text_of(ann.get("/contests/cup/leaderboard?page=two"))


def test_the_desk_reads_a_no_as_a_no(quick, ann):
    desk = "/contests/cup/desk"
    quick.organizer.do(f"{desk}/roster", file=(io.BytesIO(b"ann@example.org"), "a.csv"))
    quick.organizer.do(f"{desk}/roster", file=(io.BytesIO(b"bob@example.org"), "b.csv"), remove_missing="no")
    assert "ann@example.org" in quick.organizer.text(f"{desk}/course")
    for limit in ("nan", "inf", "soon"):
        assert quick.organizer.post(f"{desk}/match-limit", match_s=limit).status_code == 400
    response = quick.organizer.press(f"{desk}/edit", titel="Spring")
    assert response.status_code == 400 and "Did you mean 'title'?" in text_of(response)


def test_the_description_of_the_api_has_the_types(quick):
    paths = quick.stranger.api("/openapi.json").json["paths"]
    content = paths["/api/v1/contests/{slug}/submissions"]["post"]["requestBody"]["content"]
    fields = content["multipart/form-data"]["schema"]["properties"]
    assert (fields["practice"]["type"], fields["seed_of"]["type"]) == ("boolean", "integer")
    assert "contentMediaType" in fields["file"]
    assert all(each["description"] for each in fields.values())


def test_no_view_reads_a_field_by_hand():
    by_hand = re.compile(
        r"request\.(form|args|values|files|json)(\[|\.get)|\" in request\.(form|args|values)"
    )
    sources = [path for path in Path(__file__).parents[3].glob("web/**/*.py") if path.name != "inputs.py"]
    assert len(sources) > 50 and by_hand.search('request.form.get("name")')
    assert [path.name for path in sources if by_hand.search(path.read_text())] == []
