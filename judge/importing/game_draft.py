"""A game folder while a template writes it."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import tomli_w

from judge.errors import InputError
from judge.matches.folders.manifest import FILE_NAME

_LITTER = shutil.ignore_patterns("__pycache__", ".git")
_SHOWN_LINES = 10


class GameDraft:
    def __init__(
        self, name: str, folder: Path, tell: Callable[[str], None], libraries: Path | None = None
    ) -> None:
        self.name = name
        self.title = re.sub(r"[-_]+", " ", name).capitalize()  # for a source that has no title of its own
        self.folder = folder
        self.tell = tell  # says that something slow is starting
        self.libraries = libraries  # the organizer's, with a folder for each language
        self.left_to_do: list[str] = []  # whole sentences, for the organizer

    def write(self, place: str, content: str | bytes) -> None:
        path = self.folder / place
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def copy(self, source: Path, place: str = "") -> None:
        """Copies a file to a place in the game, or all that a folder holds into one."""
        if source.is_dir():
            shutil.copytree(source, self.folder / place, ignore=_LITTER, dirs_exist_ok=True)
        else:
            self.write(place or source.name, source.read_bytes())

    def write_manifest(self, keys: Mapping[str, Any]) -> None:
        """Writes game.toml, with the game's name added to these keys."""
        self.write(FILE_NAME, tomli_w.dumps({"name": self.name, "title": self.title, **keys}))

    def write_rules(self, theirs: str, ours: str = "") -> None:
        """Writes rules.md from two texts in Markdown. `$name` stands for a setting only in `ours`."""
        parts = [theirs.replace("$", "$$").strip(), ours.strip()]
        self.write("rules.md", "\n\n".join(filter(None, parts)) + "\n")

    def install_python(self, into: Path, *requirements: str, with_dependencies: bool = True) -> None:
        """Installs packages into a folder. Only wheels are taken, since building a package runs its code."""
        self.tell(f"Fetching {', '.join(requirements)} with pip.")
        options = [] if with_dependencies else ["--no-deps"]
        _run_pip(into, ", ".join(requirements), [*options, "--", *requirements])

    def build_python(self, into: Path, requirement: str, sha256: str) -> None:
        """Installs one package that has no wheel. pip builds it only if its source has this digest."""
        self.tell(f"Fetching and building {requirement} with pip.")
        name = requirement.partition("==")[0]
        with tempfile.TemporaryDirectory() as folder:
            listing = Path(folder, "requirements.txt")
            listing.write_text(f"{requirement} --hash=sha256:{sha256}\n")
            _run_pip(into, requirement, ["--no-deps", f"--no-binary={name}", "--requirement", str(listing)])


def _run_pip(into: Path, wanted: str, arguments: list[str]) -> None:
    options = ["--quiet", "--disable-pip-version-check", "--no-compile", "--only-binary=:all:"]
    command = [sys.executable, "-m", "pip", "install", *options, "--target", str(into), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        last_lines = "\n".join(done.stderr.strip().splitlines()[-_SHOWN_LINES:])
        raise InputError(f"pip could not fetch {wanted}:\n{last_lines}")
    shutil.rmtree(into / "bin", ignore_errors=True)  # its scripts name this machine's Python
