"""Keeps sources by digest, and builds each once."""

import hashlib
import io
import posixpath
import re
import shlex
import shutil
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from sandbox import Launch, SandboxError, Site
from sandbox.scratch import remove_tree
from submissions import limits, pickles
from submissions.languages import LANGUAGES, Language
from submissions.languages.language import THINK_SCRIPT, Project
from submissions.libraries import folder_of, titles_in
from submissions.manifest import read_manifest
from submissions.provisions import LIBRARIES_FOLDER, library_titles, unpacked_libraries, with_provisions
from submissions.recipes import follow_recipes
from submissions.sources import COMMAND, files_with_a_main
from submissions.values import (
    Attachment,
    BuildFailure,
    Candidates,
    CutShort,
    Opener,
    Source,
    Undecided,
    Wiring,
)

_RECIPES_VERSION = 6  # raised when a build that is kept might be another now
_PLAIN = Wiring()
_decode_candidates = msgspec.json.Decoder(Candidates | None).decode


@dataclass(frozen=True)
class Program:
    launch: Launch
    build_log: str = ""
    warning: str = ""  # how it differs from what its files ask for, such as in a library's version


@dataclass(frozen=True)
class Workshop:
    """Keeps sources and their builds.

    All that is under the site's root can be made again, and several processes may share it.
    """

    site: Site
    libraries: Path | None = None  # the organizer's: a subfolder per language, and a file per added one

    def keep(self, source: Source) -> str:
        """Puts a source where `source` will find it, and returns its digest."""
        digest = source.digest()
        if not self.has(digest):
            for each in source.attachments.values():
                self._write(each.digest, each.open)
            self._write(digest, lambda: io.BytesIO(source.pack()))
        return digest

    def _write(self, digest: str, opener: Opener) -> None:
        if not (path := self._path(digest)).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                with opener() as content, (unfinished := Path(folder, "new")).open("wb") as file:
                    shutil.copyfileobj(content, file)
                if Attachment.of(lambda: unfinished.open("rb")).digest != digest:
                    raise CutShort(f"The file {digest} changed while it was read.")
                unfinished.replace(path)

    def forget_with(self, digest: str, others: Collection[str]) -> None:
        """Has other programs forgotten whenever this one is, since they were made from its files."""
        self._path(f"{digest}.others").write_text(" ".join(others), encoding="utf-8")

    def forget(self, digests: Collection[str]) -> None:
        """Removes programs or attachments, with their builds.

        The builds of earlier releases go too, since their names do not say what they were built from.
        What is being built stays, since a build that lost some of its files could pass for whole.
        """
        lists = [path for digest in digests if (path := self._path(f"{digest}.others")).exists()]
        digests = [*digests, *(each for path in lists for each in path.read_text("utf-8").split())]
        for path in (*map(self._path, digests), *lists):
            path.unlink(missing_ok=True)
        if not digests:
            return
        prefixes = {digest[:16] for digest in digests}
        for folder in (*self.site.root.glob("builds/*"), *self.site.root.glob(f"{LIBRARIES_FOLDER}/*")):
            is_named = "-" not in folder.name or folder.name.partition("-")[0] in prefixes
            if is_named and not _is_being_built(folder):
                remove_tree(folder)

    def has(self, digest: str) -> bool:
        return self._path(digest).exists()

    def source(self, digest: str) -> Source:
        return Source.unpack(self._path(digest).read_bytes(), lambda each: self._path(each).open("rb"))

    def _path(self, digest: str) -> Path:
        return self.site.root / "sources" / digest

    def libraries_of(self, language: Language) -> Path | None:
        return folder_of(language, self.libraries)

    def library_titles(self, language: Language) -> list[str]:
        """Every title by which one of this host's libraries is known."""
        return [*language.bundled_libraries(), *titles_in(language, self.libraries)]

    def libraries_on_offer(self, language: Language) -> list[str]:
        own = self.libraries_of(language)
        return language.bundled_libraries() + (language.list_libraries(own) if own else [])

    def advice(self, source: Source, complaint: str, wiring: Wiring = _PLAIN) -> str:
        """A line to add to the complaint of a build or a run, if its cause may be outside the code."""
        if left_out := ", ".join(source.plan.left_out):
            return f"\nA think bot is one file, so {left_out} was left out. Move its code into the main file."
        language = LANGUAGES.get(source.language)
        if source.language == "python" and pickles.lacks_a_class(source, complaint):
            return pickles.ADVICE
        if not language or not (found := re.search(language.missing_library, complaint)):
            return _on_other_mains(source) if language and language.is_script else ""
        titles = self.libraries_on_offer(language)
        if packed := wiring.provided_for(language.name).libraries:
            titles += library_titles(packed)
        offered = ", ".join(titles) or "only the standard library"
        return (
            f"\n{found[found.lastindex or 0]} is not in the upload, and not available here."
            f" Available: {offered}.\n{_how_to_add_library(language)}"
        )

    def think_code(self, source: Source) -> tuple[str, str]:
        """The language of a `think` file's host, and the text for it. Raises `BuildFailure`."""
        if (host := LANGUAGES[source.language].think_host) == source.language:
            return host, source.entry_text()
        folder = self.build(source, limits.BUILD_MEMORY_MB).launch.home
        return host, Path(folder or "", THINK_SCRIPT).read_text(encoding="utf-8")

    def build(
        self, source: Source, memory_mb: int, wiring: Wiring = _PLAIN, retry_failed: bool = False
    ) -> Program:
        """A program that will run within `memory_mb`. Raises `BuildFailure` if the source is at fault."""
        if source.language == COMMAND:
            return Program(installed_program(source.entry))
        if source.plan.rivals:
            raise Undecided(Candidates("main", (source.entry, *source.plan.rivals)))
        if not (language := LANGUAGES.get(source.language)):
            raise SandboxError(f"This host has no {source.language}.toml among its libraries.")
        if not (version := language.version()):
            raise SandboxError(f"This host has no {language.title}. {language.how_to_install}")
        libraries = self.libraries_of(language)
        toolchain = (
            _RECIPES_VERSION,
            version,
            language.flags,
            language.fingerprint(),
            self.libraries_on_offer(language),
            _fingerprint(libraries),
        )
        provided = wiring.provided_for(language.name)
        digest = source.digest()
        ingredients = (digest, msgspec.structs.replace(wiring, provisions={}), provided, toolchain)
        name = f"{digest[:16]}-{hashlib.sha256(repr(ingredients).encode()).hexdigest()[:16]}"
        folder = self.site.root.resolve() / "builds" / name
        whole = with_provisions(source, provided)
        project = _project(whole, self.site, folder / "files", libraries, wiring)
        if provided.driver:
            project = replace(project, bot_file=source.entry.removeprefix(f"{source.plan.root}/"))
        if provided.libraries:
            unpacked = unpacked_libraries(provided.libraries, language, self.site)
            project = replace(project, game_libraries=unpacked)
        folder.mkdir(parents=True, exist_ok=True)
        built = folder / "built"
        failed = folder / "failed"
        with FileLock(folder / "lock"):
            if retry_failed:
                failed.unlink(missing_ok=True)
            if not built.exists() and not failed.exists():
                succeeded, log, warning, candidates = follow_recipes(language, project, whole)
                (folder / "candidates").write_bytes(msgspec.json.encode(candidates))
                (folder / "warning").write_text(warning, encoding="utf-8")
                (folder / "log").write_text(
                    log + ("" if succeeded else self.advice(source, log, wiring)), encoding="utf-8"
                )
                (folder / "log").replace(built if succeeded else failed)
        if failed.exists():
            if candidates := _decode_candidates((folder / "candidates").read_bytes()):
                raise Undecided(candidates)
            raise BuildFailure(failed.read_text(encoding="utf-8"))
        start = source.plan.root if source.plan.start is None else source.plan.start
        launch = project.completed(language.run(project, memory_mb))
        launch = replace(launch, home=project.folder, subfolder=start)
        return Program(launch, built.read_text(encoding="utf-8"), (folder / "warning").read_text("utf-8"))


