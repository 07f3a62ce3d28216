"""Answers a request for a file that a worker must make first."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

from flask import Response, g, jsonify, make_response, render_template, request

from judge.practice.on_request import NotMadeYet
from web.core.context import site

ValueT = TypeVar("ValueT")

_LOOK_EVERY_S = 0.1
_ASK_AGAIN_S = 2
_waiting_thread = threading.Lock()  # the site has few threads, so only one may wait


def is_from_browser() -> bool:
    return request.blueprint != "api" and "text/html" in request.headers.get("Accept", "")


def once_made(fetch: Callable[[], ValueT]) -> ValueT:
    """What `fetch` returns. A program's request waits a while for it. A browser gets a page that waits."""
    if is_from_browser() or not _waiting_thread.acquire(blocking=False):
        return fetch()
    try:
        until = time.monotonic() + site().patience_s
        while time.monotonic() < until:
            try:
                return fetch()
            except NotMadeYet:
                time.sleep(_LOOK_EVERY_S)
        return fetch()
    finally:
        _waiting_thread.release()


def _way_back() -> str:
    """The page whose link was followed, or else the one that the download belongs to."""
    address = urlsplit(request.referrer or "")
    if address.netloc == request.host and address.path != request.path:
        return address.geturl()
    return str(g.way_back)


def ask_again(error: NotMadeYet) -> Response:
    """The answer while a file is being made: 202, and when to ask again."""
    if is_from_browser():
        response = make_response(
            render_template("core/waiting.html", ask_again_s=_ASK_AGAIN_S, way_back=_way_back())
        )
    else:
        response = jsonify(error="The file is being made. Ask again in a moment.")
    response.status_code = 202
    response.headers["Retry-After"] = str(_ASK_AGAIN_S)
    response.cache_control.no_store = True
    return response
