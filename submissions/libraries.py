"""Libraries by name: which of them a host lacks, and whether a source asks for one."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from submissions.languages import Language, is_source
from submissions.languages.language import file_names
from submissions.values import Source

_IMPORT = re.compile(rb"(?m)^[^\n]{0,200}?(?:\b(?:import|require)|include\b)[^\n]{0,200}")


def folder_of(language: Language, libraries: Path | None) -> Path | None:
    """The organizer's libraries for one language, if there are any."""
    folder = libraries and libraries.resolve() / (language.libraries_name or language.name)
    return folder if folder and folder.is_dir() else None


def titles_in(language: Language, libraries: Path | None) -> list[str]:
    """The libraries' titles, as the rule page lists them, and as they are imported: both "scikit-learn 1.5"
    and "sklearn".
    """
    folder = folder_of(language, libraries)
    return [*language.list_libraries(folder), *file_names(folder)] if folder else []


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
