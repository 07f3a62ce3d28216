"""Hanabi."""

from collections.abc import Mapping
from typing import Any, ClassVar

from games.openspiel.guide import CHANCE, Frame, Guide, NamedMove, State, Viewer
from games.openspiel.guided.hanabi.cards import COLORS, Card
from games.openspiel.guided.hanabi.drawing import cells_of, draw
from games.referee import RuleOfThumb

_MOVE_KEYS = "`seat`, `kind`, `position`, `target`, `color`, `rank`, `touched` and `failed`"


class Hanabi(Guide):
    other_names = ("fireworks", "cooperative card game", "card game", "cards")
    games = 20
    frame_ms = 1200
    house_bots = ("timid", "helpful", "expert")
    rule_of_thumb = RuleOfThumb(
        says="Plays a card that is sure to fit, or else hints at cards that fit, and never takes a risk",
        worth="10 * move.safe - 10 * move.risky + move.helps",
    )
    fields: ClassVar = {
        "seat": "Your seat",
        "fireworks": "By colour (`red`, `yellow`, `green`, `white`, `blue`), how many cards its pile has",
        "top_rank": "The rank that completes a firework",
        "score": "The score, if the game ended now",
        "hint_tokens": "How many hint tokens the team has",
        "lives": "How many lives the team has",
        "deck_size": "How many cards are left to draw",
        "turns_left": "Once the deck is empty, how many turns remain, with this one. Until then it is `null`",
        "hands": (
            "By seat, its cards, the oldest first. `color` and `rank` are `null` if you cannot see the card. "
            "`colors` and `ranks` list what the hints still allow it to be, which its holder knows too. "
            "`hinted` says whether a hint has touched it"
        ),
        "discards": "The cards that were discarded or did not fit, each with its `color` and `rank`",
        "history": (
            f"All moves of this game, the first one first. Each has {_MOVE_KEYS}. `seat` made the move, and "
            "`failed` is true for a play that cost a life. The others are as in a move below, but a play "
            "or a discard also has the `color` and `rank` of its card"
        ),
        "to_move": "The seat that is to move, or `null` when the game is over",
    }
    move_fields: ClassVar = {
        "kind": '`"play"`, `"discard"` or `"hint"`',
        "position": "For a play or a discard, the card's place in your hand, from 0. Its name counts from 1",
        "target": "For a hint, the seat that gets it",
        "color": "For a hint about a colour, that colour",
        "rank": "For a hint about a rank, that rank. These four fields are `null` where they do not apply",
        "touched": "For a hint, the positions of the cards that it touches. Otherwise it is empty",
        "safe": "1 for a play of a card that must fit, by its `colors` and `ranks`. Otherwise 0",
        "risky": "1 for any other play. Otherwise 0",
        "helps": "For a hint, the number of touched cards that fit now, and for which it is news",
    }
    example_turn = 4

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        usual = {
            "colors": 5,
            "ranks": 5,
            "hand_size": 5 if self.seats < 4 else 4,
            "max_information_tokens": 8,
            "max_life_tokens": 3,
            "observation_type": "card_knowledge",
        }
        # Only the engine can tell a 0 that was set, such as for no hints at all, from a 0 for "the usual".
        self.parameters = {**parameters, **usual, **engine.get_game().get_parameters()}
        self.colors = COLORS[: self.parameters["colors"]]
        self.ranks = tuple(range(1, self.parameters["ranks"] + 1))
        self.hand_size: int = self.parameters["hand_size"]
        self.copies = dict.fromkeys(self.ranks, 2) | {self.ranks[-1]: 1} | {1: 3}
        self.deck_size = len(self.colors) * sum(self.copies.values())
        self.hint_tokens: int = self.parameters["max_information_tokens"]
        self.lives: int = self.parameters["max_life_tokens"]
        self.turns_left = self.seats  # once the deck is empty
        self.fireworks = dict.fromkeys(self.colors, 0)
        self.hands: list[list[Card]] = [[] for _ in range(self.seats)]
        self.discards: list[Card] = []
        self.history: list[dict[str, Any]] = []

    def facts(self) -> dict[str, Any]:
        deck = {"color_names": self.colors, "copies": self.copies, "deck_size": self.deck_size}
        return {**self.parameters, **deck, "seats": self.seats}

    def _decoded(self, seat: int, action: int) -> dict[str, Any]:
        """The actions are the discards, the plays, the hints about colours, and the hints about ranks."""
        move: dict[str, Any] = dict.fromkeys(("kind", "position", "target", "color", "rank"))
        if action < 2 * self.hand_size:
            kind = "discard" if action < self.hand_size else "play"
            return move | {"kind": kind, "position": action % self.hand_size, "touched": []}
        hint = action - 2 * self.hand_size
        color_hints = (self.seats - 1) * len(self.colors)
        if hint < color_hints:
            skipped, color = divmod(hint, len(self.colors))
            move["color"] = self.colors[color]
        else:
            skipped, rank = divmod(hint - color_hints, len(self.ranks))
            move["rank"] = self.ranks[rank]
        target = (seat + 1 + skipped) % self.seats
        touched = [position for position, card in enumerate(self.hands[target]) if card.is_touched_by(move)]
        return move | {"kind": "hint", "target": target, "touched": touched}

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        if seat == CHANCE:
            color, rank = divmod(action, len(self.ranks))
            hand = next(hand for hand in self.hands if len(hand) < self.hand_size)
            hand.append(Card(self.colors[color], self.ranks[rank], self.colors, self.ranks))
            self.deck_size -= 1
            return
        if not self.deck_size:
            self.turns_left -= 1
        move = {"seat": seat, **self._decoded(seat, action), "failed": False}
        if move["kind"] == "hint":
            self.hint_tokens -= 1
            for card in self.hands[move["target"]]:
                card.take_hint(move)
        else:
            card = self.hands[seat].pop(move["position"])
            has_failed = move["kind"] == "play" and not card.fits(self.fireworks)
            move |= {"color": card.color, "rank": card.rank, "failed": has_failed}
            self._put_down(card, move)
        self.history.append(move)

    def _put_down(self, card: Card, move: Mapping[str, Any]) -> None:
        if move["failed"]:
            self.lives -= 1
            self.discards.append(card)
        elif move["kind"] == "discard":
            self.hint_tokens += 1
            self.discards.append(card)
        else:
            self.fireworks[card.color] = card.rank
            if card.rank == self.ranks[-1]:
                self.hint_tokens = min(self.hint_tokens + 1, self.parameters["max_information_tokens"])

    def _can_see(self, viewer: Viewer, holder: int) -> bool:
        """The public sees no hand, since anyone in the hall could tell a player."""
        return viewer is not None and (viewer != holder or self.parameters["observation_type"] == "seer")

    def known_to(self, viewer: Viewer) -> State:
        mover = self.engine.current_player()
        return {
            "seat": viewer if isinstance(viewer, int) else None,
            "fireworks": dict(self.fireworks),
            "top_rank": self.ranks[-1],
            "score": sum(self.fireworks.values()) if self.lives > 0 else 0,
            "hint_tokens": self.hint_tokens,
            "lives": self.lives,
            "deck_size": self.deck_size,
            "turns_left": None if self.deck_size else self.turns_left,
            "hands": [
                [card.as_seen(self._can_see(viewer, seat)) for card in hand]
                for seat, hand in enumerate(self.hands)
            ],
            "discards": [{"color": card.color, "rank": card.rank} for card in self.discards],
            "history": [{**move, "touched": list(move["touched"])} for move in self.history],
            "to_move": mover if mover >= 0 else None,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        move: dict[str, Any] = self._decoded(seat, action) | {"safe": 0, "risky": 0, "helps": 0}
        if move["kind"] == "hint":
            touched = [self.hands[move["target"]][position] for position in move["touched"]]
            move["helps"] = sum(card.fits(self.fireworks) and card.learns_from(move) for card in touched)
            about = move["color"] or move["rank"]
            return NamedMove(f"Hint {about} to seat {move['target']}", move, cells_of(move, self.seats))
        if move["kind"] == "play":
            is_safe = self.hands[seat][move["position"]].must_fit(self.fireworks)
            move["safe" if is_safe else "risky"] = 1
        name = f"{move['kind'].title()} card {move['position'] + 1}"
        return NamedMove(name, move, cells_of(move, self.seats))

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        ((seat, action),) = moves.items()
        if seat == CHANCE:
            return f"{{{self.history[-1]['seat']}}} draws a card." if self.history else ""
        move = self._decoded(seat, action)
        if move["kind"] == "hint":
            told = f"{{{seat}}} tells {{{move['target']}}} that"
            *others, last = [str(position + 1) for position in move["touched"]]
            if others:
                what = move["color"] or f"{move['rank']}s"
                return f"{told} cards {', '.join(others)} and {last} are {what}."
            what = move["color"] or f"a {move['rank']}"
            return f"{told} card {last} is {what}."
        card = self.hands[seat][move["position"]]
        if move["kind"] == "discard":
            return f"{{{seat}}} discards a {card.color} {card.rank}."
        if card.fits(self.fireworks):
            return f"{{{seat}}} plays a {card.color} {card.rank}."
        return f"{{{seat}}} plays a {card.color} {card.rank}, which does not fit. The team loses a life."

    def picture(self, state: State) -> Frame:
        return draw(state)

    def ending(self) -> str:
        if self.lives < 1:
            return "The team has no life left, and scores 0."
        return f"The team scores {sum(self.fireworks.values())} out of {len(self.colors) * len(self.ranks)}."


GUIDE = Hanabi
