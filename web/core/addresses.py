"""The site's own address: what `--url` says, and the links that are handed out."""

from urllib.parse import urlsplit

from flask import request

from judge.errors import InputError
from web.core.context import site

_DEFAULT_PORTS = {"http": 80, "https": 443}


def public_url(path: str = "") -> str:
    """The whole address of a path such as `/join/KEY`, to show to the visitor or to hand to others.

    It follows `--url`, and without that option the address that the visitor used. Mail goes by `site().url`
    instead, since a stranger can ask for a letter with a made-up Host header.
    """
    has_url = site().url and site().is_url_given
    return (site().url if has_url else request.url_root.rstrip("/")) + path


def origin_of(url: str) -> str | None:
    """An address's scheme, host and port, spelled as a browser sends them. None if it is no web address."""
    try:
        parts = urlsplit(url)
        port = parts.port
        host = (parts.hostname or "").encode("idna").decode()
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not host or not host.isprintable() or " " in host:
        return None
    if ":" in host:
        host = f"[{host}]"
    is_default_port = port in (None, _DEFAULT_PORTS[parts.scheme])
    return f"{parts.scheme}://{host}" if is_default_port else f"{parts.scheme}://{host}:{port}"


def read_site_url(typed: str) -> str:
    """The value of `--url`, as an origin."""
    origin = origin_of(typed.strip())
    if not origin:
        raise InputError(
            "--url must start with http:// or https://, and name a host: for example https://cup.example.org."
        )
    parts = urlsplit(typed.strip())
    if parts.path.strip("/"):
        raise InputError(
            f"--url cannot have a path such as {parts.path:.100}, because the site must be at the root of its"
            " host. Give it a host name or a port of its own, such as https://cup.example.org."
        )
    if parts.query or parts.fragment or "@" in parts.netloc:
        raise InputError(f"--url takes only a scheme, a host and a port. Use {origin}.")
    return origin
