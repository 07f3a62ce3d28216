"""Builds sources in the sandbox, once per content, and keeps them by digest."""

import fcntl
import hashlib
import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from sandbox import Cause, Failure, Launch, Log, Policy, Process, SandboxError, Site
from sandbox.meters import out_of_memory_kills
from sandbox.scratch import remove_tree
from submissions import limits
from submissions.errors import BuildFailure
from submissions.languages import LANGUAGES, Language
from submissions.languages.language import BINARY, Project, Step
from submissions.sources import COMMAND, Source

_RECIPES_VERSION = 2  # raised when a source that failed before might build now
_BUILD_PROCESSES = 5000
_BUILD_FILES = 20_000
_COMPILER_IDLE_S = 10
_WARM_UP_IDLE_S = 0.5
_WARM_UP_MB = 32


@dataclass(frozen=True)
class Program:
    launch: Launch
    build_log: str = ""


@dataclass(frozen=True)
class Workshop:
    """All that is under the site's root can be made again, and several processes may share it."""

    site: Site
    libraries: Path | None = None  # the organizer's: a subfolder per language

    def keep(self, source: Source) -> str:
        """Puts a source where `source` will find it, and returns its digest."""
        digest = source.digest()
        if not self.has(digest):
            path = self._source_path(digest)
            path.parent.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_suffix(f".{os.getpid()}")
            unfinished.write_bytes(source.pack())
            unfinished.replace(path)
        return digest

    def has(self, digest: str) -> bool:
        return self._source_path(digest).exists()

    def source(self, digest: str) -> Source:
        return Source.unpack(self._source_path(digest).read_bytes())

    def _source_path(self, digest: str) -> Path:
        return self.site.root / "sources" / digest

    def libraries_of(self, language: Language) -> Path | None:
        folder = self.libraries and self.libraries.resolve() / language.name
        return folder if folder and folder.is_dir() else None

    def build(
        self, source: Source, memory_mb: int, sample_input: bytes = b"", retry_failed: bool = False
    ) -> Program:
        """A program that will run within `memory_mb`. Raises `BuildFailure` if the source is at fault."""
        if source.language == COMMAND:
            return Program(_installed_program(source.entry))
        language = LANGUAGES[source.language]
        if not (version := language.version()):
            raise SandboxError(f"This host has no {language.title}. {language.how_to_install}")
        libraries = self.libraries_of(language)
        toolchain = (_RECIPES_VERSION, version, language.flags, _fingerprint(libraries))
        ingredients = (source.digest(), sample_input, toolchain)
        folder = (
            self.site.root.resolve() / "builds" / hashlib.sha256(repr(ingredients).encode()).hexdigest()[:32]
        )
        project = Project(self.site, folder / "files", source.entry, source.files, libraries, sample_input)
        folder.mkdir(parents=True, exist_ok=True)
        built, failed = folder / "built", folder / "failed"
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if retry_failed:
                failed.unlink(missing_ok=True)
            if not built.exists() and not failed.exists():
                succeeded, log = _build(language, project)
                (folder / "log").write_text(log.replace(f"{project.folder}/", ""), encoding="utf-8")
                (folder / "log").replace(built if succeeded else failed)
        if failed.exists():
            raise BuildFailure(failed.read_text(encoding="utf-8"))
        return Program(language.run(project, memory_mb), built.read_text(encoding="utf-8"))


def _fingerprint(libraries: Path | None) -> list[tuple[str, int]]:
    return sorted((str(path), path.stat().st_mtime_ns) for path in libraries.iterdir()) if libraries else []


def _build(language: Language, project: Project) -> tuple[bool, str]:
    """Whether it built, and the log. A failure that another try might not have is raised, and so not kept."""
    first_complaint, is_own, kills = None, True, out_of_memory_kills()
    for steps in language.recipes(project):
        remove_tree(project.folder)
        for name, data in project.files.items():
            path = project.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        log = Log()
        try:
            if all(_run_step(step, project, log) for step in steps):
                if (binary := project.folder / BINARY).is_file():
                    binary.chmod(0o755)  # the linker may not
                return True, log.text()
        except Failure as failure:  # a limit was reached, which another recipe would reach too
            first_complaint = first_complaint or f"{log.text()}\nThe build was stopped. {failure.detail}"
            is_own = failure.cause is not Cause.IDLE
            break
        first_complaint = first_complaint or log.text() or "The compiler failed without a message."
    remove_tree(project.folder)
    if "No space left on device" in (first_complaint or "") and _disk_is_full(project.site.root):
        raise SandboxError("The disk is full, so nothing can be built.")
    # The compiler would report that as an error like any other. Our own limit ends it in another way.
    if out_of_memory_kills() > kills:
        raise SandboxError("The host ran out of memory during a build.")
    if not is_own:
        raise BuildFailure((first_complaint or "").strip())
    return False, (first_complaint or "").strip()


def _disk_is_full(folder: Path) -> bool:
    status = os.statvfs(folder)
    return status.f_bavail * status.f_frsize < limits.BUILD_DISK_MB * limits.MB


def _run_step(step: Step, project: Project, log: Log) -> bool:
    policy = Policy(
        site=project.site,
        memory_mb=limits.BUILD_MEMORY_MB,
        scratch_mb=limits.BUILD_DISK_MB if step.warm_up_input is None else limits.UNPACKED_MB + _WARM_UP_MB,
        scratch_files=_BUILD_FILES,
        children=_BUILD_PROCESSES if step.forks else 0,
        workshop=project.folder,
    )
    if step.warm_up_input is None:
        with Process(step.launch, policy, log, stops=False) as process:
            log.write(
                process.exchange(b"", _to_the_end, limits.BUILD_CPU_S, _COMPILER_IDLE_S, limits.MB, True)
            )
            return process.exit_status == 0
    # A warm-up is the bot itself. Its input stays open, since many spin once it closes, and it is
    # over when the bot waits for more. However it ends, what it compiled by then is kept.
    with Process(step.launch, policy, stops=False) as process:
        try:
            process.exchange(step.warm_up_input, _to_the_end, limits.BUILD_CPU_S, _WARM_UP_IDLE_S, limits.MB)
        except Failure as failure:
            if failure.cause is Cause.OUTPUT:  # so that an overfull folder is not kept
                raise
            if failure.cause is not Cause.IDLE:
                log.write(f"The warm-up ended early. {failure.detail}\n".encode())
    return True


def _to_the_end(output: bytes, ended: bool) -> int | None:
    return len(output) if ended else None


def _installed_program(command_line: str) -> Launch:
    words = shlex.split(command_line)
    prefix = Path(words[0]).resolve().parent.parent
    # A virtual environment's Python is a link, which finds its packages by where it stands.
    marker = Path(words[0]).parent.parent / "pyvenv.cfg"
    venv = [marker, marker.with_name("lib")] if marker.exists() else []
    named_files = [Path(word) for word in words if word.startswith("/") and Path(word).is_file()]
    return Launch(
        command=tuple(words),
        env={"PATH": "/usr/local/bin:/usr/bin:/bin"},
        readable=(Path("/usr"), Path("/bin"), prefix / "lib", prefix / "share", *venv, *named_files),
    )
