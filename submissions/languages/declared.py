"""The files that a package.json, or a Maven or Gradle build, says that its program starts from."""

import json
import posixpath
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from submissions.languages.choice import READS_INPUT, is_side

JVM_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts")
_MAIN_CLASS = re.compile(rb"""(?i)main[-._]?class(?:name)?(?:\.set)?['"\s>=:(]{1,20}([\w.$]{1,300})""")
_SERVES = re.compile(rb"\bcreateServer\b|\.listen\(|\bchild_process\b")


def main_classes(files: Mapping[str, bytes]) -> set[str]:
    """The classes that the build files of a project and of its modules name."""
    return {
        found.decode()
        for name, data in files.items()
        if posixpath.basename(name) in JVM_BUILD_FILES and not is_side(name)
        for found in _MAIN_CLASS.findall(data)
    }


def undeclared_classes(files: Mapping[str, bytes]) -> set[str]:
    """The Java and Kotlin files other than those of the main classes, if any of those is there."""
    stems = {name.rpartition(".")[2].removesuffix("Kt") for name in main_classes(files)}
    sources = {name for name in files if name.endswith((".java", ".kt"))}
    declared = {name for name in sources if PurePosixPath(name).stem in stems and not is_side(name)}
    return sources - declared if declared else set()


def package_entry(files: Mapping[str, bytes], scripts: Collection[str], imported: Collection[str]) -> str:
    """The script of the outermost package.json's `start`, or else its `main`, if that can be a bot."""
    found = [name for name in files if posixpath.basename(name) == "package.json" and not is_side(name)]
    if not (package := min(found, key=lambda name: name.count("/"), default="")):
        return ""
    for word in _package_words(files[package]):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(package), word))
        for name in _scripts_for(path, scripts):
            # `npm init` names index.js, which may since have become a library.
            is_library = name in imported and not READS_INPUT.search(files[name])
            if not is_library and not _SERVES.search(files[name]):
                return name
    return ""


def _package_words(data: bytes) -> list[str]:
    with suppress(ValueError, RecursionError, AttributeError):
        package = json.loads(data)
        start = str(package.get("scripts", {}).get("start", ""))[:1000]
        return [*re.findall(r"[\w./-]+", start), str(package.get("main", ""))[:1000]]
    return []


def _scripts_for(path: str, scripts: Collection[str]) -> list[str]:
    """The file itself, or the one without its suffix, or else the source that it would be compiled from."""
    if path in scripts:
        return [path]
    stem = re.sub(r"\.[cm]?js$", "", path)
    source = re.sub(r"(^|/)(dist|build|out|lib)/(src/)?", r"\1src/", stem)
    stems = (stem, f"{stem}/index", source, re.sub(r"(^|/)src/", r"\1", source))
    return [name for each in stems for name in scripts if name.rpartition(".")[0] == each]
