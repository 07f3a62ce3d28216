"""Brings a file from a client to a worker. Redis only passes it on, so any size fits.

The worker puts a request for one file on the client's list. The client sends a piece, waits until the worker
has taken it, and sends the next.
"""

import io
import logging
import secrets
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from time import monotonic
from typing import IO, TypeAlias

import msgspec
import redis
from msgspec import Struct

PIECE_BYTES = 256 << 10
PATIENCE_S = 15  # for the other side's next step

log = logging.getLogger(__name__)

Opener: TypeAlias = Callable[[str], AbstractContextManager[IO[bytes]]]
"""Opens one of the files of a subject, such as a program, by its name."""


class _Request(Struct, frozen=True):
    subject: str
    file: str
    id: str

    @property
    def pieces_key(self) -> str:
        return f"judge:pieces:{self.id}"

    @property
    def taken_key(self) -> str:
        return f"judge:taken:{self.id}"


class _Piece(Struct, frozen=True):
    data: bytes = b""
    is_last: bool = True
    error: str = ""


def _push(connection: redis.Redis, key: str, value: bytes) -> None:
    pipeline = connection.pipeline(transaction=False)
    pipeline.rpush(key, value)
    pipeline.expire(key, PATIENCE_S)
    pipeline.execute()


def _pop(connection: redis.Redis, key: str) -> bytes | None:
    """Waits for up to a second."""
    found = connection.blpop([key], timeout=1)
    return found[1] if found and isinstance(found[1], bytes) else None


class Supplier:
    """The client's side. It has threads of its own, so that a large file never holds up the scheduler."""

    def __init__(self, connection: redis.Redis) -> None:
        self.key = f"judge:requests:{secrets.token_hex(8)}"
        self._redis = connection
        self._openers: dict[str, Opener] = {}
        self._must_reconnect = False
        self._stop = threading.Event()
        threading.Thread(target=self._take_requests, daemon=True).start()

    def offer(self, subject: str, opener: Opener) -> None:
        self._openers[subject] = opener

    def withdraw(self, subject: str) -> None:
        self._openers.pop(subject, None)

    def reconnect(self) -> None:
        self._must_reconnect = True

    def close(self) -> None:
        self._stop.set()

    def _take_requests(self) -> None:
        while not self._stop.is_set():
            if self._must_reconnect:
                self._must_reconnect = False
                self._redis.connection_pool.disconnect(inuse_connections=False)
            try:
                if packed := _pop(self._redis, self.key):
                    request = msgspec.msgpack.decode(packed, type=_Request)
                    threading.Thread(target=self._answer, args=[request], daemon=True).start()
            except (redis.RedisError, msgspec.DecodeError):  # the executor reports what is wrong with Redis
                self._stop.wait(1)
        self._redis.connection_pool.disconnect(inuse_connections=False)

    def _answer(self, request: _Request) -> None:
        try:
            with self._openers[request.subject](request.file) as file:
                self._send(request, file)
        except redis.RedisError:
            pass  # the worker gives up waiting, and says so
        except Exception as error:
            log.exception("A file could not be read for a worker")
            with suppress(redis.RedisError):
                _push(self._redis, request.pieces_key, msgspec.msgpack.encode(_Piece(error=repr(error))))

    def _send(self, request: _Request, file: IO[bytes]) -> None:
        data = file.read(PIECE_BYTES)
        while True:
            following = file.read(PIECE_BYTES)
            _push(self._redis, request.pieces_key, msgspec.msgpack.encode(_Piece(data, not following)))
            if not following or not any(_pop(self._redis, request.taken_key) for _ in range(PATIENCE_S)):
                return
            data = following


class Transfer(io.RawIOBase):
    """The worker's side. `on_wait` is called every second, and may raise to give up."""

    def __init__(
        self, connection: redis.Redis, supplier: str, on_wait: Callable[[], None], subject: str, file: str
    ) -> None:
        self._redis = connection
        self._on_wait = on_wait
        self._request = _Request(subject, file, secrets.token_hex(8))
        self._is_complete = False
        _push(connection, supplier, msgspec.msgpack.encode(self._request))

    def read(self, size: int = -1) -> bytes:
        """A whole piece, whatever size is asked for."""
        if self._is_complete:
            return b""
        piece = self._next_piece()
        if piece.error:
            raise LookupError(f"the server could not read a file: {piece.error}")
        self._is_complete = piece.is_last
        if not piece.is_last:
            _push(self._redis, self._request.taken_key, b"taken")
        return piece.data

    def _next_piece(self) -> _Piece:
        give_up_at = monotonic() + PATIENCE_S
        while monotonic() < give_up_at:
            self._on_wait()
            if packed := _pop(self._redis, self._request.pieces_key):
                return msgspec.msgpack.decode(packed, type=_Piece)
        raise TimeoutError(f"no piece of a file came through Redis for {PATIENCE_S} seconds.")
