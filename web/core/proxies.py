"""Works out who sent a request and to which address, when it came through reverse proxies.

Each proxy adds the address that it was reached from to the end of X-Forwarded-For. So the header is read from
its end, for as long as the addresses are those of trusted proxies. What stands before that, anyone can write.
"""

import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import TypeAlias
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from judge.errors import InputError
from web.core.addresses import origin_of

Address: TypeAlias = IPv4Address | IPv6Address

ARRIVAL = "judge.arrival"
"""In the WSGI environment: the request's `Arrival`."""

_PROXY_HEADERS = ("X_FORWARDED_FOR", "X_FORWARDED_PROTO", "X_FORWARDED_HOST", "X_REAL_IP", "FORWARDED")
_MAX_HOPS = 10


class TrustedProxies:
    def __init__(self, text: str) -> None:
        """Reads addresses, ranges and names with commas between, or `*`. Names are looked up once, now."""
        self._networks: list[IPv4Network | IPv6Network] = []
        for part in text.replace("*", "0.0.0.0/0 ::/0").replace(",", " ").split():
            try:
                self._networks.append(ip_network(part.strip("[]"), strict=False))
            except ValueError:
                try:
                    self._networks += {ip_network(each[4][0]) for each in socket.getaddrinfo(part, None)}
                except (OSError, ValueError):
                    raise InputError(
                        f"--trusted-proxy takes addresses, ranges or names, and {part!r:.100} is none."
                    ) from None

    def __bool__(self) -> bool:
        return bool(self._networks)

    def has_nearest(self, address: Address) -> bool:
        """Whether the machine that connected to the server is a trusted proxy."""
        return any(address in network for network in self._networks)

    def has_further(self, address: Address) -> bool:
        """Whether an address in X-Forwarded-For is that of another trusted proxy.

        `*` and private ranges do not count here. A campus's visitors are in them too, and each could then
        choose an address of their own.
        """
        return any(
            address in network and (network.num_addresses == 1 or network.network_address.is_global)
            for network in self._networks
        )


@dataclass(frozen=True)
class Arrival:
    """How a request reached the server."""

    peer: Address  # the machine that connected
    is_peer_trusted: bool
    has_proxy_headers: bool
    forwarded_for: tuple[Address, ...]  # nearest first, and empty unless the peer is trusted
    visitor: Address
    sent_to: str | None  # the origin that the headers name
    page: str | None  # the origin of our page that sent it, if it is known to come from one


def _read_address(text: str) -> Address | None:
    """Reads an IP address. Some proxies add a port, as in 192.0.2.1:50000 and [2001:db8::1]:50000."""
    text = text.strip()
    if with_port := re.fullmatch(r"\[(.*)\](?::\d+)?|([\d.]+):\d+", text):
        text = with_port[1] or with_port[2] or ""
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        return None
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address


def _read_forwarded_for(header: str) -> tuple[Address, ...]:
    addresses = []
    for text in reversed(header.split(",")[-_MAX_HOPS:]):
        address = _read_address(text)
        if not address:
            break
        addresses.append(address)
    return tuple(addresses)


def _sending_page(environ: WSGIEnvironment) -> str | None:
    """The origin of the page that sent a request, if the page is ours.

    The Referer of a plain link may be another site's.
    """
    fetch_site = environ.get("HTTP_SEC_FETCH_SITE")
    is_ours = fetch_site == "same-origin" if fetch_site else environ["REQUEST_METHOD"] == "POST"
    return origin_of(environ.get("HTTP_REFERER", "")) if is_ours else None


def _scheme(environ: WSGIEnvironment, is_peer_trusted: bool) -> str:
    forwarded = environ.get("HTTP_X_FORWARDED_PROTO", "").partition(",")[0].strip().lower()
    return "https" if is_peer_trusted and forwarded == "https" else "http"


def read_arrival(environ: WSGIEnvironment, proxies: TrustedProxies) -> Arrival:
    peer = _read_address(environ["REMOTE_ADDR"])
    assert peer
    is_trusted = proxies.has_nearest(peer)
    forwarded_for = _read_forwarded_for(environ.get("HTTP_X_FORWARDED_FOR", "")) if is_trusted else ()
    visitor = peer
    for visitor in forwarded_for:
        if not proxies.has_further(visitor):
            break
    return Arrival(
        peer=peer,
        is_peer_trusted=is_trusted,
        has_proxy_headers=any(f"HTTP_{name}" in environ for name in _PROXY_HEADERS),
        forwarded_for=forwarded_for,
        visitor=visitor,
        sent_to=origin_of(f"{_scheme(environ, is_trusted)}://{environ.get('HTTP_HOST', '')}"),
        page=_sending_page(environ),
    )


class BehindProxies:
    """WSGI middleware that shows the site a request as the visitor sent it."""

    def __init__(self, app: WSGIApplication, proxies: TrustedProxies, url: str | None) -> None:
        self._app = app
        self.proxies = proxies
        self.url = url
        self.believes_forwarded_for = True  # until a proxy is found to pass on what visitors write there

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        arrival = environ[ARRIVAL] = read_arrival(environ, self.proxies)
        environ["REMOTE_ADDR"] = str(arrival.visitor if self.believes_forwarded_for else arrival.peer)
        environ["wsgi.url_scheme"] = _scheme(environ, arrival.is_peer_trusted)
        if self.url and arrival.page == self.url:
            # Many proxies drop the port from Host, or put their own there. Forms are checked against it.
            environ["wsgi.url_scheme"], environ["HTTP_HOST"] = self.url.split("://")
        return self._app(environ, start_response)
