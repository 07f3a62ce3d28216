"""The contest file. The organizer's form goes through the same reader."""

import math
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias
from zoneinfo import ZoneInfo

import msgspec
import tomli_w
from msgspec import Meta, Struct

from games import Game
from judge.contests import times
from judge.errors import InputError
from judge.formats import FORMATS, Format, read_format, usual_format
from judge.matches.bots.admitting import MAX_UPLOAD_MB, UPLOAD_MB, language_named
from judge.matches.seats.answers import takes_answer_files
from judge.store.stages import StageRules
from judge.text.names import plain_line, plain_text
from judge.text.validation import convert, game_settings, installed_game, parse_toml, unknown

MAX_STAGES, MAX_TEAM, MAX_BASELINES = 10, 50, 20
_SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,59}")
_SHARE = re.compile(r"(\d{1,3}(?:\.\d{1,3})?) ?%")


class StageConfig(Struct, frozen=True, kw_only=True):
    format: str
    advance: int | str | None = None  # how many go on, or a share such as "25%"; everyone, if left out
    opens: datetime | None = None
    closes: datetime | None = None
    open_days: Annotated[int, Meta(ge=1, le=365)] | None = None  # in place of `closes`
    automatic: bool = False  # it starts without waiting for the organizer
    options: dict[str, Any] = {}  # the format's own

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
        if isinstance(self.advance, str):
            return math.ceil(round(count * float(self.advance.rstrip("% ")) / 100, 9))
        return min(self.advance or count, count)


class Config(Struct, frozen=True, kw_only=True):
    slug: str
    game: str
    title: Annotated[str, Meta(max_length=200)] = ""
    timezone: str = "UTC"
    opens: datetime | None = None
    closes: datetime | None = None
    publish: Literal["daily", "live"] = "daily"
    publish_hour: Annotated[int, Meta(ge=0, le=23)] = 9
    languages: tuple[str, ...] | None = None
    replays: Literal["own", "public"] = "own"
    # The last place of each prize. The desk says whether those boundaries are within noise.
    prizes: Annotated[tuple[Annotated[int, Meta(ge=1, le=100_000)], ...], Meta(max_length=100)] = (1, 2, 3)
    intervals: Literal["private", "public"] = "private"  # who sees how sure each rank is
    challenges: bool = False  # entrants may practise against rivals who agree to it
    play_winner: bool = False  # once it is over, anyone may play against the winning bot
    invite_code: Annotated[str, Meta(max_length=200)] = ""
    access: Literal["open", "confirmed", "roster"] = "open"  # anyone, a proven address, or the class list
    hidden: bool = False  # from all but its staff and those on its class list
    team_size: Annotated[int, Meta(ge=1, le=MAX_TEAM)] = 1
    baselines: Annotated[tuple[str, ...], Meta(max_length=MAX_BASELINES)] = ()  # as `house:NAME`
    submissions_per_day: Annotated[int, Meta(ge=1, le=10_000)] | None = None
    upload_mb: Annotated[int, Meta(ge=1, le=MAX_UPLOAD_MB)] = UPLOAD_MB
    about: Annotated[str, Meta(max_length=100_000)] = ""  # Markdown, for prizes and the venue
    accent: str = ""  # a colour, as #0b7a5c
    settings: dict[str, Any] = {}
    stages: tuple[StageConfig, ...] = ()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


_PLAIN, COURSE_KEYS = Config(slug="", game=""), ("access", "hidden", "team_size", "baselines")
PLAY_KEYS = ("challenges", "play_winner")

Finder: TypeAlias = Callable[[str], Game[Any]]


def read_toml(text: str, folder: Path | None = None, find_game: Finder = installed_game) -> Config:
    return read_config(parse_toml(text), folder, find_game=find_game)


def read_config(
    values: Mapping[str, Any],
    folder: Path | None = None,
    before: Config | None = None,
    game: Game[Any] | None = None,
    find_game: Finder = installed_game,
) -> Config:
    """A checked config. Settings may name files only given a `folder`.

    For an edit, `before` is the present config, and `game` its contest's, which need not be installed.
    """
    zone = times.read_zone(values.get("timezone", "UTC"))
    plain = {key: value for key, value in values.items() if key != "stages"}
    config = convert(_with_instants(plain, zone), Config, "key")
    if not _SLUG.fullmatch(config.slug):
        raise InputError(
            f"The slug {config.slug!r:.100} will not do in an address. Use up to 60 small letters, digits,"
            " hyphens and underscores, starting with a letter or a digit."
        )
    if not game or game.name != config.game:
        game = find_game(config.game)
    usual_stages = list(game.stages) or [{"format": usual_format(game.usual_seats)}]
    settings = game_settings(game, config.settings, folder)
    config = msgspec.structs.replace(
        config,
        game=game.name,
        title=plain_line(config.title) or config.slug,
        about=plain_text(config.about),
        accent=read_accent(config.accent),
        invite_code=plain_line(config.invite_code),
        languages=_read_languages(config.languages, game.under(settings)),
        settings=settings,
        stages=_read_stages(values.get("stages") or usual_stages, game, zone),
        baselines=tuple(dict.fromkeys(config.baselines)),
    )
    if config.hidden and config.access != "roster":
        raise InputError("The key 'hidden' needs a class list to let people in, with access = \"roster\".")
    house = [f"house:{name}" for name in game.house_bots()]
    for name in config.baselines:
        if name not in (*house, *(before.baselines if before else ())):
            raise unknown("baseline", name, house)
    if before:
        config = _with_instants_of(before, config)
    if not before or _dates(config) != _dates(before):  # closing entries late may have left them out of order
        _check_order(config)
    return config


