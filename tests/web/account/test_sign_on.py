"""Sign-on in a browser, against a real OpenID Connect provider."""

import json
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect

from judge.people import accounts
from judge.store import Database, users
from tests.server import Server
from tests.support import judge
from tests.web.account.test_second_factor import code_at
from tests.web.test_every_page import flaws_of
from tests.world import PASSWORD

ANN = {"sub": "1", "email": "Ann@example.org", "email_verified": True, "name": "Ann <b>Lee</b>"}


class Campus:
    """A site and its provider."""

    def __init__(self, folder, new_page, stack):
        self._folder, self._new_page, self._stack = folder, new_page, stack
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]

    def serve(self, *options, secret="a secret"):
        given = ["--oidc-url", f"http://localhost:{self.port}", "--oidc-id", "judge", "--oidc-secret", secret]
        self.server = self._stack.enter_context(
            Server(self._folder / "data", *given, "--oidc-name", "Campus", *options)
        )
        self.db = Database(self.server.data)
        return self.server

    def start_provider(self):
        script, modules = Path(__file__).with_name("oidc_provider.cjs"), Path(sys.prefix, "npm")
        command = ["node", script, modules, str(self.port), f"{self.server.url}/signon/callback"]
        self.provider = self._stack.enter_context(
            subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        )
        self._stack.callback(self.provider.kill)
        assert "listening\n" in self.provider.stdout, "`make test` installs the provider"

    def at_provider(self, path="/signin"):
        page = self._new_page()
        page.goto(self.server.url + path)
        page.get_by_role("link", name="Continue with Campus").click()
        return page

    def sign_on(self, claims, page=None):
        page = page or self.at_provider()
        page.get_by_label("Claims").fill(json.dumps(claims))
        page.get_by_role("button", name="Allow").click()
        page.wait_for_url(f"{self.server.url}/**")
        return page


@pytest.fixture
def campus(tmp_path, new_page):
    with ExitStack() as stack:
        yield Campus(tmp_path, new_page, stack)


def says(page, words):
    expect(page.locator("body")).to_contain_text(words)


def test_it_can_be_the_only_way_into_a_hidden_course(campus, tmp_path):
    server = campus.serve("--oidc-only", "--no-sign-up")
    campus.start_provider()
    server.add_contest('slug = "ai"\ngame = "duragonball"\naccess = "roster"\nhidden = true')
    (tmp_path / "class.csv").write_text("email\nann@example.org\nbob@example.org\n")
    judge("roster", "import", "ai", tmp_path / "class.csv", "--data", server.data)

    page = campus.sign_on(ANN, campus.at_provider("/signin?next=/contests/ai/submit"))
    expect(page.get_by_role("button", name="Submit")).to_be_visible()
    says(page, ANN["name"])
    moved = campus.sign_on(ANN | {"email": "married@example.org"})
    says(moved, ANN["name"])
    says(campus.sign_on(ANN | {"sub": "2", "email": "eve@example.org"}), "on no class list")
    says(campus.sign_on({"sub": "3", "email": "bob@example.org"}), "is not verified")
    assert [each.email for each in users.everyone(campus.db)] == ["ann@example.org"]

    accounts.set_password(campus.db, accounts.find(campus.db, "ann@example.org"), PASSWORD)
    page.goto(f"{server.url}/signin")
    expect(page.get_by_label("Password")).to_have_count(0)
    token = page.locator("[name=csrf_token]").input_value()
    form = {"email": "ann@example.org", "password": PASSWORD, "csrf_token": token}
    assert [server.request(path)[0] for path in ("/signup", "/forgot")] == [403, 403]
    assert page.request.post(f"{server.url}/signin", form=form).status == 403


def test_only_a_verified_address_opens_an_account_whose_own_was_proven(campus):
    server = campus.serve()
    campus.start_provider()
    judge("user", "add", "ann@example.org", "--name", "Made by staff", "--data", server.data)
    accounts.add(campus.db, "bob@example.org", "Typed by anyone", PASSWORD)
    bob = {"sub": "2", "email": "bob@example.org", "email_verified": True}

    for unverified in (ANN | {"email_verified": False}, {"sub": "1", "email": ANN["email"]}):
        says(campus.sign_on(unverified), "has not verified")
    says(campus.sign_on(ANN), "Made by staff")
    says(campus.sign_on({"sub": "9"}), "gave no e-mail address")
    says(page := campus.sign_on(bob), "never confirmed")

    server.sign_in(page, "bob@example.org", PASSWORD)
    page.goto(f"{server.url}/account")
    page.get_by_role("link", name="Connect Campus").click()
    says(page, "You can sign in with Campus")
    says(campus.sign_on(bob), "Typed by anyone")

    says(campus.sign_on({"sub": "3", "email": "cy@example.org", "email_verified": False}), "cy")
    assert not accounts.find(campus.db, "cy@example.org").is_proven
    says(campus.sign_on({"sub": "4", "email": "cy@example.org", "email_verified": True}), "never confirmed")


