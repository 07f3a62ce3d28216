"""C and C++, with GCC."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path, PurePosixPath

from submissions.languages.language import (
    BINARY,
    Language,
    Project,
    Step,
    ask,
    compiler,
    is_aside,
    locate,
    run_binary,
)

HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx", ".inl", ".ipp")
_CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++")
_MAIN = re.compile(
    rb"^[ \t]*(?:(?:int|int32_t|signed|void|auto)[ \t]+)?main\s*\(|\b(?:int|signed)\s+main\s*\(", re.M
)
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]{1,300})', re.M)
_NLOHMANN = Path("/usr/include/nlohmann")


def _included(files: Mapping[str, bytes]) -> set[str]:
    mentioned = {path.rpartition(b"/")[2] for data in files.values() for path in _INCLUDE.findall(data)}
    return {name for name in files if PurePosixPath(name).name.encode() in mentioned}


def _recipes(
    program: str, suffixes: tuple[str, ...], standards: list[str], project: Project
) -> list[list[Step]]:
    included = _included(project.files)
    others = [
        name
        for name in project.named(*suffixes)
        if name not in included and not is_aside(name) and not _MAIN.search(project.files[name])
    ]
    units = [f"./{name}" for name in dict.fromkeys([project.entry, *others])]
    # A project's own build file would have named its header folders. They come last, so that a header
    # called time.h cannot hide the system's.
    folders = {folder for name in project.named(*HEADER_SUFFIXES) for folder in PurePosixPath(name).parents}
    nearest = sorted(folders, key=lambda folder: (len(folder.parts), folder))[:100]
    includes = [f"-idirafter./{folder}" for folder in nearest]
    includes += [f"-idirafter{folder}" for folder in (*project.library_paths, _NLOHMANN)]
    archives = [file for folder in project.library_paths for file in sorted(folder.glob("*.a"))]
    gcc = locate(program)
    command: list[str | Path] = [
        gcc,
        "-O2",
        "-pipe",
        "-pthread",
        *includes,
        "-o",
        BINARY,
        *units,
        *archives,
        "-lm",
    ]
    readable = [
        *(gcc.parents[1] / part for part in ("bin", "include", "lib", "libexec")),
        *project.library_paths,
    ]
    return [[compiler([*command, f"-std={standard}"], readable)] for standard in standards]


def _nlohmann() -> list[str]:
    header = _NLOHMANN / "json.hpp"
    version = header.exists() and re.search(r"version (\S+)", header.read_text(errors="replace")[:1000])
    return [f"nlohmann JSON {version[1]}"] if version else []


C = Language(
    name="c",
    title="C",
    suffixes=(".c",),
    flags="gcc -O2 -std=gnu17 -pthread -lm",
    how_to_install="Install Debian's gcc.",
    echo="#include <stdio.h>\n"
    "int main(void) { char s[99]; while (fgets(s, 99, stdin)) fputs(s, stdout), fflush(0); }",
    telltale=r"\A(?![\s\S]*(?:std::|namespace))[\s\S]*#include\s*<\w+\.h>",
    main_pattern=_MAIN,
    version=lambda: ask("gcc", "--version"),
    recipes=partial(_recipes, "gcc", (".c",), ["gnu17"]),
    run=run_binary,
    lone_file_name=lambda text: "main.c",
    used_by_others=_included,
)

CPP = Language(
    name="cpp",
    title="C++",
    suffixes=_CPP_SUFFIXES,
    flags="g++ -O2 -std=gnu++17 -pthread; if that fails, gnu++20 and then gnu++14",
    how_to_install="Install Debian's g++.",
    echo="#include <iostream>\n"
    "int main() { for (std::string s; getline(std::cin, s);) std::cout << s << std::endl; }",
    telltale=r"#include\s*<(?:\w+|bits/stdc\+\+\.h)>",
    main_pattern=_MAIN,
    version=lambda: ask("g++", "--version"),
    recipes=partial(_recipes, "g++", (*_CPP_SUFFIXES, ".c"), ["gnu++17", "gnu++20", "gnu++14"]),
    run=run_binary,
    lone_file_name=lambda text: "main.cpp",
    used_by_others=_included,
    bundled_libraries=_nlohmann,
)
