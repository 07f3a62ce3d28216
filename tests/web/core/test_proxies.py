"""The site behind the real nginx and Caddy, over TLS on a port other than 443."""

import random
import time
import zipfile
from ipaddress import ip_address

import pytest
from playwright.sync_api import expect

from judge.matches.bots.admitting import MAX_UPLOAD_MB
from tests.proxies import Proxy
from tests.server import Server, wait_for
from tests.submissions.test_uploads import zipped
from web.core import proxy_checks
from web.core.proxies import TrustedProxies, read_arrival

URL = "https://cup.example.org"
CONTEST = f'slug = "cup"\ngame = "snake"\nupload_mb = {MAX_UPLOAD_MB}\n[[stages]]\nformat = "marathon"'
USUAL_HOST = {"Host $http_host": "Host $host"}
NO_FORWARDED_FOR = {"proxy_set_header X-Forwarded-For": "# proxy_set_header X-Forwarded-For"}


def serve(tmp_path, *options):
    return Server(tmp_path / "data", "--jobs", "1", *options)


def problems(server):
    """After a pause that lets the server's list be worked out again."""
    time.sleep(0.6)
    return server.request("/healthz")[1]["problems"]


def organizer_at(proxy, server):
    guest = proxy.guest("127.0.0.10")
    assert guest.sign_in(server.add_user("boss", is_organizer=True)).status_code == 200
    assert guest.get("/desk").url == f"{proxy.url}/desk"
    return guest


@pytest.mark.parametrize("program", ["nginx", "caddy"])
def test_the_shipped_configuration_works(tmp_path, program):
    proxy = Proxy(program, tmp_path)
    with (
        serve(tmp_path, "--url", proxy.url, "--trusted-proxy", "127.0.0.1") as server,
        proxy.running(server.url),
    ):
        server.add_contest(CONTEST)
        organizer = organizer_at(proxy, server)
        assert "Night cup" in organizer.post("/desk/name", name="Night cup").text
        assert f"{proxy.url}/wheels/" in organizer.get("/contests/cup/install").text

        token = {"Authorization": f"Bearer {server.add_user('ann')['token']}"}
        model = zipped({"main.py": "print(0)", "model": random.randbytes(25 << 20)}, zipfile.ZIP_STORED)
        path, ann = "/api/v1/contests/cup/submissions", proxy.guest("127.0.0.11")
        assert ann.post(path, token, {"file": ("bot.zip", model)}).status_code == 201
        too_large = ann.post(path, token, {"file": ("bot.zip", bytes((MAX_UPLOAD_MB + 1) << 20))})
        assert f"the limit is {MAX_UPLOAD_MB} MB" in too_large.json()["error"]

        proxy.guest("127.0.0.12").use_up_guesses()
        assert proxy.guest("127.0.0.13").guess() == 400
        assert problems(server) == []


def test_forms_work_in_a_browser_whatever_nginx_does_to_the_host_header(tmp_path, new_page):
    proxy = Proxy("nginx", tmp_path)
    with serve(tmp_path, "--url", proxy.url, "--trusted-proxy", "127.0.0.1") as server:
        account = server.add_user("boss", is_organizer=True)
        for host in ("$host", "$proxy_host"):
            with proxy.running(server.url, {"Host $http_host": f"Host {host}"}):
                page = new_page(ignore_https_errors=True)
                page.goto(f"{proxy.url}/signin")
                page.get_by_label("E-mail address").fill(account["email"])
                page.get_by_label("Password").fill(account["password"])
                page.get_by_role("button", name="Sign in").click()
                page.goto(f"{proxy.url}/desk")
                page.get_by_label("The site's name").fill(f"Cup {host}")
                page.get_by_label("The site's name").press("Enter")
                expect(page.locator(".brand")).to_contain_text(f"Cup {host}")
                page.close()
        assert problems(server) == []


def test_a_proxy_that_nobody_has_told_the_server_of_is_named(tmp_path):
    proxy = Proxy("nginx", tmp_path)
    with serve(tmp_path) as server, proxy.running(server.url):
        assert problems(server) == []
        organizer = organizer_at(proxy, server)
        assert server.health("`--trusted-proxy`") == server.health("`--url`") == 200
        assert "address is 127.0.0.1" in organizer.get("/desk").text
        proxy.guest("127.0.0.12").use_up_guesses()


def test_a_wrong_url_is_named_though_nobody_can_sign_in(tmp_path):
    proxy = Proxy("nginx", tmp_path)
    with (
        serve(tmp_path, "--url", "https://localhost", "--trusted-proxy", "127.0.0.1") as server,
        proxy.running(server.url, USUAL_HOST),
    ):
        refusal = proxy.guest("127.0.0.10").sign_in(server.add_user("boss", is_organizer=True))
        assert (refusal.status_code, "--url" in refusal.text) == (400, True)
        server.health("another address than `--url`")


