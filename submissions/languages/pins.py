"""The versions of libraries that a project pins, and those that it gets in their place.

Cargo and Go settle versions themselves. For the other languages no package manager is run, so their
pins are read here: exact requirements and lock files.
"""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from submissions.languages.language import Departure, Project

_SHOWN = 10
_UNREADABLE = (ValueError, KeyError, TypeError, AttributeError, RecursionError)
_VERSION = r"\d[\w.+*-]{0,50}"

_Pins: TypeAlias = Iterator[tuple[str, str]]
"""Names of libraries, each with a version."""

PinFiles: TypeAlias = Mapping[str, Callable[[str], _Pins]]
"""By a file's name or its suffix, the function that reads the pins in its text."""


class StandIn(NamedTuple):
    file: str
    library: str
    wanted: str
    found: str


def departures(stand_ins: Iterable[StandIn]) -> list[Departure]:
    """One departure that names all the stand-ins, or none if there are no stand-ins."""
    lines = [
        f"{each.file} asks for {each.library[:100]} {each.wanted[:100]},"
        f" but the version here is {each.found[:100]}."
        for each in sorted(set(stand_ins))
    ]
    if len(lines) > _SHOWN:
        lines[_SHOWN:] = [f"{len(lines) - _SHOWN} more versions differ."]
    return [Departure("\n".join(lines))] if lines else []


def unknown_version(file: str) -> str:
    """The words that stand in place of the version of a library whose file does not tell it."""
    return f"unknown ({file})"


def _plain_name(library: str) -> str:
    return re.sub(r"[-_.]+", "-", library).lower()


def unmet(project: Project, readers: PinFiles, available: Mapping[str, str]) -> list[Departure]:
    """Compares the pins with the version of each library that the program would get.

    Only the files in the entry's folder and above it count, since others belong to other programs.
    """
    versions = {_plain_name(name): version for name, version in available.items()}
    found = []
    for path, data in project.whole().files.items():
        folder, name = posixpath.split(path)
        is_above = set(folder.split("/")) <= {"", ".."} or project.entry.startswith(f"{folder}/")
        read_pins = readers.get(name) or readers.get(posixpath.splitext(name)[1])
        if not read_pins or not is_above:
            continue
        with suppress(*_UNREADABLE):
            for library, wanted in read_pins(data.decode("utf-8-sig", "replace")):
                version = versions.get(_plain_name(library))
                if version and not _is_same(wanted, version):
                    found.append(StandIn(name, library, wanted, version))
    return departures(found)


def _is_same(wanted: str, version: str) -> bool:
    """Whether a version is the wanted one. 1.26 is the same as 1.26.0, and 1.26.* as 1.26.4."""
    if wanted.endswith(".*"):
        return f"{version}.".startswith(wanted.removesuffix("*"))
    return re.sub(r"(\.0)+$", "", wanted) == re.sub(r"(\.0)+$", "", version)


def _requirements(text: str) -> _Pins:
    pattern = rf"(?m)^[ \t]{{0,9}}([\w.-]{{1,100}})(?:\[[\w, -]{{0,99}}\])? ?===? ?({_VERSION})"
    for found in re.finditer(pattern, text):
        yield found[1], found[2]


def _pyproject(text: str) -> _Pins:
    yield from _requirements("\n".join(tomllib.loads(text)["project"]["dependencies"]))


def locked_packages(text: str) -> _Pins:
    """The packages in a lock file. Cargo, Poetry and uv write their lock files alike."""
    for package in tomllib.loads(text)["package"]:
        if "version" in package:
            yield str(package["name"]), str(package["version"])


def _pipfile_lock(text: str) -> _Pins:
    for name, package in json.loads(text)["default"].items():
        yield from _requirements(name + package.get("version", ""))


def _package_json(text: str) -> _Pins:
    for name, wanted in json.loads(text)["dependencies"].items():
        if exact := re.fullmatch(r"[=v]?(\d+\.\d+\.\d[\w.+-]*)", wanted[:100]):
            yield name, exact[1]


def _package_lock(text: str) -> _Pins:
    lock = json.loads(text)
    for path, package in (lock.get("packages") or lock["dependencies"]).items():
        if "version" in package and not package.get("dev"):
            yield path.removeprefix("node_modules/"), str(package["version"])


def _pom(text: str) -> _Pins:
    pattern = r"<artifactId>([\w.-]{1,100})</artifactId>\s{0,99}<version>([^<]{1,100})</version>"
    properties = dict(re.findall(rf"<([\w.-]{{1,100}})>({_VERSION})</", text))
    for name, given in re.findall(pattern, text):
        wanted = properties.get(given.strip("${}"), given.strip("[]"))
        if re.fullmatch(_VERSION, wanted):
            yield name, wanted


def _gradle(text: str) -> _Pins:
    for found in re.finditer(r"""["'][\w.-]{1,100}:([\w.-]{1,100}):(\d[\w.-]{0,50})["']""", text):
        yield found[1], found[2]


def _csproj(text: str) -> _Pins:
    pattern = rf'<PackageReference\s{{1,99}}Include="([\w.-]{{1,100}})"\s{{1,99}}Version="\[?({_VERSION})'
    for found in re.finditer(pattern, text):
        yield found[1], found[2]


PYTHON_FILES: PinFiles = {
    "requirements.txt": _requirements,
    "pyproject.toml": _pyproject,
    "poetry.lock": locked_packages,
    "uv.lock": locked_packages,
    "Pipfile.lock": _pipfile_lock,
}
NODE_FILES: PinFiles = {"package.json": _package_json, "package-lock.json": _package_lock}
JVM_FILES: PinFiles = {"pom.xml": _pom, "build.gradle": _gradle, "build.gradle.kts": _gradle}
DOTNET_FILES: PinFiles = {".csproj": _csproj}
