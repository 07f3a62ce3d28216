"""All that one bot read in one match, with its answers. With it, the bot can be run again without the game.

A replay has only the moves, and the input follows from them by the rules: see making_inputs.py. Only what a
tester and a bot say to each other cannot be made again, so that is recorded as the match is played.
"""

import lzma
from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import Struct

from games import Game
from judge.errors import InputError
from judge.matches.folders.framing import LineFraming
from judge.matches.folders.game import FolderGame

MAX_INPUT_MB = 100
MAX_PACKED_INPUT_MB = 8
TOO_LARGE = (
    f"The bot's input is too large: the limit is {MAX_INPUT_MB} MB, or {MAX_PACKED_INPUT_MB} MB compressed."
)
_MOST_UNPACKED_BYTES = 2 * MAX_INPUT_MB << 20  # with the answers
_PIECE_BYTES = 1 << 20

InputForm: TypeAlias = Literal["calls", "lines", "whole run", "tester", "game's own"]
"""How the bot answered: with JSON to each call, with lines to each text, once to a whole case, to a tester,
or in a protocol that only the game's code can read."""


class Exchange(Struct, frozen=True, array_like=True):
    """One question to a bot, and its answer."""

    text: bytes  # all that was written to the bot since its last answer
    limit_s: float
    move: bytes = b"null"  # as JSON
    fault: str = ""  # the verdict, if it made no move
    bank_s: float = 0.0
    continues: bool = False
    framing: LineFraming | None = None


class BotInput(Struct, frozen=True, kw_only=True):
    form: InputForm
    exchanges: list[Exchange]  # with a tester, one for the whole run
    bot_seed: int
    provided: list[str]  # the languages in which the game gives its bots a driver, files or libraries
    farewell: bytes = b""  # what it was told after its last answer
    output: bytes = b""  # all that it wrote to a tester
    is_run_again: bool = False  # the match was played again to get this, so the output is of that run
    is_exact: bool = True  # false if the bot may have read something else in that run

    def text(self) -> bytes:
        """All of the bot's stdin."""
        return b"".join([*(each.text for each in self.exchanges), self.farewell])

    def pack(self, most_bytes: int = MAX_PACKED_INPUT_MB << 20) -> bytes:
        """The input, compressed. It is empty if that would be longer than `most_bytes`."""
        data = msgspec.msgpack.encode(self)
        if len(data) > _MOST_UNPACKED_BYTES:
            return b""
        packed = bytearray()
        for piece in _compressed(data):
            packed += piece
            if len(packed) > most_bytes:
                return b""
        return bytes(packed)


def _compressed(data: bytes) -> Iterator[bytes]:
    # A turn's input mostly repeats the last turn's, which is often further back than zlib looks.
    compressor = lzma.LZMACompressor(preset=1)
    for start in range(0, len(data), _PIECE_BYTES):
        yield compressor.compress(data[start : start + _PIECE_BYTES])
    yield compressor.flush()


def unpack_input(packed: bytes) -> BotInput:
    decompressor = lzma.LZMADecompressor(memlimit=64 << 20)
    try:
        data = decompressor.decompress(packed, _MOST_UNPACKED_BYTES)
        return msgspec.msgpack.decode(data, type=BotInput)
    except (lzma.LZMAError, msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"The bot's input in the replay is damaged: {error}.") from error


def provided_languages(game: Game[Any]) -> list[str]:
    """The languages in which a bot cannot run without something of the game's."""
    provisions = game.provisions if isinstance(game, FolderGame) else {}
    return [language for language, each in provisions.items() if each.files or each.libraries]
