"""How a referee talks to bots without doing any I/O.

A referee is a generator. It yields the questions of one turn, at most one per seat, and is sent the
answers in the same order: each a move that passed the question's `check`, or a `Fault`. It returns the
`Outcome`. Given the same table and the same answers it must do the same, since that is how a replay is
watched and verified.
"""

import math
import re
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Protocol, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import force_setattr

Move: TypeAlias = Any
"""A JSON value. Replays hold every move and may be public, so keep it small and free of private text."""

FORMULA_FIELD = re.compile(r"\b(state|move)\.([a-z][a-z0-9_]*)")  # in a `RuleOfThumb`

SettingsT_co = TypeVar("SettingsT_co", covariant=True)


class InvalidMove(Exception):
    """Raised by `check` or `parse`. Its text tells the bot's owner what was wrong."""


class Fault(Struct, frozen=True):
    """Stands in for a move that a bot failed to make. The rules decide what it costs.

    A `think` bot can be asked again after any fault. A program is gone after any but `invalid_move`.
    """

    verdict: str


class Choice(Struct, frozen=True):
    """A legal answer, as it is offered to a person who takes a seat."""

    move: Move
    label: str = ""  # for its button. Left out, the move itself
    cells: tuple[str, ...] = ()  # to click in turn instead, by their `data-cell` in the viewer
    is_automatic: bool = False  # an acknowledgement, which is given without asking


class Call(Struct):
    """Asks a function-style bot for `think(*args, *histories)`, within `limit_s` of CPU time.

    Everything is JSON. Each of `histories` is a list that is only ever appended to, or else replaced by
    another list; that lets the judge send just what is new.
    """

    seat: int
    limit_s: float
    check: Callable[[Move], None]
    args: tuple[Any, ...]
    histories: tuple[list[Any], ...] = ()
    choices: Callable[[], Sequence[Choice]] | None = None  # left out, those of the game's `question`
    bank_s: float = 0.0  # the part of `limit_s` that is extra time, from a bank for the whole match
    # Whether the arguments are new, plain JSON values that the referee never uses again. Then `botjudge.env`
    # need not copy them.
    is_fresh: bool = False


@dataclass(frozen=True, kw_only=True)
class RuleOfThumb:
    """What a starter plays by, in every language: the move that is worth the most by a formula.

    A question's `state` is an object whose `moves` are objects, each with the `action` that answers it.
    """

    says: str  # the rule in words, such as "Plays as near the middle as it can"
    worth: str  # of numbers, `state.KEY`, `move.KEY`, + - * / and abs(): "-abs(move.column - state.middle)"
    state: str = "turn.state"  # where the arguments have it

    def __post_init__(self) -> None:
        if not re.fullmatch(r"(?:abs\(|[\d .+\-*/()])+", FORMULA_FIELD.sub("0", self.worth)):
            raise ValueError(
                f"A rule of thumb may use numbers, state.KEY, move.KEY, + - * / and abs()."
                f" This one is {self.worth!r}."
            )


@dataclass(frozen=True, kw_only=True)
class Question:
    """A game's description of what it asks by `Call`, from which judge writes starters in every language."""

    arguments: Mapping[str, str]  # the name and meaning of each of `think`'s, histories included
    answer: str  # what to return, in words
    # What a starter picks from at random. Either answers that are always legal, or else where the
    # arguments list the legal ones: "moves" for an argument, or "turn.moves" for a key of one.
    # Left out, a starter answers null, for its owner to change.
    choices: Sequence[Move] | str = ()
    example: Sequence[Any] = ()  # typical arguments, on which a program may warm up when it is built
    rule_of_thumb: RuleOfThumb | None = None  # with one, a starter does better than chance

    def __post_init__(self) -> None:
        if not all(name.isascii() and name.isidentifier() for name in self.arguments):
            raise ValueError(f"A question's arguments need plain names, not {', '.join(self.arguments)}.")
        if isinstance(self.choices, str) and self.choices.partition(".")[0] not in self.arguments:
            raise ValueError(f"A question's choices are in {self.choices!r}, which is none of its arguments.")


