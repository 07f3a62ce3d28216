import email
import email.policy
import re
import socket

import pytest
from aiosmtpd.controller import Controller

from judge.people import accounts
from judge.people.mail import Mailer
from judge.store import notices, users
from tests.world import PASSWORD, Visitor, always, text_of


def sign_up(world, **changes):
    visitor = Visitor(world)
    fields = {"name": "Zoë 李", "email": "zoe@example.org", "password": PASSWORD} | changes
    return visitor, visitor.post("/signup", **fields)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"email": "zoe"}, "not an e-mail address"),
        ({"email": "zoe@gmail"}, "not an e-mail address"),
        ({"email": "zoe@example..org"}, "not an e-mail address"),
        ({"email": "zoe@example.org\nBcc: x@example.org"}, "not an e-mail address"),
        ({"email": "PERSON0@example.org"}, "already an account"),
        ({"password": "short"}, "8 to 1,000 characters"),
        ({"name": "\u200b\u3164 "}, "name is empty"),
        ({"name": "x" * 101}, "limit is 100"),
    ],
)
def test_a_bad_sign_up_says_why_and_keeps_what_was_typed(world, changes, words):
    response = sign_up(world, **changes)[1]
    assert (response.status_code, words in text_of(response)) == (400, True)
    assert 'value="Zoë 李"' in response.text or 'value="zoe@example.org"' in response.text


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/contests/cup", "/contests/cup"),
        ("//example.org", "/"),
        ("/\\example.org", "/"),
        ("https://example.org", "/"),
    ],
)
def test_signing_in_leads_on_only_within_the_site(world, wanted, reached):
    sign_up(world)
    assert (
        Visitor(world).post(f"/signin?next={wanted}", email="ZOE@example.org ", password=PASSWORD).location
        == reached
    )


def test_guessing_is_stopped_but_a_classroom_is_not(world):
    guesses = [
        world.stranger.post("/signin", email="zoe@example.org", password="guess").status_code
        for _ in range(12)
    ]
    assert guesses == [400] * 10 + [429] * 2
    for number in range(25):
        pupil, response = sign_up(world, email=f"pupil{number}@example.org")
        assert response.status_code == 302
        assert pupil.post("/signin", email=f"pupil{number}@example.org", password="a slip").status_code == 400


def test_a_new_password_signs_out_other_browsers(world):
    phone, laptop = sign_up(world)[0], Visitor(world)
    laptop.do("/signin", email="zoe@example.org", password=PASSWORD)
    assert laptop.post("/account/password", current="wrong", password="a new password").status_code == 400
    laptop.do("/account/password", current=PASSWORD, password="a new password")
    assert [each.get("/account").status_code for each in (laptop, phone)] == [200, 302]


def test_a_new_token_replaces_the_old(world):
    world.add_contest()
    author = world.person("author")
    token = re.search(r'id="token">([^<]+)', author.get(author.do("/account/token").location).text)[1]
    assert author.upload(always("attack")).status_code == 401
    author.token = token
    assert author.upload(always("attack")).status_code == 201


def new_token(person, name):
    return re.search(r'id="token">([^<]+)', person.get(person.do("/account/token", name=name).location).text)[
        1
    ]


def works(world, token):
    return accounts.by_token(world.db, token) is not None


def test_tokens_are_shown_once_listed_and_revoked(quick):
    ann = quick.person("ann")
    laptop, script = new_token(ann, "Laptop"), new_token(ann, "Script")
    page = ann.get("/account").text
    assert "judge_" not in page and works(quick, script)
    revoke = re.search(r'Script</bdi>.*?action="([^"]+)"', page, re.S)[1]
    quick.person("bob").do(revoke)
    assert works(quick, script)
    ann.do(revoke)
    assert [works(quick, each) for each in (ann.token, laptop, script)] == [True, True, False]


@pytest.mark.parametrize("way", ["own change", "by mail", "by the organizer", "signed out by the organizer"])
def test_a_new_password_ends_every_session_and_token(world, inbox, way):
    ann, phone = world.person("ann"), Visitor(world)
    ann.get("/")
    phone.do("/signin", email=ann.user.email, password=PASSWORD)
    if way == "own change":
        ann.do("/account/password", current=PASSWORD, password="a new password")
    elif way == "by mail":
        ann.do("/forgot", email=ann.user.email)
        ann.do(inbox.link(), password="a new password")
    else:
        world.organizer.do(f"/desk/accounts/{ann.user.id}/{'signout' if 'signed' in way else 'password'}")
    assert (works(world, ann.token), phone.get("/account").status_code) == (False, 302)


def test_a_session_ends_with_signing_out_or_from_another(world):
    ann, thief, phone = world.person("ann"), Visitor(world), Visitor(world)
    phone.client.environ_base["HTTP_USER_AGENT"] = "Mozilla/5.0 (iPhone) Safari/604.1"
    ann.get("/")  # which gives her a password
    phone.do("/signin", email=ann.user.email, password=PASSWORD)
    ann.do(re.search(r'Safari on iPhone.*?action="([^"]+)"', ann.get("/account").text, re.S)[1])
    thief.client.set_cookie("judge", ann.client.get_cookie("judge").value)
    assert [each.get("/account").status_code for each in (phone, thief)] == [302, 200]
    ann.do("/signout")
    assert thief.get("/account").status_code == 302


