"""Reads the values of a contest file into a struct of keys. Every refusal goes to `Mistakes`."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from judge.contests import times
from judge.contests.keys.declaring import DeclaredKey, Reading, instants_in, keys_of
from judge.contests.keys.refusals import BadKey, BadValue, KeyPath, Mistakes, Numbered
from judge.errors import Complaint
from judge.text.names import plain_line, plain_text
from judge.text.validation import MAX_UNKNOWN_NAMES, in_plain_words, nearest, unknown

TableT = TypeVar("TableT", bound=Struct)


def read_table(
    table: type[TableT], given: Mapping[str, Any], reading: Reading, mistakes: Mistakes, path: KeyPath = ()
) -> TableT:
    """Reads values that have been through `known_names`. A key that is wrong gets a stand-in value."""
    keys = keys_of(table)
    values = _stand_ins(table)
    for key in keys.values():
        if key.inline:
            values[key.name] = {name: value for name, value in given.items() if name not in keys}
        elif key.name in given:
            with mistakes.at(*path, key.name):
                values[key.name] = _read_key(key, given[key.name], reading, mistakes, (*path, key.name))
    return table(**values)


def _stand_ins(table: type[Struct]) -> dict[str, Any]:
    """None for each key that has no default to stand in for it."""
    return {key.name: None for key in keys_of(table).values() if key.is_required}


def known_names(
    table: type[Struct], given: Mapping[str, Any], mistakes: Mistakes, path: KeyPath = ()
) -> dict[str, Any]:
    """The values whose names the table has. Refuses the other names, and the keys that are missing."""
    valid: dict[str, KeyPath] = {}
    for key in keys_of(table).values():
        if key.inline:
            names = (name for each in key.inline(given) for name in each.__struct_fields__)
            valid.update({name: (*path, key.name, name) for name in names})
        else:
            valid[key.name] = (*path, key.name)
    for name in [name for name in given if name not in valid][:MAX_UNKNOWN_NAMES]:
        mistakes.add(BadKey((*path, name), str(unknown("key", name, valid))))
        meant = nearest(name, valid)
        if meant and meant not in given:
            mistakes.distrust(*valid[meant])
    for key in keys_of(table).values():
        if key.is_required and key.name not in given and mistakes.is_read(*path, key.name):
            mistakes.add(BadValue((*path, key.name), "is missing."))
    return {name: value for name, value in given.items() if name in valid}


def typed(value: object, annotation: Any) -> Any:
    """The value, if it has this type and is within its limits."""
    try:
        return msgspec.convert(value, annotation)
    except msgspec.ValidationError as error:
        expected, _, place = str(error).partition(" - at `$")
        complaint = f"{in_plain_words(expected).replace(' | ', ' or ')}, not {value!r:.100}."
        raise Complaint(f"has an entry that {complaint}" if place else complaint) from error


def _read_key(key: DeclaredKey, value: Any, reading: Reading, mistakes: Mistakes, path: KeyPath) -> Any:
    if value is None and key.is_optional:
        return None
    if key.table and key.is_list:
        value = tuple(
            _read_inner_table(key, each, reading, mistakes, (*path, Numbered(number, key.item_title(number))))
            for number, each in enumerate(_as_list(key, value))
        )
    elif key.table:
        value = _read_inner_table(key, value, reading, mistakes, path)
    elif key.is_list:
        items = [_read_item(key, each, reading) for each in _as_list(key, value)]
        value = [each for n, each in enumerate(items) if not (key.has_choices and each in items[:n])]
    else:
        value = _read_item(key, value, reading)
    if key.table and not mistakes.is_sound(*path):
        return value
    value = typed(value, key.annotation)
    return key.read(value, reading) if key.read else value


def _as_list(key: DeclaredKey, given: object) -> list[Any]:
    if not isinstance(given, list | tuple):
        if key.table:
            raise Complaint(f"must be a list of tables, each under a line [[{key.name}]].")
        raise Complaint(f"must be a list, in square brackets, not {given!r:.100}.")
    if len(given) > key.max_items:
        raise Complaint(f"has too many entries: the limit is {key.max_items}.")
    return list(given)


def _read_inner_table(
    key: DeclaredKey, value: object, reading: Reading, mistakes: Mistakes, path: KeyPath
) -> Any:
    given = {}
    with mistakes.at(*path):
        given = known_names(key.table, typed(value, dict[str, Any]), mistakes, path)
    return read_table(key.table, given, reading, mistakes, path)


def _read_item(key: DeclaredKey, value: Any, reading: Reading) -> Any:
    """Reads a key's value, or one item of its list."""
    if key.is_time:
        return _read_time(key, value, reading)
    if key.fixed_choices or (key.offers and not key.read):
        choices = list(key.offers(reading.game) if key.offers else key.fixed_choices)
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
