"""What a game folder declares in its `game.toml`."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct, defstruct

from games import Memory, Question, Seconds, Settings, Style, about
from games.settings import START_S
from judge.errors import InputError
from judge.matches.folders.drawings import DRAWING_TYPES
from judge.matches.folders.score_labels import label_of
from judge.text.validation import convert, parse_toml, unknown
from submissions.languages import LANGUAGES, language_of

FILE_NAME = "game.toml"
MAX_SEATS = 16
PLACEHOLDER = re.compile(r"\{(\w+)\}")
ONLY_FOR_BOTS = (
    "This is only the game's part for bots, which has no referee and cannot play a match."
    " It is for the --game of `judge reproduce` and `judge view`."
)

_Line = Annotated[str, Meta(max_length=300)]
_Seats = Annotated[int, Meta(ge=1, le=MAX_SEATS)]
_Words = Annotated[tuple[_Line, ...], Meta(max_length=100)]
_MAX_NUMBER = 10**9
_ROLES = ("referee", "tester", "generator", "scorer", "visualiser")


def tidy_path(path: str) -> str:
    """A path from game.toml, as the game's files are named."""
    return posixpath.normpath(path.replace("\\", "/"))


class Tool(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    source: _Line  # a file, a project's folder, or a jar
    program: _Line = ""  # which of a project's programs, or which class of a jar
    arguments: _Words = ()
    libraries: _Line = ""  # a folder of the game
    memory_mb: Annotated[int, Meta(ge=64, le=16_384)] = 1024
    cpu_s: Seconds = 60.0  # for one match


class CaseMaker(Tool, frozen=True, kw_only=True):
    output: _Line = ""  # the file that it writes the case to, in place of stdout
    reads_seed: bool = False  # from stdin, in place of an argument


class Scorer(Tool, frozen=True, kw_only=True):
    score: _Line = ""  # a pattern, whose group in its last match is the score
    prints_only_score: bool = False  # in place of that pattern: all of a scorer's stdout is the score
    invalid: _Line = ""  # a pattern that marks an invalid answer, besides a score below zero
    draws: _Line = ""  # a pattern for the names of the pages or pictures that it writes


class BotStarter(Scorer, frozen=True, kw_only=True):
    for_each_bot: _Words = ("{bot}",)  # what {bots} stands for

    def arguments_for(self, commands: Sequence[str]) -> list[tuple[str, Mapping[str, Any]]]:
        """The tester's words, each with the values that only it has. `commands` start the bots."""
        words: list[tuple[str, Mapping[str, Any]]] = []
        names_one_bot = any("{bot}" in argument for argument in self.arguments)
        for argument in self.arguments:
            if argument == "{bots}" and not names_one_bot:
                for number, command in enumerate(commands, 1):
                    words += [(word, {"bot": command, "number": number}) for word in self.for_each_bot]
            else:
                words.append((argument, {"bot": commands[0]}))
        return words


class Visualiser(Tool, frozen=True, kw_only=True):
    draws: _Line


class BotTerms(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What a game gives its bots in one language."""

    driver: _Line = ""
    files: _Line = ""
    libraries: _Line = ""
    main: _Line | Annotated[list[_Line], Meta(max_length=20)] = []


class SettingTerms(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    default: bool | int | float | _Line
    min: int | float = -_MAX_NUMBER
    max: int | float = _MAX_NUMBER
    about: _Line = ""


class QuestionTerms(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    arguments: dict[str, _Line]
    answer: _Line
    choices: list[Any] | _Line = []
    example: list[Any] = []


class GameManifest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    title: _Line = ""
    summary: _Line = ""
    # The number, or the fewest and the most. A tuple of fixed length in this union crashes msgspec 0.23.
    seats: _Seats | Annotated[list[_Seats], Meta(min_length=2, max_length=2)]
    seat_step: _Seats = 1  # between the numbers of seats that can play
    usual_seats: _Seats | None = None
    style: Style = "function"
    score_unit: _Line = "points"
    lower_is_better: bool = False
    has_signed_scores: bool = False
    has_hidden_information: bool = False
    sparring_partner: _Line = "random"
    private_house_bots: tuple[str, ...] = ()
    has_viewer_page: bool = False  # viewer.html and viewer/ are its visualiser, and decide nothing
    is_public: bool = False  # entrants may download the folder
    is_part_for_bots: bool = False  # it has no referee: see for_bots.py
    settings: Annotated[dict[str, SettingTerms | bool | int | float | str], Meta(max_length=100)] = {}
    limit_setting: _Line = ""
    trial_settings: dict[str, int | float] = {}
    question: QuestionTerms | None = None
    stages: list[dict[str, Any]] = []
    referee: Tool | None = None
    tester: BotStarter | None = None
    generator: CaseMaker | None = None
    scorer: Scorer | None = None
    visualiser: Visualiser | None = None
    programs: Annotated[dict[str, Tool], Meta(max_length=20)] = {}
    bots: dict[str, BotTerms] = {}  # by language

    @property
    def seat_range(self) -> range:
        fewest, most = (self.seats, self.seats) if isinstance(self.seats, int) else self.seats
        return range(fewest, most + 1, self.seat_step)

    @property
    def tools(self) -> dict[str, Tool]:
        given = {role: getattr(self, role) for role in _ROLES}
        return {role: tool for role, tool in given.items() if tool}

    @property
    def library_folders(self) -> list[str]:
        users: list[Tool | BotTerms] = [*self.tools.values(), *self.programs.values(), *self.bots.values()]
        return sorted({tidy_path(each.libraries) for each in users if each.libraries})

    @property
    def time_setting(self) -> str:
        """The setting that limits a bot's time: for one answer to a referee, or else for a whole run."""
        return self.limit_setting or ("think_s" if self.referee else "case_s")

    @property
    def main_files(self) -> list[str]:
        """Patterns for the name of the file that an upload starts from."""
        patterns = []
        for name, terms in self.bots.items():
            language = LANGUAGES.get(name)
            if terms.main:
                patterns += [terms.main] if isinstance(terms.main, str) else terms.main
            elif terms.driver and language and not language.is_script:  # the upload then has no main
                patterns += [f"*{suffix}" for suffix in language.suffixes]
        return patterns

    def as_question(self) -> Question | None:
        if not (terms := self.question):
            return None
        return Question(
            arguments=terms.arguments, answer=terms.answer, choices=terms.choices, example=terms.example
        )

    def settings_class(self) -> Any:
        """The class of the game's own settings and of the limits, whose defaults the game may change."""
        words = "CPU seconds for one answer" if self.referee else "CPU seconds for a whole run"
        fields: dict[str, tuple[Any, Any]] = {
            "memory_mb": (Memory, 256 if self.referee else 1024),
            "match_s": (Settings.__annotations__["match_s"], None),
            "start_s": (Settings.__annotations__["start_s"], START_S),
            self.time_setting: (Annotated[Seconds, about(words)], 1.0 if self.referee else 10.0),
        }
        for name, given in self.settings.items():
            terms = given if isinstance(given, SettingTerms) else SettingTerms(default=given)
            kind = fields[name][0] if name in fields else _kind_of(name, terms)
            fields[name] = kind, terms.default
        listed = [(name, kind, default) for name, (kind, default) in fields.items()]
        checks = {"__post_init__": _require_programs} if self.bots else {}
        return defstruct("FolderSettings", listed, bases=(Settings,), kw_only=True, namespace=checks)


def _require_programs(settings: Settings) -> None:
    if not getattr(settings, "stateful", True):
        raise ValueError(
            "stateful cannot be false, since the game gives its bots a driver, files or libraries"
        )


def _kind_of(name: str, terms: SettingTerms) -> Any:
    kind: Any = type(terms.default)
    if kind is bool:
        bounds = Meta()
    elif kind is str:
        bounds = Meta(max_length=10_000)
    else:
        bounds = Meta(ge=kind(terms.min), le=kind(terms.max))
    return Annotated[kind, bounds, about(terms.about or name.replace("_", " ").capitalize())]


def read_manifest(text: str) -> GameManifest:
    try:
        manifest = convert(parse_toml(text), GameManifest, "key")
        _check(manifest)
        manifest.as_question()
    except (InputError, ValueError) as error:
        raise InputError(f"{FILE_NAME}: {error}") from error
    return manifest


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z]([a-z0-9_-]{0,38}[a-z0-9])?", name):
        raise InputError(
            f"The name {name!r:.100} will not do. Use up to 40 small letters, digits, hyphens and"
            " underscores, from a letter to a letter or a digit."
        )


def _check(manifest: GameManifest) -> None:
    check_name(manifest.name)
    if not (seats := manifest.seat_range) or (manifest.usual_seats or seats[0]) not in seats:
        raise InputError(
            "seats is a number, or the fewest and the most, as [2, 4]. usual_seats is among them."
        )
    if not manifest.is_part_for_bots:
        _check_roles(manifest)
    if manifest.limit_setting in Settings.__struct_fields__ or manifest.limit_setting not in (
        "",
        *manifest.settings,
    ):
        raise InputError("limit_setting must be the name of one of the game's own settings.")
    for name in manifest.settings:
        if not re.fullmatch(r"[a-z]\w{0,39}", name, re.ASCII) or name in ("seed", "input", "output", "bot"):
            raise InputError(f"A setting cannot be called {name!r:.50}.")
    settings = manifest.settings_class()
    defaults = {name: getattr(settings(), name) for name in settings.__struct_fields__}
    convert(defaults, settings, "setting")
    convert(manifest.trial_settings, settings, "trial setting")
    for role, tool in manifest.tools.items():
        _check_tool(role, tool, defaults)
    for name, tool in manifest.programs.items():
        if not re.fullmatch(r"[A-Za-z][\w-]{0,39}", name, re.ASCII):
            raise InputError(f"A program cannot be called {name!r:.50}. Use letters, digits and hyphens.")
        _check_places(f"program {name}", tool.arguments, set(defaults))
    for language, terms in manifest.bots.items():
        _check_bot_terms(language, terms)


def _check_roles(manifest: GameManifest) -> None:
    roles = set(manifest.tools)
    ready_made = ({"tester"}, {"tester", "generator"}, {"generator", "scorer"})
    if roles != {"referee"} and roles - {"visualiser"} not in ready_made:
        raise InputError(
            "It needs a [referee], or a [tester], or a [generator] with a [scorer] or a [tester]."
            " A [visualiser] goes with a tester or a scorer."
        )
    if manifest.seat_range == range(1, 2) or manifest.referee:
        return
    if not manifest.tester:
        raise InputError("A scorer judges one bot, so seats must be 1.")
    if "{bots}" not in manifest.tester.arguments or "{bot}" in "".join(manifest.tester.arguments):
        raise InputError(
            "For several seats, the tester's arguments need {bots} in place of {bot}."
            " Or else seats must be 1."
        )


def _check_bot_terms(name: str, terms: BotTerms) -> None:
    language = LANGUAGES.get(name)
    if not language and not (terms.driver and not language_of(terms.driver)):
        raise unknown("language", name, LANGUAGES)
    if language and terms.driver and not language.builds(language_of(terms.driver)):
        raise InputError(
            f"The driver for {language.title} must be a file in that language, not {terms.driver}."
        )


_PLACES = {
    "referee": set[str](),
    "generator": {"seed", "seeds"},
    "tester": {"seed", "input", "bot", "bots"},
    "scorer": {"seed", "input", "output"},
    "visualiser": {"seed", "input", "output", "tester_output"},
}


def _check_places(owner: str, words: Sequence[str], known: set[str]) -> set[str]:
    """Returns the names of the placeholders in these words, and refuses any that is not known."""
    used = {name for word in words for name in PLACEHOLDER.findall(word)}
    for name in sorted(used - known):
        listed = ", ".join(f"{{{each}}}" for each in sorted(known))
        raise InputError(f"The {owner}'s arguments have {{{name}}}. They may have: {listed}.")
    return used


def _check_tool(role: str, tool: Tool, settings: Mapping[str, Any]) -> None:
    used = _check_places(role, tool.arguments, {*_PLACES[role], *settings})
    if isinstance(tool, BotStarter):
        if "bot" not in _check_places(role, tool.for_each_bot, {"bot", "number", "seed", *settings}):
            raise InputError("The tester's for_each_bot needs {bot}.")
        if "bot" not in used and "bots" in used and "{bots}" not in tool.arguments:
            raise InputError("{bots} stands for several words, so it must be an argument by itself.")
    if isinstance(tool, Scorer | Visualiser) and (tool.draws or role == "visualiser"):
        is_inside = not tool.draws.startswith("/") and ".." not in tool.draws and "**" not in tool.draws
        if not is_inside or posixpath.splitext(tool.draws)[1].lower() not in DRAWING_TYPES:
            raise InputError(
                f"The {role} draws {tool.draws!r}. That must be a file in its folder, such as vis.html or"
                f" frames/*.png, which ends in one of: {', '.join(DRAWING_TYPES)}."
            )
    needed = {"tester": {"bot", "bots"}, "scorer": {"output"}, "generator": {"seed", "seeds"}}.get(role)
    if needed and not needed & used and not (isinstance(tool, CaseMaker) and tool.reads_seed):
        raise InputError(f"The {role}'s arguments need {{{min(needed)}}}.")
    if isinstance(tool, Scorer):
        try:
            groups = re.compile(tool.score).groups
            re.compile(tool.invalid)
        except re.error as error:
            raise InputError(f"The {role} has a pattern that cannot be read: {error}.") from error
        if tool.prints_only_score:
            if tool.score or role != "scorer":
                raise InputError("prints_only_score is for a [scorer] that has no pattern called score.")
        elif groups != 1 or not label_of(tool.score):
            raise InputError(
                f"The {role}'s score must be plain words and then one group, as in 'Score = (\\S+)'."
                " By those words it is told from what a bot prints."
            )
