"""Matches as one of their players sees them, as far as the visitor may know of them."""

from collections.abc import Sequence
from typing import NamedTuple

from judge.contests.contest import Contest
from judge.contests.visibility import Access, match_access
from judge.store import entrants
from judge.store.results import MatchRecord
from web.context import db, own_entrant, visitor


class Meeting(NamedTuple):
    match: MatchRecord
    seat: int
    against: str  # the opponents, or else the match's own title
    can_watch: bool

    @property
    def outcome(self) -> str:
        ranks = self.match.score.ranks
        if len(ranks) != 2:
            return f"Place {ranks[self.seat]} of {len(ranks)}" if len(ranks) > 2 else ""
        return "Draw" if ranks[0] == ranks[1] else "Win" if ranks[self.seat] == 1 else "Loss"

    @property
    def scores(self) -> list[float]:
        """One's own first, and in a duel the opponent's after it."""
        scores = self.match.score.scores
        return [scores[self.seat], *([scores[1 - self.seat]] if len(scores) == 2 else [])]


def visible_meetings(contest: Contest, player: int, matches: Sequence[MatchRecord]) -> list[Meeting]:
    """By stage and opponent, since the order of play could tell when others submitted."""
    players = entrants.players(db(), {each for match in matches for each in match.players})
    names, own = entrants.names(db(), contest.id), own_entrant(contest)
    meetings = []
    for match in matches:
        seated = [players[each].entrant_id for each in match.players]
        if access := match_access(contest, visitor(), match, bool(own and own.id in seated)):
            seat = match.players.index(player)
            against = ", ".join(names[each] for each in seated[:seat] + seated[seat + 1 :])
            meetings.append(Meeting(match, seat, against or match.label, access is Access.REPLAY))

    def order(meeting: Meeting) -> tuple[object, ...]:
        match = meeting.match
        by_name = meeting.against.casefold() if len(match.players) > 1 else ""
        return -match.stage, not match.locked, by_name, len(match.label), match.label, match.key

    return sorted(meetings, key=order)
