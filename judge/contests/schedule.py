"""The changes that a contest makes by itself as time passes. The scheduler calls for them."""

import math
from functools import partial

from judge.contests import changes, clock, finalists, lifecycle
from judge.contests.contest import Contest, reloaded
from judge.contests.finals import advancing
from judge.contests.people import rulings
from judge.store import Database, audit, entrants, uploads
from judge.store.audit import Act

ACTOR = "the schedule"


def keep(db: Database, contest: Contest) -> Contest:
    """Makes all the changes that are due, and returns the contest as it then stands."""
    if (
        _reopens(db, contest)
        or lifecycle.can_pass_deadline(db, contest)
        or any(each.tells_finalists for each in contest.stages)
    ):
        with db.transaction():
            if _reopens(db, contest := reloaded(db, contest)):
                lifecycle.reopen(db, contest)
                audit.record(db, ACTOR, contest.slug, Act.REOPENED)
            else:
                lifecycle.pass_deadline(db, contest)
            finalists.follow(db, reloaded(db, contest))
        contest = reloaded(db, contest)
    if entrants.erased_players(db, contest.id):
        with db.transaction():
            rulings.drop_erased(db, reloaded(db, contest), ACTOR)
        contest = reloaded(db, contest)
    if _next_stage_is_due(db, contest):
        with db.transaction():
            if _next_stage_is_due(db, contest := reloaded(db, contest)):
                changes.make_at_once(
                    db, contest, ACTOR, partial(advancing.start_stage, number=contest.stage.number + 1)
                )
        contest = reloaded(db, contest)
    return contest


def _reopens(db: Database, contest: Contest) -> bool:
    """Whether to undo a lock that a wrong clock caused. Once finalists were told, the organizer decides."""
    return clock.locked_early(db, contest) and not contest.stage.tells_finalists


def _next_stage_is_due(db: Database, contest: Contest) -> bool:
    starts_at = contest.next_stage_starts_at
    if starts_at is None or db.now() < starts_at or advancing.why_unfinished(db, contest):
        return False
    return bool(finalists.qualifiers(db, contest))


def next_due_at(db: Database, contest: Contest, kept_at: float) -> float:
    """When `keep` may next have something to do, unless the contest changes first."""
    if contest.stage.state == "open":
        return contest.entry_window.closes or math.inf
    if contest.stage.state == "locked" and contest.extensions:
        last = max(contest.extensions.values())
        # An upload that waits for its verdict will change the contest when it has one.
        return last if (uploads.earliest_unchecked(db, contest.id) or math.inf) >= last else math.inf
    starts_at = contest.next_stage_starts_at
    return starts_at if starts_at and starts_at > kept_at else math.inf
