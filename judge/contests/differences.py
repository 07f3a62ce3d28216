"""The differences of two configs in words, under the labels of their keys."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from games.settings import START_S
from judge.contests import times
from judge.contests.config import Config, format_of
from judge.contests.keys.declaring import DeclaredKey, keys_of
from judge.text.words import value_in_words

_MAX_VALUE = 100
_NEWER_SETTINGS = {"stateful": False, "start_s": START_S}  # as they are in a contest that has no such key


class _Entry(NamedTuple):
    label: str
    value: object
    words: str | None  # None for a value that is secret, or too long to quote


def config_differences(old: Config, new: Config) -> list[str]:
    """A phrase for each key that differs, such as "Title from cup to Spring Cup"."""
    was, now = (dict(_entries(_complete(each), each.zone)) for each in (old, new))
    phrases = []
    for path, entry in (was | now).items():
        absent = _Entry(entry.label, None, "none")
        before = was.get(path, absent)
        after = now.get(path, absent)
        if before.value != after.value:
            is_quoted = before.words is not None and after.words is not None
            phrases.append(
                f"{entry.label} from {before.words} to {after.words}" if is_quoted else entry.label
            )
    return phrases


def _complete(config: Config) -> Config:
    """The config with the settings and options that are newer than its contest."""
    stages = tuple(replace(each, options=to_builtins(format_of(each))) for each in config.stages)
    return replace(config, stages=stages, settings=_NEWER_SETTINGS | config.settings)


def _entries(table: Struct, zone: ZoneInfo, path: str = "", place: str = "") -> Iterator[tuple[str, _Entry]]:
    """Every plain value in a struct of keys, with its dotted path. `place` comes before each label."""
    for key in keys_of(type(table)).values():
        value = getattr(table, key.name)
        own_path = f"{path}.{key.name}"
        if key.is_secret or key.is_long_text:
            yield own_path, _Entry(place + key.label, value, None)
        elif key.table and key.is_list:
            for number, each in enumerate(value or ()):
                yield from _entries(each, zone, f"{own_path}.{number}", f"{place}{key.item_title(number)}, ")
        elif key.table:
            if value is not None:
                yield from _entries(value, zone, own_path, f"{place}{key.label}, ")
        elif key.inline or key.fields_of:
            for name, each in value.items():
                yield f"{own_path}.{name}", _Entry(place + name, each, _short(each))
        else:
            items = value if key.is_list and value else [value]
            yield (
                own_path,
                _Entry(place + key.label, value, _short([_words(key, each, zone) for each in items])),
            )


def _words(key: DeclaredKey, value: object, zone: ZoneInfo) -> object:
    if isinstance(value, datetime):
        return times.in_words(value.timestamp(), zone, seconds=value.second > 0)
    return f"“{key.titles[value]}”" if key.titles and value in key.titles else value


def setting_differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
    old = {key: value for key, value in _NEWER_SETTINGS.items() if key in new} | dict(old)
    return "; ".join(
        f"{key} from {_short(old.get(key))} to {_short(new.get(key))}"
        for key in {**new, **old}
        if new.get(key) != old.get(key) and (key in old or new[key] is not False)  # a new switch that is off
    )


def _short(value: object) -> str:
    text = value_in_words(value) or "none"
    return text if len(text) <= _MAX_VALUE else f"{text[:_MAX_VALUE]}…"
