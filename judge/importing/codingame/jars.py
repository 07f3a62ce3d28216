"""The jars of a game: the one that was named, those of its Class-Path, and those nearby that it needs."""

import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import unquote

from judge.errors import InputError
from submissions.languages.classfile import ClassFile, read_class

SDK_MAIN = "com/codingame/gameengine/core/RefereeMain"
SDK_REFEREE = "com/codingame/game/Referee"
SDK_PLAYER = "com/codingame/game/Player"
_LIBRARY_FOLDERS = (".", "lib", "libs", "dependency", "../lib", "../libs")
_OF_THE_JDK = re.compile(r"java/|javax/(?!inject/)|jdk/|(com/)?sun/|org/(w3c|xml)/")
_MAX_JARS = 500
_MAX_FILE_MB = 50
_MAX_READ_MB = 500


class GameJars:
    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.path = path
        self._stack = stack
        self._room = _MAX_READ_MB << 20
        self._opened: dict[Path, zipfile.ZipFile] = {}
        self.used = [path.resolve()]  # the class path, in order
        try:
            self._open(self.used[0])
        except (OSError, zipfile.BadZipFile) as error:
            why = error.strerror if isinstance(error, OSError) else "it is not a zip archive, as every jar is"
            raise InputError(f"{path} cannot be read: {why}. Name the referee's jar.") from error
        for jar in self.used:  # which grows
            for named in self._class_path_of(jar):
                if named not in self.used and self._is_a_jar(named):
                    self.used.append(named)

    def _open(self, jar: Path) -> zipfile.ZipFile:
        if jar not in self._opened:
            self._opened[jar] = self._stack.enter_context(zipfile.ZipFile(jar))
        return self._opened[jar]

    def _is_a_jar(self, path: Path) -> bool:
        try:
            return len(self._opened) < _MAX_JARS and path.is_file() and bool(self._open(path))
        except (OSError, zipfile.BadZipFile):
            return False

    def _holds(self, jar: Path, name: str) -> bool:
        return name in self._opened[jar].NameToInfo

    def _read(self, jar: Path, name: str) -> bytes:
        size = self._opened[jar].getinfo(name).file_size
        self._room -= size
        if size > _MAX_FILE_MB << 20 or self._room < 0:
            raise InputError(
                f"{jar.name} is too large: a file in it may have {_MAX_FILE_MB} MB,"
                f" and all together {_MAX_READ_MB} MB."
            )
        try:
            return self._opened[jar].read(name)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(f"{jar.name} is damaged: {name} cannot be read.") from error

    def _header(self, jar: Path, key: str) -> str:
        if not self._holds(jar, "META-INF/MANIFEST.MF"):
            return ""
        text = re.sub(r"\r?\n ", "", self._read(jar, "META-INF/MANIFEST.MF").decode(errors="replace"))
        found = re.search(rf"(?m)^{key}:(.*)", text)
        return found[1].strip() if found else ""

    def _class_path_of(self, jar: Path) -> list[Path]:
        words = self._header(jar, "Class-Path").split()
        return [
            (jar.parent / unquote(word.removeprefix("file:")).replace("\0", "")).resolve() for word in words
        ]

    def _nearby(self) -> list[Path]:
        """The jars near the game's, but for those of other games."""
        folders = [self.path.parent / name for name in _LIBRARY_FOLDERS]
        found = [jar.resolve() for folder in folders for jar in sorted(folder.glob("*.jar"))]
        return [jar for jar in found if self._is_a_jar(jar) and not self._holds(jar, f"{SDK_REFEREE}.class")]

    def _is_of_the_sdk(self, jar: Path) -> bool:
        return any(name.startswith("com/codingame/gameengine/") for name in self._opened[jar].namelist())

    @property
    def main_class(self) -> str:
        return self._header(self.used[0], "Main-Class").replace(".", "/")

    def has_class(self, name: str) -> bool:
        return any(self._holds(jar, f"{name}.class") for jar in self.used)

    def read_class(self, name: str) -> ClassFile:
        jar = next(jar for jar in self.used if self._holds(jar, f"{name}.class"))
        try:
            return read_class(self._read(jar, f"{name}.class"))
        except (KeyError, struct.error) as error:
            raise InputError(f"{jar.name} is damaged: {name}.class is no class file.") from error

    def own_classes(self) -> Iterator[str]:
        for name in self._opened[self.used[0]].namelist():
            if name.endswith(".class") and not name.startswith("META-INF/"):
                yield name.removesuffix(".class")

    def complete(self, roots: list[str], is_own: Callable[[str], bool]) -> None:
        """Adds the nearby jars that these classes need, and refuses a game that still lacks some.

        Only what the game's own classes name must be there, since libraries also name optional ones.
        """
        lacking = self._lacking(roots, is_own, [])
        if lacking:
            lacking = self._lacking(roots, is_own, self._nearby())
        if lacking:
            first_of_packages = {
                name.rpartition("/")[0] or name: name for name in sorted(lacking, reverse=True)
            }
            names = sorted(name.replace("/", ".") for name in first_of_packages.values())
            raise InputError(
                f"{self.path.name} lacks classes that it needs, such as {', '.join(names[:12])}."
                " Put the jars of its libraries beside it. In a Maven project, this does it:"
                " mvn package dependency:copy-dependencies"
            )

    def _lacking(self, roots: list[str], is_own: Callable[[str], bool], nearby: list[Path]) -> set[str]:
        seen = set(roots)
        needed = set(roots)
        waiting = list(roots)
        while waiting:
            name = waiting.pop()
            if not self.has_class(name):
                self.used += [jar for jar in nearby if self._holds(jar, f"{name}.class")][:1]
            if not self.has_class(name) or not (nearby or is_own(name)):
                continue
            named = {each.decode(errors="replace") for each in self.read_class(name).named_classes}
            named = {each for each in named if not each.startswith("[") and not _OF_THE_JDK.match(each)}
            if is_own(name):
                needed |= named
            waiting += sorted(named - seen)
            seen |= named
        return {name for name in needed if not self.has_class(name)}

    def files_under(self, folder: str, also_nearby: bool = False) -> dict[str, bytes]:
        """The files of a folder in the jars, by their names inside it. An earlier jar's come first.

        With `also_nearby`, the SDK's other jars count too. Its runner has a part of the viewer.
        """
        jars = list(self.used)
        if also_nearby:
            jars += filter(self._is_of_the_sdk, self._nearby())
        files: dict[str, bytes] = {}
        for jar in jars:
            for name in self._opened[jar].namelist():
                inside = name.removeprefix(folder)
                is_tidy = not {"", ".", ".."} & set(inside.split("/")) and not re.search(r"[\\:]", inside)
                if name.startswith(folder) and is_tidy and inside not in files:
                    files[inside] = self._read(jar, name)
        return files
