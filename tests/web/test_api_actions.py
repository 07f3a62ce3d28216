"""The organizer's actions in the API, and that the desk, the commands and the API have the same ones."""

import pytest

from botjudge.cli.server.contests import contest as contest_commands
from judge.contests.actions import ACTIONS
from judge.store.audit import AuditLog
from tests.judge.contests.test_rulings import DESK, KNOCKOUT, LEAGUE
from tests.stand_ins import says
from tests.world import text_of

ANN = "person1@example.org"
RULING = {"email": ANN, "reason": "Because."}


@pytest.fixture
def cup(quick):
    quick.add_contest(stages=[LEAGUE | {"advance": 2}, KNOCKOUT], publish="live", closes="2027-04-20")
    quick.enter(ann=says(30), bob=says(20), cy=says(10))
    quick.settle()
    return quick


def post(person, verb, /, **fields):
    return person.api(f"/contests/cup/actions/{verb}", method="POST", json=fields)


def everything(world):
    return list(world.db.connection.iterdump())


def act(world, verb, /, **fields):
    """Previews an action and confirms it. Returns the latest entry of the audit log."""
    world.now += 1
    before = everything(world)
    preview = post(world.organizer, verb, **fields).json
    assert preview.get("state") == "preview", preview
    assert preview["effects"], "so the desk would show no preview"
    assert everything(world) == before
    done = post(world.organizer, verb, **fields, token=preview["token"]).json
    assert (done["state"], done["effects"]) == ("done", preview["effects"])
    (entry,) = AuditLog(world.db, "cup")[0:1]
    assert (entry.actor, entry.text) == (world.organizer.user.email, preview["log"][-1])
    return entry.text


def test_every_action_is_previewed_then_made_and_logged_under_the_tokens_owner(cup):
    helper = cup.person("helper").user.email
    waiting = cup.person("ann").submit(says(31))
    steps = [
        ("reject-upload", {"submission": waiting}, "Rejected submission"),
        ("announce", {"text": "Hello"}, "Announced: Hello"),
        ("add-assistant", {"email": helper}, "an assistant"),
        ("remove-assistant", {"email": helper}, "Removed"),
        ("rename", {"email": ANN, "name": "Polite"}, "Renamed ann to Polite"),
        ("extend", {"email": ANN, "until": "2027-04-25"}, "Extended"),
        ("end-extension", {"entrant": cup.person("ann").entrant().id}, "Ended the extension"),
        ("mark", RULING | {"mark": "8.5"}, "to 8.5. Because."),
        ("unmark", {"email": ANN}, "Took back the mark"),
        ("withdraw", {"email": ANN}, "Withdrew"),
        ("reinstate", {"email": ANN}, "Readmitted"),
        ("freeze", {}, "Froze"),
        ("unfreeze", {}, "Lifted"),
        ("declare", {"amount": 2}, "legs from 1 to 2"),
        ("rejudge", {}, "Started a rejudge"),
        ("discard-rejudge", {}, "Discarded"),
        ("limit-matches", {"match_s": 5}, "Started a rejudge, with match_s"),
        ("apply-rejudge", {}, "Applied"),
        ("retry", {}, "Cleared"),
        ("close", {}, "Deadline"),
        ("disqualify", RULING, "Disqualified Polite. Because."),
        ("tell-finalists", {}, "Told 2"),
        ("advance", {}, "Started the stage"),
    ]
    for verb, fields, words in steps:
        assert words in act(cup, verb, **fields)
        cup.now += 100
        cup.settle()
    cup.now -= 200
    assert "the start of a stage" in act(cup, "take-back-future")
    cup.now += 200
    cup.settle()
    act(cup, "advance", stage=2)
    cup.settle()
    assert "League" in act(cup, "reveal", stage=1)
    assert "Knockout" in act(cup, "reveal")
    assert cup.names() == ["bob", "cy"]
    assert {verb for verb, _, _ in steps} | {"take-back-future", "reveal"} == {each.verb for each in ACTIONS}


def test_the_desk_shows_the_same_preview(cup):
    cup.close()
    page = text_of(
        cup.organizer.post(f"{DESK}/entrants/{cup.person('ann').entrant().id}/disqualify", reason="Because.")
    )
    preview = post(cup.organizer, "disqualify", **RULING).json
    words = [
        " ".join([each["text"], *(f"{item['name']} {item['remark']}".strip() for item in each["items"])])
        for each in preview["effects"]
    ]
    assert len(words) == 5
    assert preview["log"] == ["Disqualified ann. Because."]
    assert f"If you confirm: {' '.join(words)} The audit log will say: {preview['log'][0]} Confirm" in page


def test_the_desk_previews_a_freeze(cup):
    preview = cup.organizer.press(f"{DESK}/event", f"{DESK}/wall/freeze")
    assert "Entrants and the public see no newer standings" in text_of(preview)
    assert not cup.contest().freeze


