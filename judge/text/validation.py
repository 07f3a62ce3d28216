"""Turns what people type into typed settings, with errors that name the key and the nearest valid one."""

import difflib
import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from games import Game, UnknownGame, load_game
from judge.errors import BadField, InputError, raise_all
from submissions import text
from submissions.text import Tell, tell_on_stderr

MAX_FILE_BYTES = 1 << 20
MAX_UNKNOWN_NAMES = 20  # that are reported of one table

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


def nearest(given: object, valid: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(str(given)[:100].lower(), list(valid), n=1)), None)


def unknown(what: str, given: object, valid: Iterable[str]) -> InputError:
    names = sorted(valid)
    hint = f" Did you mean {guess!r}?" if (guess := nearest(given, names)) else ""
    return InputError(f"There is no {what} {str(given)[:100]!r}.{hint} Choose from: {', '.join(names)}.")


def convert(values: Mapping[str, Any], kind: type[StructT], what: str) -> StructT:
    """The values as a checked structure. `what` is the word for one of the keys, such as "setting".

    Every key that is wrong is refused at once.
    """
    fields = {field.name: field for field in _fields(kind)}
    strange = [key for key in values if key not in fields][:MAX_UNKNOWN_NAMES]
    errors = [BadField(str(unknown(what, key, fields)), key) for key in strange]
    misspelt = {nearest(key, fields) for key in strange}
    remaining = {}
    for name, field in fields.items():
        choices = getattr(field.type, "type", field.type)  # from under its description
        if name not in values:
            if field.required and name not in misspelt:
                errors.append(BadField(f"The {what} {name!r} is missing.", name))
        elif isinstance(choices, inspect.LiteralType) and values[name] not in choices.values:
            errors.append(
                BadField(str(unknown(f"{name} called", values[name], map(str, choices.values))), name)
            )
        else:
            remaining[name] = values[name]
    while True:  # msgspec stops at the first wrong key, so it is asked again without that one
        try:
            converted = msgspec.convert(remaining, kind)
        except msgspec.ValidationError as error:
            complaint, _, path = str(error).partition(" - at `$.")
            if not path:  # from the structure's own __post_init__, which may only miss a key that was wrong
                raise_all(errors)
                raise InputError(complaint) from error
            key = re.split(r"\W", path)[0]
            wrong = remaining.pop(key)
            message = f"The {what} {path.rstrip('`')!r} {in_plain_words(complaint)}, not {wrong!r:.100}."
            errors.append(BadField(message, key))
        else:
            raise_all(errors)
            return converted


def in_plain_words(complaint: str) -> str:
    """msgspec's "Expected `int` >= 1" as "must be a whole number >= 1"."""
    complaint = re.sub(r", got `\w+`", "", complaint.replace(" | null", ""))
    for jargon, plain in _PLAIN_WORDS.items():
        complaint = complaint.replace(jargon, plain)
    return complaint


@lru_cache(256)  # msgspec takes longer over this than a short match takes to play
def _fields(kind: type[msgspec.Struct]) -> tuple[inspect.Field, ...]:
    info = inspect.type_info(kind)
    assert isinstance(info, inspect.StructType)
    return info.fields


def describe_fields(kind: type[msgspec.Struct]) -> dict[str, str]:
    """Each field's description, from its `msgspec.Meta`, for forms and reference pages."""

    def description(type: inspect.Type) -> str:
        parts = type.types if isinstance(type, inspect.UnionType) else [type]
        metadata = [each.extra_json_schema or {} for each in parts if isinstance(each, inspect.Metadata)]
        return "".join(each.get("description", "") for each in metadata)

    return {field.name: description(field.type) for field in _fields(kind)}


def installed_game(name: str) -> Game[Any]:
    try:
        return load_game(name)
    except UnknownGame as error:
        raise InputError(str(error)) from error


def game_settings(game: Game[Any], values: Mapping[str, Any], folder: Path | None = None) -> dict[str, Any]:
    """All of a game's settings, checked, as JSON. Files are read only where a `folder` is given."""
    values = dict(values)
    for field in _fields(game.settings):  # type: ignore[arg-type]  # mypy cannot hash a class
        is_file = isinstance(field.type, inspect.Metadata) and (field.type.extra or {}).get("from_json_file")
        if is_file and folder and isinstance(values.get(field.name), str):
            path = folder / values[field.name]
            try:
                values[field.name] = msgspec.json.decode(read_text(path))
            except (msgspec.DecodeError, RecursionError) as error:
                raise InputError(f"{path}, for the setting {field.name!r}, is not JSON: {error}") from error
    settings = convert(values, game.settings, f"{game.name} setting")
    if reason := game.why_refused(settings):
        raise InputError(reason)
    return dict(msgspec.json.decode(msgspec.json.encode(settings)))


def read_value(typed: str) -> Any:
    """A setting as someone typed it: a number, true or false, a list, or else the text itself."""
    try:
        return msgspec.json.decode(typed.lower() if typed in ("True", "False") else typed)
    except (ValueError, RecursionError):
        return typed


def parse_toml(text: str) -> dict[str, Any]:
    try:
        values = tomllib.loads(text)
        repr(values)  # a hexadecimal number may be too long to print in a later message
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        # Quoted with escapes, since the cause is often invisible, such as a no-break space.
        place = re.search(r"at line (\d+), column \d+\)$", str(error))
        lines = text.split("\n")
        quote = f" That line is {lines[int(place[1]) - 1][:200]!r}." if place else ""
        raise InputError(f"This is not valid TOML: {error}.{quote}") from error
    except ValueError as error:
        raise InputError("This TOML has a number of thousands of digits, which no key takes.") from error
    return values


def read_text(path: Path) -> str:
    """A small text file, however it was saved. A guess at its encoding is reported on stderr."""
    return decode_text(read_bytes(path), str(path))


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Enough of a file to tell whether it is over a limit."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def decode_text(data: bytes, name: str = "The file", tell: Tell = tell_on_stderr) -> str:
    check_size(data, name)
    return text.decode_and_tell(data, name, tell)


def check_size(data: bytes, name: str = "The file") -> None:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name} is too large: the limit is {MAX_FILE_BYTES >> 20} MB.")
