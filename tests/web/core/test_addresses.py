"""Every address that the site hands out follows --url."""

import io
import re

import pytest

from judge.errors import InputError
from tests.judge.courses.helpers import invitation
from web.core.addresses import read_site_url

LOGO = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>'


@pytest.mark.parametrize(
    ("is_url_given", "expected"), [(True, "https://cup.example.org:8443"), (False, "http://localhost")]
)
def test_links_follow_the_url_and_otherwise_the_visitor(quick, is_url_given, expected):
    quick.restart(url="https://cup.example.org:8443", is_url_given=is_url_given)
    quick.app.config["SESSION_COOKIE_SECURE"] = False  # the test's browser has no TLS
    quick.add_contest(team_size=2)
    quick.organizer.do("/contests/cup/desk/pictures", logo="1", file=(io.BytesIO(LOGO), "logo.svg"))
    ann = quick.person("ann")
    invitation(ann, name="Red")
    for path, links in {
        "/account": ["/api/v1/contests/SLUG/submissions"],
        "/contests/cup": ["/contests/cup/pictures/logo"],
        "/contests/cup/install": ["/wheels/", "/contests/cup --token"],
        "/contests/cup/team": ["/contests/cup/invitations/"],
    }.items():
        page = ann.get(path).text
        assert all(expected + link in page for link in links), path
        assert set(re.findall(r"https?://(?:localhost|cup\.example\.org:8443)", page)) == {expected}


def test_the_wall_follows_the_url_whatever_the_projector_used(quick):
    quick.restart(url="https://cup.example.org")
    quick.add_contest()
    page = quick.stranger.get("/contests/cup/wall", headers={"Host": "10.0.0.5:8000"}).text
    assert "cup.example.org/contests/cup" in page
    assert "10.0.0.5" not in page


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("https://Cup.Example.org:443/", "https://cup.example.org"),
        (" http://[::1]:8000", "http://[::1]:8000"),
        ("https://bücher.example:8443", "https://xn--bcher-kva.example:8443"),
    ],
)
def test_a_url_is_spelled_as_a_browser_spells_it(typed, origin):
    assert read_site_url(typed) == origin


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("https://example.org/cup", "cannot have a path such as /cup"),
        ("cup.example.org", "must start with"),
        ("https://", "name a host"),
        ("https://example.org:port", "name a host"),
        ("https://example.org/?x=1", "Use https://example.org."),
        ("https://me:secret@example.org", "Use https://example.org."),
    ],
)
def test_a_url_that_cannot_work_is_refused(typed, words):
    with pytest.raises(InputError, match=words):
        read_site_url(typed)
