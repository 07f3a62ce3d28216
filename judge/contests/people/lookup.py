"""Finds the place, the account and the entrant that an address stands for in a contest."""

from judge.contests import joining
from judge.contests.contest import Contest
from judge.errors import InputError
from judge.people import accounts
from judge.store import Database, entrants, places, users
from judge.store.entrants import Entrant
from judge.store.places import Place
from judge.store.users import User


def entrant_of(db: Database, place: Place) -> Entrant | None:
    if place.user_id:
        return entrants.of_user(db, place.contest_id, place.user_id)
    return entrants.by_id(db, place.entrant_id) if place.entrant_id else None


def find_person(db: Database, contest: Contest, email: str) -> tuple[Place | None, User | None]:
    """The place and the account that an address stands for in a contest. One of the two is there."""
    place = places.by_email(db, contest.id, accounts.tidy_email(email)) if email.isprintable() else None
    user = users.by_id(db, place.user_id) if place and place.user_id else accounts.find(db, email)
    if not (place or user):
        raise InputError(f"{email!r:.100} is neither on the class list nor an account's address.")
    if place and user and not place.user_id and not entrants.of_user(db, contest.id, user.id):
        user = None  # anyone may have typed the address
    return place, user


def require_admitted(db: Database, contest: Contest, user: User) -> None:
    if joining.why_not_admitted(db, contest, user):
        if not user.is_proven:
            reason = "their address is not confirmed"
        elif contest.config.domains:
            reason = "their address is at none of its domains"
        else:
            reason = "they are not on the class list"
        raise InputError(f"{user.email} may not enter this contest: {reason}.")


def entrant_for(db: Database, contest: Contest, email: str) -> Entrant:
    """Someone's entrant, which is added if they have yet to enter."""
    place, user = find_person(db, contest, email)
    if user:
        require_admitted(db, contest, user)
        return joining.join(db, contest, user, invite_code=contest.config.invite_code)
    assert place
    if not (team := entrant_of(db, place)):
        name = joining.free_name(db, contest.id, place.name or "Entrant")
        team = joining.add_entrant(db, contest.id, None, "ranked", name)
        places.change(db, place.id, entrant_id=team.id)
    return team


def entrant_with(db: Database, contest: Contest, email: str) -> Entrant:
    """The entrant that someone is a member of, or has a place in."""
    place, user = find_person(db, contest, email)
    entrant = entrants.of_user(db, contest.id, user.id) if user else None
    if place and not entrant:
        entrant = entrant_of(db, place)
    if not entrant:
        raise InputError(f"{accounts.tidy_email(email)} has no bot in this contest.")
    return entrant
