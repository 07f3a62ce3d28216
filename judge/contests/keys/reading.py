"""Reads the values of a contest file into a struct of keys. Every refusal is a `BadKey`."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from judge.contests import times
from judge.contests.keys.declaring import DeclaredKey, Reading, instants_in, keys_of
from judge.contests.keys.refusals import BadKey, BadValue, Numbered, concerning
from judge.errors import Complaint
from judge.text.names import plain_line, plain_text
from judge.text.validation import in_plain_words, unknown

TableT = TypeVar("TableT", bound=Struct)


def read_table(table: type[TableT], given: Mapping[str, Any], reading: Reading) -> TableT:
    check_names(table, given)
    keys = keys_of(table)
    values = {}
    for key in keys.values():
        if key.inline:
            values[key.name] = {name: value for name, value in given.items() if name not in keys}
        elif key.name in given:
            with concerning(key.name):
                values[key.name] = _read_key(key, given[key.name], reading)
    return table(**values)


def check_names(table: type[Struct], given: Mapping[str, Any]) -> None:
    """Refuses a key that is unknown, and then one that is missing."""
    valid: set[str] = set()
    for key in keys_of(table).values():
        if key.inline:
            valid.update(name for each in key.inline(given) for name in each.__struct_fields__)
        else:
            valid.add(key.name)
    for name in given:
        if name not in valid:
            raise BadKey((name,), str(unknown("key", name, valid)))
    for key in keys_of(table).values():
        if key.is_required and key.name not in given:
            raise BadValue((key.name,), "is missing.")


def typed(value: object, annotation: Any) -> Any:
    """The value, if it has this type and is within its limits."""
    try:
        return msgspec.convert(value, annotation)
    except msgspec.ValidationError as error:
        expected, _, place = str(error).partition(" - at `$")
        complaint = f"{in_plain_words(expected).replace(' | ', ' or ')}, not {value!r:.100}."
        raise Complaint(f"has an entry that {complaint}" if place else complaint) from error


def _read_key(key: DeclaredKey, value: Any, reading: Reading) -> Any:
    if value is None and key.is_optional:
        return None
    value = _read_list(key, value, reading) if key.is_list else _read_item(key, value, reading)
    value = typed(value, key.annotation)
    return key.read(value, reading) if key.read else value


def _read_list(key: DeclaredKey, given: object, reading: Reading) -> list[Any]:
    if not isinstance(given, list | tuple):
        if key.table:
            raise Complaint(f"must be a list of tables, each under a line [[{key.name}]].")
        raise Complaint(f"must be a list, in square brackets, not {given!r:.100}.")
    if len(given) > key.max_items:
        raise Complaint(f"has too many entries: the limit is {key.max_items}.")
    if not key.table:
        items = [_read_item(key, each, reading) for each in given]
        return [each for n, each in enumerate(items) if not (key.has_choices and each in items[:n])]
    tables = []
    for number, each in enumerate(given):
        with concerning(Numbered(number, key.item_title(number))):
            tables.append(_read_item(key, each, reading))
    return tables


def _read_item(key: DeclaredKey, value: Any, reading: Reading) -> Any:
    """Reads a key's value, or one item of its list."""
    if key.table:
        return read_table(key.table, typed(value, dict[str, Any]), reading)
    if key.is_time:
        return _read_time(key, value, reading)
    if key.fixed_choices or (key.offers and not key.read):
        choices = list(key.choices(reading.game))
        if value not in choices:
            raise unknown("choice", value, map(str, choices))
    elif key.is_text and isinstance(value, str) and not key.offers:
        value = plain_text(value) if key.is_long_text else plain_line(value)
        if len(value) > key.max_characters:
            raise Complaint(f"is too long: the limit is {key.max_characters:,} characters.")
    return value


def _read_time(key: DeclaredKey, value: object, reading: Reading) -> datetime:
    """A time that is the same to the second as before the edit stays exact, as a form shows no fractions."""
    instant = times.read_instant(value, reading.zone, key.is_end)
    exact = {each.replace(microsecond=0): each for each in instants_in(reading.before)}
    return exact.get(instant, instant)
