"""Programs on Redis. Each is a hash of its source and of its attachments' pieces, so it expires whole."""

import io
import itertools
import secrets
from contextlib import suppress
from functools import partial

import redis

from submissions import CutShort, Source, Workshop

KEPT_S = 3600
_PIECE = 1 << 20


def key_of(program: str) -> str:
    return f"judge:source:{program}"


def put(connection: redis.Redis, source: Source) -> None:
    unfinished = f"judge:unfinished:{secrets.token_hex(8)}"
    connection.hset(unfinished, "source", source.pack())
    connection.expire(unfinished, KEPT_S)
    for each in source.attachments.values():
        with each.open() as file:
            for number, piece in enumerate(iter(partial(file.read, _PIECE), b"")):
                connection.hset(unfinished, f"{each.digest} {number}", piece)
    if connection.hexists(unfinished, "source"):  # or else Redis was emptied meanwhile
        connection.rename(unfinished, key_of(source.digest()))
    else:
        connection.delete(unfinished)


class _Pieces(io.RawIOBase):
    def __init__(self, connection: redis.Redis, key: str, digest: str) -> None:
        self._pieces = (connection.hget(key, f"{digest} {number}") for number in itertools.count())

    def read(self, size: int = -1) -> bytes:
        """A whole piece, whatever size is asked for."""
        piece = next(self._pieces)
        return piece if isinstance(piece, bytes) else b""


def fetch(connection: redis.Redis, program: str, workshop: Workshop) -> None:
    """Keeps a program, unless Redis was emptied."""
    if isinstance(packed := connection.hget(key_of(program), "source"), bytes):
        source = Source.unpack(packed, partial(_Pieces, connection, key_of(program)))  # type: ignore[arg-type]
        if source.digest() != program:
            raise ValueError("a program on Redis is not what its digest says.")
        with suppress(CutShort):
            workshop.keep(source)
