"""The table of a game of Hearts, and the names of its cards."""

from collections.abc import Mapping
from typing import Any

from games.openspiel.guide import Frame, State

SIGNS = {"clubs": "♣", "diamonds": "♦", "hearts": "♥", "spades": "♠"}  # in the engine's order
_LETTERS = {11: "J", 12: "Q", 13: "K", 14: "A"}
_DIRECTIONS = {1: "left", 2: "across", 3: "right"}  # by `pass_offset`
_HAND = 13
_IN_A_ROW = 7  # of a seat's own cards, so that a finger can hit them


def name_of(card: Mapping[str, Any]) -> str:
    return f"{_LETTERS.get(card['rank'], card['rank'])}{SIGNS[card['suit']]}"


def points_in_words(points: int) -> str:
    return "1 point" if points == 1 else f"{points} points".replace("-", "−")


def draw(state: State) -> Frame:
    places = [_place(state, seat) for seat in range(4)]
    table = [[places[0], places[1]], [places[3], places[2]]]  # clockwise
    hands = {seat: hand for seat, hand in enumerate(state["hands"]) if hand}
    if state["received"] is None:  # the viewer has no seat
        table += [[{"seat": seat, "cards": [name_of(card) for card in hand]}] for seat, hand in hands.items()]
    elif hands:
        table += _own_hand(state, *hands.values())
    return {"table": table}


def _place(state: State, seat: int) -> Frame:
    """A full trick stays on the table until the next lead. The card that is winning it stands out."""
    place = {"seat": seat, "active": seat == state["to_move"]}
    if state["to_pass"]:
        passed = [None] if state["hand_sizes"][seat] < _HAND else []
        return place | {"cards": passed, "note": f"passes {_DIRECTIONS[state['pass_offset']]}"}
    trick = state["trick"] or state["played"][-4:]
    following = [card for card in trick if card["suit"] == trick[0]["suit"]]
    best = max(following, key=lambda card: card["rank"], default=None)
    cards = [{"face": name_of(card), "last": card is best} for card in trick if card["seat"] == seat]
    return place | {"cards": cards, "note": points_in_words(state["points"][seat])}


def _own_hand(state: State, hand: list[dict[str, Any]]) -> list[list[Frame]]:
    """The cards that were received stand out until the first trick is over."""
    received = [] if state["trick_winners"] else state["received"]
    cards = [{"face": name_of(card), "cell": name_of(card), "last": card in received} for card in hand]
    label = "Your cards: pass three" if state["to_pass"] else "Your cards"
    rows = [[{"label": label, "cards": cards[:_IN_A_ROW]}]]
    if len(cards) > _IN_A_ROW:
        rows.append([{"cards": cards[_IN_A_ROW:]}])
    return rows