def _how_to_add_library(language: Language) -> str:
    if language.name == "python":
        return "On a server an organizer can add a library, and at home you can, with: judge add-library NAME"
    folder = f"libraries/{language.libraries_name or language.name}"
    return (
        f"An organizer can add a library by putting it in {folder} in the server's data folder,"
        " as judge's docs/languages.md explains."
    )


def _on_other_mains(source: Source) -> str:
    """A line for a script that failed, if it was only the likeliest of several."""
    others = [name for name in files_with_a_main(source) if name != source.entry]
    if not others or read_manifest(source.files).main:
        return ""
    line = Candidates("main", tuple(others)).line_for(others[0])
    return (
        f"\nThe bot was started from {source.entry}."
        f" To start from another file, add a file judge.toml with a line such as {line}."
    )


def _is_being_built(folder: Path) -> bool:
    if not (folder / "lock").exists():
        return False
    try:
        with FileLock(folder / "lock", timeout=0):
            return False
    except Timeout:
        return True


def _project(source: Source, site: Site, folder: Path, libraries: Path | None, wiring: Wiring) -> Project:
    root = f"{source.plan.root}/".lstrip("/")
    files = {name.removeprefix(root): data for name, data in source.files.items() if name.startswith(root)}
    attachments = [name.removeprefix(root) for name in source.attachments if name.startswith(root)]
    entry = source.entry.removeprefix(root)
    outside = {
        posixpath.relpath(f"/{name}", f"/{root}"): source.files.get(name, b"")
        for name in (*source.files, *source.attachments)
        if not name.startswith(root)
    }
    return Project(site, folder, entry, files, libraries, wiring, source.plan, attachments, outside)


def _fingerprint(libraries: Path | None) -> list[tuple[str, int]]:
    return sorted((str(path), path.stat().st_mtime_ns) for path in libraries.iterdir()) if libraries else []


def installed_program(command_line: str) -> Launch:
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
