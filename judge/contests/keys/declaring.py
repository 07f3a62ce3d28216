"""What a contest key can say of itself, and the keys that a struct declares."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple, get_args
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Struct, inspect

from games import Game
from judge.contests.keys.refusals import DependsOnBadKey

# The limits of a key that declares none.
MAX_CHARACTERS = 200
MAX_ITEMS = 100

_LONGEST_LINE = 1000  # a text that may be longer may have many lines


class Part(NamedTuple):
    """A part of the form, which can be folded away."""

    title: str
    is_rare: bool = False  # until its keys are set, it stays folded, and an exported file leaves them out
    skips_first: bool = False  # in a list of tables, the first has no use for it


@dataclass(frozen=True)
class Reading:
    """What the meaning of a value can depend on.

    If the game or the settings are wrong, a key whose reader asks for them is skipped, without an error.
    """

    known_game: Game[Any] | None
    known_settings: dict[str, Any] | None
    zone: ZoneInfo
    before: Any = None  # for an edit, the present config

    @property
    def game(self) -> Game[Any]:
        if self.known_game is None:
            raise DependsOnBadKey
        return self.known_game

    @property
    def settings(self) -> dict[str, Any]:
        if self.known_settings is None:
            raise DependsOnBadKey
        return self.known_settings


class Milestones(NamedTuple):
    """How far a contest has come, for the rules of what may still be edited."""

    stages_begun: int
    has_results_out: bool
    team_sizes: Callable[[], Mapping[str, int]]  # by the team's name
    stage: int = 0  # of a key in a stage: that stage's number, from 0


class EditRule(NamedTuple):
    """When a key may be changed."""

    summary: str  # for the reference page
    # Given the old value and a new one: None, or words to follow the key's name, as "cannot be changed."
    objection: Callable[[Any, Any, Milestones], str | None]


@dataclass(frozen=True, eq=False)
class Key:
    """Declares a field to be a contest key. Its type, limits and default are the field's own."""

    label: str
    help: str = ""
    part: Part | None = None  # without one it comes first, but a table gets a part of its own
    is_public: bool = False  # anyone gets it from the API
    is_secret: bool = False  # previews and the audit log do not quote it
    edits: EditRule | None = None
    example: object = None  # for the reference page

    # Checks a value that has the right type, and returns it in its usual form. It raises a `Complaint`.
    read: Callable[[Any, Reading], Any] | None = None
    is_end: bool = False  # of a time: a bare date means the end of that day

    titles: Mapping[Any, str] = field(default_factory=dict)  # of a `Literal`'s values
    # Choices that depend on the game, with their titles. A key that has a `read` checks them there.
    offers: Callable[[Game[Any]], Mapping[str, str]] | None = None
    suggestions: Callable[[], Iterable[str]] | None = None  # to complete what is typed
    suits: Callable[[Game[Any]], bool] | None = None  # the form leaves it out for other games
    is_on_form: bool = True

    item_label: str = ""  # of a list of tables: the word for one, such as "Stage"
    fields_of: Callable[[Game[Any]], type[Struct]] | None = None  # of a dict: the game's struct for it
    # Of a dict whose entries a file has directly in the table around it: the structs that may name them.
    inline: Callable[[Mapping[str, Any]], Iterable[type[Struct]]] | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class DeclaredKey(Key):
    """A key together with its field."""

    name: str
    annotation: Any
    default: Any  # `msgspec.NODEFAULT` if it is required
    is_optional: bool  # it may be None
    is_list: bool
    max_items: int
    type: inspect.Type  # of its value, or of each item of a list

    @property
    def is_required(self) -> bool:
        return self.default is msgspec.NODEFAULT

    @property
    def table(self) -> Any:
        """The struct of a table, or of each in a list of tables. None for any other key."""
        return self.type.cls if isinstance(self.type, inspect.StructType) else None

    @property
    def is_dict(self) -> bool:
        return isinstance(self.type, inspect.DictType)

    @property
    def is_switch(self) -> bool:
        return isinstance(self.type, inspect.BoolType) and not self.is_list

    @property
    def is_time(self) -> bool:
        return isinstance(self.type, inspect.DateTimeType)

    @property
    def is_number(self) -> bool:
        return isinstance(self.type, inspect.IntType | inspect.FloatType)

    @property
    def is_whole(self) -> bool:
        return isinstance(self.type, inspect.IntType)

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        """The least and the greatest value of a number, where it has them."""
        if isinstance(self.type, inspect.IntType | inspect.FloatType):
            return self.type.ge, self.type.le
        return None, None

    @property
    def is_text(self) -> bool:
        return isinstance(self.type, inspect.StrType)

    @property
    def max_characters(self) -> int:
        return getattr(self.type, "max_length", None) or MAX_CHARACTERS

    @property
    def is_long_text(self) -> bool:
        return self.is_text and self.max_characters > _LONGEST_LINE

    @property
    def fixed_choices(self) -> dict[Any, str]:
        """The values of a `Literal`, with their titles."""
        if not isinstance(self.type, inspect.LiteralType):
            return {}
        values = dict.fromkeys([*self.titles, *self.type.values])  # msgspec sorts them
        return {value: self.titles.get(value, str(value)) for value in values}

    @property
    def has_choices(self) -> bool:
        return bool(self.offers or self.fixed_choices)

    def choices(self, game: Game[Any]) -> Mapping[Any, str]:
        return self.offers(game) if self.offers else self.fixed_choices

    def item_title(self, number: int) -> str:
        """The name of a table in a list, such as "Stage 1" for number 0."""
        return f"{self.item_label or self.label} {number + 1}"


@cache
def keys_of(table: type[Struct]) -> dict[str, DeclaredKey]:
    """A struct's keys by name, in the order of its fields."""
    return {each.name: _declared(table, each) for each in msgspec.structs.fields(table)}


def _declared(table: type[Struct], field: msgspec.structs.FieldInfo) -> DeclaredKey:
    key = next((each for each in get_args(field.type) if isinstance(each, Key)), None)
    if not key:
        raise TypeError(f"{table.__name__}.{field.name} must be declared as Annotated[..., Key(...)].")
    default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
    kind, is_optional = _without_none(inspect.type_info(field.type))
    if is_optional and default is not None:
        raise TypeError(f"The default of {table.__name__}.{field.name} must be None, since TOML has no None.")
    listed = kind if isinstance(kind, inspect.CollectionType) else None
    return DeclaredKey(
        **vars(key),
        name=field.name,
        annotation=field.type,
        default=default,
        is_optional=is_optional,
        is_list=listed is not None,
        max_items=(listed and listed.max_length) or MAX_ITEMS,
        type=_without_none(listed.item_type)[0] if listed else kind,
    )


def _without_none(kind: inspect.Type) -> tuple[inspect.Type, bool]:
    """A type without None as an alternative, and whether it had that."""
    if isinstance(kind, inspect.Metadata):
        return _without_none(kind.type)
    if not isinstance(kind, inspect.UnionType) or not kind.includes_none:
        return kind, False
    others = tuple(each for each in kind.types if not isinstance(each, inspect.NoneType))
    return (_without_none(others[0])[0] if len(others) == 1 else inspect.UnionType(others)), True


def instants_in(value: object) -> list[datetime]:
    """All times in a struct of keys, at any depth."""
    if isinstance(value, Struct):
        return instants_in(msgspec.structs.astuple(value))
    if isinstance(value, tuple | list):
        return [instant for each in value for instant in instants_in(each)]
    return [value] if isinstance(value, datetime) else []
