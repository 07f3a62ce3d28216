"""Writes a struct of keys as the values of a contest file."""

from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Struct

from judge.contests import times
from judge.contests.keys.declaring import DeclaredKey, keys_of


def write_table(table: Struct, zone: ZoneInfo) -> dict[str, Any]:
    """What `read_table` would read as this very struct. Keys that are not set are left out."""
    values: dict[str, Any] = {}
    for key in keys_of(type(table)).values():
        value = getattr(table, key.name)
        if value is None or value == key.default == "":
            continue
        if key.inline:
            values.update(write_key(key, value, zone))
        else:
            values[key.name] = write_key(key, value, zone)
    return values


def write_key(key: DeclaredKey, value: Any, zone: ZoneInfo) -> Any:
    if key.is_list:
        return [_write_item(key, each, zone) for each in value]
    return _write_item(key, value, zone)


def _write_item(key: DeclaredKey, value: Any, zone: ZoneInfo) -> Any:
    if key.table:
        return write_table(value, zone)
    if key.is_time:
        return times.as_written(value, zone, key.is_end)
    if key.is_dict:
        return {name: each for name, each in msgspec.to_builtins(value).items() if each is not None}
    return value
