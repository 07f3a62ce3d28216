"""The table of a game of Hanabi, and what a person clicks on it."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from games.openspiel.guide import Frame, State

_DISCARDS_IN_A_ROW = 10


def cells_of(move: Mapping[str, Any], seats: int) -> tuple[str, ...]:
    if move["kind"] != "hint":
        return f"card-{move['position']}", move["kind"]
    hint = f"hint-{move['color'] or move['rank']}"
    return (hint,) if seats == 2 else (hint, f"seat-{move['target']}")


def draw(state: State) -> Frame:
    fireworks = [_card(color, rank) for color, rank in state["fireworks"].items()]
    counters = [
        {"face": state["hint_tokens"], "note": "Hints"},
        {"face": state["lives"], "note": "Lives"},
        {"face": state["deck_size"], "note": "Deck"},
    ]
    table = [
        [{"label": f"Fireworks: {state['score']}", "cards": fireworks}, {"label": "Left", "cards": counters}]
    ]
    hands = [_hand(state, seat) for seat in range(len(state["hands"]))]
    table += [hands[first : first + 2] for first in range(0, len(hands), 2)]
    if state["seat"] is not None:
        table += _controls(state)
    return {"table": table + _discards(state)}


def _face(color: str | None, rank: int | None) -> str:
    """Such as R3. The letter is for those who cannot tell the colours apart."""
    return f"{color[0].upper() if color else '?'}{'?' if rank is None else rank}"


def _card(color: str | None, rank: int | None) -> Frame:
    return {"face": _face(color, rank), "color": color}


def _hand(state: State, seat: int) -> Frame:
    """A card that the viewer sees has what its holder knows under it. Any other shows only that."""
    last = state["history"][-1] if state["history"] else None
    touched = last["touched"] if last and last["target"] == seat else []
    cards = []
    for position, card in enumerate(state["hands"][seat]):
        color = card["colors"][0] if len(card["colors"]) == 1 else None
        rank = card["ranks"][0] if len(card["ranks"]) == 1 else None
        is_known = bool(color or rank)
        if card["color"]:
            drawn = _card(card["color"], card["rank"]) | {"note": _face(color, rank) if is_known else None}
        else:
            drawn = _card(color, rank) if is_known else {"face": None}
        cell = f"card-{position}" if seat == state["seat"] else None
        cards.append(drawn | {"last": position in touched, "cell": cell})
    return {"seat": seat, "cards": cards, "active": seat == state["to_move"]}


def _controls(state: State) -> list[list[Frame]]:
    moves = [{"face": kind.title(), "shape": "tile", "cell": kind} for kind in ("play", "discard")]
    hints = [
        {"face": color[0].upper(), "color": color, "cell": f"hint-{color}"} for color in state["fireworks"]
    ]
    hints += [{"face": rank, "cell": f"hint-{rank}"} for rank in range(1, state["top_rank"] + 1)]
    rows = [
        [{"label": "Choose one of your cards, and then", "cards": moves, "controls": True}],
        [{"label": "Or give a hint", "cards": hints, "controls": True}],
    ]
    others = [seat for seat in range(len(state["hands"])) if seat != state["seat"]]
    if len(others) > 1:
        targets = [
            {"face": f"Seat {seat}", "shape": "tile", "seat": seat, "cell": f"seat-{seat}"} for seat in others
        ]
        rows.append([{"label": "The hint goes to", "cards": targets, "controls": True}])
    return rows


def _discards(state: State) -> list[list[Frame]]:
    """Only the discards that still matter, each kind once."""
    counts = Counter((card["color"], card["rank"]) for card in state["discards"])
    cards = [
        _card(color, rank) | {"note": f"×{counts[color, rank]}"}
        for color, height in state["fireworks"].items()
        for rank in range(height + 1, state["top_rank"] + 1)
        if counts[color, rank]
    ]
    rows = [cards[first : first + _DISCARDS_IN_A_ROW] for first in range(0, len(cards), _DISCARDS_IN_A_ROW)]
    return [[{"label": "Discarded, and still needed", "cards": row}] for row in rows or [[]]]