def test_going_on_too_early_says_what_to_do(cup):
    def refusal():
        return post(cup.organizer, "advance").json["error"]

    assert "Close entries first." in refusal()
    act(cup, "extend", email=ANN, until="2027-04-25")
    act(cup, "close")
    assert "it waits for an extension" in refusal()
    act(cup, "end-extension", email=ANN)
    assert "the deciding matches are still being played. Wait" in refusal()
    cup.now += 1
    cup.settle()
    act(cup, "advance")
    assert "last stage" in refusal()
    assert "only 2 stages" in post(cup.organizer, "advance", stage=3).json["error"]


def test_a_mistyped_verb_is_named_with_the_nearest(cup):
    refusal = post(cup.organizer, "frezee")
    assert refusal.status_code == 404
    assert "There is no action 'frezee'. Did you mean 'freeze'?" in refusal.json["error"]
    assert cup.organizer.api("/contests/cup/actions/freeze").status_code == 405


def test_only_an_organizer_hears_plainly_that_a_contest_is_missing(cup):
    cup.add_contest(slug="secret", hidden=True, access="roster")
    refusal = cup.organizer.api("/contests/cap/actions/close", method="POST")
    assert (refusal.status_code, refusal.json["error"]) == (404, "There is no such contest.")
    assert cup.organizer.api("/contests/cap/show").json == refusal.json
    for person in (cup.stranger, cup.person("ann")):
        assert "and may enter it" in person.api("/contests/cap").json["error"]
        for method, path in [
            ("GET", ""),
            ("GET", "/show"),
            ("POST", "/actions/extend"),
            ("POST", "/actions/x"),
        ]:
            hidden = person.api(f"/contests/secret{path}", method=method)
            missing = person.api(f"/contests/cap{path}", method=method)
            assert (hidden.status_code, hidden.json) == (missing.status_code, missing.json)


def test_a_stale_token_gets_the_new_preview(cup):
    cup.close()
    first = post(cup.organizer, "advance").json
    cup.person("bob").do("/contests/cup/withdraw")
    stale = post(cup.organizer, "advance", token=first["token"])
    assert (stale.status_code, stale.json["state"], cup.contest().stage.number) == (409, "stale", 0)
    assert [item["name"] for item in stale.json["effects"][0]["items"]] == ["ann", "cy"]
    assert post(cup.organizer, "advance", token=stale.json["token"]).json["state"] == "done"


def test_a_token_confirms_only_what_was_previewed_and_only_once(cup):
    token = post(cup.organizer, "announce", text="Hello").json["token"]
    assert post(cup.organizer, "announce", text="Goodbye", token=token).status_code == 409
    assert post(cup.organizer, "freeze", token=token).status_code == 409
    assert post(cup.organizer, "freeze", token="made up").status_code == 409
    assert post(cup.organizer, "announce", text="Hello", token=token).json["state"] == "done"
    cup.now += 3600
    assert post(cup.organizer, "announce", text="Hello", token=token).status_code == 409


def test_assistants_and_entrants_get_what_the_desk_gives_them(cup):
    helper = cup.person("helper")
    act(cup, "add-assistant", email=helper.user.email)
    for kind in ACTIONS:
        assert post(cup.stranger, kind.verb).status_code == 401
        assert post(cup.person("ann"), kind.verb).status_code == 403
        is_allowed = kind.verb in ("extend", "end-extension", "mark", "unmark")
        assert (post(helper, kind.verb).status_code == 403) != is_allowed
    fields = {"email": ANN, "until": "2027-04-25"}
    token = post(helper, "extend", **fields).json["token"]
    assert post(helper, "extend", **fields, token=token).json["state"] == "done"
    assert AuditLog(cup.db)[0:1][0].actor == helper.user.email


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"email": ANN}, "The field 'reason' is missing."),
        ({"reason": "Because."}, "Name the bot"),
        (RULING | {"entrant": 1}, "Name the bot"),
        ({"entrant": 99, "reason": "Because."}, "no bot with the id 99"),
        (RULING | {"yes": True}, "There is no field 'yes'"),
    ],
)
def test_a_wrong_request_is_refused(cup, fields, words):
    refusal = post(cup.organizer, "disqualify", **fields)
    assert refusal.status_code == 400
    assert words in refusal.json["error"]


def test_a_bot_of_another_contest_is_not_found(cup):
    cup.add_contest(slug="other")
    cup.enter("other", dee=says(1))
    assert post(cup.organizer, "withdraw", entrant=cup.person("dee").entrant("other").id).status_code == 400
    assert post(cup.organizer, "withdraw", email=cup.person("dee").user.email).status_code == 400


def test_each_action_has_a_button_a_command_and_a_described_route(quick):
    paths = quick.stranger.api("/openapi.json").json["paths"]
    for kind in ACTIONS:
        assert f"actions.{kind.verb}" in quick.app.view_functions
        assert kind.verb in contest_commands.commands
        operation = paths[f"/api/v1/contests/{{slug}}/actions/{kind.verb}"]["post"]
        fields = operation["requestBody"]["content"]["application/json"]["schema"]["properties"]
        assert fields.keys() == {*kind.__struct_fields__, "token"}
        assert all(each["description"] and each["type"] for each in fields.values())
        assert "409" in operation["responses"]
