"""The settings that every game has. A game subclasses them and bounds each field with `msgspec.Meta`."""

from typing import Annotated

from msgspec import Meta, Struct

Seconds = Annotated[float, Meta(ge=0.001, le=3600)]
Megabytes = Annotated[int, Meta(ge=32, le=16_384)]

FROM_JSON_FILE = Meta(extra={"from_json_file": True})
"""Marks a setting that can be given as the path of a JSON file, whose content is then its value."""


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    memory_mb: Megabytes = 256
    match_s: Seconds | None = None  # CPU time for all of a bot's answers in one match
