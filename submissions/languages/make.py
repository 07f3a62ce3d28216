"""Builds C and C++ by a Makefile or a CMakeLists.txt, and finds the bot among what that made."""

import os
import posixpath
import re
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath

from sandbox import Launch
from submissions.languages.choice import has_usual_name, is_side
from submissions.languages.language import (
    BINARY,
    WORK,
    Project,
    Step,
    ask,
    compiler,
    installation,
    run_binary,
)
from submissions.values import BuildFailure

BUILD_FILES = ("CMakeLists.txt", "GNUmakefile", "makefile", "Makefile")
MAIN = re.compile(
    rb"^[ \t]*(?:(?:int|int32_t|signed|void|auto)[ \t]+)?main\s*\(|\b(?:int|signed)\s+main\s*\("
    rb"|^[ \t]*[\w:]+[ \t]+main\s*\([^(){};]{0,500}\)\s*\{",  # a definition, with a type such as i32
    re.M,
)
_SOURCE_SUFFIXES = (".c", ".cpp", ".cc", ".cxx", ".c++")
_COMPILES = re.compile(
    rb"(?im)\.(?:c|cc|cpp|cxx|o)\b|\b(?:g?cc|cxx|clang|cmake)\b|[gc]\+\+|\(MAKE\)|^include |add_"
)
_BUILDING_TARGETS = ("release", "build", "all", "compile", "bot", "main", "engine")
_SHARED_LIBRARY = re.compile(r".*\.(so(\.\d+)*|dll|dylib)")
_FILE_SYMBOL = re.compile(rb"\0([^\0/]{1,200}\.c[cpx+]{0,2})(?=\0)")
_SANITIZED = re.compile(rb"__[atm]san_init|lib[atl]san\.so")
_LIBRARIES = ".libraries"  # in the root: a copy of each of its shared libraries


def tool(project: Project, program: str, *arguments: str | Path, **env: str) -> Step:
    readable = [*installation("gcc"), *installation(program), *project.library_paths]
    return compiler([shutil.which(program) or program, *arguments], readable, **env)


def versions() -> list[str | None]:
    return [ask(each, "--version") for each in ("make", "cmake", "gcc", "g++")]


def missing_tool(build_file: str) -> str | None:
    needed = ["cmake", "make"] if build_file.endswith(BUILD_FILES[0]) else ["make"]
    return next((each for each in needed if not shutil.which(each)), None)


def may_build(build_file: bytes, sources: Collection[str]) -> Collection[str]:
    """Whether a build file may build any of the sources.

    A Makefile may be only a list of chores. By its built-in rules, a source's name is enough.
    """
    if _COMPILES.search(build_file):
        return sources
    words = set(re.findall(r"[\w-]+", re.sub(r"(?m)^\t.*", "", build_file.decode(errors="replace"))))
    return [name for name in sources if PurePosixPath(name).stem in words]


def steps(project: Project, build_file: str) -> Iterator[Step | str]:
    libraries = os.pathsep.join(map(str, project.library_paths))
    env = {"CC": "gcc", "CXX": "g++", "CFLAGS": "-O2", "CXXFLAGS": "-O2"}
    env |= dict.fromkeys(("CPATH", "LIBRARY_PATH", "CMAKE_PREFIX_PATH"), libraries) if libraries else {}
    if _turn_off_sanitizers(project):
        yield "Its sanitizers are turned off, since they cannot run within a memory limit."
    before = {path: path.stat().st_mtime_ns for path in project.folder.rglob("*")}
    if build_file.endswith(BUILD_FILES[0]):
        (project.root / "CMakeCache.txt").unlink(missing_ok=True)  # it has the paths of another machine
        options = ["-DCMAKE_BUILD_TYPE=Release", "-DBUILD_TESTING=OFF", "-G", "Unix Makefiles"]
        yield tool(
            project, "cmake", "-S", f"./{PurePosixPath(build_file).parent}", "-B", WORK, *options, **env
        )
        arguments = ["-C", WORK, "--no-print-directory"]
        targets = []
    else:
        targets = _building_targets(project.text(build_file))
        arguments = ["-B", "-f", build_file]  # -B, since the upload may hold what another machine built
    failures: list[bool] = []
    # The default target may only print help. Then those with the usual names are tried.
    for goal in ([], *([name] for name in targets)):
        # A target that tests or runs the bot may fail here, so make is judged by what it has made.
        step = tool(project, "make", "-k", *arguments, *goal, **env)
        yield replace(step, may_fail=True, may_start_bot=True, on_failure=lambda: failures.append(True))
        made = [
            path
            for path in project.folder.rglob("*")
            if before.get(path) != path.stat().st_mtime_ns and path.is_file()
        ]
        if failures or any(map(_is_program, made)):
            break
    program = _bot_among(project, list(filter(_is_program, made)), has_failed=bool(failures))
    remark = " It was complete when make failed." if failures else ""
    yield f"The program is {program}.{remark}"
    (project.root / program).replace(project.root / BINARY)
    for path in list(project.folder.rglob("*.so*")):  # the program may be linked to any of them
        if _SHARED_LIBRARY.fullmatch(path.name) and path.is_file():
            (project.root / _LIBRARIES).mkdir(exist_ok=True)
            with suppress(shutil.SameFileError):
                shutil.copyfile(path, project.root / _LIBRARIES / path.name)
    for path in made:
        if path.suffix == ".o":
            path.unlink()


