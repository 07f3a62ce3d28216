"""Frames for the viewer. Land and bonuses are in a frame only when they have changed."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Figure(NamedTuple):
    x: int
    y: int
    score: int
    trail_length: int  # when it grows, the viewer adds the cell that the player is on
    effects: Sequence[tuple[str, int]]
    land: int


class Camera:
    def __init__(self) -> None:
        self._lands: dict[int, int] = {}
        self._bonuses: Sequence[Any] = []

    def frame(
        self, figures: Sequence[Figure | None], bonuses: Sequence[Any], **events: Sequence[Any]
    ) -> dict[str, Any]:
        """The next frame. A seat's figure is None once it is dead."""
        frame: dict[str, Any] = {"players": [each and each[:-1] for each in figures]}
        changed = {
            seat: each.land
            for seat, each in enumerate(figures)
            if each and each.land != self._lands.get(seat)
        }
        if changed:
            self._lands |= changed
            frame["lands"] = [(seat, f"{land:x}") for seat, land in changed.items()]
        if bonuses != self._bonuses:
            frame["bonuses"] = self._bonuses = bonuses
        return frame | {name: happened for name, happened in events.items() if happened}
