"""What a language declares."""

import os
import posixpath
import re
import shutil
import subprocess
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sandbox import Launch, Site, runtimes
from submissions.languages.choice import (
    FOLDER_CLUES,
    NAME_CLUES,
    SIDE_CLUES,
    Clue,
    is_aside,
    narrow,
)
from submissions.values import BuildFailure, BuildPlan, Candidates, Undecided, Wiring

BINARY = ".bot.exe" if os.name == "nt" else ".bot"  # a name that no project has a file or a folder of
THINK_SCRIPT = ".think.js"  # what a build leaves for a `think` host of another language
WORK = ".build"  # in a project's root, for what only its build needs


@dataclass(frozen=True)
class Project:
    """A source, laid out in the folder where it is built. Its files are named as from its root."""

    site: Site
    folder: Path
    entry: str
    files: Mapping[str, bytes]
    host_libraries: Path | None
    wiring: Wiring
    plan: BuildPlan = field(default_factory=BuildPlan)
    attachments: Collection[str] = ()
    outside: Mapping[str, bytes] = field(default_factory=dict)  # the rest of the upload, as ../NAME
    game_libraries: Path | None = None
    bot_file: str = ""  # the entrant's own entry, if `entry` is the game's driver

    @property
    def root(self) -> Path:
        return self.folder / self.plan.root

    @property
    def library_paths(self) -> tuple[Path, ...]:
        """The folders of libraries. The game's come before the host's."""
        return tuple(filter(None, (self.game_libraries, self.host_libraries)))

    @cached_property
    def libraries(self) -> Path | None:
        """All libraries in one folder, for a tool that takes only one."""
        if not (self.game_libraries and self.host_libraries):
            return self.game_libraries or self.host_libraries
        paths = [*sorted(self.host_libraries.iterdir()), *sorted(self.game_libraries.iterdir())]
        return runtimes.folder_of_links(self.site, {path.name: path for path in paths})

    def completed(self, launch: Launch) -> Launch:
        """A launch of the program or of a step of its build, with what the game adds in any language."""
        if self.game_libraries and self.libraries:
            launch = replace(launch, readable=(*launch.readable, self.libraries))
        if self.bot_file:
            launch = launch.with_env(JUDGE_BOT_FILE=self.from_start(self.bot_file))
        return launch

    def whole(self) -> "Project":
        """The project with the files outside its root."""
        return replace(self, files={**self.files, **self.outside}, outside={})

    def from_start(self, name: str) -> str:
        """The path of one of the project's files, for the running program."""
        if self.plan.start is None:
            return name
        return posixpath.relpath(posixpath.join("/", self.plan.root, name), f"/{self.plan.start}")

    def is_aside(self, name: str) -> bool:
        """Whether a file is a test or the like. The folders that it shares with the entry do not count."""
        shared = posixpath.commonprefix([name, self.entry]).rpartition("/")[0]
        return name != self.entry and is_aside(name.removeprefix(f"{shared}/"))

    def named(self, *suffixes: str) -> list[str]:
        return [name for name in (*self.files, *self.attachments) if name.endswith(suffixes)]

    def text(self, name: str) -> str:
        return self.files[name].decode(errors="replace")

    def main_among(self, files: Collection[str]) -> str:
        """The file to start from, given those in which the compiler found a main."""
        if self.entry in files and not self.plan.is_guess:
            return self.entry
        if not files or not self.plan.is_guess:
            raise BuildFailure(f"{self.entry} has no main function.")
        suffix = PurePosixPath(self.entry).suffix
        likely = narrow(files, [*SIDE_CLUES, *NAME_CLUES, lambda name: name.endswith(suffix)])
        chosen, *rivals = narrow(likely, FOLDER_CLUES)
        if rivals:
            from_top = [
                posixpath.normpath(posixpath.join(self.plan.root, each)) for each in (chosen, *rivals)
            ]
            raise Undecided(Candidates("main", tuple(from_top)))
        return chosen

    def program_among(
        self,
        programs: Mapping[str, Collection[str]],
        declared: Collection[str] = (),
        hints: Sequence[Clue] = (),
    ) -> str:
        """Chooses among the programs that a build file makes.

        Each comes with the files that its main may be in.

        `declared` is the build file's own choice, and `hints` are weaker signs of that.
        """
        stems = {name: PurePosixPath(name).name.removesuffix(".exe") for name in programs}
        if (wanted := self.plan.program) and wanted not in (*stems, *stems.values()):
            raise BuildFailure(
                f"The build makes no {wanted[:100]!r}, only: {', '.join(programs) or 'nothing'}."
            )
        if not programs:
            raise BuildFailure("The build made no program.")

        def of_source(clue: Clue) -> Clue:
            return lambda name: any(map(clue, programs[name] or [name]))

        clues = [
            lambda name: wanted in (name, stems[name]),
            lambda name: not self.plan.is_guess and self.entry in programs[name],
            lambda name: not self.plan.is_guess and stems[name] == PurePosixPath(self.entry).stem,
            lambda name: name in declared,
            *map(of_source, SIDE_CLUES),
            *SIDE_CLUES,
            *hints,
            *NAME_CLUES,
            *map(of_source, NAME_CLUES),
        ]
        chosen, *rivals = narrow(programs, clues)
        if rivals:
            raise Undecided(Candidates("program", (chosen, *rivals)))
        return chosen


