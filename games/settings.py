"""The settings that every game has. A game subclasses them and bounds each field with `msgspec.Meta`."""

from typing import Annotated, TypeVar, cast

from msgspec import Meta, Struct, defstruct


def about(text: str) -> Meta:
    """A setting's description, which the organizer's form shows."""
    return Meta(description=text)


START_S = 5.0  # on top of a program's first limit, and not counted against the match's budget

Seconds = Annotated[float, Meta(ge=0.001, le=3600)]
Memory = Annotated[int, Meta(ge=32, le=16_384), about("A bot's memory, in MB")]

FROM_JSON_FILE = Meta(extra={"from_json_file": True})
"""Marks a setting that can be given as the path of a JSON file, whose content is then its value."""


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    memory_mb: Memory = 256
    match_s: Annotated[Seconds | None, about("CPU seconds for all of a bot's answers in one match")] = None
    start_s: Annotated[
        float, Meta(ge=0, le=120), about("Extra CPU seconds for a program's first answer, for starting up")
    ] = START_S


SettingsT = TypeVar("SettingsT", bound=Settings)
_Stateful = Annotated[
    bool, about("Whether a bot runs once for a whole match, in any language, and may remember")
]


def with_stateful(settings: type[SettingsT], default: bool) -> type[SettingsT]:
    """The settings of a game that asks by `Call`."""
    if not issubclass(settings, Settings) or "stateful" in settings.__struct_fields__:
        return settings
    field = ("stateful", _Stateful, default)
    made = defstruct(settings.__name__, [field], bases=(settings,), module=settings.__module__, kw_only=True)
    return cast(type[SettingsT], made)
