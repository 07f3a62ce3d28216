"""What Kuhn and Leduc poker share: a card for each seat, the chips, the showdown and the table."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from games.openspiel.guide import CHANCE, Frame, Guide, NamedMove, State, Viewer, seat_list

# A deck has one rank more than there are seats, and ends with the king.
_FACES = ("9", "10", "J", "Q", "K")
_WORDS = ("nine", "ten", "jack", "queen", "king")


class Poker(Guide):
    games = 500
    frame_ms = 900
    fields: ClassVar[Mapping[str, str]] = {
        "rank": "The rank of your card. The lowest is 0",
        "top_rank": "The highest rank in the deck, which is the king's",
        "ranks": "By seat, the rank of its card, or `null` while you cannot see it. A showdown fills this in",
        "paid": "By seat, the chips that it has put into the pot, with the ante",
        "pot": "All the chips in the pot",
        "folded": "By seat, whether it has folded",
        "to_move": "The seat that is to move, or `null` when the game is over",
        "to_call": "The chips that this seat must add to stay in the game",
        "history": "All moves of this game, the first one first. Each has its `seat` and its `kind`",
        "last_move": "The latest item of `history`, with its `seat` and `kind`. At first it is `null`",
    }
    move_fields: ClassVar[Mapping[str, str]] = {"cost": "The chips that the move adds to the pot"}

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.faces = _FACES[-self.seats - 1 :]
        self.words = _WORDS[-self.seats - 1 :]
        self.dealt: list[int] = []  # a rank for each seat, and then that of a public card
        self.paid = [1] * self.seats
        self.folded = [False] * self.seats
        self.history: list[dict[str, Any]] = []

    @abstractmethod
    def costs(self, state: State) -> dict[str, int]:
        """The kinds of move that the seat to move has, each with the chips that it costs."""

    @abstractmethod
    def kind_of(self, seat: int, action: int) -> str:
        """Says whether an action is a fold, a check, a call, a bet or a raise."""

    def rank_of(self, card: int) -> int:
        return card

    def hand_in_words(self, seat: int) -> str:
        return f"a {self.words[self.dealt[seat]]}"

    def facts(self) -> dict[str, Any]:
        return {
            **self.parameters,
            "seats": self.seats,
            "cards": list(zip(self.words, self.faces, strict=True)),
        }

    def to_call(self, seat: int) -> int:
        return max(self.paid) - self.paid[seat]

    def betting(self) -> State:
        """The part of the state that `costs` reads."""
        seat = self.engine.current_player()
        return (
            {"to_move": seat, "to_call": self.to_call(seat)} if seat >= 0 else {"to_move": None, "to_call": 0}
        )

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        if seat == CHANCE:
            self.dealt.append(self.rank_of(action))
            return
        kind = self.kind_of(seat, action)
        self.paid[seat] += self.costs(self.betting())[kind]
        self.folded[seat] = kind == "fold"
        self.history.append({"seat": seat, "kind": kind})

    def known_to(self, viewer: Viewer) -> State:
        is_showdown = self.engine.is_terminal() and self.folded.count(False) > 1
        ranks: list[int | None] = [None] * self.seats
        for seat, rank in enumerate(self.dealt[: self.seats]):
            if viewer in (seat, "all") or (is_showdown and not self.folded[seat]):
                ranks[seat] = rank
        return {
            "rank": ranks[viewer] if isinstance(viewer, int) else None,
            "top_rank": self.seats,
            "ranks": ranks,
            "paid": list(self.paid),
            "pot": sum(self.paid),
            "folded": list(self.folded),
            "to_move": None,
            "to_call": 0,
            "history": [dict(move) for move in self.history],
            "last_move": dict(self.history[-1]) if self.history else None,
        } | self.betting()

    def move(self, seat: int, action: int) -> NamedMove:
        kind = self.kind_of(seat, action)
        cost = self.costs(self.betting())[kind]
        return NamedMove(self._name(kind, cost, self.paid[seat]), {"cost": cost, "kind": kind}, (kind,))

    def _name(self, kind: str, cost: int, paid: int) -> str:
        if kind == "raise":
            return f"Raise to {paid + cost}"
        return f"{kind.title()} {cost}" if cost else kind.title()

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        ((seat, action),) = moves.items()
        if seat == CHANCE:
            is_public = len(self.dealt) == self.seats
            return f"The public card is a {self.words[self.rank_of(action)]}." if is_public else ""
        kind = self.kind_of(seat, action)
        cost = self.costs(self.betting())[kind]
        return {
            "fold": f"{{{seat}}} folds.",
            "check": f"{{{seat}}} checks.",
            "call": f"{{{seat}}} calls.",
            "bet": f"{{{seat}}} bets {cost}.",
            "raise": f"{{{seat}}} raises to {self.paid[seat] + cost}.",
        }[kind]

    def middle(self, state: State) -> list[Frame]:
        """The groups of cards that belong to no seat."""
        return [{"label": "Pot", "cards": [{"face": state["pot"], "shape": "tile"}]}]

    def picture(self, state: State) -> Frame:
        hands = [
            {
                "seat": seat,
                "cards": [None if rank is None else self.faces[rank]],
                "note": "Folded" if state["folded"][seat] else f"Paid {state['paid'][seat]}",
                "active": seat == state["to_move"],
            }
            for seat, rank in enumerate(state["ranks"])
        ]
        table = [hands, self.middle(state)]
        mover = state["to_move"]
        is_own_turn = state["rank"] is not None and mover is not None and state["ranks"][mover] is not None
        if is_own_turn:
            tiles = [{"face": kind.title(), "shape": "tile", "cell": kind} for kind in self.costs(state)]
            table.append([{"label": "Your move", "cards": tiles, "controls": True}])
        return {"table": table}

    def ending(self) -> str:
        staying = [seat for seat in range(self.seats) if not self.folded[seat]]
        returns = self.engine.returns()
        winners = [seat for seat in staying if returns[seat] == max(returns)]
        if len(winners) > 1:
            return f"{seat_list(winners)} share the pot, each with {self.hand_in_words(winners[0])}."
        winner = winners[0]
        chips = "1 chip" if returns[winner] == 1 else f"{returns[winner]:g} chips"
        if len(staying) == 1:
            return f"{{{winner}}} wins {chips} without a showdown."
        return f"{{{winner}}} wins {chips} with {self.hand_in_words(winner)}."
