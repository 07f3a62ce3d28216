"""A match's frames: as someone sees them, and as a replay keeps them if its referee is a program."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import Struct

from games import Outcome

MAX_KEPT_MB = 16

Viewpoint: TypeAlias = int | Literal["public", "all"]
"""Whose view of a game with hidden information is wanted: a seat's, anyone's, or the referee's."""

Views: TypeAlias = Callable[[int | None], Any] | None


def hides_something(whole: Any, views: Views, seats: int) -> bool:
    """Whether a seat, or the public, is shown something other than the whole frame."""
    return views is not None and any(views(viewer) != whole for viewer in [None, *range(seats)])


class KeptFrame(Struct, frozen=True, array_like=True):
    whole: Any
    answered: list[int]  # how many answers each seat had given
    views: list[Any] = []  # by seat, and then the public's

    def view_of(self, seat: int | None) -> Any:
        if len(self.views) <= (seat or 0):
            return None
        return self.views[-1] if seat is None else self.views[seat]


class KeptFrames(Struct, frozen=True):
    has_hidden_information: bool
    frames: list[KeptFrame]


class FrameRecorder:
    def __init__(self, has_hidden_information: bool) -> None:
        self.shown = KeptFrames(has_hidden_information, [])
        self._room = MAX_KEPT_MB << 20

    def add(self, whole: Any, views: Views, answered: list[int]) -> None:
        if self._room < 0:
            return
        seats = [*range(len(answered)), None]
        frame = KeptFrame(whole, answered, list(map(views, seats)) if views else [])
        self._room -= len(msgspec.json.encode(frame))
        if self._room < 0:
            note = {"caption": f"The rest is not shown, since a replay keeps {MAX_KEPT_MB} MB of frames."}
            frame = KeptFrame(note, answered, [note] * len(seats))
        self.shown.frames.append(frame)


class Viewing:
    """What is seen from one viewpoint."""

    def __init__(self, viewpoint: Viewpoint) -> None:
        self.viewpoint = viewpoint
        self.frames: list[Any] = []
        self.answered: list[list[int]] = []  # for each frame, how many answers each seat had given
        self.pauses: list[int] = []  # the numbers of frames after which a show pauses
        self.outcome = Outcome(())

    def sees(self, seat: int) -> bool:
        return self.viewpoint in ("all", seat)

    def visible(self, whole: Any, views: Views) -> list[Any]:
        """The frame for this viewpoint, or none."""
        if self.viewpoint == "all":
            return [] if views and whole is None else [whole]
        if not views:
            return []
        frame = views(None if self.viewpoint == "public" else self.viewpoint)
        return [] if frame is None else [frame]

    def add_frame(self, frame: Any, answered: Sequence[int]) -> None:
        self.frames.append(msgspec.to_builtins(frame))  # a copy, since the referee may change its board
        self.answered.append(
            list(answered)
            if self.viewpoint == "all"
            else [count * self.sees(seat) for seat, count in enumerate(answered)]
        )
