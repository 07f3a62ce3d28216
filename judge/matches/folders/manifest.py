"""What a game folder declares in its `game.toml`."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta, Struct, defstruct

from games import Memory, Question, Seconds, Settings, Style, about
from judge.errors import InputError
from judge.matches.folders.scores import label_of
from judge.text.validation import convert, parse_toml

FILE_NAME = "game.toml"
MAX_SEATS = 16
PLACEHOLDER = re.compile(r"\{(\w+)\}")

_Line = Annotated[str, Meta(max_length=300)]
_Seats = Annotated[int, Meta(ge=1, le=MAX_SEATS)]
_MAX_NUMBER = 10**9


class Tool(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    source: _Line  # a file, a project's folder, or a jar
    program: _Line = ""  # which of a project's programs
    arguments: Annotated[tuple[_Line, ...], Meta(max_length=100)] = ()
    memory_mb: Annotated[int, Meta(ge=64, le=16_384)] = 1024
    cpu_s: Seconds = 60.0  # for one match


class CaseMaker(Tool, frozen=True, kw_only=True):
    output: _Line = ""  # the file that it writes the case to, in place of stdout


class Scorer(Tool, frozen=True, kw_only=True):
    score: _Line  # a pattern, whose group in its last match is the score
    invalid: _Line = ""  # a pattern that marks an invalid answer, besides a score below zero


class SettingTerms(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    default: bool | int | float | _Line
    min: int | float = -_MAX_NUMBER
    max: int | float = _MAX_NUMBER
    about: _Line = ""


class QuestionTerms(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    arguments: dict[str, _Line]
    answer: _Line
    choices: list[Any] | _Line
    example: list[Any] = []


class GameManifest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    title: _Line = ""
    summary: _Line = ""
    # The number, or the fewest and the most. A tuple of fixed length in this union crashes msgspec 0.23.
    seats: _Seats | Annotated[list[_Seats], Meta(min_length=2, max_length=2)]
    usual_seats: _Seats | None = None
    style: Style = "function"
    score_unit: _Line = "points"
    lower_is_better: bool = False
    has_signed_scores: bool = False
    has_hidden_information: bool = False
    sparring_partner: _Line = "random"
    private_house_bots: tuple[str, ...] = ()
    is_public: bool = False  # entrants may download the folder
    settings: Annotated[dict[str, SettingTerms | bool | int | float | str], Meta(max_length=100)] = {}
    trial_settings: dict[str, int | float] = {}
    question: QuestionTerms | None = None
    stages: list[dict[str, Any]] = []
    referee: Tool | None = None
    tester: Scorer | None = None
    generator: CaseMaker | None = None
    scorer: Scorer | None = None

    @property
    def seat_range(self) -> range:
        fewest, most = (self.seats, self.seats) if isinstance(self.seats, int) else self.seats
        return range(fewest, most + 1)

    @property
    def tools(self) -> dict[str, Tool]:
        given = {role: getattr(self, role) for role in ("referee", "tester", "generator", "scorer")}
        return {role: tool for role, tool in given.items() if tool}

    def as_question(self) -> Question | None:
        if not (terms := self.question):
            return None
        return Question(
            arguments=terms.arguments, answer=terms.answer, choices=terms.choices, example=terms.example
        )

    def settings_class(self) -> Any:
        """The class of the game's own settings and of the limits, whose defaults the game may change."""
        limit = "think_s" if self.referee else "case_s"
        words = "CPU seconds for one answer" if self.referee else "CPU seconds for a whole run"
        fields: dict[str, tuple[Any, Any]] = {
            "memory_mb": (Memory, 256 if self.referee else 1024),
            "match_s": (Settings.__annotations__["match_s"], None),
            limit: (Annotated[Seconds, about(words)], 1.0 if self.referee else 10.0),
        }
        for name, given in self.settings.items():
            terms = given if isinstance(given, SettingTerms) else SettingTerms(default=given)
            kind = fields[name][0] if name in fields else _kind_of(name, terms)
            fields[name] = kind, terms.default
        listed = [(name, kind, default) for name, (kind, default) in fields.items()]
        return defstruct("FolderSettings", listed, bases=(Settings,), kw_only=True)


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
    if set(manifest.tools) not in ({"referee"}, {"tester"}, {"tester", "generator"}, {"generator", "scorer"}):
        raise InputError(
            "It needs a [referee], or a [tester], or a [generator] with a [scorer] or a [tester]."
        )
    if not manifest.referee and seats != range(1, 2):
        raise InputError("A tester or a scorer judges one bot, so seats must be 1.")
    for name in manifest.settings:
        if (
            not re.fullmatch(r"[a-z]\w{0,39}", name, re.ASCII)
            or name in _PLACES["tester"] | _PLACES["scorer"]
        ):
            raise InputError(f"A setting cannot be called {name!r:.50}.")
    settings = manifest.settings_class()
    defaults = {name: getattr(settings(), name) for name in settings.__struct_fields__}
    convert(defaults, settings, "setting")
    convert(manifest.trial_settings, settings, "trial setting")
    for role, tool in manifest.tools.items():
        _check_tool(role, tool, defaults)


_PLACES = {
    "referee": set[str](),
    "generator": {"seed", "seeds"},
    "tester": {"seed", "input", "bot"},
    "scorer": {"seed", "input", "output"},
}


def _check_tool(role: str, tool: Tool, settings: Mapping[str, Any]) -> None:
    used = {name for word in tool.arguments for name in PLACEHOLDER.findall(word)}
    for name in sorted(used - _PLACES[role] - settings.keys()):
        known = ", ".join(f"{{{each}}}" for each in (*sorted(_PLACES[role]), *settings))
        raise InputError(f"The {role}'s arguments have {{{name}}}. They may have: {known}.")
    needed = {"tester": {"bot"}, "scorer": {"output"}, "generator": {"seed", "seeds"}}.get(role)
    if needed and not needed & used:
        raise InputError(f"The {role}'s arguments need {{{min(needed)}}}.")
    if isinstance(tool, Scorer):
        try:
            groups = re.compile(tool.score).groups
            re.compile(tool.invalid)
        except re.error as error:
            raise InputError(f"The {role} has a pattern that cannot be read: {error}.") from error
        if groups != 1 or not label_of(tool.score):
            raise InputError(
                f"The {role}'s score must be plain words and then one group, as in 'Score = (\\S+)'."
                " By those words it is told from what a bot prints."
            )