def _building_targets(makefile: str) -> list[str]:
    """The targets of a Makefile that usually build its program, the likeliest first."""
    rules = re.findall(r"(?m)^([\w./ -]{1,200}):(?!:?=)", makefile)
    defined = {name for rule in rules for name in rule.split()}
    return [name for name in _BUILDING_TARGETS if name in defined]


def _turn_off_sanitizers(project: Project) -> bool:
    """Turns off the sanitizers in a project's build files, and says whether there were any."""
    whole = project.whole()
    names = [name for name in whole.named(*BUILD_FILES, ".mk", ".cmake") if name in whole.files]
    names = [name for name in names if b"-fsanitize=" in whole.files[name]]
    for name in names:
        (project.root / name).write_bytes(whole.files[name].replace(b"-fsanitize=", b"-fno-sanitize="))
    return bool(names)


def _name(project: Project, path: Path) -> str:
    return Path(os.path.relpath(path, project.root)).as_posix()


def _bot_among(project: Project, programs: list[Path], has_failed: bool) -> str:
    """Chooses the bot among the programs.

    Raises `BuildFailure` if none is, so that the bot's sources are compiled another way.
    """
    whole = project.whole()
    mains = [name for name in whole.named(*_SOURCE_SUFFIXES) if MAIN.search(whole.files[name])]
    records = {path.parent.stem: path for path in (project.root / WORK).rglob("*.dir/DependInfo.cmake")}
    origins = {
        _name(project, path): _origins(project, path, mains, records.get(path.stem)) for path in programs
    }
    program = project.program_among(origins)
    sources = origins[program]
    if not project.plan.program:
        main = project.main_among(mains) if has_failed and mains else project.entry
        if has_failed:  # what failed may be the bot itself
            is_bot = main in sources or (not sources and (len(mains) < 2 or has_usual_name(program)))
        elif project.plan.is_guess:
            is_bot = is_side(main) or not all(map(is_side, sources or [program]))
        else:
            is_bot = main in sources or not sources
        if not is_bot:
            raise BuildFailure(f"It made {program}, and no program from {main}.")
    if _SANITIZED.search((project.root / program).read_bytes()):
        raise BuildFailure(f"{program} was built with a sanitizer, which cannot run within a memory limit.")
    return program


def _origins(project: Project, program: Path, mains: list[str], record: Path | None) -> list[str]:
    """The sources that a program's main may be in: by CMake's record of it, or else by its symbol table."""
    if record:
        paths = re.findall(r'"([^"\n]+)"', record.read_text("utf-8", "replace"))
        used = set(map(os.path.normpath, paths))
        return [name for name in mains if os.path.normpath(project.root / name) in used]
    names = set(_FILE_SYMBOL.findall(program.read_bytes()))
    return [name for name in mains if posixpath.basename(name).encode() in names]


def _kind(path: Path) -> bytes:
    """As much of a program's header as tells which machines can run it."""
    with path.open("rb") as file:
        header = file.read(20)
    return header[:6] + header[18:] if header.startswith(b"\x7fELF") else header[:2]


@cache
def _native_kinds() -> tuple[bytes, ...]:
    return (b"\xcf\xfa",) if sys.platform == "darwin" else (_kind(Path(sys.executable)),)


def _is_program(path: Path) -> bool:
    """Whether a file is a finished program.

    A linker makes its output executable only once that is complete.
    """
    if "CMakeFiles" in path.parts or path.suffix == ".o" or _SHARED_LIBRARY.fullmatch(path.name):
        return False
    return os.access(path, os.X_OK) and _kind(path) in _native_kinds()


def run(project: Project, memory_mb: int) -> Launch:
    launch = run_binary(project, memory_mb)
    if not (project.root / _LIBRARIES).is_dir():
        return launch
    return launch.with_env(LD_LIBRARY_PATH=project.from_start(_LIBRARIES))