def read_accent(text: str) -> str:
    if not (found := re.fullmatch(r"#?([0-9a-f]{3}|[0-9a-f]{6})|", text.strip().lower())):
        raise InputError(f"The key 'accent' must be a colour such as \"#0b7a5c\", not {text!r:.50}.")
    digits = found[1] or ""
    return digits and "#" + "".join(each * (6 // len(digits)) for each in digits)


def _dates(config: Config) -> list[datetime]:
    windows: list[Config | StageConfig] = [config, *config.stages]
    return [instant for each in windows for instant in (each.opens, each.closes) if instant]


def _with_instants_of(before: Config, config: Config) -> Config:
    """The config with each time that is the same to the second as it was, since a form shows no fractions."""
    exact = {instant.replace(microsecond=0): instant for instant in _dates(before)}

    def restored(window: Any) -> Any:
        return msgspec.structs.replace(
            window,
            opens=exact.get(window.opens, window.opens),
            closes=exact.get(window.closes, window.closes),
        )

    return msgspec.structs.replace(restored(config), stages=tuple(map(restored, config.stages)))  # type: ignore[no-any-return]


def _with_instants(values: Mapping[str, Any], zone: ZoneInfo) -> dict[str, Any]:
    return {
        key: times.read_instant(key, value, zone) if key in ("opens", "closes") else value
        for key, value in values.items()
    }


def _read_languages(given: tuple[str, ...] | None, game: Game[Any]) -> tuple[str, ...] | None:
    if given is None:
        return None
    if not given:
        raise InputError("The key 'languages' must name at least one language. Leave it out to allow all.")
    return tuple(dict.fromkeys(language_named(name, game) for name in given))


def _read_stages(given: object, game: Game[Any], zone: ZoneInfo) -> tuple[StageConfig, ...]:
    if not isinstance(given, list) or not all(isinstance(stage, Mapping) for stage in given):
        raise InputError("The key 'stages' must be a list of tables, each under a line [[stages]].")
    if len(given) > MAX_STAGES:
        raise InputError(f"There are too many stages: the limit is {MAX_STAGES}.")
    stages = []
    for number, values in enumerate(given, 1):
        try:
            stages.append(_read_stage(values, game, zone))
        except InputError as error:
            raise InputError(f"Stage {number}: {error}") from error
    if stages[0].takes_entries:
        raise InputError("Stage 1 follows the contest's own 'opens' and 'closes'. Set those instead.")
    if len({format_of(stage).takes_answers for stage in stages}) > 1:
        raise InputError("Either every stage is output-only, or none is.")
    return tuple(stages)


def _read_stage(values: Mapping[str, Any], game: Game[Any], zone: ZoneInfo) -> StageConfig:
    own_keys = set(StageConfig.__struct_fields__) - {"options"}
    named = FORMATS.get(str(values.get("format")))
    valid = own_keys.union(*(kind.__struct_fields__ for kind in ([named] if named else FORMATS.values())))
    for key in values.keys() - valid:
        raise unknown("key", key, valid)
    own = {key: value for key, value in values.items() if key in own_keys}
    options = {key: value for key, value in values.items() if key not in own_keys}
    stage = convert(_with_instants(own, zone), StageConfig, "key")
    format = read_format(stage.format, options, game.seats)
    if isinstance(stage.advance, str):
        share = _SHARE.fullmatch(stage.advance)
        is_valid = share is not None and 0 < float(share[1]) <= 100
    else:
        is_valid = stage.advance is None or 1 <= stage.advance <= 1_000_000
    if not is_valid:
        raise InputError(
            f"The key 'advance' must be a number or a share such as \"25%\", not {stage.advance!r:.50}."
        )
    if format.takes_answers and game.digest:
        raise InputError("A game folder cannot be output-only, since its scorer runs only on the workers.")
    if format.takes_answers and game.folder.exists() and not takes_answer_files(game):
        raise InputError(f"{game.title} asks a program more than once, so it cannot be output-only.")
    if stage.closes and stage.open_days:
        raise InputError("Give either 'closes' or 'open_days', not both.")
    # With the defaults written out, so that a later version's defaults cannot change a running contest.
    return msgspec.structs.replace(stage, options=msgspec.json.decode(msgspec.json.encode(format)))


def _check_order(config: Config) -> None:
    latest: tuple[str, datetime] | None = None
    windows: list[Config | StageConfig] = [config, *config.stages[1:]]
    for number, window in enumerate(windows, 1):
        for key, instant in (("opens", window.opens), ("closes", window.closes)):
            if instant:
                name = f"{key!r} of stage {number}" if number > 1 else repr(key)
                if latest and (instant < latest[1] or (instant == latest[1] and key == "closes")):
                    raise InputError(f"The key {name} must come after {latest[0]}.")
                latest = name, instant


def format_of(stage: StageConfig | StageRules) -> Format:
    return msgspec.convert(stage.options, FORMATS[stage.format])


def to_values(config: Config) -> dict[str, Any]:
    """What `read_config` would read as this very config."""

    def written(values: Mapping[str, Any]) -> dict[str, Any]:
        return {
            key: times.as_written(key, value, config.zone) if isinstance(value, datetime) else value
            for key, value in values.items()
            if value is not None and value != ""
        }

    stages = []
    for stage in config.stages:
        own = msgspec.structs.asdict(stage) | {"options": None, "automatic": stage.automatic or None}
        stages.append(written(own | stage.options))
    unused = {key: None for key in (*COURSE_KEYS, *PLAY_KEYS) if getattr(config, key) == getattr(_PLAIN, key)}
    return written(
        msgspec.structs.asdict(config) | unused | {"settings": written(config.settings), "stages": stages}
    )


def to_toml(config: Config) -> str:
    return tomli_w.dumps(to_values(config), multiline_strings=True)