@dataclass(frozen=True)
class Step:
    launch: Launch
    forks: bool = False
    warm_up_input: bytes | None = None
    keeps: str = ""  # the one folder in which what a warm-up writes is kept
    may_start_bot: bool = False  # then its input stays open, and being stopped is a failure like any other
    is_quiet: bool = False  # the step only looks something up, and so is not in the log
    shown_as: str = ""  # in the log, in place of a command that says little
    may_fail: bool = False
    on_failure: Callable[[], object] = tuple  # for one that may fail, so that its recipe can tell
    output: Path | None = None  # where its stdout is put, in place of the log
    # For a step that reads nothing of the entrant's: the folder, shared by all builds, in which it runs.
    shared: Path | None = None


class Departure(NamedTuple):
    """A way in which a build differs from what the project's files ask for.

    A bot is built all the same, and its owner is warned. A game's own program is refused.
    """

    text: str


BUILD_FILE_UNUSED = Departure("Its build file could not be used, so the flags in that file do not apply.")


class Recipe(NamedTuple):
    """One way to build. Its steps may be a generator, which looks at what the earlier ones made."""

    title: str
    steps: Iterable[Step | Departure | str]  # a string is a line for the log


def file_names(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith((".", "_")))


@dataclass(frozen=True, kw_only=True)
class Language:
    name: str
    title: str
    suffixes: tuple[str, ...]
    flags: str  # as published on the rule page
    how_to_install: str
    echo: str  # the self-test: a program that repeats each line
    telltale: str  # a pattern that recognises a file which came without an extension
    main_pattern: re.Pattern[bytes]  # a clue to the language of a mixed upload
    version: Callable[[], str | None]  # None where the host has no toolchain
    # Tried in turn until one succeeds. A string is a line for the log, on one that is skipped.
    # A departure holds for all the recipes after it.
    recipes: Callable[[Project], Iterable[Recipe | Departure | str]]
    run: Callable[[Project, int], Launch]  # given the memory limit in MB
    lone_file_name: Callable[[str], str]
    is_script: bool = False  # any file can be run, with or without a main
    hides_shebang: bool = True  # as a // comment, since its compiler would stop at a #! line
    finds_main: bool = False  # the build finds the main, so an upload need not settle it
    build_files: tuple[str, ...] = ()  # patterns of names, the preferred one first
    # Which of the sources below it a build file with this text can build.
    governs: Callable[[bytes, Collection[str]], Collection[str]] = lambda build_file, sources: sources
    also_builds: tuple[str, ...] = ()  # languages whose files its projects may hold
    used_by_others: Callable[[Mapping[str, bytes]], Collection[str]] = lambda files: ()
    think_host: str = ""  # the language of the host that calls its `think` functions, if it may have any
    fingerprint: Callable[[], object] = tuple  # whatever else its builds depend on
    libraries_name: str = ""  # of the language whose libraries it shares
    bundled_libraries: Callable[[], list[str]] = list
    list_libraries: Callable[[Path], list[str]] = file_names  # in the organizer's folder, with versions
    # Why a game's folder of libraries cannot be used on this host, if it cannot.
    why_libraries_are_unfit: Callable[[Path], str] = lambda folder: ""
    library_steps: Callable[[Site], Iterable[Step]] = lambda site: ()  # run once in such a folder
    missing_library: str = "(?!)"  # a pattern of its complaint, whose last group to match is the name

    def is_build_file(self, name: str) -> bool:
        return any(map(PurePosixPath(posixpath.basename(name)).match, self.build_files))

    def builds(self, other: "Language | None") -> bool:
        return other is not None and other.name in (self.name, *self.also_builds)


@cache
def ask(program: str, *arguments: str) -> str | None:
    """The first line that one of the host's own tools prints, or None if it is missing."""
    if not (path := shutil.which(program)):
        return None
    try:
        done = subprocess.run([path, *arguments], capture_output=True, timeout=600, cwd="/", check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return (done.stdout or done.stderr).decode(errors="replace").strip().partition("\n")[0]


def locate(program: str) -> Path:
    return Path(shutil.which(program) or program).resolve()


def installation(program: str) -> list[Path]:
    """The folders that a tool may read, if it is installed in the usual layout."""
    return [locate(program).parent.parent / part for part in ("bin", "include", "lib", "libexec", "share")]


def compiler(command: Sequence[str | Path], readable: Sequence[Path], **env: str) -> Step:
    """A step that may start the assembler, the linker and the shell."""
    system = [Path("/usr", name) for name in ("bin", "include", "libexec", "local/include")]
    tools = [str(command[0]), shutil.which("gcc") or "/usr/bin/gcc"]
    folders = [*(str(Path(tool).parent) for tool in tools), "/usr/bin", "/bin"]
    launch = Launch(
        command=tuple(map(str, command)),
        env={"PATH": os.pathsep.join(dict.fromkeys(folders)), **env},
        readable=(*system, Path("/bin"), *readable),
    )
    return Step(launch, forks=True)


def run_binary(project: Project, memory_mb: int) -> Launch:
    command = (f"./{project.from_start(BINARY)}",)
    return Launch(command=command, readable=project.library_paths, has_deep_stack=True)
