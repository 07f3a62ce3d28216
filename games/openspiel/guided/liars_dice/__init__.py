"""Liar's dice."""

from collections.abc import Mapping
from typing import Any, ClassVar

from games.openspiel.guide import CHANCE, Frame, Guide, NamedMove, State, Viewer
from games.referee import RuleOfThumb

_FACE_WORDS = ("one", "two", "three", "four", "five", "six")
_IN_A_ROW = 6  # the most dice, or bids, that the picture puts side by side


class LiarsDice(Guide):
    other_names = ("liars dice", "liar dice", "Perudo", "Dudo", "Bluff", "pirate's dice")
    games = 300
    frame_ms = 1100
    ranks_by_score = True
    house_bots = ("random", "honest", "expert")
    rule_of_thumb = RuleOfThumb(
        says="Bids what its own dice support, and otherwise calls Liar",
        worth="(1 - move.challenge) * (move.held - move.quantity + 0.5)",
    )
    fields: ClassVar = {
        "dice_each": "How many dice each player has",
        "sides": "How many faces a die has. The highest face is wild",
        "own_dice": "The faces of your dice, from low to high",
        "dice": "By seat, the faces of its dice, or `null` for your opponent's until the showdown",
        "bids": "All bids of this game, the first one first. Each has its `seat`, `quantity` and `face`",
        "last_bid": "The bid to beat, with its `seat`, `quantity` and `face`. At first it is `null`",
        "to_move": "The seat that is to move, or `null` when the game is over",
        "challenger": "The seat that has called Liar, or `null`",
    }
    move_fields: ClassVar = {
        "challenge": "1 for Liar, and 0 for a bid. For Liar, the fields below describe the challenged bid",
        "quantity": "How many dice the bid claims",
        "face": "The face of the bid",
        "held": "How many of your own dice count for the bid, with the wild ones",
    }
    example_turn = 2
    cover_parameters: ClassVar = {"numdice": 3}

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.dice_each: int = parameters["numdice"]
        self.sides: int = parameters["dice_sides"]
        self.all_dice = self.seats * self.dice_each
        self.liar = self.all_dice * self.sides  # the action after the highest bid
        self.dice: list[list[int]] = [[] for _ in range(self.seats)]
        self.bids: list[dict[str, int]] = []
        self.challenger: int | None = None

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        if seat == CHANCE:
            dice = next(dice for dice in self.dice if len(dice) < self.dice_each)
            dice.append(action + 1)
            dice.sort()
        elif action == self.liar:
            self.challenger = seat
        else:
            quantity, face = self._bid_of(action)
            self.bids.append({"seat": seat, "quantity": quantity, "face": face})

    def _bid_of(self, action: int) -> tuple[int, int]:
        """The quantity and the face that an action bids, or challenges."""
        if action == self.liar:
            return self.bids[-1]["quantity"], self.bids[-1]["face"]
        if self.parameters["bidding_rule"] == "reset-face":
            return action // self.sides + 1, action % self.sides + 1
        return action % self.all_dice + 1, action // self.all_dice + 1

    def _held(self, seat: int, face: int) -> int:
        return sum(die in (face, self.sides) for die in self.dice[seat])

    def _in_words(self, quantity: int, face: int) -> str:
        if self.sides > len(_FACE_WORDS):
            return f"{quantity} × face {face}"
        word = _FACE_WORDS[face - 1]
        plural = "sixes" if word == "six" else f"{word}s"
        return f"{quantity} {word if quantity == 1 else plural}"

    def known_to(self, viewer: Viewer) -> State:
        is_open = viewer == "all" or self.challenger is not None
        mover = self.engine.current_player()
        return {
            "dice_each": self.dice_each,
            "sides": self.sides,
            "own_dice": list(self.dice[viewer]) if isinstance(viewer, int) else None,
            "dice": [
                list(dice) if is_open or seat == viewer else None for seat, dice in enumerate(self.dice)
            ],
            "bids": [dict(bid) for bid in self.bids],
            "last_bid": dict(self.bids[-1]) if self.bids else None,
            "to_move": mover if mover >= 0 else None,
            "challenger": self.challenger,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        quantity, face = self._bid_of(action)
        is_liar = action == self.liar
        facts = {
            "challenge": int(is_liar),
            "quantity": quantity,
            "face": face,
            "held": self._held(seat, face),
        }
        if is_liar:
            return NamedMove("Liar", facts, ("liar",))
        return NamedMove(self._in_words(quantity, face), facts, (f"quantity-{quantity}", f"face-{face}"))

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        ((seat, action),) = moves.items()
        if seat == CHANCE:
            return ""
        if action == self.liar:
            return f"{{{seat}}} calls Liar!"
        return f"{{{seat}}} bids {self._in_words(*self._bid_of(action))}."

    def picture(self, state: State) -> Frame:
        bid, mover = state["last_bid"], state["to_move"]
        counted = (bid["face"], self.sides) if state["challenger"] is not None else ()
        cups = []
        for seat, dice in enumerate(state["dice"]):
            faces = dice or [None] * self.dice_each
            cards = [{"face": face, "shape": "die", "last": face in counted} for face in faces]
            cups.append({"seat": seat, "cards": cards, "active": seat == mover})
        table = [cups] if self.all_dice <= _IN_A_ROW else [[cup] for cup in cups]
        latest = [
            {"face": each["face"], "shape": "die", "note": f"{each['quantity']} ×", "last": each == bid}
            for each in state["bids"][-_IN_A_ROW:]
        ]
        label = f"Bid: {self._in_words(bid['quantity'], bid['face'])}" if bid else "No bid yet"
        table.append([{"label": label, "note": f"{self.sides} is wild", "cards": latest}])
        if state["own_dice"] and mover is not None and state["dice"][mover]:
            table += self._bidding_rows(can_challenge=bid is not None)
        return {"table": table}

    def _bidding_rows(self, can_challenge: bool) -> list[list[Frame]]:
        quantities = [{"face": n, "cell": f"quantity-{n}"} for n in range(1, self.all_dice + 1)]
        faces = [{"face": n, "shape": "die", "cell": f"face-{n}"} for n in range(1, self.sides + 1)]
        liar = [{"face": "Liar!", "shape": "tile", "cell": "liar"}] if can_challenge else []
        return [
            [{"label": "Choose how many", "cards": quantities + liar, "controls": True}],
            [{"label": "Then the face", "cards": faces, "controls": True}],
        ]

    def ending(self) -> str:
        quantity, face = self._bid_of(self.liar)
        found = sum(self._held(seat, face) for seat in range(self.seats))
        winner = self.engine.returns().index(1)
        dice = {0: "no die counts", 1: "1 die counts"}.get(found, f"{found} dice count")
        return f"The bid was {self._in_words(quantity, face)}, and {dice}. {{{winner}}} wins."


GUIDE = LiarsDice
