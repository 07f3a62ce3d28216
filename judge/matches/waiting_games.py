"""People's games that a worker keeps, with their bots stopped, while the people think.

Keeping a game only saves time. One that was let go, or that is on another worker, is played again from its
record.
"""

from collections import OrderedDict
from time import monotonic
from typing import Any

from judge.matches.person import GameSoFar, PersonMatch, PersonView
from judge.matches.values import Audience, Match
from submissions import Workshop

KEPT_S = 600.0
_MOST_GAMES = 8


class WaitingGames:
    def __init__(self, workshop: Workshop) -> None:
        self._workshop = workshop
        self._games: OrderedDict[Audience, PersonMatch] = OrderedDict()  # the latest to move comes last

    def __contains__(self, audience: Audience) -> bool:
        return audience in self._games

    @property
    def held_mb(self) -> float:
        return sum(game.held_mb for game in self._games.values())

    def step(
        self, audience: Audience, match: Match, seat: int, so_far: GameSoFar, given: list[Any]
    ) -> tuple[GameSoFar, PersonView]:
        game = self._games.pop(audience, None)
        if game and not game.can_reach(so_far):  # the game's last step was lost, and is being played again
            game.close()
            game = None
        game = game or PersonMatch(match, seat, self._workshop)
        try:
            record, view = game.play(so_far, list(given))
        except BaseException:
            game.close()
            raise
        if game.is_worth_keeping:
            self._games[audience] = game
        else:
            game.close()
        return record, view

    def trim(self, room_mb: float) -> None:
        """Lets go of the games that seem abandoned, and then of the oldest until the rest fit."""
        while self._games:
            oldest = next(iter(self._games.values()))
            is_abandoned = monotonic() > oldest.moved_at + KEPT_S
            if not is_abandoned and len(self._games) <= _MOST_GAMES and self.held_mb <= room_mb:
                return
            self._games.popitem(last=False)[1].close()

    def drop_erased(self) -> None:
        for audience, game in list(self._games.items()):
            if not all(map(self._workshop.has, game.match.programs)):
                self._games.pop(audience).close()

    def close(self) -> None:
        while self._games:
            self._games.popitem()[1].close()
