"""Reads and writes the contest file, and checks the rules that concern more than one key."""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias
from zoneinfo import ZoneInfo

import msgspec
import tomli_w
from msgspec.structs import replace

from games import Game
from judge.contests import times
from judge.contests.config import MAX_BASELINES, Config, StageConfig, format_of
from judge.contests.keys.declaring import Reading, keys_of
from judge.contests.keys.reading import known_names, read_table, typed
from judge.contests.keys.refusals import BadKey, BadValue, KeyPath, Mistakes, Numbered
from judge.contests.keys.writing import write_table
from judge.contests.marking import Marking
from judge.formats import FORMATS, format_for, read_format, usual_format
from judge.formats.gauntlet import usual_baselines
from judge.matches.seats.answers import takes_answer_files
from judge.text.validation import game_settings, installed_game, parse_toml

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
    mistakes = Mistakes()
    config = read_draft(values, mistakes, folder, before, game, find_game)
    mistakes.refuse()
    return config


def read_draft(
    values: Mapping[str, Any],
    mistakes: Mistakes,
    folder: Path | None = None,
    before: Config | None = None,
    game: Game[Any] | None = None,
    find_game: Finder = installed_game,
) -> Config:
    """Like `read_config`, for a caller with further checks. Wrong keys have stand-ins until it refuses."""
    values = known_names(Config, values, mistakes)
    # The other keys are read in the light of these three.
    zone = ZoneInfo("UTC")  # which skips no hour, so it refuses only a time that is wrong in every zone
    with mistakes.at("timezone"):
        zone = times.read_zone(values.pop("timezone", keys_of(Config)["timezone"].default))
    game = _named_game(values.pop("game", None), game, find_game, mistakes)
    given_settings = values.pop("settings", {})
    settings = None
    with mistakes.at("settings"):
        given_settings = typed(given_settings, dict[str, Any])
        if game and mistakes.is_read("settings"):
            settings = game_settings(game, given_settings, folder)

    values["timezone"] = zone.key
    values["settings"] = settings or {}
    if game:
        values["game"] = game.name
        usual_stages = list(game.stages) or [{"format": usual_format(game.usual_seats)}]
        values["stages"] = values.get("stages") or usual_stages
    config = read_table(Config, values, Reading(game, settings, zone, before), mistakes)
    stages = _checked_stages(config, game, before, mistakes)
    config = replace(config, title=config.title or config.slug, stages=stages)

    if game and not before and not config.baselines and _needs_baselines(config):
        config = replace(config, baselines=tuple(usual_baselines(game)[:MAX_BASELINES]))
    if config.marks and mistakes.is_sound("marks") and mistakes.is_sound("baselines"):
        _check_marks(config, config.marks, mistakes)
    if mistakes.is_sound("access") and mistakes.is_sound("domains"):
        _check_access(config, mistakes)
    if not before or _dates(config) != _dates(before):  # closing entries late may have left them out of order
        _check_order(config, mistakes)
    return config


def _check_marks(config: Config, marks: Marking, mistakes: Mistakes) -> None:
    for each in marks.baselines:
        if each.name.startswith("house:") and each.name not in config.baselines:
            complaint = f"has {each.name!r:.70}, which must be in {{other}} too."
            mistakes.add(BadValue(("marks", "baselines"), complaint, other=("baselines",)))
    if marks.late_cost is not None and not marks.late_days:
        complaint = "needs {other}: for how many days late uploads are taken."
        mistakes.add(BadValue(("marks", "late_cost"), complaint, other=("marks", "late_days")))
    if marks.late_days and any(stage.takes_entries for stage in config.stages[1:]):
        complaint = (
            "cannot be used if a later stage takes new versions, since a late upload would play in it."
        )
        mistakes.add(BadValue(("marks", "late_days"), complaint))
    if not marks.most:
        mistakes.add(BadValue(("marks",), "gives no marks. Set entered, baselines or ranks in it."))


def _check_access(config: Config, mistakes: Mistakes) -> None:
    if config.domains and config.access != "confirmed":
        complaint = 'can only go by confirmed addresses, so {other} must be "confirmed".'
        mistakes.add(BadValue(("domains",), complaint, other=("access",)))
    elif config.hidden and config.access != "roster" and not config.domains:
        complaint = (
            "needs a class list or domains to let people in,"
            ' so {other} must be the class list, "roster", or else "confirmed" with domains.'
        )
        mistakes.add(BadValue(("hidden",), complaint, other=("access",)))


