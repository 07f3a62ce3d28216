"""Follows code that people took along from one entrant to another, so that it is not taken for a copy.

A member has all that their team uploaded until they left. They take it to the entrants that they are in
later, in this contest or a later one. What the team uploads after they left, they never had.
"""

import math
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from judge.store import Database, entrants, uploads
from judge.store.entrants import Membership
from judge.store.uploads import Submission

Piece = TypeVar("Piece", bound=Hashable)


def _end_of(membership: Membership) -> float:
    return math.inf if membership.left_at is None else membership.left_at


class OwnWork(Generic[Piece]):
    """`pieces_of` says what one entrant's uploads consist of: whole programs, or runs of tokens."""

    def __init__(self, db: Database, pieces_of: Callable[[list[Submission]], Iterable[Piece]]) -> None:
        self._db = db
        self._pieces_of = pieces_of
        self._taken: dict[int, dict[int, list[Submission]]] = {}

    def _taken_into(self, entrant_id: int) -> dict[int, list[Submission]]:
        """The uploads that an entrant's people had from their other entrants, by that entrant."""
        if entrant_id not in self._taken:
            until: dict[int, float] = {}
            for here in entrants.membership_history(self._db, entrant_id):
                for there in entrants.memberships_of(self._db, here.user_id):
                    came_first = there.contest_id <= here.contest_id and there.joined_at < _end_of(here)
                    if came_first and there.entrant_id != entrant_id:
                        end = min(_end_of(here), _end_of(there))
                        until[there.entrant_id] = max(end, until.get(there.entrant_id, 0))
            self._taken[entrant_id] = {
                other: [each for each in uploads.of_entrant(self._db, other) if each.received_at <= end]
                for other, end in until.items()
            }
        return self._taken[entrant_id]

    def origins(self, entrant_id: int, pieces: set[Piece]) -> dict[int, set[Piece]]:
        """The entrants that these pieces of an entrant may have come from, each with those that it had.

        The entrant itself is one of them. Two entrants have a piece by right if it has an origin in common.
        """
        found = {entrant_id: pieces}
        waiting = {entrant_id}
        while waiting:
            later = waiting.pop()
            for earlier, taken in self._taken_into(later).items():
                known = found.get(earlier, set())
                unexplained = found[later] - known
                if unexplained and (new := unexplained.intersection(self._pieces_of(taken))):
                    found[earlier] = known | new
                    waiting.add(earlier)
        return found
