"""Writes a struct of keys as the values of a contest file."""

from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Struct

from judge.contests import times
from judge.contests.keys.declaring import DeclaredKey, keys_of


def write_table(table: Struct, zone: ZoneInfo, is_brief: bool = False) -> dict[str, Any]:
    """What `read_table` would read as this very struct.

    Empty keys are left out. With `is_brief`, so are those that few contests use, if they have their default.
    """
    values: dict[str, Any] = {}
    for key in keys_of(type(table)).values():
        value = getattr(table, key.name)
        if value is None or value == key.default == "":
            continue
        if is_brief and value == key.default and _is_rare(key):
            continue
        if key.inline:
            values.update(write_key(key, value, zone, is_brief))
        else:
            values[key.name] = write_key(key, value, zone, is_brief)
    return values


def _is_rare(key: DeclaredKey) -> bool:
    return key.suits is not None or (key.part is not None and key.part.is_rare)


def write_key(key: DeclaredKey, value: Any, zone: ZoneInfo, is_brief: bool = False) -> Any:
    if key.is_list:
        return [_write_item(key, each, zone, is_brief) for each in value]
    return _write_item(key, value, zone, is_brief)


def _write_item(key: DeclaredKey, value: Any, zone: ZoneInfo, is_brief: bool) -> Any:
    if key.table:
        return write_table(value, zone, is_brief)
    if key.is_time:
        return times.as_written(value, zone, key.is_end)
    if key.is_dict:
        return {name: each for name, each in msgspec.to_builtins(value).items() if each is not None}
    return value
