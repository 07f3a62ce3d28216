"""A mark that staff set for one person, in place of the one that their results give."""

import math

from judge.contests.changes import Applied, ChangeResult, Unchanged
from judge.contests.contest import Contest
from judge.contests.effects import Effect
from judge.contests.marking import MAX_MARK
from judge.contests.people import lookup, rulings
from judge.errors import InputError
from judge.store import Database, audit, entrants, marks
from judge.store.audit import Act
from judge.store.places import Place
from judge.store.users import User
from judge.text.names import clean_line


def _student(db: Database, contest: Contest, email: str) -> tuple[Place | User, int | None, int | None]:
    """A person who has a row in the grades, with the ids of their place and their account."""
    place, user = lookup.find_person(db, contest, email)
    entrant = entrants.of_user(db, contest.id, user.id) if user else None
    person = place or (user if entrant and entrant.kind == "ranked" else None)
    if not person:
        raise InputError(f"{email!r:.100} is not on the class list, and has not entered.")
    return person, place.id if place else None, user.id if user else None


def put(db: Database, contest: Contest, actor: str, email: str, typed: str, reason: str) -> ChangeResult:
    try:
        mark = round(float(typed.replace(",", ".")), 2)
    except ValueError:
        mark = math.nan
    if not 0 <= mark <= MAX_MARK:
        raise InputError(f"A mark is a number from 0 to {MAX_MARK:,}, not {typed!r:.50}.")
    reason = clean_line(reason, "reason", rulings.MAX_REASON)
    person, place_id, user_id = _student(db, contest, email)
    old = marks.set_mark_of(db, contest.id, place_id, user_id)
    if old and (old.mark, old.reason) == (mark, reason):
        return Unchanged(f"Nothing has changed: the mark of {person.email} is {mark:g} already.")
    marks.put(db, contest.id, place_id, user_id, mark, reason)
    audit.record(db, actor, contest.slug, Act.SET_MARK, person=person, mark=f"{mark:g}", reason=reason)
    effects = [
        Effect(
            f"This person's mark becomes {mark:g}. They see it, with your reason:", ((person.email, reason),)
        )
    ]
    if contest.config.marks and mark > contest.config.marks.most:
        effects.append(Effect(f"That is more than results can earn, which is {contest.config.marks.most:g}."))
    return Applied(f"The mark of {person.email} is {mark:g}.", effects)


def take_back(db: Database, contest: Contest, actor: str, email: str) -> ChangeResult:
    person, place_id, user_id = _student(db, contest, email)
    if not marks.set_mark_of(db, contest.id, place_id, user_id):
        return Unchanged(f"Nothing has changed: no mark was set for {person.email}.")
    marks.unset(db, contest.id, place_id, user_id)
    audit.record(db, actor, contest.slug, Act.UNSET_MARK, person=person)
    effect = Effect("This person's mark follows from their results again:", ((person.email, ""),))
    return Applied(f"The mark of {person.email} follows from the results.", [effect])
