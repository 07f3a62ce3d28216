"""What a program is, and what it may do."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

MB = 1 << 20


@dataclass(frozen=True)
class Site:
    """Where programs run on this machine."""

    root: Path  # for scratch folders and other things that can be made again
    secrets: tuple[Path, ...] = ()  # never readable, even beneath a folder that a runtime needs
    confined: bool = True

    @property
    def scratch_root(self) -> Path:
        return self.root / "scratch"


@dataclass(frozen=True, kw_only=True)
class Launch:
    """A command, with what it needs from the host."""

    command: tuple[str, ...]  # a program that begins with ./ is in the folder where it starts
    env: Mapping[str, str] = field(default_factory=dict)
    readable: tuple[Path, ...] = ()  # besides the system's shared libraries
    listable: tuple[Path, ...] = ()  # import paths, which must stay listable even around a secret
    home: Path | None = None  # the program's own files, of which it gets a private copy
    subfolder: str = ""  # of that copy, or of a build's folder, in which it starts
    beside: Mapping[str, Path] = field(default_factory=dict)  # links, in the folder above the copy
    has_deep_stack: bool = False  # the stack may grow to the memory limit; other runtimes make their own
    schedules_threads: bool = False  # the runtime insists on placing its threads, so that is feigned
    probes_network: bool = False  # the runtime opens a socket by itself, so that is no sign of mischief
    sees_one_core: bool = False  # native libraries that count the host's cores find only its own

    def with_env(self, **env: str) -> "Launch":
        return replace(self, env={**self.env, **env})


@dataclass(frozen=True, kw_only=True)
class Policy:
    site: Site
    memory_mb: int
    threads: int = 128
    scratch_mb: int = 32
    scratch_files: int = 1000
    children: int = (
        0  # how many processes it may start in all; only compilers and a game's own programs get any
    )
    workshop: Path | None = None  # a build's folder: writable, and the working folder
    is_hosts_own: bool = False  # it reads nothing of a stranger's, so its files are counted less often
