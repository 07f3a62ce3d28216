"""Kuhn poker."""

from typing import ClassVar

from games.openspiel.guide import State
from games.openspiel.guided.poker import Poker
from games.referee import RuleOfThumb

_PAY = 1  # the action that bets or calls. The other checks or folds


class KuhnPoker(Poker):
    other_names = ("poker", "one-card poker", "three-card poker", "AKQ game", "card game", "cards")
    ranks_by_score = True
    house_bots = ("random", "honest", "expert")
    rule_of_thumb = RuleOfThumb(
        says="Bets and calls unless its card is low",
        worth="move.cost * (state.rank - state.top_rank / 2 + 0.25)",
    )
    move_fields: ClassVar = {**Poker.move_fields, "kind": '`"check"`, `"bet"`, `"fold"` or `"call"`'}
    example_turn = 3

    def costs(self, state: State) -> dict[str, int]:
        return {"fold": 0, "call": 1} if state["to_call"] else {"check": 0, "bet": 1}

    def kind_of(self, seat: int, action: int) -> str:
        if self.to_call(seat):
            return "call" if action == _PAY else "fold"
        return "bet" if action == _PAY else "check"


GUIDE = KuhnPoker
