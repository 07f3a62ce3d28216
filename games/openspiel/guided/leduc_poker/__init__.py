"""Leduc poker."""

from collections.abc import Mapping
from typing import Any, ClassVar

from games.openspiel.guide import CHANCE, Frame, NamedMove, State, Viewer
from games.openspiel.guided.poker import Poker
from games.referee import RuleOfThumb

_FOLD, _CALL, _RAISE = range(3)
_BET_SIZES = {1: 2, 2: 4}  # by round
_BETS_IN_A_ROUND = 2


class LeducPoker(Poker):
    other_names = ("poker", "Leduc hold'em", "Leduc holdem", "limit poker", "card game", "cards")
    ranks_by_score = True
    house_bots = ("random", "honest", "expert")
    rule_of_thumb = RuleOfThumb(
        says="Pays as much as it can with a pair or a card that is not low, and otherwise as little",
        worth="move.cost * (state.rank + state.pair * state.top_rank - state.top_rank / 2 + 0.25)",
    )
    fields: ClassVar = {
        **Poker.fields,
        "history": "All moves of this game, the first one first. Each has its `seat`, `kind` and `round`",
        "last_move": "The latest item of `history`, with its `seat`, `kind` and `round`, or `null`",
        "round": "The betting round: 1 or 2",
        "bet_size": "The chips that a bet or a raise adds in this round, beyond `to_call`",
        "bets_left": "How many more bets or raises this round allows: 2, 1 or 0",
        "public_rank": "The rank of the public card, or `null` in round 1",
        "pair": "1 if your card has the same rank as the public card, and otherwise 0",
    }
    move_fields: ClassVar = {
        **Poker.move_fields,
        "kind": '`"check"`, `"bet"`, `"fold"`, `"call"` or `"raise"`',
    }
    example_turn = 5

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.round = 1
        self.bets_left = _BETS_IN_A_ROUND

    def rank_of(self, card: int) -> int:
        return card if self.parameters["suit_isomorphism"] else card // 2

    def betting(self) -> State:
        return super().betting() | {
            "round": self.round,
            "bet_size": _BET_SIZES[self.round],
            "bets_left": self.bets_left,
        }

    def costs(self, state: State) -> dict[str, int]:
        to_call = state["to_call"]
        costs = {"fold": 0, "call": to_call} if to_call else {"check": 0}
        if state["bets_left"]:
            costs["raise" if to_call else "bet"] = to_call + state["bet_size"]
        return costs

    def kind_of(self, seat: int, action: int) -> str:
        """With `action_mapping`, the engine takes a fold or a raise that is not allowed as a call."""
        if not self.to_call(seat):
            return "bet" if action == _RAISE else "check"
        if action == _FOLD:
            return "fold"
        return "raise" if action == _RAISE and self.bets_left else "call"

    def follow(self, moves: Mapping[int, int]) -> None:
        super().follow(moves)
        if CHANCE not in moves:
            self.history[-1]["round"] = self.round
            if self.history[-1]["kind"] in ("bet", "raise"):
                self.bets_left -= 1
        elif len(self.dealt) > self.seats:
            self.round = 2
            self.bets_left = _BETS_IN_A_ROUND

    def known_to(self, viewer: Viewer) -> State:
        state = super().known_to(viewer)
        public_rank = self.dealt[-1] if self.round == 2 else None
        has_pair = public_rank is not None and public_rank == state["rank"]
        return state | {"public_rank": public_rank, "pair": int(has_pair)}

    def move(self, seat: int, action: int) -> NamedMove:
        move = super().move(seat, action)
        if action != _CALL and move.facts["kind"] in ("check", "call"):
            tried = "Fold" if action == _FOLD else "Raise"
            return NamedMove(f"{tried} (counts as a {move.facts['kind']})", move.facts)
        return move

    def middle(self, state: State) -> list[Frame]:
        rank = state["public_rank"]
        card = None if rank is None else self.faces[rank]
        return [{"label": "Public card", "cards": [card]}, *super().middle(state)]

    def hand_in_words(self, seat: int) -> str:
        if self.dealt[seat] == self.dealt[self.seats]:
            return f"a pair of {self.words[self.dealt[seat]]}s"
        return super().hand_in_words(seat)


GUIDE = LeducPoker
