"""Rulings on an entrant: withdrawing, disqualifying and reinstating."""

from judge.contests import show, standings
from judge.contests.contest import Contest, reloaded
from judge.contests.plan import Plan
from judge.formats.knockout import Knockout
from judge.store import Database, contests, entrants, notices, results
from judge.store.entrants import Entrant, Event, EventKind
from judge.text.names import clean_line

MAX_REASON = 1000


def apply(db: Database, contest: Contest, entrant: Entrant, kind: EventKind, reason: str, actor: str) -> None:
    """Withdraws, disqualifies or reinstates. After a draw, leaving forfeits every tie not yet shown."""
    reason = "" if kind == "withdraw" and not reason.strip() else clean_line(reason, "reason", MAX_REASON)
    with db.transaction():
        contest = reloaded(db, contest)
        stage, plan = contest.stage, Plan(db, contest)
        walkovers = dict(stage.walkovers)
        is_drawn = plan.is_locked and isinstance(plan.current.format, Knockout)
        if is_drawn and entrant.id in plan.current.field.entrants.values():
            next_round = show.next_round_of(db, contest, entrant)
            if kind != "reinstate":
                walkovers.setdefault(entrant.id, next_round)
            elif walkovers.get(entrant.id) == next_round:  # a walkover that the hall has seen stands
                del walkovers[entrant.id]
        entrants.add_event(db, Event(entrant.id, db.now(), kind, None, None, reason))
        contests.change_stage(db, contest.id, stage, walkovers=walkovers)
        verb = {"withdraw": "Withdrew", "disqualify": "Disqualified", "reinstate": "Reinstated"}[kind]
        notices.audit(db, actor, contest.slug, f"{verb} {entrant.name}. {reason}".strip())
        if kind != "withdraw":
            for number in range(stage.number):
                _restate(db, contest.as_of_stage(number))


def _restate(db: Database, contest: Contest) -> None:
    """Works out a past stage's standings again, if that takes no new match. Who went on from it stands."""
    target = Plan(db, contest).current
    played = dict(results.scores(db, target.pool))
    if target.format.runs_while_open and not next(target.format.fixtures(target.field, played), None):
        standings.store(db, contest, target, standings.work_out(target, played), is_complete=True)
