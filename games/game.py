"""A game's declaration, and the files that are expected beside it.

rules.md      the rule page; `$name` stands for the value of a setting
viewer.js     draws frames (see docs/games.md), with viewer.css beside it
pictures/     for the viewer and the rule page
starters/     one starter bot per language; a game with a `question` needs none
house/        bots that ship with the game, named by their stems; `random` is required
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, Literal, TypeAlias

from games.question import Question
from games.referee import Referee, Table
from games.settings import SettingsT, with_stateful

Style: TypeAlias = Literal["function", "program"]


@dataclass(frozen=True, kw_only=True)
class Game(Generic[SettingsT]):
    name: str
    title: str
    summary: str
    folder: Path
    rules_version: int  # raise it whenever the same moves could give another result
    style: Style
    seats: range  # how many may play: 1 allows marathons, 2 leagues and knockouts, and more allow tables
    settings: type[SettingsT]
    referee: Callable[[Table[SettingsT]], Referee]
    # For the style "function": the default of the setting `stateful`, and what its starters are made from.
    stateful: bool = False
    question: Question | None = None
    lists_choices: bool = False  # all that its referee asks has `choices`
    python_packages: Sequence[str] = ()  # installed ones, which its Python programs may import
    # Until a contest is over, entrants then see only the `views` of its frames, and no seed is used twice.
    has_hidden_information: bool = False
    private_house_bots: Collection[str] = ()  # left out of the copy of the game that a server hands out
    usual_seats: int = 0  # wherever no format says otherwise; left out, the most that may play
    score_unit: str = "points"
    # When one plays alone, a score below zero marks an invalid answer, and the seed picks the case.
    lower_is_better: bool = False
    has_signed_scores: bool = False  # if so, any score is valid, and is measured from the worst to the best
    case_parameters: Callable[[int], Mapping[str, float]] | None = None  # by seed, for a breakdown of scores
    # For a contest file that has none. Left out, one stage of the format for `usual_seats`.
    stages: Sequence[Mapping[str, Any]] = ()
    # For a game whose match is itself a series: the settings of a best-of-N that has the game's own
    # tie-break. Without it, a knockout plays N matches, and then compares the scores' totals.
    series: Callable[[int], Mapping[str, Any]] | None = None
    sparring_partner: str = "random"  # the house bot that new uploads are tried against
    trial_settings: Mapping[str, float] = field(default_factory=dict)  # ceilings, to keep that trial short
    # The usual seconds that one seat takes in a match, or 0 if unknown, and the most. For estimates.
    seat_seconds: Callable[[SettingsT], tuple[float, float]] | None = None
    # Whether the finals show pauses after this frame. Without it, a match is shown in one go.
    ends_chapter: Callable[[Any], bool] | None = None
    # Keys of a contest file, for one that plays quickly.
    demo: Mapping[str, Any] = field(default_factory=dict)
    sample_input: str = ""  # the start of a typical game, on which a program may warm up at build time
    # Given the JSON of a replay that another program wrote: its `names`, `scores`, `settings` and `frames`
    # for our viewer, or None if it is not this game's.
    foreign_replay: Callable[[Any], Mapping[str, Any] | None] | None = None
    # Other formats in which a replay can be downloaded, by file suffix, such as "pgn". Each function is given
    # what a viewer is (`names`, `settings`, `frames` and `scores`), and returns the file's text.
    exports: Mapping[str, Callable[[Mapping[str, Any]], str]] = field(default_factory=dict)
    # Whether a `cmd:` program may play match after match in one process. Its first prompt must reset it.
    keeps_commands: Callable[[SettingsT], bool] | None = None
    requirements: Sequence[str] = ()  # for pip: what it needs that its package installs only as an extra
    digest: str = ""  # of a game folder's referee. A plug-in has none
    max_answers: int = 500_000  # in one match. A referee that asks for more is taken to be in a loop

    def __post_init__(self) -> None:
        object.__setattr__(self, "usual_seats", self.usual_seats or self.seats[-1])
        if self.style == "function":
            object.__setattr__(self, "settings", with_stateful(self.settings, self.stateful))

    def under(self, settings: Mapping[str, Any]) -> "Game[SettingsT]":
        """The game as it takes bots under these settings, which are whole, as they are stored."""
        stateful = self.style == "function" and bool(settings.get("stateful"))
        return self if stateful == self.stateful else replace(self, stateful=stateful)

    @property
    def is_stateless(self) -> bool:
        """Whether a bot is a `think` file that is run anew for every call. Otherwise it is a program."""
        return self.style == "function" and not self.stateful

    @property
    def seats_people(self) -> bool:
        """Whether a person can be offered its legal moves."""
        choices = self.question.choices if self.question else ()
        return self.lists_choices or isinstance(choices, str) or len(choices) > 1

    @property
    def address(self) -> str:
        """Its name in the addresses of its files, which for a game folder tells the version too."""
        return f"{self.name}@{self.digest}" if self.digest else self.name

    def for_trial(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """A contest's settings, lowered to `trial_settings`."""
        return {
            key: min(value, self.trial_settings[key]) if key in self.trial_settings else value
            for key, value in settings.items()
        }

    def house_bots(self) -> dict[str, Path]:
        return {path.stem: path for path in _bots_in(self.folder / "house")}

    def house_bot_text(self, name: str) -> str | None:
        """For a subclass that makes several house bots of one file. None stands for the file as it is."""
        return None

    def rule_page(self) -> str:
        """In Markdown, with `$name` for each setting."""
        path = self.folder / "rules.md"
        return path.read_text(encoding="utf-8") if path.is_file() else ""

    def starters(self) -> list[Path]:
        return _bots_in(self.folder / "starters")


def _bots_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if not path.name.startswith(("_", ".")))


class UnknownGame(ValueError):
    """A game that does not exist, or cannot be loaded. The text says which."""
