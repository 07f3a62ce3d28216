"""A card in a hand of Hanabi, and what the hints have told of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

COLORS = ("red", "yellow", "green", "white", "blue")  # in the engine's order


@dataclass
class Card:
    color: str
    rank: int
    colors: tuple[str, ...]  # those that the hints allow
    ranks: tuple[int, ...]
    is_hinted: bool = False

    def fits(self, fireworks: Mapping[str, int]) -> bool:
        return self.rank == fireworks[self.color] + 1

    def must_fit(self, fireworks: Mapping[str, int]) -> bool:
        """Whether the hints alone prove that the card fits."""
        return all(rank == fireworks[color] + 1 for color in self.colors for rank in self.ranks)

    def is_touched_by(self, hint: Mapping[str, Any]) -> bool:
        return bool(hint["color"] == self.color or hint["rank"] == self.rank)

    def learns_from(self, hint: Mapping[str, Any]) -> bool:
        """Whether a hint that touches the card tells something new."""
        return len(self.colors if hint["color"] else self.ranks) > 1

    def take_hint(self, hint: Mapping[str, Any]) -> None:
        """A hint also tells of the cards that it does not touch."""
        if self.is_touched_by(hint):
            self.is_hinted = True
            if hint["color"]:
                self.colors = (self.color,)
            else:
                self.ranks = (self.rank,)
        else:
            self.colors = tuple(color for color in self.colors if color != hint["color"])
            self.ranks = tuple(rank for rank in self.ranks if rank != hint["rank"])

    def as_seen(self, is_visible: bool) -> dict[str, Any]:
        return {
            "color": self.color if is_visible else None,
            "rank": self.rank if is_visible else None,
            "colors": list(self.colors),
            "ranks": list(self.ranks),
            "hinted": self.is_hinted,
        }