class Reply(Struct):
    """What a program's raw answer amounts to."""

    move: Move
    note: str = ""  # for the owner's eyes only
    is_move: bool = True  # false for an acknowledgement, or for junk that the rules let pass
    complaint: str = ""  # about such junk; the owner sees it as a fault, and the game goes on


def one_line(output: bytes, ended: bool) -> int | None:
    """The usual framing: an answer is a line. The last one needs no line ending."""
    if (line_end := output.find(b"\n")) >= 0:
        return line_end + 1
    return len(output) if ended and output else None


class Prompt(Struct, kw_only=True):
    """Writes `text` to a program-style bot and reads its answer.

    `frame(output, ended)` gives the length of the first whole answer in the unread output, or None while
    there is none. `parse` turns those bytes into a move; `check` says whether the rules allow that move.
    """

    seat: int
    text: bytes
    parse: Callable[[bytes], Reply]
    check: Callable[[Move], None]
    limit_s: float  # CPU time for this answer
    bank_s: float = 0.0  # the part of `limit_s` that is extra time, from a bank for the whole match
    continues: bool = False  # this reads more of the seat's last answer, and `limit_s` is for all of it
    budget_s: float | None = None  # CPU time for all of this seat's answers in the match
    frame: Callable[[bytes, bool], int | None] = one_line
    max_bytes: int = 65_536
    whole_run: bool = False  # the only prompt: stdin is closed after it, and start-up counts against it
    choices: Callable[[], Sequence[Choice]] | None = None
    # Against a person, a program is started anew for each of its turns. Given its answer to this prompt, this
    # is what brings it up to date, or None if it needs nothing. Left out, it is asked the same again.
    recall: "Callable[[Move], Prompt | None] | None" = None


Ask: TypeAlias = Call | Prompt


class Outcome(Struct, frozen=True):
    """Scores by seat. Without `ranks` (from 1, equal for a tie), a higher score ranks first."""

    scores: Sequence[float]
    ranks: Sequence[int] | None = None

    def __post_init__(self) -> None:
        """Any kind of number will do, such as numpy's or a bool."""
        if not all(map(math.isfinite, self.scores)):
            raise ValueError(f"Scores must be finite, and these are {self.scores}.")
        plain = [int(each) if isinstance(each, Integral) else float(each) for each in self.scores]
        force_setattr(self, "scores", plain)
        force_setattr(self, "ranks", None if self.ranks is None else list(map(int, self.ranks)))


Referee: TypeAlias = Generator[Sequence[Ask], Sequence[Move | Fault], Outcome]


class Table(Protocol[SettingsT_co]):
    """All that a referee knows of the world. Seats count from 0."""

    @property
    def settings(self) -> SettingsT_co: ...

    @property
    def seats(self) -> int: ...

    @property
    def seed(self) -> int:
        """The only source of chance. Bots are given other seeds."""

    @property
    def opening(self) -> str:
        """What the match was dealt from the opening book, as the game's `book_reader` gave it. Else empty."""

    @property
    def live(self) -> bool:
        """False when recorded moves are replayed: no text reaches a bot, so none need be composed."""

    @property
    def watched(self) -> bool:
        """Whether frames are wanted. Leagues are played unwatched, so skip making them then."""

    def show(self, frame: Any, views: Callable[[int | None], Any] | None = None) -> None:
        """Adds a frame, any JSON value, for the game's viewer.

        In a game with hidden information, `views(seat)` is the frame as that seat may see it, and
        `views(None)` as anyone may. Whoever gets None, or has no view, is shown nothing.
        """

    def tell(self, seat: int, text: bytes) -> None:
        """Sends a program text that needs no answer. It is delivered with the seat's next prompt."""

    def params(self, seat: int) -> Mapping[str, str]:
        """A seat's parameters, from `BOT@KEY=VALUE`. A contest gives none."""

    def used_s(self, seat: int) -> float:
        """The CPU time charged to a seat so far, to the millisecond. Replays record each reading."""
