"""A form that is sent twice acts once, and gets the same answer."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import web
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

    def upload(name, key):
        headers = {"Authorization": f"Bearer {world.person(name).token}", "Idempotency-Key": key}
        form = {"source": always("block"), "language": "javascript"}
        return (
            world.app.test_client()
            .post("/api/v1/contests/cup/submissions", data=form, headers=headers)
            .json["id"]
        )

    assert [upload(*each) for each in (("ann", "1"), ("ann", "1"), ("bob", "1"), ("ann", "2"))] == [
        1,
        1,
        2,
        3,
    ]


def test_every_form_carries_a_key():
    without = [
        path.name
        for path in Path(web.__file__).with_name("templates").rglob("*.html")
        for form in re.findall(r'<form[^>]*method="post".*?</form>', path.read_text(), re.S)
        if not re.search(r"\b(csrf|changing)\(\)", form)
    ]
    assert without == ["play.html"]  # a move names its step
