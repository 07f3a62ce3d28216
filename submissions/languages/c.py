"""C and C++, with GCC: by the project's CMakeLists.txt or Makefile, or else file by file."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

import msgspec

from submissions.languages import make
from submissions.languages.choice import is_side
from submissions.languages.language import (
    BINARY,
    BUILD_FILE_UNUSED,
    WORK,
    Departure,
    Language,
    Project,
    Recipe,
    Step,
    ask,
)

HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx", ".inl", ".ipp")
_CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++")
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]{1,300})', re.M)
_MISSING = (
    r"fatal error: (\S+): No such file|cannot find -l(\w+)"
    r'|configuration file provided by\s+"(\w+)"|NOT find (\w+)'
)
_NLOHMANN = Path("/usr/include/nlohmann")


def _included(files: Mapping[str, bytes]) -> set[str]:
    mentioned = {path.rpartition(b"/")[2] for data in files.values() for path in _INCLUDE.findall(data)}
    return {name for name in files if PurePosixPath(name).name.encode() in mentioned}


def _recipes(driver: str, standards: list[str], project: Project) -> Iterator[Recipe | Departure | str]:
    for name in project.plan.build_files:
        if missing := make.missing_tool(name):
            yield f"Its {name} is not used, since this host has no {missing}."
        else:
            yield Recipe(f"by its {name}", make.steps(project, name))
            if project.plan.program:  # which only that build can make
                return
    if project.plan.build_files:
        yield BUILD_FILE_UNUSED
    # C++ may call a .c file's functions without extern "C", and then needs it compiled as C++.
    c_drivers = ["gcc", "g++"] if driver == "g++" and project.named(".c") else ["gcc"]
    units = _unity_files(project)
    for standard in standards:
        for c_driver in c_drivers:
            if units:
                yield Recipe(
                    f"as one unit, as {standard}", _as_one_unit(project, units, driver, standard, c_driver)
                )
            yield Recipe(f"file by file, as {standard}", _by_files(project, driver, standard, c_driver))


def _unity_files(project: Project) -> dict[str, str]:
    """By file with a main: a source that includes it and other sources, so that all are compiled at once."""
    sources = {name: project.files[name] for name in project.named(".c", *_CPP_SUFFIXES)}
    mains = {name for name, data in sources.items() if make.MAIN.search(data)}
    by_file_name = defaultdict(set)
    for name in sources:
        by_file_name[PurePosixPath(name).name.encode()].add(name)
    units: dict[str, str] = {}
    for name in sorted(sources.keys() - mains):
        paths = _INCLUDE.findall(sources[name])
        parts = {part for path in paths for part in by_file_name[path.rpartition(b"/")[2]]}
        if len(parts) > 1 and not is_side(name):
            units |= dict.fromkeys(parts & mains, name)
    return units if project.entry in units else {}


def _as_one_unit(
    project: Project, units: Mapping[str, str], driver: str, standard: str, c_driver: str
) -> Iterator[Step | str]:
    mains = [name for name in project.named(".c", *_CPP_SUFFIXES) if make.MAIN.search(project.files[name])]
    main = project.main_among(mains)
    plan = msgspec.structs.replace(project.plan, is_guess=False)
    unit = replace(project, entry=units.get(main, main), plan=plan)
    yield from _by_files(unit, driver, standard, c_driver, is_unit=True)


def _by_files(
    project: Project, driver: str, standard: str, c_driver: str, is_unit: bool = False
) -> Iterator[Step | str]:
    """Compiles each file alone, so that the linker says which have a main, and which the bot needs.

    If the entry `is_unit`, it is tried by itself first.
    """
    whole = project.whole()
    sources = whole.named(".c", *(_CPP_SUFFIXES if driver == "g++" else ()))
    seldom = _included(whole.files) | {*project.outside, *filter(project.is_aside, sources)}
    usual = [name for name in sources if name == project.entry or name not in seldom]
    objects = {name: f"{WORK}/{number}.o" for number, name in enumerate(sources)}
    # A project's own build file would have named its header folders. They come last, so that a header
    # called time.h cannot hide the system's.
    folders = {folder for name in whole.named(*HEADER_SUFFIXES) for folder in PurePosixPath(name).parents}
    nearest = sorted(folders, key=lambda folder: (".." in folder.parts, len(folder.parts), folder))[:100]
    includes = [f"-idirafter./{folder}" for folder in nearest]
    includes += [f"-idirafter{folder}" for folder in (*project.library_paths, _NLOHMANN)]
    archives = [file for folder in project.library_paths for file in sorted(folder.glob("*.a"))]
    (work := project.root / WORK).mkdir(exist_ok=True)

    def compile_alone(name: str) -> Step:
        tool = c_driver if name.endswith(".c") else driver
        words = [
            tool,
            "-c",
            f"./{name}",
            "-O2",
            f"-std={standard if tool == driver else 'gnu17'}",
            "-pthread",
        ]
        step = make.tool(project, *words, "-pipe", *includes, "-o", objects[name])
        return replace(
            step, may_fail=name != project.entry, shown_as=shlex.join([*words, "-o", objects[name]])
        )

    def compiled(names: list[str]) -> list[str]:
        return [name for name in names if (project.root / objects[name]).exists()]

    def link(*inputs: str) -> Step:
        return make.tool(project, driver, "-pthread", "-o", BINARY, *inputs, *archives, "-lm")

    if is_unit:
        yield compile_alone(project.entry)
        yield replace(link(objects[project.entry]), may_fail=len(usual) > 1)
        if (project.root / BINARY).exists():
            yield f"It starts from {project.entry}."
            return
    yield from (compile_alone(name) for name in usual if not (is_unit and name == project.entry))
    symbols = make.tool(project, "nm", "-A", "-g", *(objects[name] for name in compiled(usual)))
    yield replace(symbols, is_quiet=True, output=work / "symbols")
    with_main = set(re.findall(rb"^(\S+?\.o):.* T _?main\r?$", (work / "symbols").read_bytes(), re.M))
    mains = [name for name in usual if objects[name].encode() in with_main]
    main = project.main_among(mains) if mains or not archives else project.entry
    yield f"It starts from {main}."
    others = [name for name in compiled(usual) if name != main and name not in mains]
    rest = [name for name in sources if name not in usual]
    yield replace(link(*(objects[name] for name in (main, *others))), may_fail=bool(others or rest))
    if not (project.root / BINARY).exists():
        yield "The files do not link as they are, so the linker takes only those that it needs."
        yield from map(compile_alone, rest)
        yield make.tool(
            project, "ar", "rcs", f"{WORK}/all.a", *(objects[name] for name in others + compiled(rest))
        )
        yield link(objects[main], f"{WORK}/all.a")


def _nlohmann() -> list[str]:
    header = _NLOHMANN / "json.hpp"
    version = header.exists() and re.search(r"version (\S+)", header.read_text(errors="replace")[:1000])
    return [f"nlohmann JSON {version[1]}"] if version else []


C = Language(
    name="c",
    title="C",
    suffixes=(".c",),
    flags="Its CMakeLists.txt or Makefile; or else gcc -O2 -std=gnu17 -pthread -lm",
    how_to_install="Install Debian's gcc, and make and cmake for projects that use them.",
    echo="#include <stdio.h>\n"
    "int main(void) { char s[99]; while (fgets(s, 99, stdin)) fputs(s, stdout), fflush(0); }",
    telltale=r"\A(?![\s\S]*(?:std::|namespace))[\s\S]*#include\s*<\w+\.h>",
    main_pattern=make.MAIN,
    version=lambda: ask("gcc", "--version"),
    recipes=partial(_recipes, "gcc", ["gnu17"]),
    run=make.run,
    lone_file_name=lambda text: "main.c",
    finds_main=True,
    build_files=make.BUILD_FILES,
    governs=make.may_build,
    fingerprint=make.versions,
    used_by_others=_included,
    missing_library=_MISSING,
)

CPP = replace(
    C,
    name="cpp",
    title="C++",
    suffixes=_CPP_SUFFIXES,
    flags="Its CMakeLists.txt or Makefile; or else g++ -O2 -pthread, as gnu++17, then 20, 14 and 23",
    how_to_install="Install Debian's g++, and make and cmake for projects that use them.",
    echo="#include <iostream>\n"
    "int main() { for (std::string s; getline(std::cin, s);) std::cout << s << std::endl; }",
    telltale=r"#include\s*<(?:\w+|bits/stdc\+\+\.h)>",
    version=lambda: ask("g++", "--version"),
    recipes=partial(_recipes, "g++", ["gnu++17", "gnu++20", "gnu++14", "gnu++2b"]),
    lone_file_name=lambda text: "main.cpp",
    also_builds=("c",),
    bundled_libraries=_nlohmann,
)