def test_an_address_can_be_changed(world):
    zoe = sign_up(world)[0]
    for fields, words in (
        ({"email": "new@example.org", "current": "wrong"}, "password is wrong"),
        ({"email": world.organizer.user.email, "current": PASSWORD}, "already an account"),
    ):
        assert words in text_of(zoe.post("/account/email", **fields))
    zoe.do("/account/email", email="New@example.org", current=PASSWORD)
    assert Visitor(world).post("/signin", email="new@example.org", password=PASSWORD).status_code == 302


@pytest.mark.parametrize("action", ["demote", "password", "email", "signout", "erase"])
def test_nobody_turns_on_the_organizer_who_promoted_them(quick, action):
    owner, deputy, third = quick.organizer, quick.person("deputy"), quick.person("third")
    owner.do(f"/desk/accounts/{deputy.user.id}/promote")
    deputy.do(f"/desk/accounts/{third.user.id}/promote")
    third.do(f"/desk/accounts/{quick.person('fourth').user.id}/promote")

    def act(actor, target):
        fields = {"email": target.user.email} if action in ("email", "erase") else {}
        path = "/desk/erase" if action == "erase" else f"/desk/accounts/{target.user.id}/{action}"
        return actor.post(path, **fields).status_code

    for actor, target in ((deputy, owner), (third, deputy), (third, owner)):
        assert act(actor, target) == 403
    assert act(deputy, third) in (200, 302)


class Inbox:
    def __init__(self, world):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        self.world, self.letters = world, []
        self.controller = Controller(self, hostname="127.0.0.1", port=port)
        self.mailer = Mailer.from_url(f"smtp://127.0.0.1:{port}", "The Cup <cup@example.org>")

    async def handle_DATA(self, server, session, envelope):
        self.letters.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def fetch(self):
        self.letters.clear()
        self.mailer.send_due(self.world.db)
        return self.letters

    def link(self):
        (letter,) = self.fetch()
        return re.search(r"https://cup\.example\.org(/\S+)", letter.get_content())[1]


@pytest.fixture
def inbox(world):
    world.restart(has_mail=True, url="https://cup.example.org")
    world.app.config["SESSION_COOKIE_SECURE"] = False
    inbox = Inbox(world)
    inbox.controller.start()
    yield inbox
    inbox.controller.stop()


def test_an_address_is_confirmed_by_mail(world, inbox):
    visitor = sign_up(world)[0]
    assert "Not confirmed" in visitor.text("/account")
    assert Visitor(world).get(inbox.link()).status_code == 302
    assert users.by_email(world.db, "zoe@example.org").is_confirmed


def test_a_reset_link_works_once_and_not_for_long(world, inbox):
    world.stranger.do("/forgot", email="nobody@example.org")
    assert inbox.fetch() == []
    world.stranger.do("/forgot", email=world.organizer.user.email)
    link = inbox.link()
    world.now += 3 * 3600
    assert world.stranger.get(link).status_code == 410
    world.now -= 2 * 3600
    world.stranger.do(link, password="a new password")
    assert world.stranger.get("/desk").status_code == 200
    assert Visitor(world).post(link, password="another password").status_code == 410


def test_finalists_are_mailed_once_without_their_ranks(world, inbox):
    world.add_contest(title="봄 대회", stages=[{"format": "league", "advance": 2}, {"format": "knockout"}])
    world.enter(c=always("charge"), b=always("block"), a=always("attack"))
    world.close()
    world.organizer.do("/contests/cup/desk/tell")
    letters = inbox.fetch()
    assert [letter["To"] for letter in letters] == [world.person(name).user.email for name in "ba"]
    assert letters[0]["Subject"] == "봄 대회: you are through"
    assert not re.search(r"\d", letters[0].get_content())
    world.person("a").do("/contests/cup/withdraw")
    world.organizer.do("/contests/cup/desk/tell")
    assert {letter["To"]: letter["Subject"] for letter in inbox.fetch()} == {
        world.person("c").user.email: "봄 대회: you are through",
        world.person("a").user.email: "봄 대회: a correction",
    }


def test_a_letter_waits_while_the_mail_server_is_down(world):
    inbox = Inbox(world)
    notices.post_letter(world.db, "zoe@example.org", "Hello", "Hello")
    assert inbox.fetch() == []
    assert "was not delivered" in world.organizer.text("/desk")
    inbox.controller.start()
    world.now += 60
    assert len(inbox.fetch()) == 1
    inbox.controller.stop()
    assert notices.outbox(world.db) == []


def test_without_mail_the_organizer_resets_a_password(world):
    user = world.person("forgetful").user
    assert "Ask the organizer" in world.stranger.text("/forgot")
    password = re.search(
        r'id="password">([^<]+)', world.organizer.do(f"/desk/accounts/{user.id}/password").text
    )[1]
    assert Visitor(world).post("/signin", email=user.email, password=password).status_code == 302


def test_an_hourly_limit_says_how_long_to_wait(world):
    world.restart(has_mail=True, url="http://localhost")
    answers = [world.stranger.post("/forgot", email="ann@example.org") for _ in range(6)]
    assert (answers[-1].status_code, "wait 60 minutes" in answers[-1].text) == (429, True)
