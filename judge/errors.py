"""What can go wrong: the errors that people are told of, and the problems that the health checks list."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias


class InputError(ValueError):
    """Something that a person typed or sent cannot be used. The text tells them why."""


class Complaint(InputError):
    """A refusal of a value, whose text follows a name, as "must be a date." does. A caller may rename it."""

    def __init__(self, text: str, name: str = "The value") -> None:
        super().__init__(text, name)
        self.text = text
        self.name = name

    def __str__(self) -> str:
        return f"{self.name} {self.text}"


class BadField(InputError):
    """A refusal of one field of a structure, such as one of a game's settings."""

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class SeveralErrors(InputError):
    """Refusals that are independent of each other. The text has a line for each."""

    def __init__(self, errors: Sequence[InputError]) -> None:
        super().__init__(errors)
        self.errors = list(errors)

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))


def raise_all(errors: Sequence[InputError]) -> None:
    """Raises the errors as one, if there are any."""
    if errors:
        raise SeveralErrors(errors) if len(errors) > 1 else errors[0]


def errors_in(error: InputError) -> list[InputError]:
    return error.errors if isinstance(error, SeveralErrors) else [error]


class NotAllowed(InputError):
    """A request that is well formed, but not allowed from this person, or not at this time."""


class TooMany(NotAllowed):
    """A limit was reached, which will lift with time."""


class StoreError(Exception):
    """Nothing could be stored, as when the disk is full. What was there before is unharmed."""


class RefereeFault(BaseException):
    """A referee that failed, or would never end. It is no `Exception`, which its own code might catch."""


ProblemKind: TypeAlias = Literal[
    "worker", "scheduler", "disk", "database", "redis", "contest", "clock", "mail", "proxy"
]


class Problem(NamedTuple):
    """Something that is wrong now. It is on the list of problems for exactly as long as that lasts."""

    kind: ProblemKind
    text: str  # what is wrong and the remedy. Anyone may read it, so it has no result, path or address
    detail: str = ""  # for the desk and the log alone
    is_fatal: bool = False  # nothing can be judged, or nothing stored
    slug: str = ""  # of the contest, if it concerns only one
