"""What a game's project holds besides its code: config/, starters, sample bots and a licence."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path

from judge.errors import InputError
from judge.importing.codingame.jars import GameJars
from submissions import text

_BUILD_FOLDERS = ("target", "build", "libs", "out", "dist", "bin")
_PLACES = ("config/**/*", "[sS]tarter*/**/*", "src/test/java/**/*.java", "LICEN[CS]E*", "COPYING*")
_FOLDERS_UP = 3  # from build/libs/game.jar
_MAX_FILES = 2000
_MAX_FILE_MB = 5
HIGHEST_LEAGUE = 19  # that the SDK allows


class GameProject:
    """The project's files, from the folder around the jar or else from the jar itself."""

    def __init__(self, jars: GameJars, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self.files = {
            f"{folder}{name}": data
            for folder in ("config/", "starterAIs/")
            for name, data in jars.files_under(folder).items()
        }
        self.files |= _files_in(_root_of(jars.path))

    def text(self, name: str) -> str:
        return text.decode_and_tell(self.files[name], name, self._tell)

    def named(self, pattern: str) -> list[str]:
        return sorted(name for name in self.files if re.fullmatch(pattern, name))

    def of_league(self, league: int, pattern: str) -> str | None:
        """The name of a file in config/. A league's own folder comes before the files that all share."""
        names = self.named(f"config/level{league}/{pattern}") + self.named(f"config/{pattern}")
        return names[0] if names else None

    def count_leagues(self) -> int:
        """How many leagues the game has, or 0 if there is no config/ to tell."""
        if not self.named(r"config/(config\.ini|level\d+/.*|statement_.*)"):
            return 0
        places = self.named(r"config/level\d+/.*")
        for template in self.named(r"config/statement_\w+\.html\.tpl"):
            places += re.findall(r"<!--\s+LEAGUES\s[^>]*", self.text(template))
        levels = [int(level) for place in places for level in re.findall(r"\blevel(\d\d?)\b", place)]
        return min(max([1, *levels]), HIGHEST_LEAGUE)

    def config(self, league: int) -> dict[str, str]:
        """The keys of config.ini, with a league's own over those that all share."""
        keys: dict[str, str] = {}
        for name in self.named(r"config/config\.ini") + self.named(rf"config/level{league}/config\.ini"):
            for key, value in re.findall(r"(?m)^[ \t]*(\w+)[ \t]*[=:](.*)", self.text(name)):
                keys[key.lower()] = re.sub(r"\s[#;].*", "", value).strip().strip("\"'")
        return keys

    def test_cases(self) -> list[str]:
        """The inputs of a game for one player, in the order of their numbers."""
        cases = []
        for name in sorted(self.named(r"config/test\d+\.(json|yaml)"), key=lambda name: (len(name), name)):
            try:
                cases.append(str(json.loads(self.text(name))["testIn"]).replace("\r\n", "\n"))
            except (ValueError, KeyError, TypeError, RecursionError) as error:
                raise InputError(f'{name} is not a test case in JSON, with a key "testIn".') from error
        return cases


def _root_of(jar: Path) -> Path:
    """The nearest folder with a config.ini. Without one, the jar's folder, or the project that built it."""
    folders = Path(os.path.normpath(jar.absolute())).parents[:_FOLDERS_UP]
    roots = [each for each in folders if (each / "config/config.ini").is_file()]
    roots += [each for each in folders if each.name not in _BUILD_FOLDERS]
    return roots[0] if roots else folders[0]


def _files_in(root: Path) -> dict[str, bytes]:
    paths = [path for place in _PLACES for path in root.glob(place) if path.is_file()]
    if len(paths) > _MAX_FILES:
        raise InputError(f"{root} has more than {_MAX_FILES:,} files in config/, its starters and its tests.")
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in paths
        if path.stat().st_size <= _MAX_FILE_MB << 20 and not path.name.startswith(".")
    }
