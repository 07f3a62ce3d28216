"""A game's declaration, and the files that are expected beside it.

rules.md      the rule page; `$name` stands for the value of a setting
viewer.js     draws frames (see docs/games.md), with viewer.css beside it
pictures/     for the viewer and the rule page
starters/     one starter bot per language; a game with a `question` needs none
house/        bots that ship with the game, named by their stems; `random` is required

Each class here holds the fields of one subject. `Game`, at the end, inherits them all, so a plug-in
passes every field to `Game` as a keyword.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, Literal, Self, TypeAlias

from games.books import BookReader
from games.referee import Question, Referee, Table
from games.settings import SettingsT, with_stateful

Style: TypeAlias = Literal["function", "program"]


@dataclass(frozen=True, kw_only=True)
class _Names:
    """What a game is called."""

    # The game's name in commands and contest files. A plug-in's is the name of its entry point.
    name: str
    # The game's name on pages.
    title: str
    # A sentence or two, for lists of games.
    summary: str
    # What else people call the game. A search finds it by these too.
    other_names: Sequence[str] = ()
    # Set by judge for those of OpenSpiel's games that have a `state`, whole rules and a drawn replay.
    is_guided: bool = False


@dataclass(frozen=True, kw_only=True)
class _Play(Generic[SettingsT]):
    """How a game is played."""

    # Plays one match. See referee.py.
    referee: Callable[[Table[SettingsT]], Referee]
    # Raise this number whenever the same moves could give another result.
    rules_version: int
    # What an organizer can change: a subclass of `Settings`.
    settings: type[SettingsT]
    # How many may play: 1 allows marathons, 2 leagues and knockouts, and more allow tables.
    seats: range
    # How many play where no format says otherwise. Left out, the most that may play.
    usual_seats: int = 0
    # "function" if the referee asks by `Call`, and "program" if it asks by `Prompt`.
    style: Style
    # For the style "function": the default of the setting `stateful`.
    stateful: bool = False
    # For the style "function": what a bot is asked. The starters are made from it.
    question: Question | None = None
    # Whether every `Call` and `Prompt` has `choices`, so that a person can take a seat.
    lists_choices: bool = False
    # If true, entrants see only the `views` of frames until a contest is over, and no seed is used twice.
    has_hidden_information: bool = False
    # If true, no seed is used twice, since a bot that knew the seed would know the dice to come.
    has_secret_seed: bool = False
    # The most answers in one match. A referee that asks for more is taken to be in a loop.
    max_answers: int = 500_000
    # For a game that takes an opening book in its setting `book`. Each match then has a `table.opening`.
    book_reader: BookReader | None = None

    def __post_init__(self) -> None:
        if not self.usual_seats:
            object.__setattr__(self, "usual_seats", self.seats[-1])
        if self.style == "function":
            object.__setattr__(self, "settings", with_stateful(self.settings, self.stateful))

    def under(self, settings: Mapping[str, Any]) -> Self:
        """The game as it takes bots under these settings, which must be complete, as stored ones are."""
        stateful = self.style == "function" and bool(settings.get("stateful"))
        return self if stateful == self.stateful else replace(self, stateful=stateful)

    def why_refused(self, settings: SettingsT) -> str | None:
        """For a subclass: why new matches may not have these settings. Stored ones that do still open."""
        return None

    @property
    def needs_fresh_seeds(self) -> bool:
        """Whether a seed that an entrant has seen must never be played again."""
        return self.has_hidden_information or self.has_secret_seed

    @property
    def is_stateless(self) -> bool:
        """Whether a bot is a `think` file that is run anew for every call. Otherwise it is a program."""
        return self.style == "function" and not self.stateful

    @property
    def seats_people(self) -> bool:
        """Whether a person can be offered the game's legal moves."""
        choices = self.question.choices if self.question else ()
        return self.lists_choices or isinstance(choices, str) or len(choices) > 1


@dataclass(frozen=True, kw_only=True)
class _Scoring:
    """What a game's scores mean."""

    # What a score counts, in the plural.
    score_unit: str = "points"
    # Whether all seats play together, and get the same score. Then wins and losses mean nothing.
    is_cooperative: bool = False
    # For one seat: whether the lowest valid score is the best.
    lower_is_better: bool = False
    # For one seat: a score below zero marks an invalid answer, unless this is true. Then any score is
    # valid, and is measured on the way from the worst to the best.
    has_signed_scores: bool = False
    # For one seat: the parameters of the case that a seed picks. A marathon breaks its scores down by them.
    case_parameters: Callable[[int], Mapping[str, float]] | None = None
    # For a game whose match is itself a series: given N, the settings of a best-of-N with the game's own
    # tie-break. Without it, a knockout plays N matches, and then compares the totals of the scores.
    series: Callable[[int], Mapping[str, Any]] | None = None


