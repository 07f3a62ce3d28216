"""Errors that carry their contest key, so that a file can give its name, and a form its label and field."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from judge.errors import BadField, Complaint, InputError, errors_in, raise_all


class Numbered(NamedTuple):
    """One table in a list of them."""

    number: int  # from 0
    title: str  # such as "Stage 1"


KeyPath: TypeAlias = tuple[str | Numbered, ...]
"""The way to a key, such as ("closes",), ("marks", "pass") or ("stages", Numbered(1, "Stage 2"), "opens")."""


class BadKey(InputError):
    """A refusal of one key, in a sentence that is complete without the key's name."""

    def __init__(self, path: KeyPath, text: str, other: KeyPath = ()) -> None:
        super().__init__(path, text, other)
        self.path = path
        self.text = text
        self.other = other  # a second key, whose name stands for `{other}` in the text

    def __str__(self) -> str:
        return self.worded(_name_in_file, "The key ")

    def worded(self, name_of: Callable[[KeyPath], str], article: str = "") -> str:
        """The message, with keys called as `name_of` calls them."""
        place = _place(self.path)
        message = self._sentence(article + name_of(self.path))
        if self.other:
            message = message.replace("{other}", self._other_name(name_of))
        return f"{place}: {message}" if place else message

    def _sentence(self, name: str) -> str:
        return self.text

    def _other_name(self, name_of: Callable[[KeyPath], str]) -> str:
        name = name_of(self.other)
        place = _place(self.other)
        if place == _place(self.path):
            return name
        return f"{name} of {place.lower()}" if place else f"the contest's own {name}"


class BadValue(BadKey):
    """A refusal whose text follows the key's name, as "must be a date." does."""

    def _sentence(self, name: str) -> str:
        return f"{name} {self.text}"


class DependsOnBadKey(Exception):
    """A value cannot be judged, because a key that gives it its meaning is wrong."""


class Mistakes:
    """Gathers the refusals of many keys, so that all are reported at once.

    It also knows which keys have no value to rely on. A rule asks `is_sound` of the keys that it compares,
    so that one mistake gives one error.
    """

    def __init__(self) -> None:
        self._refusals: list[BadKey] = []
        self._unread: list[KeyPath] = []

    @contextmanager
    def at(self, *path: str | Numbered) -> Iterator[None]:
        """A refusal ends the block, and is kept as one of this key, or of a key under it."""
        try:
            yield
        except DependsOnBadKey:
            self.distrust(*path)
        except InputError as error:
            for each in errors_in(error):
                self.add(_with_key(each, path))

    def add(self, refusal: BadKey) -> None:
        self._refusals.append(refusal)
        self.distrust(*refusal.path)

    def distrust(self, *path: str | Numbered) -> None:
        """Notes that a key has no value to rely on, through a mistake that is reported at another."""
        self._unread.append(path)

    def is_read(self, *path: str | Numbered) -> bool:
        """Whether a key has a value. If that is a table, keys in it may still be wrong."""
        return not any(path[: len(each)] == each for each in self._unread)

    def is_sound(self, *path: str | Numbered) -> bool:
        """Whether a key has a value, and so has every key under it."""
        return self.is_read(*path) and not any(each[: len(path)] == path for each in self._unread)

    def refuse(self) -> None:
        """Raises all that was gathered, if there is anything."""
        raise_all(self._refusals)


def _with_key(error: InputError, path: KeyPath) -> BadKey:
    if isinstance(error, BadKey):
        other = (*path, *error.other) if error.other else ()
        return type(error)((*path, *error.path), error.text, other)
    if isinstance(error, BadField):
        return BadKey((*path, error.field), str(error))
    if isinstance(error, Complaint):
        return BadValue(path, error.text)
    return BadValue(path, f"is not valid. {error}")


def _place(path: KeyPath) -> str:
    return ", ".join(step.title for step in path if isinstance(step, Numbered))


def _name_in_file(path: KeyPath) -> str:
    """The dotted name, from the last table of a list on, since `_place` names that."""
    names: list[str] = []
    for step in path:
        names = [*names, step] if isinstance(step, str) else []
    return repr(".".join(names)) if names else _name_in_file(path[:-1])
