"""The organizer's libraries: what a host has and lacks, when they change, and whether a source uses one."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath

from submissions.languages import LANGUAGES, Language, is_source
from submissions.languages.language import file_names
from submissions.values import Source

UNFINISHED = ".unfinished"  # among the folders of libraries: where `judge add-library` prepares a change

_IMPORT = re.compile(rb"(?m)^[^\n]{0,200}?(?:\b(?:import|require)|include\b)[^\n]{0,200}")


def folder_of(language: Language, libraries: Path | None) -> Path | None:
    """The organizer's libraries for one language, if there are any."""
    folder = libraries and (libraries / folder_name(language)).resolve()
    return folder if folder and folder.is_dir() else None


def folder_name(language: Language) -> str:
    return language.libraries_name or language.name


def folders_in(libraries: Path | None) -> list[Path]:
    """The folder of each language that has libraries."""
    found = libraries.glob("*") if libraries else ()
    return sorted(each for each in found if not each.name.startswith(".") and each.is_dir())


def stamp_of(libraries: Path | None) -> str:
    """A text that changes when a library is added, replaced or removed. It does not look inside one."""
    facts = [_stamp_of_folder(folder) for folder in folders_in(libraries)]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _stamp_of_folder(folder: Path) -> tuple[object, ...]:
    with suppress(OSError), os.scandir(folder) as entries:  # it may be replaced at this very moment
        times = sorted((each.name, each.stat(follow_symlinks=False).st_mtime_ns) for each in entries)
        return (folder.name, folder.stat().st_ino, *times)
    return ()


def listed_in(language: Language, folder: Path) -> list[str]:
    """The titles of the libraries in a language's folder. They are kept until it changes."""
    return list(_listed_in(language.name, folder, _stamp_of_folder(folder)))


@lru_cache(maxsize=64)
def _listed_in(language: str, folder: Path, stamp: object) -> list[str]:
    return LANGUAGES[language].list_libraries(folder)


def titles_in(language: Language, libraries: Path | None) -> list[str]:
    """The libraries' titles, as the rule page lists them, and as they are imported: both "scikit-learn 1.5"
    and "sklearn".
    """
    folder = folder_of(language, libraries)
    return [*listed_in(language, folder), *file_names(folder)] if folder else []


def lacking(expected: Iterable[str], present: Iterable[str]) -> list[str]:
    """The names of the expected libraries that are not present in any version."""
    return sorted(set(map(_name_of, expected)) - set(map(_name_of, present)) - {""})


def _name_of(title: str) -> str:
    """A library's title without its version or its suffix."""
    return re.sub(r"[ -]v?[0-9].*|\.[A-Za-z]+$", "", title)


def imported_by(source: Source, names: Iterable[str]) -> list[str]:
    """The libraries among `names` that a source imports, and does not bring along."""
    code = (data for name, data in source.files.items() if is_source(name))
    lines = b"\n".join(line for data in code for line in _IMPORT.findall(data))
    imports = re.sub(rb"(?m)(?:#|//) .*", b"", lines).decode(errors="replace")  # without comments
    own = {PurePosixPath(part).stem for path in source.files for part in path.split("/")}
    return [
        name for name in names if name not in own and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", imports)
    ]