@dataclass(frozen=True, kw_only=True)
class _ContestDefaults(Generic[SettingsT]):
    """What a contest takes from its game."""

    # The stages of a contest file that has none. Left out, one stage of the format for `usual_seats`.
    stages: Sequence[Mapping[str, Any]] = ()
    # Ceilings for settings, which keep an upload's trial short.
    trial_settings: Mapping[str, float] = field(default_factory=dict)
    # For estimates: the seconds that one seat usually takes in a match (0 if unknown), and at most.
    seat_seconds: Callable[[SettingsT], tuple[float, float]] | None = None
    # Keys of a contest file that plays quickly, for `judge demo`.
    demo: Mapping[str, Any] = field(default_factory=dict)

    def for_trial(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """A contest's settings, lowered to `trial_settings`."""
        return {
            key: min(value, self.trial_settings[key]) if key in self.trial_settings else value
            for key, value in settings.items()
        }


@dataclass(frozen=True, kw_only=True)
class _Replays:
    """How a game's replays are shown, read and written."""

    # Whether the finals show pauses after a frame. Left out, a match is shown without a pause.
    ends_chapter: Callable[[Any], bool] | None = None
    # Reads the JSON of a replay that another program wrote. It returns the `names`, `scores`, `settings`
    # and `frames` for our viewer, or None if the replay is not of this game.
    foreign_replay: Callable[[Any], Mapping[str, Any] | None] | None = None
    # Other formats in which a replay can be downloaded, by file suffix, such as "pgn". Each function is
    # given `names`, `settings`, `frames` and `scores`, as a viewer is, and returns the file's text. It also
    # gets `event`, `site`, `date`, `round`, `stage` and `notes`: see docs/games.md.
    exports: Mapping[str, Callable[[Mapping[str, Any]], str]] = field(default_factory=dict)
    # The exports whose texts can follow each other in one file, which then holds a whole tournament.
    joinable_exports: Collection[str] = ()


@dataclass(frozen=True, kw_only=True)
class _Packaging:
    """Where a game's files are, and what the game needs installed."""

    # The folder with the files that are listed at the top of this module.
    folder: Path
    # For pip: what the game needs, if its package installs that only as an extra.
    requirements: Sequence[str] = ()
    # The digest of a game folder's referee. A plug-in has none.
    digest: str = ""

    def rule_page(self, settings: Mapping[str, Any] | None = None) -> str:
        """The rule page in Markdown, with `$name` for each setting. A subclass may fit it to `settings`."""
        path = self.folder / "rules.md"
        return path.read_text(encoding="utf-8") if path.is_file() else ""


@dataclass(frozen=True, kw_only=True)
class _Bots(_Packaging, Generic[SettingsT]):
    """The bots in a game's folder, and how any bot of the game is run."""

    # The house bot that new uploads are tried against.
    sparring_partner: str = "random"
    # House bots that are left out of the copy of the game that a server hands out.
    private_house_bots: Collection[str] = ()
    # House bots that are slow to build or to move. They play only where someone names them.
    slow_house_bots: Collection[str] = ()
    house_bots_by_strength: Sequence[str] = ()  # the weakest first, for a gauntlet
    # Further files for house bots, such as modules of the game: by bot, and then by path beside the bot.
    house_bot_files: Mapping[str, Mapping[str, Path]] = field(default_factory=dict)
    # Games that anyone may play against a house bot, without a contest or an account. By title, each has
    # the `bot`, and perhaps `settings`.
    exhibitions: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # Installed packages that the game's bots in Python may import.
    python_packages: Sequence[str] = ()
    # The start of a typical game, on which a program may warm up when it is built.
    sample_input: str = ""
    # Whether a `cmd:` program may play match after match in one process. Its first prompt must reset it.
    keeps_commands: Callable[[SettingsT], bool] | None = None
    # For a protocol in which a bot declares options: a referee for one seat, which tries a bot's parameters
    # before it plays. Its first move is a list of `BotOption`, and any fault refuses the parameters.
    option_trial: Callable[[Table[SettingsT]], Referee] | None = None

    def house_bots(self) -> dict[str, Path]:
        return {path.stem: path for path in self._bots_in("house")}

    def usual_house_bots(self) -> list[str]:
        """The names of the house bots that play wherever nobody has chosen any."""
        return [name for name in self.house_bots() if name not in self.slow_house_bots]

    def house_bot_text(self, name: str) -> str | None:
        """For a subclass that makes several house bots of one file. None stands for the file as it is."""
        return None

    def starters(self) -> list[Path]:
        return self._bots_in("starters")

    def _bots_in(self, subfolder: str) -> list[Path]:
        paths = (self.folder / subfolder).glob("*")
        return sorted(path for path in paths if not path.name.startswith(("_", ".")))


@dataclass(frozen=True, kw_only=True)
class Game(
    _Names, _Play[SettingsT], _Scoring, _ContestDefaults[SettingsT], _Replays, _Bots[SettingsT], _Packaging
):
    """A game, with the fields of all the classes above. docs/games.md has them in one table."""

    @property
    def address(self) -> str:
        """The game's name in the addresses of its files. A game folder's tells the version too."""
        return f"{self.name}@{self.digest}" if self.digest else self.name


class UnknownGame(ValueError):
    """A game that does not exist, or cannot be loaded. The text says which."""