def _needs_baselines(config: Config) -> bool:
    return any(each.format in FORMATS and FORMATS[each.format].needs_baselines for each in config.stages)


def _named_game(
    name: object, known: Game[Any] | None, find_game: Finder, mistakes: Mistakes
) -> Game[Any] | None:
    """The game of that name, or None if the key is wrong or missing."""
    if known and known.name == name:
        return known
    if mistakes.is_read("game"):
        with mistakes.at("game"):
            return find_game(typed(name, str))
    return None


def stage_path(number: int, *names: str) -> KeyPath:
    """The path to a stage, or to a key in it."""
    return "stages", Numbered(number, keys_of(Config)["stages"].item_title(number)), *names


def _checked_stages(
    config: Config, game: Game[Any] | None, before: Config | None, mistakes: Mistakes
) -> tuple[StageConfig, ...]:
    stages = list(config.stages)
    takes_answers = {}  # by the number of each stage whose format and options are right
    for number, stage in enumerate(config.stages):
        if game and mistakes.is_sound(*stage_path(number, "format")):
            with mistakes.at(*stage_path(number)):
                stages[number] = _with_checked_options(stage, game, _is_new(stage, number, before))
                if mistakes.is_sound(*stage_path(number, "options")):
                    takes_answers[number] = format_of(stages[number]).takes_answers
        _check_stage_dates(number, stage, mistakes)
    for number, takes_them in takes_answers.items():
        if 0 in takes_answers and takes_them != takes_answers[0]:
            mistakes.add(
                BadKey(stage_path(number, "options"), "Either every stage is output-only, or none is.")
            )
            break
    return tuple(stages)


def _check_stage_dates(number: int, stage: StageConfig, mistakes: Mistakes) -> None:
    if number == 0:
        complaint = "is for later stages. The first has the contest's own dates, so set those."
        for name in ("opens", "closes", "open_days"):
            if getattr(stage, name):
                mistakes.add(BadValue(stage_path(0, name), complaint))
    elif stage.closes and stage.open_days:
        complaint = "cannot be given together with {other}."
        mistakes.add(BadValue(stage_path(number, "open_days"), complaint, other=stage_path(number, "closes")))


def _is_new(stage: StageConfig, number: int, before: Config | None) -> bool:
    return not before or number >= len(before.stages) or before.stages[number].format != stage.format


def _with_checked_options(stage: StageConfig, game: Game[Any], is_new: bool) -> StageConfig:
    if is_new:
        format = format_for(game, stage.format, stage.options)
    else:
        format = read_format(stage.format, stage.options, game.seats)
    if format.takes_answers and game.digest:
        reason = "A game folder cannot be output-only, since its scorer runs only on the workers."
        raise BadKey(("options",), reason)
    if format.takes_answers and game.folder.exists() and not takes_answer_files(game):
        raise BadKey(
            ("options",), f"{game.title} asks a program more than once, so it cannot be output-only."
        )
    # With the defaults written out, so that a later version's defaults cannot change a running contest.
    return replace(stage, options=msgspec.json.decode(msgspec.json.encode(format)))


def _dates(config: Config) -> list[datetime]:
    return list(_dates_by_key(config).values())


def _dates_by_key(config: Config) -> dict[KeyPath, datetime]:
    """When entries open and close, in the order in which that must happen."""
    dates: dict[KeyPath, datetime | None] = {("opens",): config.opens, ("closes",): config.closes}
    for number, stage in enumerate(config.stages):
        dates[stage_path(number, "opens")] = stage.opens
        dates[stage_path(number, "closes")] = stage.closes
    return {path: instant for path, instant in dates.items() if instant}


def _check_order(config: Config, mistakes: Mistakes) -> None:
    # Without the zone, a local time is known only to within a day.
    margin = timedelta(days=0 if mistakes.is_sound("timezone") else 1)
    dates = [(key, instant) for key, instant in _dates_by_key(config).items() if mistakes.is_sound(*key)]
    for (earlier_key, earlier), (key, instant) in pairwise(dates):
        latest = instant + margin
        if latest < earlier or (latest == earlier and key[-1] == "closes"):
            mistakes.add(BadValue(key, "must come after {other}.", other=earlier_key))


def to_values(config: Config) -> dict[str, Any]:
    """What `read_config` would read as this very config."""
    return write_table(config, config.zone)


def to_toml(config: Config) -> str:
    return tomli_w.dumps(write_table(config, config.zone, is_brief=True), multiline_strings=True)