def test_a_proxy_that_passes_on_a_visitors_own_header_is_named_and_not_believed_until_it_is_fixed(tmp_path):
    proxy = Proxy("nginx", tmp_path)
    with serve(tmp_path, "--url", proxy.url, "--trusted-proxy", "127.0.0.1") as server:
        with proxy.running(server.url, NO_FORWARDED_FOR):
            organizer = organizer_at(proxy, server)
            server.health("does not set X-Forwarded-For")
            proxy.guest("127.0.0.12").use_up_guesses()
        with proxy.running(server.url):
            organizer.get("/desk")
            server.health("X-Forwarded-For", is_there=False)
            assert proxy.guest("127.0.0.13").guess() == 400


def in_front_of(inner, outer):
    """The outer proxy has the address 127.0.0.2."""
    changes = {
        "proxy_http_version": "proxy_bind 127.0.0.2; proxy_ssl_server_name on; proxy_ssl_name localhost; proxy_http_version"
    }
    return outer.running(f"https://127.0.0.1:{inner.port}", changes)


def test_two_proxies_in_a_row_keep_visitors_apart(tmp_path):
    inner, outer = Proxy("caddy", tmp_path), Proxy("nginx", tmp_path)
    options = ("--url", outer.url, "--trusted-proxy", "127.0.0.1,127.0.0.2")
    with serve(tmp_path, *options) as server, in_front_of(inner, outer):
        with inner.running(server.url):
            organizer = organizer_at(outer, server)
            server.health("In Caddy, set `trusted_proxies`")
        with inner.running(server.url, {"# trusted_proxies 192.0.2.1": "trusted_proxies 127.0.0.2"}):
            organizer.get("/desk")
            outer.guest("127.0.0.12").use_up_guesses()
            assert outer.guest("127.0.0.13").guess() == 400
            assert problems(server) == []


def test_a_second_proxy_that_is_not_trusted_is_named(tmp_path):
    inner, outer = Proxy("nginx", tmp_path), Proxy("nginx", tmp_path)
    with (
        serve(tmp_path, "--url", outer.url, "--trusted-proxy", "127.0.0.1") as server,
        inner.running(server.url),
        in_front_of(inner, outer),
    ):
        organizer = organizer_at(outer, server)
        wait_for(lambda: "second proxy&#39;s address is 127.0.0.2" in organizer.get("/desk").text)


@pytest.mark.parametrize(
    ("trusted", "header", "visitor"),
    [
        ("", "192.0.2.1", "10.0.0.1"),
        ("10.0.0.1", "made up, 192.0.2.1:5000", "192.0.2.1"),
        ("10.0.0.1", "[2001:db8::1]:5000", "2001:db8::1"),
        ("10.0.0.1", "::ffff:192.0.2.1", "192.0.2.1"),
        ("10.0.0.1", "192.0.2.1, unknown", "10.0.0.1"),
        ("10.0.0.1, 10.0.0.2", "192.0.2.9, 192.0.2.1, 10.0.0.2", "192.0.2.1"),
        ("10.0.0.1, 104.16.0.0/13", "192.0.2.9, 192.0.2.1, 104.16.1.1", "192.0.2.1"),
        ("10.0.0.0/8", "192.0.2.9, 10.5.5.5", "10.5.5.5"),
        ("*", "192.0.2.9, 192.0.2.1", "192.0.2.1"),
        ("*", "192.0.2.9, 2606:4700::1", "2606:4700::1"),
    ],
)
def test_the_visitor_is_the_last_address_that_a_trusted_proxy_wrote(trusted, header, visitor):
    environ = {"REMOTE_ADDR": "10.0.0.1", "REQUEST_METHOD": "GET", "HTTP_X_FORWARDED_FOR": header}
    assert read_arrival(environ, TrustedProxies(trusted)).visitor == ip_address(visitor)


@pytest.mark.parametrize(
    ("trusted", "url", "words"),
    [("", URL, ["`--trusted-proxy`"]), ("127.0.0.1", None, ["`--url`"]), ("", "http://10.0.0.5:8000", [])],
)
def test_options_that_do_not_fit_together_are_named_at_the_start(quick, trusted, url, words):
    found = proxy_checks.put_behind(quick.app, TrustedProxies(trusted), url).problems()
    assert len(found) == len(words)
    assert all(word in problem.text for word, problem in zip(words, found, strict=True))


def test_a_strangers_headers_put_nothing_on_the_desk(quick, monkeypatch):
    checks = proxy_checks.put_behind(quick.app, TrustedProxies("10.0.0.1"), URL)

    def send(peer, page, forwarded_for="192.0.2.9, 192.0.2.1"):
        headers = {"Referer": page, "Host": "made-up.example", "X-Forwarded-For": forwarded_for}
        quick.app.test_client().post("/signin", headers=headers, environ_base={"REMOTE_ADDR": peer})
        return checks.problems()

    assert send("192.0.2.1", "https://made-up.example/") == []
    # Until somebody has come by --url, this cannot be told from a wrong --url that lets nobody sign in.
    [problem] = send("10.0.0.1", "https://made-up.example/")
    assert ("made-up" in problem.text, problem.detail) == (False, "")
    later = proxy_checks.monotonic() + proxy_checks.LASTING_S
    monkeypatch.setattr(proxy_checks, "monotonic", lambda: later)
    assert checks.problems() == []
    assert send("10.0.0.1", f"{URL}/signin") == []
    assert send("10.0.0.1", "https://made-up.example/") == []
