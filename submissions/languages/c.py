"""C and C++, with GCC: by the project's CMakeLists.txt or Makefile, or else file by file."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from submissions.languages.choice import is_aside
from submissions.languages.language import (
    BINARY,
    WORK,
    Language,
    Project,
    Recipe,
    Step,
    ask,
    compiler,
    installation,
    run_binary,
)

HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx", ".inl", ".ipp")
_CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++")
_BUILD_FILES = ("CMakeLists.txt", "GNUmakefile", "makefile", "Makefile")
_MAIN = re.compile(
    rb"^[ \t]*(?:(?:int|int32_t|signed|void|auto)[ \t]+)?main\s*\(|\b(?:int|signed)\s+main\s*\(", re.M
)
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]{1,300})', re.M)
_MISSING = (
    r"fatal error: (\S+): No such file|cannot find -l(\w+)"
    r'|configuration file provided by\s+"(\w+)"|NOT find (\w+)'
)
_NLOHMANN = Path("/usr/include/nlohmann")
_PROGRAM_MAGIC = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe")


def _included(files: Mapping[str, bytes]) -> set[str]:
    mentioned = {path.rpartition(b"/")[2] for data in files.values() for path in _INCLUDE.findall(data)}
    return {name for name in files if PurePosixPath(name).name.encode() in mentioned}


def _tool(project: Project, program: str, *arguments: str | Path, **env: str) -> Step:
    readable = [*installation("gcc"), *installation(program), *project.library_paths]
    return compiler([shutil.which(program) or program, *arguments], readable, **env)


def _recipes(driver: str, standards: list[str], project: Project) -> Iterator[Recipe]:
    for name in project.plan.build_files:
        is_cmake = name.endswith(_BUILD_FILES[0])
        if shutil.which("make") and (shutil.which("cmake") or not is_cmake):
            yield Recipe(f"by its {name}", _by_build_file(project, name, is_cmake))
            if project.plan.program:  # which only that build can make
                return
    # C++ may call a .c file's functions without extern "C", and then needs it compiled as C++.
    c_drivers = ["gcc", "g++"] if driver == "g++" and project.named(".c") else ["gcc"]
    for standard in standards:
        for c_driver in c_drivers:
            yield Recipe(f"file by file, as {standard}", _by_files(project, driver, standard, c_driver))


def _by_build_file(project: Project, name: str, is_cmake: bool) -> Iterator[Step | str]:
    libraries = os.pathsep.join(map(str, project.library_paths))
    env = {"CC": "gcc", "CXX": "g++", "CFLAGS": "-O2", "CXXFLAGS": "-O2"}
    env |= dict.fromkeys(("CPATH", "LIBRARY_PATH", "CMAKE_PREFIX_PATH"), libraries) if libraries else {}
    before = {path: path.stat().st_mtime_ns for path in project.root.rglob("*")}
    if is_cmake:
        (project.root / "CMakeCache.txt").unlink(missing_ok=True)  # it has the paths of another machine
        options = ["-DCMAKE_BUILD_TYPE=Release", "-DBUILD_TESTING=OFF", "-G", "Unix Makefiles"]
        yield _tool(project, "cmake", "-S", f"./{PurePosixPath(name).parent}", "-B", WORK, *options, **env)
        yield _tool(project, "make", "-C", WORK, "--no-print-directory", **env)
    else:
        # -B, since the upload may hold what make built on another machine.
        yield _tool(project, "make", "-B", "-f", name, **env)
    made = [path for path in project.root.rglob("*") if before.get(path) != path.stat().st_mtime_ns]
    program = project.program_among(
        [path.relative_to(project.root).as_posix() for path in made if _is_program(path)]
    )
    yield f"The program is {program}."
    (project.root / program).replace(project.root / BINARY)
    for path in made:
        if path.suffix == ".o" and path.is_file():
            path.unlink()


def _is_program(path: Path) -> bool:
    if (
        not path.is_file()
        or "CMakeFiles" in path.parts
        or {".o", ".so", ".dll", ".dylib"} & set(path.suffixes)
    ):
        return False
    with path.open("rb") as file:
        return file.read(4).startswith(_PROGRAM_MAGIC)


def _by_files(project: Project, driver: str, standard: str, c_driver: str) -> Iterator[Step | str]:
    """Compiles each file alone, so that the linker says which have a main, and which the bot needs."""
    sources = project.named(".c", *(_CPP_SUFFIXES if driver == "g++" else ()))
    included = _included(project.files)
    usual = [name for name in sources if name == project.entry or not (name in included or is_aside(name))]
    objects = {name: f"{WORK}/{number}.o" for number, name in enumerate(sources)}
    # A project's own build file would have named its header folders. They come last, so that a header
    # called time.h cannot hide the system's.
    folders = {folder for name in project.named(*HEADER_SUFFIXES) for folder in PurePosixPath(name).parents}
    nearest = sorted(folders, key=lambda folder: (len(folder.parts), folder))[:100]
    includes = [f"-idirafter./{folder}" for folder in nearest]
    includes += [f"-idirafter{folder}" for folder in (*project.library_paths, _NLOHMANN)]
    archives = [file for folder in project.library_paths for file in sorted(folder.glob("*.a"))]
    (work := project.root / WORK).mkdir(exist_ok=True)

    def compile_alone(name: str) -> Step:
        tool = c_driver if name.endswith(".c") else driver
        flags = ["-O2", f"-std={standard if tool == driver else 'gnu17'}", "-pipe", "-pthread", *includes]
        step = _tool(project, tool, "-c", f"./{name}", *flags, "-o", objects[name])
        return replace(step, may_fail=name != project.entry)

    def compiled(names: list[str]) -> list[str]:
        return [name for name in names if (project.root / objects[name]).exists()]

    def link(*inputs: str) -> Step:
        return _tool(project, driver, "-pthread", "-o", BINARY, *inputs, *archives, "-lm")

    yield from map(compile_alone, usual)
    symbols = _tool(project, "nm", "-A", "-g", *(objects[name] for name in compiled(usual)))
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
        yield _tool(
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
    main_pattern=_MAIN,
    version=lambda: ask("gcc", "--version"),
    recipes=partial(_recipes, "gcc", ["gnu17"]),
    run=run_binary,
    lone_file_name=lambda text: "main.c",
    finds_main=True,
    build_files=_BUILD_FILES,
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
