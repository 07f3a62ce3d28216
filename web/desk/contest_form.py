"""Between the contest form's fields and the values of a contest file, whose reader checks them.

A field's name is its key's dotted path, such as `closes`, `settings.rounds` or `stages.0.format`.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal, TypeAlias

import tomli_w
from msgspec import Struct
from werkzeug.datastructures import MultiDict

from games import Game
from judge.contests.config import Config
from judge.contests.contest_file import to_values
from judge.contests.keys.declaring import DeclaredKey, keys_of
from judge.contests.keys.refusals import KeyPath, Mistakes, Numbered
from judge.errors import Complaint, InputError
from judge.text.validation import parse_toml, read_value, unknown

Fields: TypeAlias = MultiDict[str, str]
Control: TypeAlias = Literal[
    "table_list",
    "table",
    "settings",
    "toml",
    "checkboxes",
    "commas",
    "lines",
    "checkbox",
    "menu",
    "box",
    "input",
]

BASE = "base"  # the field that records what was saved when the form was filled


def control_of(key: DeclaredKey) -> Control:
    """What stands for a key in the form. It follows from the key's type."""
    if key.table:
        return "table_list" if key.is_list else "table"
    if key.is_list and key.has_choices:
        return "checkboxes"
    if key.is_list:
        return "commas" if key.is_number else "lines"
    if key.is_dict:
        return "settings" if key.fields_of else "toml"
    if key.is_switch:
        return "checkbox"
    if key.has_choices:
        return "menu"
    return "box" if key.is_long_text else "input"


def item_prefixes(key: DeclaredKey, name: str, fields: Fields) -> list[str]:
    """The prefixes, such as "stages.1.", of the tables that a list has: those whose first field is filled."""
    first = next(iter(keys_of(key.table)))
    prefixes = [f"{name}.{number}." for number in range(key.max_items)]
    return [prefix for prefix in prefixes if fields.get(prefix + first, "").strip()]


# From values to fields.


def to_fields(config: Config) -> Fields:
    return table_fields(Config, to_values(config))


def table_fields(table: type[Struct], values: Mapping[str, Any], prefix: str = "") -> Fields:
    fields: Fields = MultiDict()
    for key in keys_of(table).values():
        if key.inline:
            options = {name: value for name, value in values.items() if name not in keys_of(table)}
            fields.update(key_fields(key, options, prefix + key.name))
        elif key.is_on_form and key.name in values:
            fields.update(key_fields(key, values[key.name], prefix + key.name))
    return fields


def key_fields(key: DeclaredKey, value: Any, name: str) -> Fields:
    fields: Fields = MultiDict()
    match control_of(key):
        case "table_list":
            for number, each in enumerate(value):
                fields.update(table_fields(key.table, each, f"{name}.{number}."))
        case "table":
            fields.update(table_fields(key.table, value, f"{name}."))
        case "settings":
            for setting, each in value.items():
                fields[f"{name}.{setting}"] = _as_text(each)
        case "toml":
            fields[name] = toml_text(value)
        case "checkboxes":
            fields.setlist(name, map(_as_text, value))
        case "commas":
            fields[name] = ", ".join(map(_as_text, value))
        case "lines":
            fields[name] = "\n".join(map(_as_text, value))
        case "checkbox":
            fields.setlist(name, ["true"] if value else [])
        case _:
            fields[name] = _as_text(value)
    return fields


def _as_text(value: Any) -> str:
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(timespec="seconds" if value.second else "minutes")
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def toml_text(table: Mapping[str, Any]) -> str:
    """A table as TOML, with a list of numbers on one line, where tomli-w would take a line for each."""
    text = tomli_w.dumps(table)

    def on_one_line(found: re.Match[str]) -> str:
        return f"[{' '.join(found[1].split()).rstrip(',')}]"

    return re.sub(r"\[\n([-\d.,\s]+)\]", on_one_line, text).strip()


# From fields to values.


def from_fields(form: Fields, game: Game[Any], before: Config | None, mistakes: Mistakes) -> dict[str, Any]:
    """The values of a posted form. For an edit, `before` gives the keys that the form does not have."""
    _refuse_unknown(form)
    saved = to_values(before) if before else {}
    is_same_zone = before is not None and before.timezone == form.get("timezone", "").strip()
    return _FormReader(form, game, is_same_zone, mistakes).table(Config, "", (), saved)


