"""Serves the site with waitress, beside the scheduler."""

import logging
import socket
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.task import WSGITask

from judge.errors import InputError
from judge.scheduler import service
from judge.stopping import exit_on_sigterm
from judge.store import Database
from judge.store.database import Receipt, Receipts
from judge.store.migrations.upgrading import sole_server
from web.app import create_app
from web.archive.job import Exports
from web.core.context import RECEIPT, Provider, Website
from web.core.proxies import TrustedProxies
from web.core.proxy_checks import put_behind
from web.core.security import is_upload

_THREADS = 4
_PATIENCE_S = 20.0
_CONNECTIONS = 2000
_SPARE_CONNECTIONS = 20
_OWN_FILES = 200  # for the database, workers and helpers
_MAX_BODY_MB = 256  # past our own limit, so that most people get that one's clearer refusal


@dataclass(frozen=True)
class ServerOptions:
    host: str
    port: int
    url: str | None = None
    shared_games: tuple[str, ...] | None = None
    trusted_proxy: str | None = None
    no_sign_up: bool | None = None
    private: bool | None = None
    domains: tuple[str, ...] | None = None
    provider: Provider | None = None


class _Parser(HTTPRequestParser):
    """Gives an upload its receipt as its last byte comes, before it waits for a thread."""

    receipt: Receipt | None = None

    def __init__(self, channel: "_Channel") -> None:
        super().__init__(channel.adj)
        self._channel = channel
        self._app: Flask = channel.server.flask_app  # type: ignore[attr-defined]
        self._receipts: Receipts = self._app.extensions["judge"].db.receipts

    def received(self, data: bytes) -> int:
        taken = super().received(data)
        # An upload that is pipelined behind a stalled download could hold up the deadline without limit.
        is_next = self.completed and not (self.error or self.empty or self.receipt or self._channel.requests)
        request: Any = self  # the request's attributes are set as it is parsed
        if is_next and request.command == "POST" and is_upload(self._app, request.path):
            self.receipt = self._receipts.issue()
        return taken

    def close(self) -> None:
        if self.receipt:
            self._receipts.close(self.receipt)
        super().close()


class _Task(WSGITask):
    def get_environment(self) -> Any:
        environment = super().get_environment()
        if receipt := self.request.receipt:  # type: ignore[attr-defined]
            environment[RECEIPT] = receipt
        return environment


class _Channel(HTTPChannel):
    task_class = _Task
    _is_sending = False

    def add_channel(self, map: Any = None) -> None:
        """Adds a connection.

        At the limit it takes the place of the connection that has been idle longest, so that a crowd locks
        nobody out.
        """
        server: Any = self.server
        if len(server.active_channels) >= self.adj.connection_limit - _SPARE_CONNECTIONS:
            idle = (
                each for each in server.active_channels.values() if not (each.requests or each.will_close)
            )
            if oldest := min(idle, key=lambda each: each.last_activity, default=None):
                oldest.will_close = True
        super().add_channel(map)

    def parser_class(self, adjustments: object) -> _Parser:  # type: ignore[override]
        return _Parser(self)

    def send(self, data: bytes, do_close: bool = True) -> int:
        self._is_sending = True
        try:
            return super().send(data, do_close)
        finally:
            self._is_sending = False

    def writable(self) -> bool:
        """False while a request's thread sends, or the main loop would spin here and hog the GIL."""
        return not self._is_sending and bool(super().writable())


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=_CONNECTIONS)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from error


def _connection_limit() -> int:
    """Raises the limit on open files, and returns how many connections fit within it."""
    import resource

    ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    files = 4 * _CONNECTIONS if ceiling == resource.RLIM_INFINITY else min(ceiling, 4 * _CONNECTIONS)
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, ceiling))
    # A connection with a large body also holds a temporary file.
    return max(min(_CONNECTIONS, (files - _OWN_FILES) * 2 // 3), 2 * _SPARE_CONNECTIONS)


def http_server(app: Flask, listener: socket.socket) -> Any:
    server: Any = create_server(
        app,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=_connection_limit(),
        backlog=_CONNECTIONS,
        asyncore_use_poll=True,
        max_request_body_size=_MAX_BODY_MB << 20,
        ident="judge",
        clear_untrusted_proxy_headers=False,  # web.core.proxies reads them: waitress trusts only one address
    )
    server.channel_class = _Channel
    server.flask_app = app
    return server


def serve(
    db: Database, options: ServerOptions, judging: service.JudgingOptions, on_ready: Callable[[str], None]
) -> None:
    """Serves until Ctrl-C or SIGTERM. `on_ready` is given the address."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is nothing to warn of
    exit_on_sigterm()
    proxies = TrustedProxies(options.trusted_proxy or "")
    with (
        sole_server(db.folder),
        _listen(options.host, options.port) as listener,
        ExitStack() as stack,
    ):
        host = socket.gethostname() if options.host in ("0.0.0.0", "::") else options.host
        own_url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        url = options.url or own_url
        health = stack.enter_context(service.judging(db, judging, url, more_kinds=[Exports]))
        site = Website(
            db,
            url,
            judging.mailer is not None,
            health,
            options.shared_games or (),
            not options.no_sign_up,
            options.provider,
            is_url_given=bool(options.url),
            patience_s=_PATIENCE_S,
            is_private=bool(options.private),
            domains=options.domains or (),
        )
        app = create_app(site)
        health.add_check(put_behind(app, proxies, options.url).problems)
        server = http_server(app, listener)
        on_ready(f"{options.url}, through {own_url}" if options.url else own_url)
        server.run()
