"""The `Game` that a game folder's files make."""

import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from string import Template
from typing import Any, NoReturn

from games import Game
from games.registry import is_known
from judge.errors import InputError
from judge.matches.folders import ready_made, referee
from judge.matches.folders.bundles import as_zip, provisions_of, rules_of
from judge.matches.folders.manifest import GameManifest, Tool, read_manifest
from judge.matches.folders.tools import Toolbox, source_of
from judge.matches.values import RUNNABLE
from submissions import Provisions, Source, Workshop, archives
from submissions.provisions import library_titles

_NO_FOLDER = Path("/nonexistent")


@dataclass(frozen=True, kw_only=True)
class FolderGame(Game[Any]):
    manifest: GameManifest
    bundle: Source  # all its files
    rules: Source  # the files that can change a result. `digest` is the digest of these
    provisions: Mapping[str, Provisions]  # what it gives its bots, by language

    @property
    def is_public(self) -> bool:
        return self.manifest.is_public

    def rule_page(self, settings: Mapping[str, Any] | None = None) -> str:
        """The rule page, with the bots' limits added unless the game's author has stated them."""
        page = super().rule_page()
        clock = self.manifest.time_setting
        what = "An answer" if self.manifest.referee else "A run"
        if {clock, "memory_mb"} <= set(Template(page).get_identifiers()):
            return page
        return f"{page}\n\n{what} may take **${clock} s of CPU time** and **$memory_mb MB** of memory.\n"

    def as_zip(self) -> bytes:
        return as_zip(self.bundle.files, self.bundle.attachments)

    def for_entrants(self) -> bytes:
        """The game as a zip, without the private house bots."""

        def is_private(name: str) -> bool:
            top, own, *_ = [*name.split("/"), ""]
            return top == "house" and Path(own).stem in self.private_house_bots

        files = {name: data for name, data in self.bundle.files.items() if not is_private(name)}
        return as_zip(files, self.bundle.attachments)

    def libraries_for_bots(self, language: str) -> list[str]:
        """The titles of the libraries that the game gives its bots in one language."""
        packed = self.provisions.get(language, Provisions()).libraries
        return library_titles(packed) if packed else []

    def _programs(self) -> dict[str, Tool]:
        """All the game's own programs, by what messages call them."""
        others = {f"program {name}": tool for name, tool in self.manifest.programs.items()}
        return self.manifest.tools | others

    def program_sources(self) -> list[Source]:
        return [source_of(tool, self.rules.files) for tool in self._programs().values()]

    def build_programs(self, workshop: Workshop) -> None:
        """Builds all the game's own programs. Raises `RefereeFault` with the compiler's words."""
        toolbox = Toolbox(self.manifest, self.rules, workshop)
        for role, tool in self._programs().items():
            toolbox.build_anew(role, tool)

    def allow(self, workshop: Workshop) -> "FolderGame":
        """Lets this process run the game's programs. A server's pages never do."""
        kind = referee if self.manifest.referee else ready_made
        runnable = replace(
            self, referee=partial(kind.referee, self.manifest, Toolbox(self.manifest, self.rules, workshop))
        )
        RUNNABLE[self.digest] = runnable
        return runnable


def is_game_path(name: str, folder: Path = Path()) -> bool:
    """Whether what stands for a game is a path. An installed game's name never is."""
    with suppress(OSError, ValueError):
        return not is_known(name) and (
            (folder / name).exists() or Path(name).name != name or name.endswith(archives.SUFFIXES)
        )
    return False


def game_of(bundle: Source, cache: Path | None = None) -> FolderGame:
    """The game that a bundle makes.

    With a `cache`, the game's files are laid out there, for its pages and its house bots.
    """
    manifest = read_manifest(bundle.entry_text())
    rules = rules_of(bundle, manifest)
    digest = rules.digest()
    asks_by_call = bool(manifest.referee) and manifest.style == "function"
    game = FolderGame(
        manifest=manifest,
        bundle=bundle,
        rules=rules,
        provisions=provisions_of(rules, manifest),
        digest=digest,
        name=manifest.name,
        title=manifest.title or manifest.name,
        summary=manifest.summary,
        folder=_lay_out(bundle, rules, cache) if cache else _NO_FOLDER,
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
        has_signed_scores=manifest.has_signed_scores and bool(manifest.referee),
        has_hidden_information=manifest.has_hidden_information,
        private_house_bots=manifest.private_house_bots,
        stages=manifest.stages,
        sparring_partner=manifest.sparring_partner,
        trial_settings=manifest.trial_settings,
        seat_seconds=None
        if manifest.referee
        else lambda settings: (0.0, getattr(settings, manifest.time_setting)),
    )
    house = game.house_bots()
    return game if game.sparring_partner in house or not house else replace(game, sparring_partner=min(house))


def _not_allowed(table: object) -> NoReturn:
    raise InputError("This game's referee is a program, which is run only where matches are played.")


def _lay_out(bundle: Source, rules: Source, cache: Path) -> Path:
    folder = cache / "games" / bundle.digest()
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as unfinished:
            (made := Path(unfinished, "game")).mkdir()
            for name in bundle.files.keys() - rules.files.keys():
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
