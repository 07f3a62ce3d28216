"""Writes docs/contest-keys.md from the keys' declarations: `python -m judge.contests.setup.key_reference`."""

import json
from collections.abc import Iterator
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Struct, inspect

from judge.contests.config import Config
from judge.contests.keys.declaring import DeclaredKey, keys_of
from judge.contests.keys.writing import write_key
from judge.formats import FORMATS
from judge.text.validation import describe_fields

_HEAD = """# Contest keys

These are all the keys of [a contest file](contests.md#the-contest-file).
The desk's form has them under the labels given here.
`make docs` writes this page from the keys' declarations.

- A **time** is written as `2027-04-21T18:00:00`. It is in the contest's time zone,
  unless it has an offset such as `+02:00`. A bare date, such as `2027-04-21`, means the start of that day,
  or its end where the table says so.
- Anyone who can see a contest gets its **public** keys from `/api/v1/contests/SLUG`.
  An organizer gets all keys from `/api/v1/contests/SLUG/desk/keys`.
- A game's settings, with their defaults, are in the desk's form and in the contest file that it exports.
  Every game has `memory_mb`, for a bot's memory, `start_s`, for a program's CPU seconds to start, and
  `match_s`, for a bot's CPU seconds in one match.
"""
_KEY_COLUMNS = ["Key", "Label", "Value", "Default", "Public", "Notes"]
_TYPE_NAMES = {
    inspect.BoolType: "`true` or `false`",
    inspect.IntType: "a whole number",
    inspect.FloatType: "a number",
    inspect.StrType: "text",
    inspect.DateTimeType: "a time",
    inspect.DictType: "a table",
    inspect.StructType: "a table",
}


def page() -> str:
    return "\n".join([_HEAD, *_sections(Config, "The contest", ""), *_format_sections()])


def _sections(table: type[Struct], heading: str, prefix: str) -> Iterator[str]:
    """The section of a table's keys, and then those of the tables in it."""
    keys = [key for key in keys_of(table).values() if not key.inline]
    yield _section(f"## {heading}", _KEY_COLUMNS, [_row(key) for key in keys])
    for key in keys:
        if key.table:
            name = prefix + key.name
            line = f"[[{name}]]" if key.is_list else f"[{name}]"
            yield from _sections(key.table, f"{key.label}: `{line}`", f"{name}.")


def _format_sections() -> Iterator[str]:
    yield "## Options of the formats\n\nA stage also has the options of its `format`. They are all public.\n"
    for name, kind in FORMATS.items():
        info = inspect.type_info(kind)
        assert isinstance(info, inspect.StructType)
        descriptions = describe_fields(kind)
        defaults = msgspec.to_builtins(kind())
        rows = [
            [f"`{each.name}`", _type_in_words(each.type), _code(defaults[each.name]), descriptions[each.name]]
            for each in info.fields
        ]
        yield _section(f"### `{name}`", ["Option", "Value", "Default", "Notes"], rows)


def _section(heading: str, columns: list[str], rows: list[list[str]]) -> str:
    lines = [heading, ""]
    for cells in (columns, ["---"] * len(columns), *rows):
        lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


def _row(key: DeclaredKey) -> list[str]:
    notes = [key.help]
    if key.example is not None:
        notes.append(f"For example, {_code(key.example)}.")
    if key.is_end:
        notes.append("A bare date means the end of that day.")
    if key.edits:
        notes.append(key.edits.summary)
    is_public = "Yes" if key.is_public else "No"
    return [f"`{key.name}`", key.label, _value(key), _default(key), is_public, " ".join(notes).strip()]


def _value(key: DeclaredKey) -> str:
    if key.titles:
        item = _either([f"{_code(value)} ({title})" for value, title in key.fixed_choices.items()])
    elif key.offers:
        item = "a name"
    elif key.is_text and not key.read:
        item = f"text of up to {key.max_characters:,} characters"
    else:
        item = _type_in_words(key.type)
    return f"a list of up to {key.max_items}, each {item}" if key.is_list else item


def _type_in_words(kind: inspect.Type) -> str:
    match kind:
        case inspect.Metadata():
            return _type_in_words(kind.type)
        case inspect.UnionType():
            return _either([_type_in_words(each) for each in kind.types])
        case inspect.LiteralType():
            return _either([_code(each) for each in kind.values])
        case inspect.CollectionType():
            limit = f" of up to {kind.max_length}" if kind.max_length else ""
            return f"a list{limit}, each {_type_in_words(kind.item_type)}"
        case inspect.IntType() | inspect.FloatType():
            bounds = {"from": kind.ge, "above": kind.gt, "up to": kind.le, "below": kind.lt}
            limits = [f"{word} {bound:,}" for word, bound in bounds.items() if bound is not None]
            return " ".join([_TYPE_NAMES[type(kind)], *limits])
    return _TYPE_NAMES.get(type(kind), "any value")


def _default(key: DeclaredKey) -> str:
    if key.is_required:
        return "Required"
    if key.table or key.default in (None, "", (), {}):
        return ""
    return _code(write_key(key, key.default, ZoneInfo("UTC")))


def _code(value: object) -> str:
    return f"`{json.dumps(value, ensure_ascii=False, default=str)}`"


def _either(alternatives: list[str]) -> str:
    *others, last = alternatives
    return f"{', '.join(others)} or {last}" if others else last


if __name__ == "__main__":
    print(page(), end="")
