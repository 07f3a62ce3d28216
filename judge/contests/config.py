"""Every key of a contest.

To add a key, add a field to `Config` or to a struct in it, and run `make docs`. `judge.contests.keys` says
how. Stored contests are checked against these limits when they are loaded, so never narrow one.
"""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta, Struct

from games import Game
from judge.contests import times
from judge.contests.keys import edit_rules
from judge.contests.keys.declaring import MAX_ITEMS, Key, Part, Reading
from judge.contests.marking import Marking, count_of, read_places
from judge.errors import Complaint
from judge.formats import FORMATS, Format, formats_for, read_format
from judge.matches.bots.admitting import MAX_UPLOAD_MB, UPLOAD_MB, language_named, language_titles
from judge.people.domains import read_domain
from judge.store.stages import StageRules
from judge.text.validation import unknown

MAX_BASELINES = 20

ENTRIES = Part("Entries and leaderboard")
COURSE = Part("Teams, a class list and baselines", is_rare=True)
MARKS = Part("Marks", is_rare=True)
TIMING = Part("When it starts, and whether it takes new versions", is_rare=True, skips_first=True)


# What single keys accept, where their types do not say it all.


def _read_slug(slug: str, reading: Reading) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", slug):
        raise Complaint(
            "must have up to 60 small letters, digits, hyphens and underscores,"
            f" and start with a letter or a digit, not {slug!r:.100}."
        )
    return slug


def read_accent(text: str) -> str:
    """A colour as #rrggbb, or nothing."""
    found = re.fullmatch(r"#?([0-9a-f]{3}|[0-9a-f]{6})|", text.strip().lower())
    if not found:
        raise Complaint(f'must be a colour such as "#0b7a5c", not {text!r:.50}.', "The accent")
    digits = found[1] or ""
    if len(digits) == 3:
        digits = "".join(each + each for each in digits)
    return f"#{digits}" if digits else ""


def _read_languages(given: tuple[str, ...], reading: Reading) -> tuple[str, ...]:
    if not given:
        raise Complaint("must name at least one language. Leave it out to allow all.")
    game = reading.game.under(reading.settings)
    return tuple(dict.fromkeys(language_named(name, game) for name in given))


def _read_domains(given: tuple[str, ...], reading: Reading) -> tuple[str, ...]:
    typed = (word for line in given for word in re.findall(r"[^\s,;]+", line) or [line])
    domains = tuple(dict.fromkeys(map(read_domain, typed)))
    if len(domains) > MAX_ITEMS:
        raise Complaint(f"takes up to {MAX_ITEMS} domains.")
    return domains


def _house_bots(game: Game[Any]) -> dict[str, str]:
    return {f"house:{name}": name for name in game.house_bots()}


def _read_baselines(given: tuple[str, ...], reading: Reading) -> tuple[str, ...]:
    """A contest keeps those that it has, even while its game is missing and so has no house bots."""
    offered = _house_bots(reading.game)
    kept = reading.before.baselines if reading.before else ()
    for name in given:
        if name not in offered and name not in kept:
            raise unknown("baseline", name, offered)
    return given


def _format_titles(game: Game[Any]) -> dict[str, str]:
    return {name: kind().title for name, kind in formats_for(game.seats).items()}


def _read_format_name(name: str, reading: Reading) -> str:
    if name not in FORMATS:  # which can be told without the game
        raise unknown("format", name, FORMATS)
    return read_format(name, {}, reading.game.seats).name


def _formats_named_in(stage: Mapping[str, Any]) -> list[type[Format]]:
    """The stage's format, or all if it names none."""
    named = FORMATS.get(str(stage.get("format")))
    return [named] if named else list(FORMATS.values())


# The keys, in the order of the form.


