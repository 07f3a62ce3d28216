"""A contest's keys as JSON, and the shapes that describe them, both made from the keys' declarations."""

from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import msgspec
from msgspec import Meta, Struct

from judge.contests.config import Config, StageConfig
from judge.contests.keys.declaring import DeclaredKey, keys_of
from judge.contests.setup import editing
from web.api import shapes
from web.api.routing import endpoint
from web.core.context import contest_at, db


def _visible_keys(table: type[Struct], only_public: bool) -> list[DeclaredKey]:
    return [key for key in keys_of(table).values() if key.is_public or not only_public]


def as_json(table: Struct, only_public: bool) -> dict[str, Any]:
    """A struct's keys as its file has them, with null for one that is not set."""
    values: dict[str, Any] = {}
    for key in _visible_keys(type(table), only_public):
        value = getattr(table, key.name)
        if key.inline:
            values.update(value)
        elif key.table and value is not None and key.is_list:
            values[key.name] = [as_json(each, only_public) for each in value]
        elif key.table and value is not None:
            values[key.name] = as_json(value, only_public)
        else:
            values[key.name] = value
    return values


def _members(table: type[Struct], only_public: bool) -> Iterator[tuple[str, Any]]:
    """The names and types of what `as_json` gives."""
    for key in _visible_keys(table, only_public):
        if key.inline:
            types: dict[str, Any] = {}  # two formats may have an option of one name, with other values
            for kind in key.inline({}):
                for each in msgspec.structs.fields(kind):
                    types[each.name] = _either(types.get(each.name, each.type), each.type)
            yield from ((name, NotRequired[each]) for name, each in types.items())
        else:
            yield key.name, Annotated[_type_of(key, only_public), _documentation(key)]


def _either(first: Any, second: Any) -> Any:
    """A type for the values of both. Of two choices among words, that is the choice among all the words."""
    choices = [msgspec.inspect.type_info(each) for each in (first, second)]
    choices = [each.type if isinstance(each, msgspec.inspect.Metadata) else each for each in choices]
    first_words, second_words = (getattr(each, "values", ()) for each in choices)
    if first_words and second_words and first_words != second_words:
        words: Any = Literal[tuple(dict.fromkeys((*first_words, *second_words)))]
        return Annotated[words, Meta(description="One of these words. Each format takes only some of them.")]
    return second


def _documentation(key: DeclaredKey) -> Meta:
    return Meta(title=key.label, description=f"{key.label}. {key.help}".strip())


def _type_of(key: DeclaredKey, only_public: bool) -> Any:
    if not (key.table or key.is_time):
        return key.annotation
    kind: Any = _shape_of(key.table, only_public) if key.table else Annotated[datetime, Meta(tz=True)]
    if key.is_list:
        kind = list[kind]
    return kind | None if key.is_optional else kind


@cache
def _shape_of(table: type[Struct], only_public: bool) -> Any:
    name = f"Public{table.__name__}Json" if only_public else f"{table.__name__}Json"
    return _typed_dict(name, dict(_members(table, only_public)))


def _typed_dict(name: str, members: dict[str, Any]) -> Any:
    return TypedDict(name, members)  # type: ignore[operator]


def _public_contest_shape() -> Any:
    """The public keys, beside what `ContestStateJson` says, which wins where they share a name."""
    stage = dict(_members(StageConfig, only_public=True))
    stage["settings"] = Annotated[dict[str, Any], Meta(description="The game's settings in this stage.")]
    state = {each.name: each.type for each in msgspec.structs.fields(shapes.ContestStateJson)}
    members = dict(_members(Config, only_public=True)) | state
    stages: Any = list[_typed_dict("StageJson", stage)]  # type: ignore[misc]
    members["stages"] = Annotated[stages, Meta(description="The stages, in their order.")]
    shape = _typed_dict("ContestInFullJson", members)
    shape.__doc__ = "A contest's public keys and its state. `secret` and `digest` are null until it is over."
    return shape


ContestInFullJson: Any = _public_contest_shape()
AllKeysJson: Any = _shape_of(Config, only_public=False)


@endpoint("GET", "/contests/<slug>/desk/keys", "organizer")
def contest_keys(slug: str) -> AllKeysJson:
    """Every key of a contest, as in its file. The settings include those that wait for a rejudge."""
    return as_json(editing.wanted_config(db(), contest_at(slug)), only_public=False)
