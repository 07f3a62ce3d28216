"""Turns what people type into typed settings, with errors that name the key and the nearest valid one."""

import difflib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from games import Game
from judge.errors import InputError
from submissions import text

MAX_FILE_BYTES = 1 << 20

StructT = TypeVar("StructT", bound=msgspec.Struct)

_PLAIN_WORDS = {
    "`int`": "a whole number",
    "`float`": "a number",
    "`str`": "text",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a table",
    " | null": "",
    "Expected": "must be",
}


def unknown(what: str, given: object, valid: Iterable[str]) -> InputError:
    names = sorted(valid)
    nearest = difflib.get_close_matches(str(given)[:100].lower(), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"There is no {what} {str(given)[:100]!r}.{hint} Choose from: {', '.join(names)}.")


def convert(values: Mapping[str, Any], kind: type[StructT], what: str) -> StructT:
    """`what` is the word for one of the keys, such as "setting"."""
    fields = {field.name: field for field in _fields(kind)}
    for key, value in values.items():
        if key not in fields:
            raise unknown(what, key, fields)
        choices = fields[key].type
        if isinstance(choices, inspect.LiteralType) and value not in choices.values:
            raise unknown(f"{key} called", value, map(str, choices.values))
    for name, field in fields.items():
        if field.required and name not in values:
            raise InputError(f"The {what} {name!r} is missing.")
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        complaint, _, path = str(error).partition(" - at `$.")
        if not path:  # from the structure's own __post_init__
            raise InputError(complaint) from error
        complaint = re.sub(r", got `\w+`", "", complaint.replace(" | null", ""))
        for jargon, plain in _PLAIN_WORDS.items():
            complaint = complaint.replace(jargon, plain)
        key = re.split(r"\W", path)[0]
        raise InputError(f"The {what} {path.rstrip('`')!r} {complaint}, not {values[key]!r:.100}.") from error


def _fields(kind: type[msgspec.Struct]) -> tuple[inspect.Field, ...]:
    info = inspect.type_info(kind)
    assert isinstance(info, inspect.StructType)
    return info.fields


def game_settings(game: Game[Any], values: Mapping[str, Any], folder: Path | None = None) -> dict[str, Any]:
    """All of a game's settings, checked, as JSON. Files are read only where a `folder` is given."""
    values = dict(values)
    for field in _fields(game.settings):
        is_file = isinstance(field.type, inspect.Metadata) and (field.type.extra or {}).get("from_json_file")
        if is_file and folder and isinstance(values.get(field.name), str):
            path = folder / values[field.name]
            try:
                values[field.name] = msgspec.json.decode(read_text(path))
            except (msgspec.DecodeError, RecursionError) as error:
                raise InputError(f"{path}, for the setting {field.name!r}, is not JSON: {error}") from error
    settings = convert(values, game.settings, f"{game.name} setting")
    return dict(msgspec.json.decode(msgspec.json.encode(settings)))


def read_text(path: Path) -> str:
    """A small text file, however it was saved."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is too large: the limit is {MAX_FILE_BYTES >> 20} MB.")
    return text.decode(data)
