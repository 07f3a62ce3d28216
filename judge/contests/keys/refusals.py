"""Errors that carry their contest key, so that a file can give its name, and a form its label and field."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from judge.errors import BadField, Complaint, InputError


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


@contextmanager
def concerning(*path: str | Numbered) -> Iterator[None]:
    """Makes every refusal inside it one of this key, or of a key under it."""
    try:
        yield
    except BadKey as error:
        other = (*path, *error.other) if error.other else ()
        raise type(error)((*path, *error.path), error.text, other) from error
    except BadField as error:
        raise BadKey((*path, error.field), str(error)) from error
    except Complaint as error:
        raise BadValue(path, error.text) from error
    except InputError as error:
        raise BadValue(path, f"is not valid. {error}") from error


def _place(path: KeyPath) -> str:
    return ", ".join(step.title for step in path if isinstance(step, Numbered))


def _name_in_file(path: KeyPath) -> str:
    """The dotted name, from the last table of a list on, since `_place` names that."""
    names: list[str] = []
    for step in path:
        names = [*names, step] if isinstance(step, str) else []
    return repr(".".join(names)) if names else _name_in_file(path[:-1])
