"""Copies the template game, as a plug-in or as a game folder, under a new name."""

import re
from collections.abc import Mapping
from pathlib import Path

from games import game_names
from judge.errors import InputError
from judge.matches.bots.admitting import canonical_language
from judge.matches.folders.manifest import check_name
from submissions.languages import language_of

TEMPLATE = Path(__file__).parent / "template"
_FOLDER = Path(__file__).parent / "folder_template"


def write(name: str, folder: Path) -> Path:
    """Writes a plug-in, and returns its package.

    The package's name has a prefix, so that a game called `random` hides no module.
    """
    package = f"judge_{name.replace('-', '_')}"
    _copy(
        {path: path.relative_to(TEMPLATE) for path in TEMPLATE.rglob("*")}, name, folder, judge_mygame=package
    )
    return folder / package


def write_folder(name: str, folder: Path, language: str) -> Path:
    """Writes the template game as a game folder, and returns its referee."""
    referees = {each.name: path for path in _FOLDER.glob("referee.*") if (each := language_of(path.name))}
    if not (referee := referees.get(canonical_language(language))):
        raise InputError(
            f"There are examples in {' and '.join(sorted(referees))}. A referee may be in any language that a"
            " bot may: begin with one of those, and change its source in game.toml."
        )
    shared = [TEMPLATE / "judge_mygame" / "rules.md", *TEMPLATE.glob("judge_mygame/house/*")]
    files = {path: path.relative_to(TEMPLATE / "judge_mygame") for path in shared}
    files |= {path: Path(path.name) for path in (referee, _FOLDER / "game.toml")}
    _copy(files, name, folder, REFEREE_FILE=referee.name)
    return folder / referee.name


def check_place(name: str, folder: Path) -> None:
    """Refuses a name that a new game cannot have, and a folder that is in use."""
    check_name(name)
    if name in game_names():
        raise InputError(f"A game called {name} is installed already. Choose another name.")
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} is there already. Name another folder with --out.")
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from error


def _copy(files: Mapping[Path, Path], name: str, folder: Path, **more_words: str) -> None:
    check_place(name, folder)
    words = {**more_words, "mygame": name, "My game": re.sub(r"[-_]+", " ", name).capitalize()}

    def renamed(text: str) -> str:
        return re.sub("|".join(words), lambda found: words[found[0]], text)

    try:
        for source, place in files.items():
            if source.is_file() and "__pycache__" not in source.parts:
                # With its own name, pyproject.toml would make tools take the template for a project.
                target = folder / renamed(str(place)).removesuffix(".in")
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_text(renamed(source.read_text(encoding="utf-8")), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from error
