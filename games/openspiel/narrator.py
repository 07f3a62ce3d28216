"""What the referee needs in order to tell seats and spectators of one game."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from games.referee import Choice


class Narrator(Protocol):
    """In a caption, {0} stands for the first seat's name."""

    def fields(self, seat: int, actions: Sequence[int]) -> dict[str, Any]:
        """Further keys of a seat's `turn`. At a game's end there are no actions."""

    def choices(self, seat: int, actions: Sequence[int]) -> list[Choice]: ...

    def begin_turn(self, seats: Sequence[int]) -> None:
        """These seats are about to be asked."""

    def before(self, moves: Mapping[int, int]) -> None:
        """The engine is about to make these moves. They are by seat, and chance's is under -1."""

    def after(self) -> None:
        """The engine has made them."""

    def fault(self, seat: int, verdict: str) -> None: ...

    def end(self, returns: Sequence[float], scores: Sequence[float]) -> None:
        """`scores` are the match's so far, with these returns."""