class StageConfig(Struct, frozen=True, kw_only=True):
    format: Annotated[
        str,
        Key(
            "Format",
            is_public=True,
            offers=_format_titles,
            read=_read_format_name,
            example="league",
        ),
    ]
    advance: Annotated[
        int | str | None,
        Key(
            "How many go on",
            "Such as 8, or 25%. Without it, everyone.",
            is_public=True,
            read=read_places,
            edits=edit_rules.UNTIL_THE_NEXT_STAGE,
        ),
    ] = None
    options: Annotated[
        dict[str, Any],
        Key("Options", is_public=True, inline=_formats_named_in),
    ] = {}
    opens: Annotated[
        datetime | None,
        Key("Opens", "It starts then, and takes new versions.", TIMING, is_public=True),
    ] = None
    closes: Annotated[
        datetime | None,
        Key("Deadline", "It takes new versions until then.", TIMING, is_public=True, is_end=True),
    ] = None
    open_days: Annotated[
        Annotated[int, Meta(ge=1, le=365)] | None,
        Key("Open for so many days", "In place of a deadline.", TIMING, is_public=True),
    ] = None
    automatic: Annotated[
        bool,
        Key("Start it without waiting", "Even if it takes no new versions.", TIMING),
    ] = False

    @property
    def takes_entries(self) -> bool:
        """Whether a later stage lets those who reach it submit again."""
        return bool(self.opens or self.closes or self.open_days)

    @property
    def starts_by_itself_at(self) -> float | None:
        """The earliest time at which a later stage starts without the organizer, if it does."""
        if self.opens:
            return self.opens.timestamp()
        return 0.0 if self.automatic or self.takes_entries else None

    def advancing(self, count: int) -> int:
        return count_of(self.advance or count, count)


