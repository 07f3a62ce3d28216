"""The file by which a folder is a contest's project. It has no secret, and may come from a stranger."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct

from judge.errors import InputError
from judge.text.validation import convert, parse_toml, read_text

PROJECT_FILE = "judge-project.toml"


class ProjectKeys(Struct, forbid_unknown_fields=True):
    contest: str  # its address
    game: str
    bot: str = ""  # what `judge submit` sends
    settings: dict[str, Any] = {}


@dataclass(frozen=True)
class ContestProject:
    folder: Path
    keys: ProjectKeys

    def is_for(self, game: str) -> bool:
        """Whether a GAME argument names this project's game, from whichever folder it is typed."""
        own = self.keys.game
        return game == own or os.path.normpath(Path(game).absolute()) == os.path.normpath(self.folder / own)

    @property
    def bot(self) -> Path:
        if not self.keys.bot:
            raise InputError(f'Name the BOT, or add a line such as bot = "bot.py" to {PROJECT_FILE}.')
        path = self.folder / self.keys.bot
        if "\0" in self.keys.bot or not path.resolve().is_relative_to(self.folder):
            raise InputError(f"The bot in {PROJECT_FILE} must be inside the project's folder.")
        return path


def find_project() -> ContestProject | None:
    """The project that the current folder is in, if any."""
    here = Path.cwd().resolve()
    for folder in (here, *here.parents):
        path = folder / PROJECT_FILE
        if os.access(path, os.F_OK):
            try:
                return ContestProject(folder, convert(parse_toml(read_text(path)), ProjectKeys, "key"))
            except InputError as error:
                raise InputError(f"{path}: {error}") from error
    return None
