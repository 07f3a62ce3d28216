"""The moves of a game that has no guide: their names for people, and who may know of each."""

import re
from typing import Any, NamedTuple

from games.openspiel.catalogue import CatalogueEntry
from games.openspiel.parameters import is_perfect
from games.openspiel.readable import readable_view
from games.openspiel.views import name_of

_MAX_NAME = 200  # characters
# What OpenSpiel's names have besides the move itself: its id, or who makes it.
_CLUTTER = re.compile(
    "|".join(
        [
            r"^\d+ - ",  # 1108 - 8/5 8/3
            r"^[Cc]hance outcome(:| \d+) ",  # chance outcome 3 (roll: 31)
            r" - action \d+$",  # Placing black cubes on the board - action 57
            r"^Player: \d Action: ",  # Player: 0 Action: Draw stock
            r"^player=-?\d move=",  # player=0 move=Call
            r"^\[P\d\]",  # [P0]Bid: 2
            r"^(Pl|p)\d:",  # p0:North
            r";$",  # pile:2, take:1;
        ]
    )
)


class MadeMove(NamedTuple):
    seat: int  # below 0 for chance
    action: int
    name: str
    is_public: bool

    def is_known_to(self, viewer: int | str | None) -> bool:
        """A viewer is a seat, None for the public, or "all" for someone who may see every secret."""
        return self.is_public or viewer in ("all", self.seat)

    def for_bots(self) -> dict[str, Any]:
        return {"seat": self.seat if self.seat >= 0 else None, "action": self.action, "name": self.name}


def plain_name(state: Any, seat: int, action: int) -> str:
    """OpenSpiel's name for a move, on one line and without ids."""
    name = _CLUTTER.sub("", " ".join(name_of(state, seat, action).split())).strip()
    if state.get_game().get_type().short_name == "go_fish" and seat >= 0:
        return f"Ask seat {name[0]} for {name[1:]}"
    in_brackets = re.fullmatch(r"\(([^()]*)\)", name)
    return (in_brackets[1] if in_brackets else name)[:_MAX_NAME]


def made_move(listing: CatalogueEntry, state: Any, seat: int, action: int) -> MadeMove:
    """Describes a move that is about to be made."""
    name = plain_name(state, seat, action)
    return MadeMove(seat, action, name, _is_public(listing, state, seat, name))


def _is_public(listing: CatalogueEntry, state: Any, seat: int, name: str) -> bool:
    if is_perfect(state.get_game().get_type()):
        return True
    if seat < 0 or not listing.open_moves:
        return False
    secret = listing.secret_moves
    if secret is None or not re.search(secret.name, name):
        return True
    return not re.search(secret.view, readable_view(state, seat))