class Config(Struct, frozen=True, kw_only=True):
    title: Annotated[
        str,
        Meta(max_length=200),
        Key("Title", is_public=True),
    ] = ""
    slug: Annotated[
        str,
        Key(
            "Slug",
            "For its address: up to 60 small letters, digits, - and _. The form can make it from the title.",
            is_public=True,
            read=_read_slug,
            edits=edit_rules.NEVER,
        ),
    ]
    game: Annotated[
        str,
        Key(
            "Game",
            "An uploaded game, or one that `judge games` lists.",
            is_public=True,
            edits=edit_rules.NEVER,
            is_on_form=False,  # it is chosen before the form is shown
        ),
    ]
    timezone: Annotated[
        str,
        Key(
            "Time zone",
            "All of the contest's times are in it.",
            is_public=True,
            suggestions=times.zone_names,
            example="Asia/Seoul",
        ),
    ] = "UTC"
    opens: Annotated[
        datetime | None,
        Key("Opens", "Without it, entries open at once.", is_public=True),
    ] = None
    closes: Annotated[
        datetime | None,
        Key("Deadline", "Without it, you close entries by hand.", is_public=True, is_end=True),
    ] = None
    about: Annotated[
        str,
        Meta(max_length=100_000),
        Key("Prizes, venue and anything else", "In Markdown, for the front page.", is_public=True),
    ] = ""
    accent: Annotated[
        str,
        Key(
            "Accent colour",
            "Such as #0b7a5c. At the desk it is under “Wall, look and chat”.",
            is_public=True,
            read=lambda text, reading: read_accent(text),
            is_on_form=False,
        ),
    ] = ""

    publish: Annotated[
        Literal["daily", "live"],
        Key(
            "Leaderboard",
            "Choose live for a contest of one evening.",
            ENTRIES,
            is_public=True,
            titles={"daily": "Daily, without the last day", "live": "Live"},
        ),
    ] = "daily"
    publish_hour: Annotated[
        int,
        Meta(ge=0, le=23),
        Key("Hour of the daily board", part=ENTRIES, is_public=True),
    ] = 9
    replays: Annotated[
        Literal["own", "public"],
        Key(
            "Who sees a match before the finals",
            part=ENTRIES,
            is_public=True,
            titles={"own": "Those who played in it", "public": "Everyone"},
        ),
    ] = "own"
    notes: Annotated[
        Literal["private", "public"],
        Key(
            "Who gets a bot's evaluations",
            "These are its notes on its moves, in downloads such as PGN.",
            ENTRIES,
            is_public=True,
            titles={"private": "Its team and the staff", "public": "Everyone, once the contest is over"},
            suits=lambda game: bool(game.joinable_exports),
            edits=edit_rules.PUBLIC_ONLY_BEFORE_ENTRIES,
        ),
    ] = "private"
    prizes: Annotated[
        tuple[Annotated[int, Meta(ge=1, le=100_000)], ...],
        Meta(max_length=100),
        Key("The last place of each prize", "The desk tells you if these are within noise.", ENTRIES),
    ] = (1, 2, 3)
    intervals: Annotated[
        Literal["private", "public"],
        Key(
            "Who sees how sure each rank is",
            part=ENTRIES,
            is_public=True,
            titles={"private": "Organizers", "public": "Everyone"},
        ),
    ] = "private"
    submissions_per_day: Annotated[
        Annotated[int, Meta(ge=1, le=10_000)] | None,
        Key(
            "Submissions a day",
            "Without it, there is no limit. Rejected uploads and practice do not count.",
            ENTRIES,
            is_public=True,
        ),
    ] = None
    upload_mb: Annotated[
        int,
        Meta(ge=1, le=MAX_UPLOAD_MB),
        Key("Largest upload, in MB", f"Up to {MAX_UPLOAD_MB}, for trained models.", ENTRIES, is_public=True),
    ] = UPLOAD_MB
    invite_code: Annotated[
        str,
        Meta(max_length=200),
        Key("Invite code", "Without it, nobody needs a code to enter.", ENTRIES, is_secret=True),
    ] = ""
    languages: Annotated[
        tuple[str, ...] | None,
        Key(
            "Languages",
            "If none is chosen, all are allowed.",
            ENTRIES,
            is_public=True,
            offers=language_titles,
            read=_read_languages,
            example=["python", "javascript"],
        ),
    ] = None
    challenges: Annotated[
        bool,
        Key(
            "Entrants may challenge rivals who opt in",
            part=ENTRIES,
            is_public=True,
            suits=lambda game: game.seats[-1] > 1,
        ),
    ] = False
    play_winner: Annotated[
        bool,
        Key(
            "After the finals, anyone may play the winner",
            part=ENTRIES,
            is_public=True,
            suits=lambda game: game.seats[-1] > 1 and game.seats_people,
        ),
    ] = False
    agents_md: Annotated[
        bool,
        Key(
            "Projects come with an AGENTS.md",
            "`judge new` writes this file, which tells a coding agent the commands and the limits.",
            ENTRIES,
            is_public=True,
        ),
    ] = True

    team_size: Annotated[
        int,
        Meta(ge=1, le=50),
        Key("People to a team", part=COURSE, is_public=True, edits=edit_rules.WHILE_THE_TEAMS_FIT),
    ] = 1
    access: Annotated[
        Literal["open", "confirmed", "roster"],
        Key(
            "Who may enter",
            "Import the class list under Course.",
            COURSE,
            is_public=True,
            titles={
                "open": "Anyone",
                "confirmed": "Anyone with a confirmed address",
                "roster": "People on the class list",
            },
        ),
    ] = "open"
    domains: Annotated[
        tuple[str, ...],
        Key(
            "Only addresses at these domains",
            "Such as example.org, or *.example.org for its subdomains. It needs confirmed addresses.",
            COURSE,
            is_public=True,
            read=_read_domains,
            example=["example.org"],
        ),
    ] = ()
    hidden: Annotated[
        bool,
        Key("Hide it from everyone else", "Only its staff, its class list and its domains see it.", COURSE),
    ] = False
    baselines: Annotated[
        tuple[str, ...],
        Meta(max_length=MAX_BASELINES),
        Key(
            "Baselines",
            "House bots that meet everyone, and take no rank. A gauntlet takes them in their order.",
            COURSE,
            offers=_house_bots,
            read=_read_baselines,
            example=["house:random"],
            edits=edit_rules.UNTIL_THE_RESULTS,
        ),
    ] = ()
    marks: Annotated[
        Marking | None,
        Key("Marks", "Students read these on the rule page, and see their own mark.", MARKS, is_public=True),
    ] = None

    settings: Annotated[
        dict[str, Any],
        Key(
            "The game's settings",
            "The game's own, and the limits of a bot.",
            is_public=True,
            fields_of=lambda game: game.settings,
            edits=edit_rules.UNTIL_THE_RESULTS,
        ),
    ] = {}
    stages: Annotated[
        tuple[StageConfig, ...],
        Meta(max_length=10),
        Key(
            "Stages",
            "Without any, the contest has the game's original format.",
            is_public=True,
            item_label="Stage",
            edits=edit_rules.KEEPING_THE_STAGES_BEGUN,
        ),
    ] = ()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


def format_of(stage: StageConfig | StageRules) -> Format:
    return msgspec.convert(stage.options, FORMATS[stage.format])
