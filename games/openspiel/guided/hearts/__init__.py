"""Hearts. An action is a card: four times its place among the ranks, plus its place among the suits."""

from collections.abc import Mapping
from typing import Any, ClassVar

from games.openspiel.guide import CHANCE, Frame, Guide, NamedMove, State, Viewer, seat_list
from games.openspiel.guided.hearts.drawing import SIGNS, draw, name_of, points_in_words
from games.referee import RuleOfThumb

_CARDS = [{"rank": rank, "suit": suit} for rank in range(2, 15) for suit in SIGNS]
_JACK_OF_DIAMONDS = _CARDS.index({"rank": 11, "suit": "diamonds"})
_QUEEN_OF_SPADES = _CARDS.index({"rank": 12, "suit": "spades"})
_SEATS = 4
_PASSED = 3  # cards from each seat
_ALL_POINTS = 26


def _by_suit(cards: list[int]) -> list[dict[str, Any]]:
    return [dict(_CARDS[card]) for card in sorted(cards, key=lambda card: (card % 4, card))]


class Hearts(Guide):
    other_names = ("Black Lady", "Black Maria", "queen of spades", "trick-taking", "card game", "cards")
    games = 100
    frame_ms = 800
    house_bots = ("random", "careful", "expert")
    rule_of_thumb = RuleOfThumb(
        says="Passes its highest cards, and then always plays its lowest",
        worth="move.rank * (state.to_pass - 0.5)",
    )
    fields: ClassVar = {
        "hands": "By seat, its cards, or `null` if you cannot see them. A card has a `rank` and a `suit`",
        "hand_sizes": "By seat, how many cards it holds",
        "pass_offset": "Seat `s` passes to seat `(s + pass_offset) % 4`. With 0, nobody passes in this game",
        "to_pass": "How many cards the seat to move must still pass. It is 0 once the tricks begin",
        "passed": "The cards that you have passed, each with its `rank` and `suit`",
        "received": "The cards that you got once all had passed, each with its `rank` and `suit`",
        "trick": "The cards on the table, in order, each with its `seat`, `rank` and `suit`. Empty to lead",
        "played": "All cards played so far, in order, also `trick`. Each has its `seat`, `rank` and `suit`",
        "trick_winners": "For each finished trick, the seat that took it",
        "points": "By seat, the points that it has taken. At the end, they allow for shooting the moon",
        "hearts_broken": "Whether hearts may be led freely",
        "to_move": "The seat that is to move, or `null` when the game is over",
    }
    move_fields: ClassVar = {
        "rank": "The card's rank, from 2 to 14. The jack is 11, the queen 12, the king 13 and the ace 14",
        "suit": '`"clubs"`, `"diamonds"`, `"hearts"` or `"spades"`',
        "points": "The points that the card is worth",
    }
    example_turn = 20

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.pass_offset: int | None = None  # it is the first step of chance
        self.dealt = 0
        self.hands: list[list[int]] = [[] for _ in range(_SEATS)]
        self.passed: list[list[int]] = [[] for _ in range(_SEATS)]
        self.played: list[tuple[int, int]] = []  # seats and cards
        self.trick: list[tuple[int, int]] = []
        self.winners: list[int] = []
        self.points = [0] * _SEATS
        self.hearts_broken = not parameters["must_break_hearts"]

    @staticmethod
    def engine_fault(parameters: Mapping[str, Any]) -> str | None:
        return None if parameters["pass_cards"] else "It passes cards even if pass_cards is false."

    def _is_passing(self) -> bool:
        return bool(self.pass_offset) and len(self.passed[-1]) < _PASSED

    def _giver(self, seat: int) -> int:
        return (seat - (self.pass_offset or 0)) % _SEATS

    def _worth(self, card: int) -> int:
        if card == _QUEEN_OF_SPADES:
            return 13
        if card == _JACK_OF_DIAMONDS and self.parameters["jd_bonus"]:
            return -10
        return 1 if _CARDS[card]["suit"] == "hearts" else 0

    def _result_of(self, trick: list[tuple[int, int]]) -> tuple[int, int]:
        """The winner of a full trick, and its points."""
        led = _CARDS[trick[0][1]]["suit"]
        _, winner = max((card, seat) for seat, card in trick if _CARDS[card]["suit"] == led)
        return winner, sum(self._worth(card) for _, card in trick)

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, card),) = moves.items()
        if self.pass_offset is None:
            self.pass_offset = card
        elif seat == CHANCE:
            self.hands[self.dealt % _SEATS].append(card)
            self.dealt += 1
        elif self._is_passing():
            self._pass(seat, card)
        else:
            self._play(seat, card)

    def _pass(self, seat: int, card: int) -> None:
        self.hands[seat].remove(card)
        self.passed[seat].append(card)
        if not self._is_passing():
            for receiver, hand in enumerate(self.hands):
                hand += self.passed[self._giver(receiver)]

    def _play(self, seat: int, card: int) -> None:
        self.hands[seat].remove(card)
        self.played.append((seat, card))
        self.trick.append((seat, card))
        if _CARDS[card]["suit"] == "hearts" or (
            card == _QUEEN_OF_SPADES and self.parameters["qs_breaks_hearts"]
        ):
            self.hearts_broken = True
        if len(self.trick) == _SEATS:
            winner, points = self._result_of(self.trick)
            self.winners.append(winner)
            self.points[winner] += points
            self.trick = []

    def _points_now(self) -> list[int]:
        if self.engine.is_terminal():
            return [_ALL_POINTS - int(score) for score in self.engine.returns()]
        return list(self.points)

    def known_to(self, viewer: Viewer) -> State:
        mover = self.engine.current_player()
        passed = received = None
        if isinstance(viewer, int):
            passed = _by_suit(self.passed[viewer])
            received = [] if self._is_passing() else _by_suit(self.passed[self._giver(viewer)])
        return {
            "hands": [
                _by_suit(hand) if viewer in (seat, "all") else None for seat, hand in enumerate(self.hands)
            ],
            "hand_sizes": [len(hand) for hand in self.hands],
            "pass_offset": self.pass_offset,
            "to_pass": _PASSED - len(self.passed[mover]) if self._is_passing() else 0,
            "passed": passed,
            "received": received,
            "trick": [{"seat": seat, **_CARDS[card]} for seat, card in self.trick],
            "played": [{"seat": seat, **_CARDS[card]} for seat, card in self.played],
            "trick_winners": list(self.winners),
            "points": self._points_now(),
            "hearts_broken": self.hearts_broken,
            "to_move": mover if mover >= 0 else None,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        name = name_of(_CARDS[action])
        return NamedMove(name, {**_CARDS[action], "points": self._worth(action)}, (name,))

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        ((seat, card),) = moves.items()
        if seat == CHANCE:
            return ""
        name = name_of(_CARDS[card])
        if self._is_passing():
            receiver = (seat + (self.pass_offset or 0)) % _SEATS
            if viewer in (seat, "all"):
                return f"{{{seat}}} passes {name} to {{{receiver}}}."
            is_third = len(self.passed[seat]) == _PASSED - 1
            return f"{{{seat}}} passes three cards to {{{receiver}}}." if is_third else ""
        if len(self.trick) < _SEATS - 1:
            return f"{{{seat}}} plays {name}." if self.trick else f"{{{seat}}} leads {name}."
        winner, points = self._result_of([*self.trick, (seat, card)])
        if not points:
            return f"{{{seat}}} plays {name}. {{{winner}}} takes the trick."
        return f"{{{seat}}} plays {name}. {{{winner}}} takes the trick, with {points_in_words(points)}."

    def picture(self, state: State) -> Frame:
        return draw(state)

    def ending(self) -> str:
        points = self._points_now()
        best = [seat for seat in range(_SEATS) if points[seat] == min(points)]
        takers = {
            self.winners[turn // _SEATS]
            for turn, (_, card) in enumerate(self.played)
            if self._worth(card) > 0
        }
        if len(takers) == 1:
            return f"{{{takers.pop()}}} shoots the moon and wins. The others get {_ALL_POINTS} points each."
        if len(best) > 1:
            return f"{seat_list(best)} share first place, with {points_in_words(min(points))} each."
        return f"{{{best[0]}}} wins, with {points_in_words(min(points))}."


GUIDE = Hearts
