"""A game's part for bots: all that an entrant needs to run a bot and to watch a replay, and no referee.

It is a game folder of its own, whose game.toml says `is_part_for_bots`.
"""

import re
import tempfile
from pathlib import Path
from typing import Any

import msgspec
import tomli_w
from filelock import FileLock

from judge.matches.folders.bundles import as_zip
from judge.matches.folders.game import FolderGame, game_of
from judge.matches.folders.manifest import FILE_NAME, tidy_path
from submissions import Source

_LICENCE = re.compile(r"(?i)(licen[cs]e|copying|notice)[\w-]*(\.txt|\.md)?")
_FOR_THE_ORGANIZER = ("house/", "README.md")
_PUBLIC_KEYS = ("name", "title", "summary", "seats", "score_unit", "has_viewer_page", "bots")


def part_for_bots(game: FolderGame) -> Path:
    """The zip of a game's part for bots. It is made once, among the game's other cached files."""
    path = game.folder / "for-bots.zip"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as unfinished:
                unfinished.write(_zip_of(game))
            Path(unfinished.name).replace(path)
    return path


def _zip_of(game: FolderGame) -> bytes:
    terms = game.manifest.bots.values()
    drivers = {tidy_path(each.driver) for each in terms if each.driver}
    folders = tuple(f"{tidy_path(each.files)}/" for each in terms if each.files)

    def belongs(name: str) -> bool:
        if name not in game.rules.files:  # the rule page, the starters and the viewer
            return not name.startswith(_FOR_THE_ORGANIZER)
        return name in drivers or name.startswith(folders) or bool(_LICENCE.fullmatch(name))

    files = {name: data for name, data in game.bundle.files.items() if belongs(name)}
    declared = msgspec.to_builtins(game.manifest)
    files[FILE_NAME] = _manifest({key: declared[key] for key in _PUBLIC_KEYS})
    libraries = {tidy_path(each.libraries) for each in terms if each.libraries}
    return as_zip(files, {folder: game.bundle.attachments[folder] for folder in sorted(libraries)})


def _manifest(keys: dict[str, Any]) -> bytes:
    return tomli_w.dumps({"is_part_for_bots": True, **keys}).encode()


def empty_part() -> FolderGame:
    """The part for bots of a game that gives them nothing."""
    return game_of(Source("python", FILE_NAME, {FILE_NAME: _manifest({"name": "game", "seats": 1})}))
