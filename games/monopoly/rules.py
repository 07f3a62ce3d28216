"""One game, in which the players decide. It yields each `Decision` and is sent the answer."""

from collections.abc import Callable, Generator
from typing import Any, Literal, NamedTuple, TypeAlias

from games.monopoly import dice
from games.monopoly.board import CENTS, LANDS, SEATS, Scenario, cents


class Decision(NamedTuple):
    seat: int
    question: Literal["buy", "upgrade", "sell"]
    land: int  # for a sale, the cheapest that they own
    amount: int  # the cost, or the debt


Steps: TypeAlias = Generator[Decision, Any, None]


class GameState:
    """The state of a game. Lands count from 0, so a player on square 1 stands on land 0."""

    def __init__(self, board: Scenario, key: int, on_turn: Callable[[int, str], None] | None = None) -> None:
        self.board = board
        self.round = 0
        self.cash = [player.money * CENTS for player in board.players]
        self.at = [(player.location - 1) % LANDS for player in board.players]
        self.playing = [not player.status for player in board.players]
        self.owner = [land.owner for land in board.lands]
        self.level = [land.level for land in board.lands]
        self.worth = [land.price * CENTS + cents(land.upgradespent) for land in board.lands]
        self._key = key
        self._on_turn = on_turn

    def lands_of(self, seat: int) -> list[int]:
        return [land for land, owner in enumerate(self.owner) if owner == seat]

    def wealth_of(self, seat: int) -> int:
        return self.cash[seat] + sum(self.worth[land] for land in self.lands_of(seat))

    def play(self) -> Steps:
        rules = self.board.rules
        faces = rules.max_step - rules.min_step + 1
        while sum(self.playing) > 1 and self.round < rules.max_rounds:
            self.round += 1
            for seat in range(SEATS):
                if self.playing[seat]:
                    step = rules.min_step + dice.roll(self._key, self.round, seat, faces)
                    self.at[seat] = (self.at[seat] + step) % LANDS
                    event = yield from self._land_on(seat, self.at[seat])
                    if self._on_turn:
                        self._on_turn(seat, event)

    def _land_on(self, seat: int, land: int) -> Generator[Decision, Any, str]:
        owner = self.owner[land]
        rates = self.board.rates
        price = self.board.lands[land].price
        if owner is not None and owner != seat:
            return (yield from self._pay(seat, owner, cents(rates.toll * price) * self.level[land]))
        cost = self.worth[land] if owner is None else cents(rates.upgrade * price) * self.level[land]
        if cost > self.cash[seat]:
            return "passes"
        is_wanted = yield Decision(seat, "buy" if owner is None else "upgrade", land, cost)
        if not is_wanted:
            return "passes"
        self.cash[seat] -= cost
        if owner is None:
            self.owner[land] = seat
            return "buys"
        self.level[land] += 1
        self.worth[land] += cost
        return "upgrades"

    def _pay(self, seat: int, owner: int, toll: int) -> Generator[Decision, Any, str]:
        if toll > self.cash[seat] and toll > self.wealth_of(seat):
            self.cash[owner] += self.cash[seat]
            self.cash[seat] = 0
            self.playing[seat] = False
            self.owner = [owner if each == seat else each for each in self.owner]
            return "bankrupt"
        event = "pays" if toll <= self.cash[seat] else "sells"
        while toll > self.cash[seat]:
            cheapest = min(self.lands_of(seat), key=self.worth.__getitem__)
            sold = yield Decision(seat, "sell", cheapest, toll - self.cash[seat])
            self.owner[sold] = None
            self.cash[seat] += self.worth[sold]
        self.cash[seat] -= toll
        self.cash[owner] += toll
        return event
