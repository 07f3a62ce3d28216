"""Finds the parts of the contest in a folder, without running any of them.

Forks write a name as captureAgents or as capture_agents, and keep the modules in one folder or in a package.
"""

import ast
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from judge.errors import InputError
from submissions.text import decode

_MAX_FOLDERS = 5000
_MAX_FILE_MB = 2
# The contest's own modules, with all that they import. Other files may be teams, and are left out.
_MODULES = (
    "__init__ baseline_team capture capture_agents distance_calculator game ghost_agents layout"
    " maze_generator pacman pacman_agents text_display util"
).split()
_NEEDED = ("baseline_team", "capture_agents", "game", "layout", "util")
_COME_WITH_JUDGE = {"numpy", "numba", *sys.stdlib_module_names}


def _plain(name: str) -> str:
    """One form for all the ways to write a name."""
    return name.replace("_", "").lower()


class PacmanSource:
    def __init__(self, given: Path) -> None:
        self._top = given.parent if given.name == "capture.py" else given
        self._home = _folder_of_capture(self._top)
        self._scripts = {path.stem: path for path in sorted(self._home.glob("*.py"))}
        for name in _NEEDED:
            if not self._script(name):
                raise InputError(f"{self._home} has capture.py, but no module {name} beside it.")
        self._capture = _parsed(self._scripts["capture"])
        # The name by which the modules import each other, or "" if they are in no package.
        self.package = _package_in(self._capture)
        self.modules = self._with_their_imports(filter(None, map(self._script, _MODULES)))
        self.baseline = self._script("baseline_team") or Path()
        names = {node.name for node in _parsed(self.baseline).body if isinstance(node, ast.FunctionDef)}
        self.create_team = "create_team" if "create_team" in names else "createTeam"
        self.team_file = "my_team.py" if "_" in self.baseline.name else "myTeam.py"
        self.layouts = [path for path in sorted(self._home.glob("layouts/*.lay")) if _has_four_agents(path)]
        if not self.layouts and not self._script("maze_generator"):
            raise InputError(f"{self._home / 'layouts'} has no maze for four agents.")

    def _script(self, name: str) -> Path | None:
        return next((path for stem, path in self._scripts.items() if _plain(stem) == _plain(name)), None)

    def _with_their_imports(self, paths: Iterable[Path]) -> list[Path]:
        found = set()
        waiting = list(paths)
        while waiting:
            if (path := waiting.pop()) not in found:
                found.add(path)
                with suppress(InputError):  # a port to Python 3 may have left out a module that it never uses
                    names = self._imported(ast.walk(_parsed(path)))
                    waiting += [self._scripts[name] for name in names if name in self._scripts]
        return sorted(found)

    def _imported(self, nodes: Iterable[ast.AST]) -> set[str]:
        """The top-level modules that statements import. The contest's package counts as the top level."""
        names = []
        for node in nodes:
            if isinstance(node, ast.Import):
                names += [each.name for each in node.names]
            elif isinstance(node, ast.ImportFrom):
                names += [f"{node.module or self.package}.{each.name}" for each in node.names]
        return {name.removeprefix(f"{self.package}.").partition(".")[0] for name in names} - {self.package}

    def _foreign(self, paths: Iterable[Path]) -> set[str]:
        """What these files always import, besides the contest's modules and what every bot has."""
        names = set[str]()
        for path in paths:
            with suppress(InputError):
                names |= self._imported(_parsed(path).body)
        return names - _COME_WITH_JUDGE - {path.stem for path in self.modules}

    def _listed_requirements(self) -> dict[str, str]:
        """The lines of requirements.txt, by the module that each is likely to install."""
        listed = {"frozendict": "frozendict"}  # which some forks import without listing it
        for path in reversed(self._nearby("requirements.txt")):
            for line in text_of(path).splitlines():
                with suppress(InvalidRequirement):
                    requirement = Requirement(line.partition("#")[0].strip())
                    if not requirement.url:
                        listed[requirement.name.lower().replace("-", "_")] = str(requirement)
        return listed

    def requirements(self) -> list[str]:
        listed = self._listed_requirements()
        return [listed[name] for name in sorted(self._foreign(self.modules)) if name in listed]

    def unknown_imports(self) -> list[str]:
        played = filter(None, map(self._script, ["capture", *_NEEDED]))
        return sorted(self._foreign(played) - self._listed_requirements().keys())

    def _nearby(self, pattern: str) -> list[Path]:
        """The files that fit a pattern, from capture.py's folder up to the folder that was given."""
        folders = [self._home, *takewhile(lambda each: each.is_relative_to(self._top), self._home.parents)]
        return [path for folder in folders for path in sorted(folder.glob(pattern)) if path.is_file()]

    @property
    def usual_layout(self) -> str:
        names = [path.stem for path in self.layouts]
        return "defaultCapture" if "defaultCapture" in names else next(iter(names), "RANDOM")

    def limit(self, rule: str, usual: float) -> float:
        """The number that a method of the contest's rules returns, such as get_move_timeout."""
        for node in ast.walk(self._capture):
            if isinstance(node, ast.FunctionDef) and _plain(node.name) == _plain(rule):
                match node.body[-1]:
                    case ast.Return(value=ast.Constant(value=int(number) | float(number))):
                        return number
        return usual

    def template(self) -> Path | None:
        """The file that entrants start from, if there is one.

        A file that needs others, or is much longer than the baseline, is taken for somebody's solution.
        """
        patterns = ("agents/*template*/my*eam.py", "my*eam.py")
        candidates = [path for pattern in patterns for path in self._nearby(pattern)]
        for path in candidates:
            with suppress(InputError):
                _parsed(path)
                if not self._foreign([path]) and len(text_of(path)) <= 1.2 * len(text_of(self.baseline)):
                    return path
        return None

    def documents(self) -> list[str]:
        return [text_of(path) for name in ("CONTEST.md", "README.md") for path in self._nearby(name)]

    def licence(self) -> str:
        """The source's licence files, or else the notice at the top of capture.py."""
        if files := self._nearby("LICEN[CS]E*"):
            return "\n".join(map(text_of, files))
        notice = takewhile(lambda line: line.startswith("#"), text_of(self._scripts["capture"]).splitlines())
        return "".join(f"{line.lstrip('# ')}\n" for line in notice)


