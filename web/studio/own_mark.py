"""A student's own mark, as far as the public results allow."""

from typing import NamedTuple

from judge.contests.contest import Contest
from judge.courses.marks import Mark, Marker
from judge.store import marks, places
from judge.store.boards import Board
from judge.store.marks import SetMark
from web.core.context import db, role_in, signed_in


class OwnMark(NamedTuple):
    worked_out: Mark | None  # None in a contest without rules for marks
    set_by_staff: SetMark | None
    board: Board | None  # the latest that it goes by

    @property
    def total(self) -> float:
        if self.set_by_staff:
            return self.set_by_staff.mark
        return self.worked_out.best.total if self.worked_out else 0


def own_mark(contest: Contest) -> OwnMark | None:
    is_staff, entrant = role_in(contest)
    user = signed_in()
    place = places.of_user(db(), contest.id, user.id)
    if is_staff or not (entrant or place):
        return None
    chosen = marks.set_mark_of(db(), contest.id, place.id if place else None, user.id)
    if not (marking := contest.config.marks):
        return OwnMark(None, chosen, None) if chosen else None
    marker = Marker(db(), contest, marking, is_public=True)
    return OwnMark(marker.mark_of(entrant.id if entrant else 0), chosen, next(reversed(marker.boards), None))
