"""What a game provides to a program: a driver, files beside its own, and libraries."""

import hashlib
import io
import posixpath
import re
import zipfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from filelock import FileLock
from msgspec.structs import replace

from sandbox import SandboxError, Site
from sandbox.scratch import remove_tree
from submissions import archives
from submissions.languages import Language
from submissions.recipes import run_shared
from submissions.values import Attachment, BuildFailure, Provisions, Refusal, Source

LIBRARIES_FOLDER = "game-libraries"  # under a site's root
_PYTHON_PACKAGE = re.compile(r"(.+)-([^-]+)\.dist-info")
_titles: dict[str, list[str]] = {}  # by digest, since opening an attachment may copy all of it


def with_provisions(source: Source, provided: Provisions) -> Source:
    """A source with the game's files beside its entry. If there is a driver, that becomes the entry."""
    if not provided.files:
        return source
    folder = posixpath.dirname(source.entry)
    added = {posixpath.join(folder, name): data for name, data in provided.files.items()}
    if source.entry in added:
        raise BuildFailure(f"The game has a file of its own called {source.entry}. Rename your main file.")
    files = dict(sorted((source.files | added).items()))
    attachments = {name: each for name, each in source.attachments.items() if name not in added}
    try:
        archives.check_layout([*files, *attachments, *(f"{name}/_" for name in source.plan.empty_folders)])
    except Refusal as refusal:
        raise BuildFailure(f"With the files that the game adds, {refusal} Rename yours.") from refusal
    source = replace(source, files=files, attachments=attachments)
    if not provided.driver:
        return source
    plan = replace(source.plan, is_guess=False, program="")
    return replace(source, entry=posixpath.join(folder, provided.driver), plan=plan)


def packed_libraries(members: Mapping[str, archives.Member]) -> Attachment:
    """A folder of libraries as one file, which has the same digest wherever it is made.

    So it is stored and sent to a worker once, for all versions of a game. It is not compressed, since
    versions of zlib differ.
    """
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(members):
            info = zipfile.ZipInfo(name)
            info.create_system = 3  # Unix, on Windows too
            archive.writestr(info, members[name].read())
    return Attachment.of(partial(io.BytesIO, packed.getvalue()))


def library_titles(packed: Attachment) -> list[str]:
    """The names of packed libraries, with their versions where the names of their folders tell them."""
    if packed.digest not in _titles:
        with packed.open() as file, zipfile.ZipFile(file) as archive:
            tops = sorted({name.partition("/")[0] for name in archive.namelist()})
        packages = [f"{found[1]} {found[2]}" for name in tops if (found := _PYTHON_PACKAGE.fullmatch(name))]
        _titles[packed.digest] = packages or [name for name in tops if not name.startswith((".", "_"))]
    return list(_titles[packed.digest])


def unpacked_libraries(packed: Attachment, language: Language, site: Site) -> Path:
    """The folder with a game's libraries. They are unpacked and prepared once for each toolchain."""
    toolchain = hashlib.sha256(f"{language.name} {language.version()}".encode()).hexdigest()
    place = site.root.resolve() / LIBRARIES_FOLDER / f"{packed.digest[:16]}-{toolchain[:16]}"
    folder = place / "files"
    ready = place / "ready"
    if ready.exists():
        return folder
    place.mkdir(parents=True, exist_ok=True)
    with FileLock(place / "lock"):
        if not ready.exists():
            remove_tree(folder)
            with packed.open() as file, zipfile.ZipFile(file) as archive:
                archive.extractall(folder)
            if problem := language.why_libraries_are_unfit(folder):
                remove_tree(folder)
                raise SandboxError(f"The game's libraries cannot be used on this host. {problem}")
            for step in language.library_steps(site):
                run_shared(step, folder, site)
            ready.touch()
    return folder
