"""Reads and writes the contest file, and checks the rules that concern more than one key."""

from collections.abc import Callable, Mapping
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import tomli_w
from msgspec.structs import replace

from games import Game
from judge.contests import times
from judge.contests.config import Config, StageConfig, format_of
from judge.contests.keys.declaring import Reading, keys_of
from judge.contests.keys.reading import check_names, read_table, typed
from judge.contests.keys.refusals import BadKey, BadValue, KeyPath, Numbered, concerning
from judge.contests.keys.writing import write_table
from judge.formats import read_format, usual_format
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
    check_names(Config, values)
    # The other keys are read in the light of these three.
    with concerning("timezone"):
        zone = times.read_zone(values.get("timezone", keys_of(Config)["timezone"].default))
    with concerning("game"):
        if not game or game.name != values["game"]:
            game = find_game(typed(values["game"], str))
    with concerning("settings"):
        settings = game_settings(game, typed(values.get("settings", {}), dict[str, Any]), folder)

    stages = values.get("stages") or list(game.stages) or [{"format": usual_format(game.usual_seats)}]
    completed = {**values, "game": game.name, "settings": settings, "stages": stages}
    config = read_table(Config, completed, Reading(game, settings, zone, before))
    config = replace(config, title=config.title or config.slug, stages=_checked_stages(config, game))

    if config.hidden and config.access != "roster":
        complaint = 'needs a class list to let people in, so {other} must be the class list, "roster".'
        raise BadValue(("hidden",), complaint, other=("access",))
    if not before or _dates(config) != _dates(before):  # closing entries late may have left them out of order
        _check_order(config)
    return config


def stage_path(number: int, *names: str) -> KeyPath:
    """The path to a stage, or to a key in it."""
    return "stages", Numbered(number, keys_of(Config)["stages"].item_title(number)), *names


def _checked_stages(config: Config, game: Game[Any]) -> tuple[StageConfig, ...]:
    stages = []
    for number, stage in enumerate(config.stages):
        with concerning(*stage_path(number)):
            stages.append(_checked_stage(stage, game))
    for name in ("opens", "closes", "open_days"):
        if getattr(stages[0], name):
            complaint = "is for later stages. The first has the contest's own dates, so set those."
            raise BadValue(stage_path(0, name), complaint)
    for number, stage in enumerate(stages):
        if format_of(stage).takes_answers != format_of(stages[0]).takes_answers:
            raise BadKey(stage_path(number, "options"), "Either every stage is output-only, or none is.")
    return tuple(stages)


def _checked_stage(stage: StageConfig, game: Game[Any]) -> StageConfig:
    format = read_format(stage.format, stage.options, game.seats)
    if format.takes_answers and game.digest:
        reason = "A game folder cannot be output-only, since its scorer runs only on the workers."
        raise BadKey(("options",), reason)
    if format.takes_answers and game.folder.exists() and not takes_answer_files(game):
        raise BadKey(
            ("options",), f"{game.title} asks a program more than once, so it cannot be output-only."
        )
    if stage.closes and stage.open_days:
        raise BadValue(("open_days",), "cannot be given together with {other}.", other=("closes",))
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


def _check_order(config: Config) -> None:
    for (earlier_key, earlier), (key, instant) in pairwise(_dates_by_key(config).items()):
        if instant < earlier or (instant == earlier and key[-1] == "closes"):
            raise BadValue(key, "must come after {other}.", other=earlier_key)


def to_values(config: Config) -> dict[str, Any]:
    """What `read_config` would read as this very config."""
    return write_table(config, config.zone)


def to_toml(config: Config) -> str:
    return tomli_w.dumps(write_table(config, config.zone, is_brief=True), multiline_strings=True)
