"""The staff's solutions: programs that no entrant should have."""

from typing import NamedTuple

from judge.contests.contest import Contest
from judge.store import Database, entrants, uploads
from judge.store.similarity import MarkedSource

MAX_SOLUTIONS = 300


class Solution(NamedTuple):
    contest_id: int
    entrant_id: int
    program: str
    source: MarkedSource  # with nothing marked yet


def uploaded_solutions(db: Database, contest: Contest) -> list[Solution]:
    """The staff's uploads, the newest first, and the uploaded baselines that are none of them."""
    erased = entrants.erased_players(db, contest.id)
    everyone = entrants.of_contest(db, contest.id)
    sent = [
        each for entrant in everyone if entrant.kind == "test" for each in uploads.of_entrant(db, entrant.id)
    ]
    first_sent = {each.player: each for each in reversed(sent) if each.player not in erased}
    found = [
        Solution(contest.id, each.entrant_id, each.program, MarkedSource(each.id))
        for each in sorted(first_sent.values(), key=lambda each: each.id, reverse=True)
    ]
    programs = {each.program for each in found}
    baselines = [each.id for each in everyone if each.kind == "baseline" and not each.listed_as]
    copied = [
        Solution(contest.id, each.entrant_id, each.program, MarkedSource(0, baseline=each.id))
        for each in entrants.players(db, entrants.players_of(db, baselines)).values()
        if each.program not in programs and each.id not in erased
    ]
    return [*copied, *found]
