"""Which bots a game takes, from an upload or from the command line."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import IO, Any, NamedTuple

from msgspec.structs import replace

import submissions
from games import Game
from games.settings import START_S
from judge.errors import InputError
from judge.matches.bots.params import split_params, suffix_of, with_absolute_paths
from judge.matches.bots.starters import Starter, starters_of
from judge.matches.folders.game import FolderGame
from judge.matches.values import Params
from judge.text.validation import unknown
from sandbox import Policy
from sandbox.think import PYTHON_MODULES
from submissions import Refusal, Source, archives, limits
from submissions.languages import LANGUAGES
from submissions.sources import without_rivals
from submissions.text import Tell, tell_on_stderr

UPLOAD_MB = limits.PACKED_MB
MAX_UPLOAD_MB = limits.MAX_PACKED_MB
_MOST_FILES_NAMED = 20
_ALIASES = {
    "js": "javascript",
    "node": "javascript",
    "py": "python",
    "c++": "cpp",
    "rs": "rust",
    "golang": "go",
    "ts": "typescript",
    "kt": "kotlin",
    "c#": "csharp",
    "cs": "csharp",
}
_START_AND_END = (
    "Its first answer has $start_s s more, for starting. A bot that ends, or runs out of time or"
    " memory, is not started again in that match."
)
_STATEFUL_TERMS = (
    "A bot is started once for a match, and may remember. In Python, JavaScript or TypeScript it may simply"
    " define think, and what it prints goes to its log.",
    "Any other bot reads a line for each call, the JSON array of think's arguments, and answers with a line"
    " of JSON. JUDGE_SEED in its environment is a seed for its chance.",
    f"{_START_AND_END} If think throws, only that call fails.",
)
_TERMS_WITH_A_DRIVER = (
    f"A bot is started once for a match, and may remember. {_START_AND_END}",
    "In a language for which the game has no driver, a bot reads a line for each question, the JSON array of"
    " its arguments, and answers with a line of JSON. JUDGE_SEED in its environment is a seed for its"
    " chance.",
)


def languages_of(game: Game[Any]) -> tuple[str, ...]:
    return tuple(name for name, each in LANGUAGES.items() if each.think_host or not game.is_stateless)


def is_think_file(source: Source) -> bool:
    """Whether a bot has the form that a stateless game takes."""
    language = LANGUAGES.get(source.language)
    return bool(language and language.think_host) and len(source.files) + len(source.attachments) == 1


def canonical_language(given: str) -> str:
    return _ALIASES.get(given.lower(), given.lower())


def language_named(given: str, game: Game[Any]) -> str:
    name = canonical_language(given)
    if name in LANGUAGES and name not in languages_of(game):
        raise InputError(f"{game.title} takes {LANGUAGES[name].title} only with the setting stateful.")
    if name not in languages_of(game):
        raise unknown(f"{game.name} language", name, languages_of(game))
    return name


def language_titles(game: Game[Any]) -> dict[str, str]:
    return {name: LANGUAGES[name].title for name in languages_of(game)}


def published_limits(
    game: Game[Any],
    takes_answers: bool,
    upload_mb: int = UPLOAD_MB,
    settings: Mapping[str, Any] | None = None,
) -> list[str]:
    upload = (
        f"An upload may have {upload_mb} MB. A zip or a tar.gz may unpack to"
        f" {limits.unpacked_mb(upload_mb)} MB, in {limits.FILES:,} files"
        f" and {limits.FOLDER_DEPTH} levels of folders."
    )
    if takes_answers:
        return [upload]
    if game.is_stateless:
        return [
            "Its file is run anew for every call, so nothing is kept: change globals and arguments freely.",
            f"The bot is one file of at most {limits.THINK_SOURCE_MB} MB, which may come in a zip.",
            f"In Python it can import {', '.join(PYTHON_MODULES)}. JavaScript and TypeScript import nothing.",
            upload,
        ]
    return [
        *(_stateful_terms(game, (settings or {}).get("start_s", START_S)) if game.stateful else ()),
        *(_terms_of_provisions(game) if isinstance(game, FolderGame) else ()),
        upload,
        f"A build has {limits.BUILD_CPU_S} s of CPU time and {limits.BUILD_MEMORY_MB:,} MB of memory.",
        f"A bot may run {Policy.threads} threads, all on its clock, and keep {Policy.scratch_mb} MB of files"
        " beside a copy of its own, for one match. It has no network and cannot start other programs.",
    ]


def _stateful_terms(game: Game[Any], start_s: float) -> list[str]:
    has_driver = isinstance(game, FolderGame) and any(each.driver for each in game.provisions.values())
    terms = _TERMS_WITH_A_DRIVER if has_driver else _STATEFUL_TERMS
    return [each.replace("$start_s", f"{start_s:g}") for each in terms]


def _terms_of_provisions(game: FolderGame) -> list[str]:
    """What entrants must know of the driver and the files that a game gives its bots."""
    terms = []
    for name, provided in game.provisions.items():
        title = LANGUAGES[name].title if name in LANGUAGES else name
        main = game.manifest.bots[name].main
        if provided.driver:
            terms.append(
                f"In {title}, the game's driver starts your bot and talks to the referee for it. So write"
                " your bot as the game's rules say."
            )
        if main:
            names = main if isinstance(main, str) else " or ".join(main)
            terms.append(f"In {title}, an upload of several files starts from {names}.")
        if provided.files:
            listed = ", ".join(sorted(provided.files)[:_MOST_FILES_NAMED])
            if (others := len(provided.files) - _MOST_FILES_NAMED) > 0:
                listed += f" and {others:,} more"
            terms.append(
                f"In {title}, the game puts these files beside your main file, in place of any of yours with"
                f" the same names: {listed}."
            )
    return terms


def name_for_pasted(text: str, chosen: str, languages: Collection[str]) -> str:
    """The name under which a text is run: in the chosen language, unless it is plainly in another."""
    fitting = [name for name in languages if re.search(LANGUAGES[name].telltale, text[:100_000], re.M)]
    name = (
        fitting[0] if len(fitting) == 1 and (chosen not in languages or not _may_be(text, chosen)) else chosen
    )
    return LANGUAGES[name].lone_file_name(text) if name in LANGUAGES else "bot"


def _may_be(text: str, language: str) -> bool:
    return language in ("c", "cpp") and "#include" in text  # the two cannot be told apart for sure


def read_upload(
    game: Game[Any],
    name: str,
    data: bytes | IO[bytes],
    languages: Collection[str] | None = None,
    upload_mb: int = UPLOAD_MB,
    tell: Tell = tell_on_stderr,
) -> Source:
    try:
        return submissions.read_upload(
            name, data, languages or languages_of(game), game.is_stateless, upload_mb, tell, _main_files(game)
        )
    except Refusal as refusal:
        raise InputError(str(refusal)) from refusal


def _read_path(game: Game[Any], path: Path) -> Source:
    return submissions.read_path(path, languages_of(game), game.is_stateless, _main_files(game))


def _main_files(game: Game[Any]) -> list[str]:
    return game.manifest.main_files if isinstance(game, FolderGame) else []


def house_bot(game: Game[Any], name: str) -> Source:
    house = game.house_bots()
    if not house and name == game.sparring_partner:  # empty seats must be filled all the same
        starter = starters_of(game, ["python"]).get("python") or Starter("absent.py", "raise SystemExit")
        return read_upload(game, starter.name, starter.text.encode())
    if name not in house:
        raise unknown(f"{game.name} house bot", name, house)
    if text := game.house_bot_text(name):
        source = read_upload(game, house[name].name, text.encode())
    else:
        source = without_rivals(_read_path(game, house[name]))
    further = {place: path.read_bytes() for place, path in game.house_bot_files.get(name, {}).items()}
    return replace(source, files=dict(sorted((further | source.files).items())))


def name_of_path(path: Path) -> str:
    return path.resolve().name if path.is_dir() else archives.without_suffix(path.name)


class Bot(NamedTuple):
    name: str
    source: Source
    params: Params
    argument: str  # what names the bot in a command, without the parameters

    def given(self, params: Params) -> "Bot":
        return self._replace(params=self.params | params)

    @property
    def title(self) -> str:
        return self.name + suffix_of(self.params)

    @property
    def as_typed(self) -> str:
        return self.argument + suffix_of(self.params)

    @property
    def is_house_bot(self) -> bool:
        return self.argument.startswith("house:")


def read_bot(game: Game[Any], typed: str) -> Bot:
    argument, params = split_params(typed, has_options=game.option_trial is not None)
    if game.option_trial and argument.startswith("cmd:"):
        params = with_absolute_paths(params)
    return Bot(*read_argument(game, argument), params, argument)


def read_argument(game: Game[Any], argument: str) -> tuple[str, Source]:
    """The name and source of a file, a folder, a zip, `house:NAME` or `cmd:COMMAND`."""
    kind, colon, rest = argument.partition(":")
    try:
        if colon and kind == "house":
            return rest, house_bot(game, rest)
        if colon and kind == "cmd":
            if game.is_stateless:
                raise Refusal(
                    f"{game.title} is played by think functions. For programs, add --set stateful=true."
                )
            return rest, submissions.read_command(rest)
        path = Path(argument)
        source = _read_path(game, path)
        return name_of_path(path), source
    except Refusal as refusal:
        is_a_program = game.is_stateless and "cannot be used here" in str(refusal)
        advice = " For programs in other languages, add --set stateful=true." if is_a_program else ""
        raise InputError(f"{argument}: {refusal}{advice}") from refusal
