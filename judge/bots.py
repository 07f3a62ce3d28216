"""Which bots a game takes, from an upload or from the command line."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import submissions
from games import Game
from judge.errors import InputError
from judge.validation import unknown
from sandbox import think
from submissions import Refusal, Source
from submissions.languages import LANGUAGES


def languages_of(game: Game[Any]) -> tuple[str, ...]:
    return think.LANGUAGES if game.style == "function" else tuple(LANGUAGES)


def read_upload(game: Game[Any], name: str, data: bytes, languages: Collection[str]) -> Source:
    try:
        return submissions.read_upload(name, data, languages, think=game.style == "function")
    except Refusal as refusal:
        raise InputError(str(refusal)) from refusal


def house_bot(game: Game[Any], name: str) -> Source:
    house = game.house_bots()
    if name not in house:
        raise unknown(f"{game.name} house bot", name, house)
    return submissions.read_path(house[name], languages_of(game), think=game.style == "function")


def read_argument(game: Game[Any], argument: str) -> tuple[str, Source]:
    """The name and source of a file, a folder, a zip, `house:NAME` or `cmd:COMMAND`."""
    kind, colon, rest = argument.partition(":")
    try:
        if colon and kind == "house":
            return rest, house_bot(game, rest)
        if colon and kind == "cmd":
            if game.style == "function":
                raise Refusal(f"{game.title} is played by think functions, not by programs.")
            return rest, submissions.read_command(rest)
        path = Path(argument)
        source = submissions.read_path(path, languages_of(game), think=game.style == "function")
        return (path.resolve().name if path.is_dir() else path.stem), source
    except Refusal as refusal:
        raise InputError(f"{argument}: {refusal}") from refusal