def test_a_provider_that_sends_no_verification_can_be_trusted(campus):
    campus.serve("--oidc-trust-email")
    campus.start_provider()
    campus.sign_on({"sub": "1", "email": "ann@example.org"})
    campus.sign_on({"sub": "2", "email": "bob@example.org", "email_verified": False})
    assert [each.is_proven for each in users.everyone(campus.db)] == [True, False]


def test_sign_on_stays_only_if_that_is_asked_for(campus, new_page):
    server = campus.serve()
    campus.start_provider()
    for stays in (False, True):
        page = new_page()
        page.goto(f"{server.url}/signin")
        page.get_by_label("Stay signed in").set_checked(stays)
        page.get_by_role("link", name="Continue with Campus").click()
        says(campus.sign_on(ANN, page), ANN["name"])
        (cookie,) = (each for each in page.context.cookies() if each["name"] == "judge")
        assert (cookie["expires"] > 0) == stays


def test_refusals_and_outages_are_named_and_pass(campus, new_page):
    server = campus.serve()
    says(campus.at_provider(), "cannot be reached")
    campus.start_provider()
    page = campus.at_provider()
    page.get_by_role("button", name="Deny").click()
    says(page, "was cancelled")

    page, callbacks = campus.at_provider(), []
    page.on("request", lambda request: "/signon/callback" in request.url and callbacks.append(request.url))
    says(campus.sign_on(ANN, page), ANN["name"])
    for browser in (page, new_page()):
        assert browser.goto(callbacks[0]).status == 400
        says(browser, "has expired, or began in another browser")

    page = campus.at_provider()
    campus.provider.send_signal(signal.SIGSTOP)
    started = page.request.get(f"{server.url}/signon", max_redirects=0).headers["location"]
    state = started.split("state=")[1].split("&")[0]
    assert page.goto(f"{server.url}/signon/callback?code=x&state={state}").status == 503
    assert [server.request(path)[0] for path in ("/signon", "/healthz", "/")] == [503, 200, 200]
    campus.provider.send_signal(signal.SIGCONT)
    while page.request.get(f"{server.url}/signon", max_redirects=0).status == 503:
        time.sleep(0.5)
    says(campus.sign_on(ANN), ANN["name"])


def test_an_organizer_tests_it_at_the_desk(campus, new_page):
    server = campus.serve()
    campus.start_provider()
    accounts.add(campus.db, "boss@example.org", "Boss", PASSWORD, is_organizer=True)
    server.sign_in(page := new_page(), "boss@example.org", PASSWORD)
    page.goto(f"{server.url}/desk")
    page.get_by_role("link", name="Sign-on").click()
    says(page, f"{server.url}/signon/callback")
    page.get_by_role("link", name="Test sign-on").click()
    campus.sign_on(ANN | {"name": ANN["name"] + "W" * 80}, page)
    says(page, f"A new account would be made for {ANN['name']}")
    assert flaws_of(page) == []
    assert [each.email for each in users.everyone(campus.db)] == ["boss@example.org"]


def test_a_wrong_secret_is_the_organizers_to_mend(campus):
    server = campus.serve(secret="mistyped")
    campus.start_provider()
    says(campus.sign_on(ANN), "refused this site (invalid_client)")
    assert "invalid_client" in server.output and "mistyped" not in server.output


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--oidc-only"], "needs all of"),
        (["--oidc-url", "http://idp.invalid", "--oidc-id", "a", "--oidc-secret", "b"], "https://"),
    ],
)
def test_an_incomplete_set_up_is_refused_at_the_start(tmp_path, options, words):
    assert words in judge("serve", "--data", tmp_path, "--port", 0, *options, status=2).stderr


def test_a_private_site_takes_its_domain_by_sign_on_and_asks_for_a_second_factor(campus):
    campus.serve("--oidc-only", "--private", "--domain", "example.org")
    campus.start_provider()
    says(campus.sign_on(ANN | {"sub": "2", "email": "eve@elsewhere.example"}), "is not among its people")
    says(campus.sign_on({"sub": "3", "email": "bob@example.org"}), "is not confirmed yet")
    says(page := campus.sign_on(ANN), ANN["name"])
    assert page.request.get(f"{campus.server.url}/api/v1/contests").status == 200

    users.add_second_factor(campus.db, accounts.find(campus.db, "ann@example.org").id, "A" * 32, 0, [])
    says(page := campus.sign_on(ANN), "One more step")
    assert page.request.get(f"{campus.server.url}/api/v1/contests").status == 401
    page.get_by_label("Code").fill(code_at("A" * 32, time.time()))
    page.get_by_role("button", name="Sign in").click()
    says(page, ANN["name"])
