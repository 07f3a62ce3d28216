"""Copies the template plug-in under a new name."""

import re
from pathlib import Path

from games import game_names
from judge.errors import InputError

TEMPLATE = Path(__file__).parent / "template"


def write(name: str, folder: Path) -> Path:
    """Returns the game's package. Its name has a prefix, so that a game called `random` hides no module."""
    if not re.fullmatch(r"[a-z]([a-z0-9_-]{0,38}[a-z0-9])?", name):
        raise InputError(
            f"The name {name!r:.100} will not do. Use up to 40 small letters, digits, hyphens and"
            " underscores, from a letter to a letter or a digit."
        )
    if name in game_names():
        raise InputError(f"A game called {name} is installed already. Choose another name.")
    package = f"judge_{name.replace('-', '_')}"
    words = {"judge_mygame": package, "mygame": name, "My game": re.sub(r"[-_]+", " ", name).capitalize()}

    def renamed(text: str) -> str:
        return re.sub("|".join(words), lambda found: words[found[0]], text)

    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} is there already. Name another folder with --out.")
        for source in TEMPLATE.rglob("*"):
            if source.is_file() and "__pycache__" not in source.parts:
                # With its own name, pyproject.toml would make tools take the template for a project.
                target = folder / renamed(str(source.relative_to(TEMPLATE))).removesuffix(".in")
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_text(renamed(source.read_text(encoding="utf-8")), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from error
    return folder / package
