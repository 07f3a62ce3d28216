"""Brings a program from a client to a worker that lacks it.

Its files are its attachments, each under its digest, and all the rest under the program's own.
"""

import io
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import IO

import redis

from judge.work.remote.transfers import Supplier, Transfer
from submissions import Source, Workshop


def offer(supplier: Supplier, program: str, read: Callable[[str], Source]) -> None:
    def open_file(name: str) -> AbstractContextManager[IO[bytes]]:
        source = read(program)
        if name == program:
            return io.BytesIO(source.pack())
        return {each.digest: each for each in source.attachments.values()}[name].open()

    supplier.offer(program, open_file)


def fetch(
    connection: redis.Redis, supplier: str, program: str, workshop: Workshop, on_wait: Callable[[], None]
) -> None:
    """Keeps a program in the workshop. `on_wait` is called every second, and may raise to give up."""
    download = partial(Transfer, connection, supplier, on_wait, program)
    packed = b"".join(iter(download(program).read, b""))
    source = Source.unpack(packed, download)  # type: ignore[arg-type]
    if source.digest() != program:
        raise ValueError("a program that came through Redis is not what its digest says.")
    workshop.keep(source)
