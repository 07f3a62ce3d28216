"""Serves the site with waitress, beside the scheduler."""

import logging
import signal
import socket
import sys
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic
from typing import Any

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.task import WSGITask

from judge.errors import InputError
from judge.scheduler import service
from judge.store import Database
from web.app import create_app
from web.site.context import ARRIVED, Website

_THREADS = 4
_CONNECTIONS = 2000
_MAX_BODY_MB = 128  # far past our own limit, so that most people get that one's clearer refusal


@dataclass(frozen=True)
class ServerOptions:
    host: str
    port: int
    url: str | None = None
    trusted_proxy: str | None = None


class _Parser(HTTPRequestParser):
    arrived = 0.0

    def received(self, data: bytes) -> int:
        self.arrived = monotonic()
        return super().received(data)


class _Task(WSGITask):
    def get_environment(self) -> Any:
        environment = super().get_environment()
        environment[ARRIVED] = self.request.arrived  # type: ignore[attr-defined]
        return environment


class _Channel(HTTPChannel):
    parser_class, task_class = _Parser, _Task
    _is_sending = False

    def send(self, data: bytes, do_close: bool = True) -> int:
        self._is_sending = True
        try:
            return super().send(data, do_close)
        finally:
            self._is_sending = False

    def writable(self) -> bool:
        """While a request's thread sends, the main loop would spin on this socket and hog the GIL."""
        return not self._is_sending and bool(super().writable())


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=_CONNECTIONS)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from error


def _allow_many_files() -> None:
    import resource

    ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(ceiling, 4 * _CONNECTIONS), ceiling))


def serve(
    db: Database, options: ServerOptions, judging: service.JudgingOptions, on_ready: Callable[[str], None]
) -> None:
    """Serves until Ctrl-C or SIGTERM. `on_ready` is given the address."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is nothing to warn of
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    _allow_many_files()
    with (
        service.sole_server(db.folder),
        _listen(options.host, options.port) as listener,
        service.judging(db, judging) as is_healthy,
    ):
        host = socket.gethostname() if options.host in ("0.0.0.0", "::") else options.host
        own_url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        proxy: dict[str, Any] = {
            "trusted_proxy": options.trusted_proxy,
            "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
        }
        server: Any = create_server(
            create_app(
                Website(db, (options.url or own_url).rstrip("/"), judging.mailer is not None, is_healthy)
            ),
            sockets=[listener],
            threads=_THREADS,
            connection_limit=_CONNECTIONS,
            backlog=_CONNECTIONS,
            asyncore_use_poll=True,
            max_request_body_size=_MAX_BODY_MB << 20,
            ident="judge",
            **(proxy if options.trusted_proxy else {}),
        )
        server.channel_class = _Channel
        on_ready(f"{options.url}, through {own_url}" if options.url else own_url)
        server.run()
