"""A form that is sent twice acts once, and gets the same answer."""

import base64
import json
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import web
from judge.store import users
from tests.world import PASSWORD, always, form_in


def test_a_sign_up_whose_answer_was_lost_signs_in_when_it_is_sent_again(world):
    browser = world.stranger
    page = browser.get("/signup")
    cookie, typed = (
        browser.client.get_cookie("judge").value,
        {"name": "Ann", "email": "a@example.org", "password": PASSWORD},
    )
    first = browser.send(page, **typed)
    for is_lost in (False, True):
        if is_lost:
            browser.client.set_cookie("judge", cookie)
        again = browser.send(page, **typed)
        assert (again.status_code, again.location) == (302, first.location)
        assert "Ann" in browser.text("/account")


def test_a_repeat_does_not_undo_signing_out(world):
    ann = world.person("ann")
    page = ann.get("/account")
    typed = {"current": PASSWORD, "password": "another long one"}
    assert [ann.send(page, "/account/password", **typed).status_code for _ in range(2)] == [302, 302]
    assert "wrong" not in ann.text("/account")
    ann.do("/signout")
    ann.send(page, "/account/password", **typed)
    assert ann.get("/account").status_code == 302


def test_taps_at_the_same_instant_make_one_submission_but_another_text_is_another(world):
    world.add_contest(submissions_per_day=5)
    ann = world.person("ann")
    page = ann.get("/contests/cup/submit")

    def tap(_):
        client = world.app.test_client()
        client.set_cookie("judge", ann.client.get_cookie("judge").value)
        return client.post("/contests/cup/submit", data=form_in(page)).location

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(tap, range(4))) == {"/submissions/1"}
    assert ann.send(page, source=always("block")).location == "/submissions/2"
    assert ann.press("/contests/cup/submit", source=always("block")).location == "/submissions/3"


def test_a_refusal_is_not_remembered(world):
    world.add_contest(opens="2027-04-14T00:00:00", slug="cup")
    world.settle("2027-04-14 10:00")
    ann = world.person("ann")
    page = ann.get("/contests/cup/submit")
    world.set_time("2027-04-13 10:00")
    assert ann.send(page).status_code == 403
    world.set_time("2027-04-14 10:00")
    assert ann.send(page).status_code == 302


def test_the_api_takes_a_key_for_each_token(world):
    world.add_contest()

    form = {"source": always("block"), "language": "javascript"}
    sent = [("ann", "1"), ("ann", "1"), ("bob", "1"), ("ann", "2")]
    assert [keyed_upload(world, *each, data=form).json["id"] for each in sent] == [1, 1, 2, 3]


def test_every_form_carries_a_key():
    without = [
        path.name
        for path in Path(web.__file__).with_name("templates").rglob("*.html")
        for form in re.findall(r'<form[^>]*method="post".*?</form>', path.read_text(), re.S)
        if not re.search(r"\b(csrf|changing)\(\)", form)
    ]
    assert without == ["play.html"]  # a move names its step


def keyed_upload(world, name, key, **body):
    headers = {"Authorization": f"Bearer {world.person(name).token}", "Idempotency-Key": key}
    return world.app.test_client().post("/api/v1/contests/cup/submissions", headers=headers, **body)


def count(world, rows="submissions"):
    return world.db.value(f"SELECT count() FROM {rows}")


def test_a_key_outlasts_a_killed_server(server):
    server.add_contest('slug = "cup"\ngame = "duragonball"')
    token = server.add_user("ann")["token"]

    def upload(action):
        body = json.dumps({"source": always(action), "language": "javascript"}).encode()
        headers = {"Idempotency-Key": "1", "Content-Type": "application/json"}
        status, answer = server.request("/api/v1/contests/cup/submissions", token, body, **headers)
        return status, answer["id"]

    assert upload("block") == (201, 1)
    server.stop(signal.SIGKILL)
    server.start()
    assert [upload("block"), upload("attack")] == [(201, 1), (201, 2)]


class PowerCut(BaseException):
    pass


def cut_the_power(*_):
    raise PowerCut


@pytest.mark.parametrize(
    "step", ["judge.contests.uploads.entries.submit", "judge.store.users.set_request_answer"]
)
def test_an_upload_that_is_interrupted_at_any_step_is_stored_once(world, monkeypatch, step):
    world.add_contest()
    form = {"source": always("block"), "language": "javascript"}
    with monkeypatch.context() as patch, pytest.raises(PowerCut):
        patch.setattr(step, cut_the_power)
        keyed_upload(world, "ann", "1", data=form)
    world.restart()
    assert (keyed_upload(world, "ann", "1", data=form).json["id"], count(world)) == (1, 1)


def test_any_other_change_that_is_interrupted_is_not_made_twice(world, monkeypatch):
    world.add_contest()
    preview = world.organizer.press("/contests/cup/desk", "/contests/cup/desk/announcements", text="Pizza")
    with monkeypatch.context() as patch, pytest.raises(PowerCut):
        patch.setattr("judge.store.users.set_request_answer", cut_the_power)
        world.organizer.send(preview)
    world.restart()
    again = world.organizer.send(preview)
    assert (again.status_code, "was interrupted" in again.text) == (409, True)
    assert world.stranger.text("/contests/cup").count("Pizza") == 1


def test_a_stored_answer_keeps_no_secret_and_goes_only_to_its_sender(world):
    ann = world.person("ann")
    page = ann.get("/account")
    tokens = []
    for _ in range(2):
        ann.send(page, "/account/token", name="Laptop")
        tokens.append(re.search(r'id="token">([^<]+)', ann.get("/account").text)[1])
        world.restart()
    assert tokens[0] == tokens[1]
    rows = world.db.rows("SELECT user_id, digest, answer FROM repeats").fetchall()
    assert [row[0] for row in rows] == [ann.user.id]
    assert not any(tokens[0].encode() in each for each in (rows[0][2], base64.urlsafe_b64decode(rows[0][2])))
    world.organizer.do(f"/desk/accounts/{ann.user.id}/signout")
    assert ann.send(page, "/account/token", name="Laptop").location.startswith("/signin")


def test_keys_are_forgotten_after_a_day_and_one_person_cannot_push_out_another_s(quick, monkeypatch):
    monkeypatch.setattr(users, "REQUESTS_KEPT_PER_PERSON", 2)
    quick.add_contest()
    form = {"source": always("block"), "language": "javascript"}
    sent = [("ann", "1"), ("bob", "1"), ("bob", "2"), ("bob", "3"), ("ann", "1")]
    assert [keyed_upload(quick, *each, data=form).json["id"] for each in sent] == [1, 2, 3, 4, 1]
    assert count(quick, "repeats") == 3
    quick.now += users.REQUEST_KEPT_S
    assert (keyed_upload(quick, "ann", "1", data=form).json["id"], count(quick, "repeats")) == (5, 1)
