"""Who is in a contest, and with which version, derived from its history."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from judge.store.entrants import Event


@dataclass
class Entry:
    submission: int | None = None
    player: int | None = None
    versions: dict[int, int | None] = field(default_factory=dict)  # uploads by player, the latest last
    playing: tuple[int, ...] = ()  # the uploads that play now. Only `entry_of` works them out
    is_withdrawn: bool = False
    withdrew_in_time: bool = False  # before the cutoff, so that it takes no part
    is_disqualified: bool = False
    reason: str = ""
    ruled_at: float = 0.0  # the time of the latest ruling or withdrawal

    def enter(self, player: int, submission: int | None) -> None:
        self.versions.pop(player, None)
        self.versions[player] = submission
        self.player = player
        self.submission = submission

    @property
    def players(self) -> list[int]:
        return list(self.versions)

    @property
    def is_active(self) -> bool:
        return self.player is not None and not self.is_withdrawn and not self.is_disqualified

    @property
    def takes_part(self) -> bool:
        """Whether this entry is in the field.

        An entry that was withdrawn after the cutoff keeps its results.
        """
        return self.player is not None and not self.withdrew_in_time and not self.is_disqualified

    @property
    def state(self) -> Literal["in play", "no good version", "withdrawn", "disqualified"]:
        if self.is_disqualified or self.is_withdrawn:
            return "disqualified" if self.is_disqualified else "withdrawn"
        return "in play" if self.is_active else "no good version"


def roster_at(
    events: Iterable[Event], cutoff: float | None, extensions: Mapping[int, float] = {}
) -> dict[int, Entry]:
    """The entries by entrant, the earliest submission first.

    Uploads count if they came before the cutoff, or their entrant's extension. Rulings count whenever they
    were made, so that a disqualified bot is on no board that has yet to be published.
    """
    roster: dict[int, Entry] = {}
    for event in events:
        entry = roster.setdefault(event.entrant_id, Entry())
        is_in_time = event.at < extensions.get(event.entrant_id, math.inf if cutoff is None else cutoff)
        if event.kind == "activate":
            if is_in_time and event.player:
                entry.enter(event.player, event.submission)
                entry.is_withdrawn = entry.withdrew_in_time = False
                roster[event.entrant_id] = roster.pop(event.entrant_id)
            continue
        entry.ruled_at = event.at
        if event.kind in ("disqualify", "reinstate"):
            entry.is_disqualified = event.kind == "disqualify"
            entry.reason = event.reason if entry.is_disqualified else ""
        elif event.kind == "withdraw":
            entry.is_withdrawn = True
            entry.withdrew_in_time = entry.withdrew_in_time or is_in_time
        else:
            entry.is_withdrawn = entry.withdrew_in_time = False
    return roster


def players_in_play(
    entries: Mapping[int, Entry], count: int, carried: Mapping[int, int]
) -> dict[int, list[int]]:
    """Each entrant's latest `count` versions, or else the one `carried` over from the stage before."""
    return {
        entrant: [carried[entrant]] if entrant in carried else entry.players[-count:]
        for entrant, entry in entries.items()
    }