class _FormReader:
    def __init__(self, form: Fields, game: Game[Any], is_same_zone: bool, mistakes: Mistakes) -> None:
        self._form = form
        self._game = game
        self._is_same_zone = is_same_zone
        self._mistakes = mistakes

    def table(
        self, table: type[Struct], prefix: str, path: KeyPath, saved: Mapping[str, Any]
    ) -> dict[str, Any]:
        options: dict[str, Any] = {}
        values: dict[str, Any] = {}
        for key in keys_of(table).values():
            value = None
            if key.is_on_form:
                with self._mistakes.at(*path, key.name):
                    value = self._value(key, prefix + key.name, (*path, key.name), saved.get(key.name))
            else:
                value = saved.get(key.name)
            if key.inline:
                options = value or {}
            elif value is not None:
                values[key.name] = value
        return options | values

    def _value(self, key: DeclaredKey, name: str, path: KeyPath, saved: Any) -> Any:
        """A key's value, or None to leave it out, so that it has its default."""
        if key.suits and not key.suits(self._game) and not self._is_sent(name):
            return None
        match control_of(key):
            case "table_list":
                return self._list_of(key, self._tables(key, name, path, saved or []))
            case "table":
                if key.is_optional and not self._is_filled(key, name):
                    return None
                return self.table(key.table, f"{name}.", path, saved or {})
            case "settings":
                sent = (field for field in self._form if field.startswith(f"{name}.") and self._text(field))
                return {field.removeprefix(f"{name}."): read_value(self._text(field)) for field in sent}
            case "checkboxes":
                return self._list_of(key, [self._item(key, each) for each in self._form.getlist(name)])
            case "checkbox":
                return read_value(self._text(name) or "false")
        return self._typed_value(key, self._text(name), saved) if name in self._form else None

    def _typed_value(self, key: DeclaredKey, text: str, saved: Any) -> Any:
        match control_of(key):
            case "toml":
                return _read_toml_box(text) if text or not key.is_optional else None
            case "commas":
                return self._list_of(key, [self._item(key, each) for each in text.replace(",", " ").split()])
            case "lines":
                lines = filter(None, map(str.strip, text.split("\n")))
                return self._list_of(key, [self._item(key, each) for each in lines])
        if not text:
            return "" if key.is_text and isinstance(key.default, str) else None
        # A time that was not touched stays the very instant that it was, even in an hour that comes twice.
        if key.is_time and self._is_same_zone and saved and text == _as_text(saved):
            return saved
        return self._item(key, text)

    def _tables(self, key: DeclaredKey, name: str, path: KeyPath, saved: list[Any]) -> list[dict[str, Any]]:
        saved_by_prefix = {f"{name}.{number}.": each for number, each in enumerate(saved)}
        tables = []
        for number, prefix in enumerate(item_prefixes(key, name, self._form)):
            item_path = (*path, Numbered(number, key.item_title(number)))
            tables.append(self.table(key.table, prefix, item_path, saved_by_prefix.get(prefix, {})))
        return tables

    def _item(self, key: DeclaredKey, text: str) -> Any:
        if key.fixed_choices:
            return {_as_text(each): each for each in key.fixed_choices}.get(text, text)
        return text if key.is_text or key.is_time else read_value(text)

    def _list_of(self, key: DeclaredKey, items: list[Any]) -> list[Any] | None:
        return None if key.is_optional and not items else items

    def _text(self, name: str) -> str:
        return self._form.get(name, "").replace("\r\n", "\n").strip()

    def _is_sent(self, name: str) -> bool:
        return any(is_within(field, name) for field in self._form)

    def _is_filled(self, key: DeclaredKey, name: str) -> bool:
        """Whether anything is typed for a key. The defaults in a list's spare row do not count."""
        if control_of(key) == "table_list":
            return bool(item_prefixes(key, name, self._form))
        if control_of(key) == "table":
            return any(self._is_filled(each, f"{name}.{each.name}") for each in keys_of(key.table).values())
        return any(is_within(field, name) and self._text(field) for field in self._form)


def is_within(field: str, name: str) -> bool:
    """Whether a field is that of the key with this dotted name, or of a key under it."""
    return field == name or field.startswith(f"{name}.")


def _read_toml_box(text: str) -> dict[str, Any]:
    try:
        return parse_toml(text)
    except InputError as error:
        raise Complaint(f'must have one entry to a line, as legs = 2 or draw = "seeded". {error}') from error


def _refuse_unknown(form: Fields) -> None:
    for field in form:
        if field != BASE and not _is_field_of(Config, field):
            raise unknown("field", field, [name for name, key in keys_of(Config).items() if key.is_on_form])


def _is_field_of(table: type[Struct], field: str) -> bool:
    name, dot, rest = field.partition(".")
    key = keys_of(table).get(name)
    if not key or not key.is_on_form:
        return False
    match control_of(key):
        case "table_list":
            number, _, rest = rest.partition(".")
            return number in map(str, range(key.max_items)) and _is_field_of(key.table, rest)
        case "table":
            return _is_field_of(key.table, rest)
        case "settings":
            return bool(rest)  # the game checks their names
    return not dot


# A form that was filled before somebody else's change.


def _digests(fields: Fields) -> dict[str, str]:
    texts = {
        key: "\n".join(sorted(each.replace("\r\n", "\n").strip() for each in values))
        for key, values in fields.lists()
        if key != BASE
    }
    return {
        key: hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
        for key, text in texts.items()
        if text
    }


def with_base(fields: Fields, saved: Fields) -> Fields:
    """The fields, and one more that records what was saved when the form was filled."""
    fields = fields.copy()
    fields[BASE] = " ".join(f"{key}={digest}" for key, digest in _digests(saved).items())
    return fields


def rebased(form: Fields, saved: Fields) -> Fields | None:
    """What was typed, over what is saved now. None if the form would undo nothing that was saved since."""
    base = {key: digest for key, _, digest in (each.partition("=") for each in form.get(BASE, "").split())}
    sent = _digests(form)
    now = _digests(saved)
    if all(now.get(key) in (base.get(key), sent.get(key)) for key in {*base, *now}):
        return None
    fields: Fields = MultiDict()
    for key in {*sent, *now}:
        is_untouched = sent.get(key) == base.get(key)
        fields.setlist(key, saved.getlist(key) if is_untouched else form.getlist(key))
    return with_base(fields, saved)
