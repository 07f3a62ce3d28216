"""A position some way into a game, as the referee asks about it and shows it."""

from collections.abc import Mapping
from random import Random
from typing import Any

from games.openspiel.parameters import SpielSettings
from games.openspiel.referee import referee
from games.referee import Call


class Example:
    """Plays at random up to a turn, or to the last turn of the first game. It is its own `Table`."""

    live = True
    watched = True
    opening = ""

    def __init__(self, settings: SpielSettings, seats: int, turns: int, seed: int = 1) -> None:
        self.settings = settings
        self.seats = seats
        self.seed = seed
        self.turn: dict[str, Any] = {}
        self.frame: Any = None  # the latest that the seat of `turn` was shown
        self._frames: dict[int, Any] = {}
        self._play(turns)

    def _play(self, turns: int) -> None:
        chance = Random(self.seed)
        playing = referee(self)
        answers: Any = None
        for _ in range(turns):
            try:
                asked = [ask.args[0] for ask in playing.send(answers) if isinstance(ask, Call)]
            except StopIteration:
                return
            if any(turn["game"] > 0 for turn in asked):
                return
            if asked:
                self.turn = asked[0]
                self.frame = self._frames.get(self.turn["seat"])
            answers = [chance.choice(turn["actions"]) for turn in asked]

    def show(self, frame: Any, views: Any = None) -> None:
        self._frames |= {seat: view for seat in range(self.seats) if (view := views(seat))}

    def tell(self, seat: int, text: bytes) -> None:
        """OpenSpiel's referee asks only by `Call`."""

    def params(self, seat: int) -> Mapping[str, str]:
        return {}

    def used_s(self, seat: int) -> float:
        return 0.0
