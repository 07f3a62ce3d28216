"""What an epoch keeps of its game, so that its contest's pages outlive the plug-in."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import msgspec
from msgspec import Struct

from games import Game, Settings, Style, UnknownGame

_NO_FOLDER = Path("/nonexistent")


class GameRecord(Struct, frozen=True, kw_only=True):
    title: str
    summary: str
    style: Style
    seats: tuple[int, ...]
    score_unit: str
    lower_is_better: bool
    series_settings: tuple[str, ...] | None
    has_case_parameters: bool
    sparring_partner: str
    rule_page: str
    has_hidden_information: bool = False
    has_signed_scores: bool = False
    digest: str = ""


def record_of(game: Game[Any], settings: Mapping[str, Any] | None = None) -> GameRecord:
    return GameRecord(
        title=game.title,
        summary=game.summary,
        style=game.style,
        seats=tuple(game.seats),
        score_unit=game.score_unit,
        lower_is_better=game.lower_is_better,
        series_settings=tuple(game.series(1)) if game.series else None,
        has_case_parameters=game.case_parameters is not None,
        sparring_partner=game.sparring_partner,
        rule_page=game.rule_page(settings),
        has_hidden_information=game.has_hidden_information,
        has_signed_scores=game.has_signed_scores,
        digest=game.digest,
    )


def stand_in(name: str, rules: int, settings: Mapping[str, Any], record: GameRecord | None) -> Game[Any]:
    """A game that describes itself as recorded, has no files, and raises `UnknownGame` if it is run."""

    def absent(*_: object) -> NoReturn:
        raise UnknownGame(f"That needs the game {name}, which cannot be loaded on this server at present.")

    record = record or GameRecord(
        title=name,
        summary="",
        style="program",
        seats=(1, 2, 3, 4),
        score_unit="points",
        lower_is_better=False,
        series_settings=None,
        has_case_parameters=False,
        sparring_partner="random",
        rule_page="",
    )
    own = [(key, Any, None) for key in settings if key not in Settings.__struct_fields__]
    series = record.series_settings
    seat_step = record.seats[1] - record.seats[0] if len(record.seats) > 1 else 1
    return Game(
        name=name,
        title=record.title,
        summary=record.summary,
        folder=_NO_FOLDER,
        rules_version=rules,
        style=record.style,
        seats=range(record.seats[0], record.seats[-1] + 1, seat_step),
        settings=msgspec.defstruct("RecordedSettings", own, bases=(Settings,), frozen=True, kw_only=True),
        referee=absent,
        score_unit=record.score_unit,
        lower_is_better=record.lower_is_better,
        series=None if series is None else lambda best_of: dict.fromkeys(series, best_of),
        case_parameters=absent if record.has_case_parameters else None,
        sparring_partner=record.sparring_partner,
        has_hidden_information=record.has_hidden_information,
        has_signed_scores=record.has_signed_scores,
        digest=record.digest,
    )


def why_unfit(game: Game[Any], rules: int, settings: Mapping[str, Any]) -> str | None:
    """Why an installed game cannot play matches of these rules and settings, if it cannot."""
    if game.rules_version != rules:
        return f"has rules version {game.rules_version}, where version {rules} was played"
    try:
        msgspec.convert(settings, game.settings)
    except msgspec.ValidationError:
        dropped = settings.keys() - _acceptable(game, settings).keys()
        return f"no longer takes the settings that were played ({', '.join(sorted(dropped))})"
    return None


def _acceptable(game: Game[Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    kept = dict(settings)
    # Settings may depend on each other, so one that fails alone is tried again after the rest.
    with suppress(msgspec.ValidationError):
        msgspec.convert(kept, game.settings)
        return kept
    kept = {}
    for key, value in [*settings.items()] * 2:
        with suppress(msgspec.ValidationError):
            msgspec.convert({**kept, key: value}, game.settings)
            kept[key] = value
    return kept


def fitted_settings(game: Game[Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings for this version of the game: those that it takes, and its defaults for the rest."""
    return dict(
        msgspec.json.decode(msgspec.json.encode(msgspec.convert(_acceptable(game, settings), game.settings)))
    )
