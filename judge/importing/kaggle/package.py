"""Gathers one environment of Kaggle's package, with the libraries that it needs, and asks it about itself."""

import os
import re
import shutil
import subprocess
import tempfile
from difflib import get_close_matches
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from judge.errors import InputError
from judge.importing.game_draft import GameDraft
from sandbox import Site, runtimes

FILES = Path(__file__).with_name("files")
LIBRARIES = "libraries"

KNOWN_TO_WORK = (
    "connectx",
    "crawl",
    "halite",
    "hungry_geese",
    "kaggriculture",
    "kaggriculture_beginner",
    "kore_fleets",
    "mab",
    "orbit_wars",
    "planet_wars",
    "rps",
)

_ALWAYS_NEEDED = ("jsonschema", "requests")
_OPEN_SPIEL = "open_spiel_"  # the start of the name of each game in one folder
_DISTRIBUTIONS = {"pyspiel": "open_spiel", "yaml": "pyyaml", "upath": "universal_pathlib"}  # by module
_TOO_LARGE = ("jax", "gymnax", "transformers", "litellm")
_NOT_FOR_PLAY = ("visualizer", "starter_bots", "*.ipynb", "test_*.py")
_DESCRIBE_S = 300


class EnvironmentFacts(Struct):
    """What files/kaggle_host/describe.py prints."""

    specification: dict[str, Any]
    agents: list[str]
    sample_agent: str  # "random" if it has one, and "" if it has no agents
    sample_arguments: list[str]
    has_secrets: bool
    example: list[Any]


class KagglePackage:
    def __init__(self, draft: GameDraft, name: str, version: str) -> None:
        """Fetches the package into the game's libraries, and removes all environments but one."""
        self.name = name
        self.version = version
        self._draft = draft
        self._libraries = draft.folder / LIBRARIES
        draft.install_python(self._libraries, f"kaggle-environments=={version}", with_dependencies=False)
        self._distribution: Distribution = next(iter(distributions(path=[str(self._libraries)])))
        environments = self._libraries / "kaggle_environments" / "envs"
        self.folder = environments / ("open_spiel_env" if name.startswith(_OPEN_SPIEL) else name)
        known = sorted(path.name for path in environments.iterdir() if (path / f"{path.name}.py").is_file())
        if self.folder.name not in known:
            listed = [each.replace("open_spiel_env", "open_spiel_GAME") for each in known]
            working = [each for each in listed if each in KNOWN_TO_WORK]
            others = [each for each in listed if each not in KNOWN_TO_WORK]
            guesses = get_close_matches(name, known, n=1)
            hint = f" Did you mean {guesses[0]}?" if guesses else ""
            raise InputError(
                f"kaggle-environments {version} has no environment {name!r}.{hint}"
                f" These are known to work: {', '.join(working) or 'none'}."
                f" These may be refused: {', '.join(others) or 'none'}."
            )
        for other in environments.iterdir():
            if other.is_dir() and other != self.folder:
                shutil.rmtree(other)

    def licence(self) -> bytes:
        files = self._distribution.files or []
        return b"".join(file.read_binary() for file in files if re.search(r"-info/.*LICENSE", str(file)))

    def viewer(self) -> Path | None:
        game = self.name.removeprefix(_OPEN_SPIEL)
        pages = [
            top / "visualizer/default/dist/index.html" for top in (self.folder, self.folder / "games" / game)
        ]
        return next((page for page in pages if page.is_file()), None)

    def remove_all_but_code(self) -> None:
        for pattern in _NOT_FOR_PLAY:
            for path in list(self.folder.rglob(pattern)):
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink(missing_ok=True)

    def gather_and_describe(self) -> EnvironmentFacts:
        """Adds the libraries that the environment asks for, until it can play.

        The package declares those of all its environments, which are several GB.
        """
        self._draft.copy(FILES / "kaggle_host", f"{LIBRARIES}/kaggle_host")
        installed = list(_ALWAYS_NEEDED)
        self._install(*installed)
        while (done := self._describe()).returncode:
            last_line = done.stderr.strip().rpartition("\n")[2][:300]
            missing = re.search(r"No module named '(\w+)", last_line)
            if not missing:
                raise InputError(f"Kaggle's {self.name} cannot be played here. It failed with: {last_line}")
            library = _DISTRIBUTIONS.get(missing[1], missing[1])
            requirement = self._declared().get(library)
            if not requirement or library in _TOO_LARGE or library in installed:
                why = "is too large for a game" if library in _TOO_LARGE else "does not come with the package"
                raise InputError(
                    f"Kaggle's {self.name} cannot be imported. It needs {missing[1]}, which {why}."
                )
            self._install(requirement)
            installed.append(library)
        return msgspec.json.decode(done.stdout, type=EnvironmentFacts)

    def _declared(self) -> dict[str, str]:
        """The package's requirements, by name."""
        requirements = self._distribution.requires or []
        return {re.split(r"[^\w-]", each)[0].lower().replace("-", "_"): each for each in requirements}

    def _install(self, *requirements: str) -> None:
        self._draft.install_python(self._libraries, *requirements)
        for pattern in ("numpy", "numpy.libs", "numpy-*.dist-info"):  # judge has its own
            for path in self._libraries.glob(pattern):
                shutil.rmtree(path)

    def _describe(self) -> subprocess.CompletedProcess[str]:
        """Runs the environment with only the libraries that the referee will have."""
        with tempfile.TemporaryDirectory() as scratch:
            launch = runtimes.python(
                Site(Path(scratch), confined=False),
                ["-m", "kaggle_host.describe", self.name, self.folder.name],
                [runtimes.package_folder("numpy")],
                self._libraries,
            )
            try:
                return subprocess.run(
                    launch.command,
                    env={**os.environ, **launch.env},
                    cwd=scratch,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    encoding="utf-8",
                    errors="replace",
                    timeout=_DESCRIBE_S,
                )
            except subprocess.TimeoutExpired as error:
                raise InputError(
                    f"Kaggle's {self.name} did not play a few steps in {_DESCRIBE_S} s."
                ) from error
