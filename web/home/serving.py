"""Serves the home ladders to this machine, to read only. Whoever visits is their owner."""

import socket
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from flask import Flask, abort, redirect, request
from flask.typing import ResponseReturnValue
from waitress.server import create_server

from judge.errors import InputError
from judge.people import accounts
from judge.store import Database
from web.app import create_app
from web.core.context import Website
from web.home import pages

_OWNER = "owner@example.org"
_LOOPBACK = ("127.0.0.1", "localhost")
_SERVED = ("home_ladders", "matches", "game_files")  # blueprints


def home_app(db: Database) -> Flask:
    with db.transaction():
        owner = accounts.find(db, _OWNER) or accounts.add(db, _OWNER, "You", None, is_organizer=True)
    app = create_app(Website(db, owner=owner), [pages.routes])
    app.before_request_funcs[None].insert(0, _admit)
    return app


def _admit() -> ResponseReturnValue | None:
    # Another site could give its own name this machine's address, and then read the pages as its own.
    if urlsplit(f"//{request.host}").hostname not in _LOOPBACK:
        return "These pages answer only as 127.0.0.1 or localhost.", 400
    if request.path == "/":
        return redirect("/ladders")
    if request.method not in ("GET", "HEAD") or not (
        request.blueprint in _SERVED or request.endpoint == "static"
    ):
        abort(404, "A ladder at home has no such page.")
    return None


def serve_ladders(db: Database, port: int, on_ready: Callable[[str], None]) -> None:
    """Serves until Ctrl-C. `on_ready` is given the address."""
    try:
        listener = socket.create_server((_LOOPBACK[0], port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Try another --port.") from error
    with listener, suppress(KeyboardInterrupt):
        server = create_server(home_app(db), sockets=[listener], ident="judge")
        on_ready(f"http://{_LOOPBACK[0]}:{listener.getsockname()[1]}")
        server.run()
