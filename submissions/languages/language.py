"""What a language declares."""

import re
import shutil
import subprocess
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sandbox import Launch, Site

BINARY = ".bot"  # a name that no project has a file or a folder of
_ASIDE = re.compile(
    r"(^|/)(tests?|examples?|node_modules|vendor|third_party|target|CMakeFiles)/|(^|/)test_|_test\."
)


@dataclass(frozen=True)
class Project:
    """A source, laid out in the folder where it is built."""

    site: Site
    folder: Path
    entry: str
    files: Mapping[str, bytes]
    libraries: Path | None
    sample_input: bytes

    @property
    def library_paths(self) -> tuple[Path, ...]:
        return (self.libraries,) if self.libraries else ()

    def named(self, *suffixes: str) -> list[str]:
        return [name for name in self.files if name.endswith(suffixes)]


@dataclass(frozen=True)
class Step:
    launch: Launch
    forks: bool = False
    warm_up_input: bytes | None = None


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
    main_pattern: re.Pattern[bytes]
    version: Callable[[], str | None]  # None where the host has no toolchain
    recipes: Callable[[Project], Sequence[Sequence[Step]]]  # tried in turn until one succeeds
    run: Callable[[Project, int], Launch]  # given the memory limit in MB
    lone_file_name: Callable[[str], str]
    is_script: bool = False  # any file can be run, with or without a main
    used_by_others: Callable[[Mapping[str, bytes]], Collection[str]] = lambda files: ()
    bundled_libraries: Callable[[], list[str]] = list
    list_libraries: Callable[[Path], list[str]] = file_names  # in the organizer's folder, with versions


def is_aside(name: str) -> bool:
    """Tests, examples and other people's code, which are not where a bot starts."""
    return bool(_ASIDE.search(name))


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


def compiler(command: Sequence[str | Path], readable: Sequence[Path], **env: str) -> Step:
    """A step that may start the assembler and the linker."""
    system = [Path("/usr", name) for name in ("bin", "include", "libexec", "local/include")]
    launch = Launch(
        command=tuple(map(str, command)),
        env={"PATH": f"{Path(command[0]).parent}:/usr/bin:/bin", **env},
        readable=(*system, *readable),
    )
    return Step(launch, forks=True)


def run_binary(project: Project, memory_mb: int) -> Launch:
    return Launch(
        command=(f"./{BINARY}",),
        home=project.folder,
        readable=project.library_paths,
        has_deep_stack=True,
    )
