"""Finds a proxy that is set up wrongly, from the options and from how requests arrive.

Anyone can make up headers. So a problem's text is fixed, and only an organizer's request can add an address
from a header to its detail, or end it early.
"""

import threading
from time import monotonic

from flask import Flask, Response, g, request

from judge.errors import Problem
from web.core.proxies import ARRIVAL, Arrival, BehindProxies, TrustedProxies

LASTING_S = 300  # after the last request that showed it

_SHARED_LIMIT = "so all visitors share one rate limit, and one person's wrong passwords lock others out."
_UNTRUSTED = (
    f"The site is behind a proxy that is not trusted, {_SHARED_LIMIT}"
    " Restart with the proxy's address in `--trusted-proxy`, which is 127.0.0.1 if it is on this machine."
)
_NO_FORWARDED_FOR = (
    f"The proxy does not set X-Forwarded-For, {_SHARED_LIMIT}"
    " In nginx, add `proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;`."
)
_SECOND_UNTRUSTED = (
    f"Requests pass through a second proxy that is not trusted, {_SHARED_LIMIT}"
    " If that proxy is the site's, restart with its address in `--trusted-proxy` too."
)
_SECOND_FORGOTTEN = (
    f"The nearer of two proxies replaces X-Forwarded-For and does not add to it, {_SHARED_LIMIT}"
    " In nginx, set that header to `$proxy_add_x_forwarded_for`. In Caddy, set `trusted_proxies`."
)
_NO_URL = (
    "The site is behind a proxy and does not know its own address, so links are wrong and forms may be"
    " refused. Restart with the address that visitors use in `--url`."
)
_OTHER_URL = (
    "Visitors reach the site at another address than `--url`, so links are wrong and forms may be refused."
    " Restart with the address that they use in `--url`, with its scheme and port."
)


class ProxyChecks:
    def __init__(self, site: BehindProxies) -> None:
        self._site = site
        self._lock = threading.Lock()
        self._seen: dict[str, tuple[float, str]] = {}  # by a problem's text: when, and its detail
        self._url_used_at: float | None = None

    def problems(self) -> list[Problem]:
        proxies = self._site.proxies
        url = self._site.url or ""
        details = {}
        if url.startswith("https:") and not proxies:  # the server has no TLS of its own
            details[_UNTRUSTED] = ""
        if proxies and not url:
            details[_NO_URL] = ""
        with self._lock:
            self._forget_old()
            details |= {text: detail for text, (_, detail) in self._seen.items()}
        return [Problem("proxy", text, detail) for text, detail in details.items()]

    def observe(self, arrival: Arrival, is_organizer: bool) -> None:
        is_believed = is_organizer or arrival.is_peer_trusted or arrival.peer.is_loopback
        if not is_believed or not self._is_proxied(arrival):
            return
        with self._lock:
            self._check_nearest(arrival, is_organizer)
            if is_organizer:
                self._check_further(arrival)
            self._check_url(arrival, is_organizer)
            self._forget_old()

    def _is_proxied(self, arrival: Arrival) -> bool:
        """Whether a request came through a proxy.

        An organizer or a monitor may also come directly, which tells nothing about the proxy.
        """
        if arrival.has_proxy_headers:
            return True
        if not arrival.page:
            return False
        return arrival.page != arrival.sent_to or (arrival.is_peer_trusted and arrival.page == self._site.url)

    def _check_nearest(self, arrival: Arrival, is_organizer: bool) -> None:
        if not arrival.is_peer_trusted:
            self._note(_UNTRUSTED, f"The proxy's address is {arrival.peer}.")
        elif not arrival.forwarded_for and arrival.page:  # a load balancer's own checks have neither
            self._note(_NO_FORWARDED_FOR, f"The proxy's address is {arrival.peer}.")
        elif arrival.forwarded_for and is_organizer:
            self._seen.pop(_NO_FORWARDED_FOR, None)

    def _check_further(self, arrival: Arrival) -> None:
        if not arrival.forwarded_for:
            return
        self._seen.pop(_SECOND_UNTRUSTED, None)
        self._seen.pop(_SECOND_FORGOTTEN, None)
        detail = f"The second proxy's address is {arrival.visitor}."
        is_on_the_server = str(arrival.visitor) in (str(arrival.peer), "127.0.0.1", "::1")
        if arrival.visitor != arrival.forwarded_for[-1]:
            self._note(_SECOND_UNTRUSTED, detail)
        elif self._site.proxies.has_further(arrival.visitor) and not is_on_the_server:
            self._note(_SECOND_FORGOTTEN, detail)

    def _check_url(self, arrival: Arrival, is_organizer: bool) -> None:
        """Checks `--url` against a request.

        A site may have a second name, so `--url` is right as long as anybody arrives by it.
        """
        detail = f"An organizer's browser is at {arrival.page}." if is_organizer and arrival.page else ""
        used_at = self._url_used_at
        if not self._site.url:
            self._note(_NO_URL, detail)
        elif arrival.page == self._site.url:
            self._url_used_at = monotonic()
            self._seen.pop(_OTHER_URL, None)
        elif arrival.page and (used_at is None or (is_organizer and used_at < monotonic() - LASTING_S)):
            self._note(_OTHER_URL, detail)

    def _note(self, text: str, detail: str) -> None:
        _, earlier_detail = self._seen.get(text, (0.0, ""))
        self._seen[text] = (monotonic(), detail or earlier_detail)

    def _forget_old(self) -> None:
        oldest = monotonic() - LASTING_S
        self._seen = {text: (at, detail) for text, (at, detail) in self._seen.items() if at > oldest}
        self._site.believes_forwarded_for = _NO_FORWARDED_FOR not in self._seen


def put_behind(app: Flask, proxies: TrustedProxies, url: str | None) -> ProxyChecks:
    """Makes the site read the proxies' headers, and watch them."""
    site = BehindProxies(app.wsgi_app, proxies, url)
    app.wsgi_app = site  # type: ignore[method-assign]
    checks = ProxyChecks(site)

    @app.after_request
    def observe(response: Response) -> Response:
        user = g.get("visitor")  # only if the view has looked them up anyway
        checks.observe(request.environ[ARRIVAL], bool(user and user.is_organizer))
        return response

    return checks
