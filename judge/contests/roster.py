"""Who is in a contest, and with which version, derived from its history."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from judge.store.entrants import Event


@dataclass
class Entry:
    submission: int | None = None
    player: int | None = None
    is_withdrawn: bool = False
    is_disqualified: bool = False
    reason: str = ""

    @property
    def is_active(self) -> bool:
        return self.player is not None and not self.is_withdrawn and not self.is_disqualified

    @property
    def state(self) -> Literal["in play", "no good version", "withdrawn", "disqualified"]:
        if self.is_disqualified or self.is_withdrawn:
            return "disqualified" if self.is_disqualified else "withdrawn"
        return "in play" if self.is_active else "no good version"


def roster_at(events: Iterable[Event], cutoff: float | None = None) -> dict[int, Entry]:
    """The entries by entrant, the earliest submission first.

    Uploads and withdrawals count if they came before the cutoff. The organizer's rulings count whenever they
    were made, so that a disqualified bot is on no board that has yet to be published.
    """
    roster: dict[int, Entry] = {}
    cutoff = math.inf if cutoff is None else cutoff
    for event in events:
        entry = roster.setdefault(event.entrant_id, Entry())
        if event.kind == "disqualify":
            entry.is_disqualified, entry.reason = True, event.reason
        elif event.kind == "reinstate":
            entry.is_disqualified, entry.is_withdrawn, entry.reason = False, False, ""
        elif event.at >= cutoff:
            continue
        elif event.kind == "withdraw":
            entry.is_withdrawn = True
        else:
            entry.submission, entry.player, entry.is_withdrawn = event.submission, event.player, False
            roster[event.entrant_id] = roster.pop(event.entrant_id)
    return roster
