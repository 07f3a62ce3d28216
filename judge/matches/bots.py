"""Which bots a game takes, from an upload or from the command line."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import IO, Any

import submissions
from games import Game
from judge.errors import InputError
from judge.text.validation import unknown
from sandbox import Policy
from sandbox.think import PYTHON_MODULES
from submissions import Refusal, Source, limits
from submissions.languages import LANGUAGES, language_of

UPLOAD_MB, MAX_UPLOAD_MB = limits.PACKED_MB, limits.MAX_PACKED_MB
_ALIASES = {
    "js": "javascript",
    "node": "javascript",
    "py": "python",
    "c++": "cpp",
    "rs": "rust",
    "golang": "go",
    "ts": "typescript",
    "kt": "kotlin",
    "c#": "csharp",
    "cs": "csharp",
}


def languages_of(game: Game[Any]) -> tuple[str, ...]:
    return tuple(name for name, each in LANGUAGES.items() if each.think_host or game.style != "function")


def language_named(given: str, game: Game[Any]) -> str:
    name = _ALIASES.get(given.lower(), given.lower())
    if name not in languages_of(game):
        raise unknown(f"{game.name} language", name, languages_of(game))
    return name


def language_titles(game: Game[Any]) -> dict[str, str]:
    return {name: LANGUAGES[name].title for name in languages_of(game)}


def starters_of(game: Game[Any], languages: Collection[str]) -> dict[str, Path]:
    """The game's starters, by language."""
    found = {language.name: path for path in game.starters() if (language := language_of(path.name))}
    return {name: found[name] for name in languages if name in found}


def published_limits(game: Game[Any], takes_answers: bool, upload_mb: int = UPLOAD_MB) -> list[str]:
    upload = (
        f"An upload may have {upload_mb} MB. A zip may unpack to {limits.unpacked_mb(upload_mb)} MB,"
        f" in {limits.FILES:,} files and {limits.FOLDER_DEPTH} levels of folders."
    )
    if takes_answers:
        return [upload]
    if game.style == "function":
        return [
            f"The bot is one file of at most {limits.THINK_SOURCE_MB} MB, which may come in a zip.",
            f"In Python it can import {', '.join(PYTHON_MODULES)}. JavaScript and TypeScript import nothing.",
            upload,
        ]
    return [
        upload,
        f"A build has {limits.BUILD_CPU_S} s of CPU time and {limits.BUILD_MEMORY_MB:,} MB of memory.",
        f"A bot may run {Policy.threads} threads, all on its clock, and keep {Policy.scratch_mb} MB of files"
        " beside a copy of its own, for one match. It has no network and cannot start other programs.",
    ]


def name_for_pasted(text: str, chosen: str, languages: Collection[str]) -> str:
    """A file name in the chosen language, unless the text is plainly in another."""
    fitting = [name for name in languages if re.search(LANGUAGES[name].telltale, text[:100_000], re.M)]
    name = (
        fitting[0] if len(fitting) == 1 and (chosen not in languages or not _may_be(text, chosen)) else chosen
    )
    return f"bot{LANGUAGES[name].suffixes[0]}" if name in LANGUAGES else "bot"


def _may_be(text: str, language: str) -> bool:
    return language in ("c", "cpp") and "#include" in text  # the two cannot be told apart for sure


def read_upload(
    game: Game[Any],
    name: str,
    data: bytes | IO[bytes],
    languages: Collection[str] | None = None,
    upload_mb: int = UPLOAD_MB,
) -> Source:
    try:
        return submissions.read_upload(
            name, data, languages or languages_of(game), game.style == "function", upload_mb
        )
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
