"""A game folder's files, and the `Game` that they make."""

import io
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from string import Template
from typing import IO, Any, NoReturn

from games import Game
from games.registry import is_known
from judge.errors import InputError
from judge.matches.folders import marathon, referee
from judge.matches.folders.manifest import FILE_NAME, GameManifest, read_manifest
from judge.matches.folders.tools import Toolbox, source_of, zipped
from judge.matches.values import RUNNABLE
from submissions import Refusal, Source, Workshop, archives, text
from submissions.languages import is_source
from submissions.text import Tell, tell_on_stderr

GAME_MB = 50
_FOR_PEOPLE = ("rules.md", "README.md", "viewer.js", "viewer.css", "pictures/", "house/", "starters/")
_LEFT_OVER = (".replay", ".zip")  # as trying a game out leaves them in its folder
_TEXT = (FILE_NAME, ".md", ".css")
_NO_FOLDER = Path("/nonexistent")


@dataclass(frozen=True, kw_only=True)
class FolderGame(Game[Any]):
    manifest: GameManifest
    bundle: Source  # all its files
    rules: Source  # the files that can change a result. `digest` is the digest of these

    @property
    def is_public(self) -> bool:
        return self.manifest.is_public

    def rule_page(self) -> str:
        """The rule page, with the bots' limits added unless the game's author has stated them."""
        page = super().rule_page()
        clock, what = ("think_s", "An answer") if self.manifest.referee else ("case_s", "A run")
        if {clock, "memory_mb"} <= set(Template(page).get_identifiers()):
            return page
        return f"{page}\n\n{what} may take **${clock} s of CPU time** and **$memory_mb MB** of memory.\n"

    def for_entrants(self) -> bytes:
        """The game as a zip, without the private house bots."""

        def is_private(name: str) -> bool:
            top, own, *_ = [*name.split("/"), ""]
            return top == "house" and Path(own).stem in self.private_house_bots

        return zipped({name: data for name, data in self.bundle.files.items() if not is_private(name)})

    def allow(self, workshop: Workshop) -> "FolderGame":
        """Lets this process run the game's programs. A server's pages never do."""
        kind = referee if self.manifest.referee else marathon
        runnable = replace(
            self, referee=partial(kind.referee, self.manifest, Toolbox(self.rules.files, workshop))
        )
        RUNNABLE[self.digest] = runnable
        return runnable


def is_game_path(name: str, folder: Path = Path()) -> bool:
    """Whether what stands for a game is a path. An installed game's name never is."""
    with suppress(OSError, ValueError):
        return not is_known(name) and ((folder / name).exists() or Path(name).name != name or ".zip" in name)
    return False


def read_path(path: Path) -> Source:
    """Reads a game from a folder, from its game.toml, or from a zip of the folder."""
    path = path.parent if path.name == FILE_NAME else path
    try:
        if not path.is_dir():
            with path.open("rb") as file:
                return read_zip(file)
        if not (path / FILE_NAME).is_file() and not any(path.glob(f"*/{FILE_NAME}")):
            raise InputError(f"There is no {FILE_NAME} in it.")
        return _bundle_of(archives.list_folder(path, GAME_MB), tell_on_stderr)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except (InputError, Refusal) as error:
        raise InputError(f"{path}: {error}") from error


def read_zip(file: IO[bytes], tell: Tell = tell_on_stderr) -> Source:
    if file.seek(0, io.SEEK_END) > GAME_MB << 20:
        raise InputError(f"The game is too large: the limit is {GAME_MB} MB.")
    file.seek(0)
    try:
        if not archives.is_zip("", file.read(10)):
            raise Refusal(f"This is not a zip. A game is a folder with a {FILE_NAME}, or a zip of one.")
        return _bundle_of(archives.list_zip(file, GAME_MB, tell), tell)
    except Refusal as refusal:
        raise InputError(str(refusal)) from refusal


def _bundle_of(contents: archives.Contents, tell: Tell) -> Source:
    """A game's files as one source.

    Text is put in one form, so that the same game has the same digest however it was saved.
    """
    files = {
        name: text.decode_and_tell(each.read(), name, tell).encode(errors="replace")
        if is_source(name) or name.endswith(_TEXT)
        else each.read()
        for name, each in sorted(contents.files.items())
        if not name.endswith(_LEFT_OVER)
    }
    if FILE_NAME not in files:
        raise InputError(f"There is no {FILE_NAME} at its top.")
    tools = read_manifest(files[FILE_NAME].decode()).tools.values()
    languages = [source_of(tool, _deciding(files)).language for tool in tools]
    # The language tells which workers can play the game. All of them have Python.
    return Source(next((each for each in languages if each != "python"), "python"), FILE_NAME, files)


def _deciding(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name: data for name, data in files.items() if not name.startswith(_FOR_PEOPLE)}


def game_of(bundle: Source, cache: Path | None = None) -> FolderGame:
    """The game that a bundle makes.

    With a `cache`, the game's files are laid out there, for its pages and its house bots.
    """
    manifest = read_manifest(bundle.entry_text())
    rules = Source(bundle.language, FILE_NAME, _deciding(bundle.files))
    digest = rules.digest()
    asks_by_call = bool(manifest.referee) and manifest.style == "function"
    game = FolderGame(
        manifest=manifest,
        bundle=bundle,
        rules=rules,
        digest=digest,
        name=manifest.name,
        title=manifest.title or manifest.name,
        summary=manifest.summary,
        folder=lay_out(bundle, cache) if cache else _NO_FOLDER,
        rules_version=int(digest[:7], 16),
        style="function" if asks_by_call else "program",
        stateful=asks_by_call,
        question=manifest.as_question() if asks_by_call else None,
        seats=manifest.seat_range,
        usual_seats=manifest.usual_seats or 0,
        settings=manifest.settings_class(),
        referee=_not_allowed,
        score_unit=manifest.score_unit,
        lower_is_better=manifest.lower_is_better,
        has_signed_scores=manifest.has_signed_scores,
        has_hidden_information=manifest.has_hidden_information,
        private_house_bots=manifest.private_house_bots,
        stages=manifest.stages,
        sparring_partner=manifest.sparring_partner,
        trial_settings=manifest.trial_settings,
        seat_seconds=None if manifest.referee else lambda settings: (0.0, settings.case_s),
    )
    house = game.house_bots()
    return game if game.sparring_partner in house or not house else replace(game, sparring_partner=min(house))


def _not_allowed(table: object) -> NoReturn:
    raise InputError("This game's referee is a program, which is run only where matches are played.")


def lay_out(bundle: Source, cache: Path) -> Path:
    folder = cache / "games" / bundle.digest()
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as unfinished:
            (made := Path(unfinished, "game")).mkdir()
            for name in bundle.files.keys() - _deciding(bundle.files).keys():
                (made / name).parent.mkdir(parents=True, exist_ok=True)
                (made / name).write_bytes(bundle.files[name])
            with suppress(OSError):  # another process was first
                made.rename(folder)
    return folder


@lru_cache(8)
def _kept_game(workshop: Workshop, digest: str) -> FolderGame:
    return game_of(workshop.source(digest)).allow(workshop)


def allow_kept(workshop: Workshop, digest: str) -> None:
    """Lets a worker run a game, which was sent to the worker in the same way as a bot."""
    RUNNABLE[digest] = _kept_game(workshop, digest)