def _folder_of_capture(top: Path) -> Path:
    if not top.is_dir():
        raise InputError(f"{top} is not a folder. Give the contest's folder, which has capture.py in it.")
    found = []
    for count, (folder, subfolders, files) in enumerate(os.walk(top)):
        if count == _MAX_FOLDERS:
            raise InputError(f"{top} has over {_MAX_FOLDERS:,} folders. Give the one with capture.py in it.")
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith(".") and name not in ("site-packages", "__MACOSX")
        ]
        if "capture.py" in files:
            found.append(Path(folder))
            subfolders.clear()
    if not found:
        raise InputError(f"There is no capture.py in {top}, so it is not Pacman's capture-the-flag contest.")
    depth = min(len(folder.parts) for folder in found)
    nearest = sorted(folder for folder in found if len(folder.parts) == depth)
    if len(nearest) > 1:
        raise InputError(f"Both {nearest[0]} and {nearest[1]} have a capture.py. Give one of them.")
    return nearest[0]


def text_of(path: Path) -> str:
    """A file's text, however it was saved."""
    if path.stat().st_size > _MAX_FILE_MB << 20:
        raise InputError(f"{path} is too large: the limit is {_MAX_FILE_MB} MB.")
    return decode(path.read_bytes()).text


def _parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(text_of(path), path.name)
    except (SyntaxError, ValueError) as error:
        raise InputError(
            f"{path} is not Python 3: {error}. Berkeley's first version is for Python 2, so use a port of it."
        ) from error


def _package_in(capture: ast.Module) -> str:
    for node in capture.body:
        if isinstance(node, ast.ImportFrom) and (found := re.fullmatch(r"(\w+)\.game", node.module or "")):
            return found[1]
    return ""


def _has_four_agents(layout: Path) -> bool:
    return set("1234") <= set(text_of(layout))
