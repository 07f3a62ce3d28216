"""From a place on a class list to an account in a team. Only a proven address claims a place."""

from judge.contests import visibility
from judge.contests.contest import Contest, find_by_id
from judge.contests.people import teams
from judge.contests.people.lookup import entrant_of
from judge.errors import InputError
from judge.people import accounts
from judge.store import Database, places, users
from judge.store.entrants import Entrant
from judge.store.places import Place
from judge.store.users import User
from judge.text.spreadsheets import to_csv


def prove(db: Database, user: User) -> User:
    """Records that an account's address belongs to its holder, who then gets every place listed for it."""
    with db.transaction():
        if accounts.reloaded(db, user).email != user.email:
            raise InputError("This account's address has changed in the meantime.")
        users.change(db, user.id, is_proven=True)
        for place in places.unclaimed(db, user.email):
            contest = find_by_id(db, place.contest_id)
            assert contest
            claim(db, contest, place, user)
        return accounts.reloaded(db, user)


def add_account(
    db: Database, email: str, name: str, password: str | None, is_organizer: bool = False
) -> User:
    """Adds an account whose address is proven, such as one that an organizer makes."""
    hashed = None if password is None else accounts.hashed(password)
    with db.transaction():
        return prove(db, accounts.vouch_for(db, accounts.add(db, email, name, hashed, is_organizer)))


def claim(db: Database, contest: Contest, place: Place, user: User) -> None:
    if places.of_user(db, contest.id, user.id):  # under an earlier address
        return
    team = entrant_of(db, place)
    role = visibility.role_of(db, contest, user)
    places.change(db, place.id, user_id=user.id, entrant_id=None, link=None)
    if not team or role.is_staff:
        return
    # A bot that they entered alone gives way to a listed team, but only while teams can change.
    if not role.entrant or (team.listed_as and contest.stages[0].state == "open"):
        teams.move(db, contest, user, team, user.email)
    else:
        teams.take_extension_along(db, contest, team, role.entrant)


def seat(db: Database, contest: Contest, place: Place, team: Entrant | None) -> None:
    """Puts a listed person in a team, or in none. The caller closes a team that this leaves empty."""
    if not (user := users.by_id(db, place.user_id or 0)):
        former = entrant_of(db, place)
        places.change(db, place.id, entrant_id=team and team.id)
        if former and team:
            teams.take_extension_along(db, contest, former, team)
    elif not visibility.is_staff(db, contest, user):
        teams.reseat(db, contest, user, team)


def _behind_link(db: Database, link: str, holder: User | None) -> tuple[Place, User | None, bool]:
    """A link's place, the account that has the place's address, and whether that account is the holder's."""
    if not (place := places.by_link(db, link)):
        raise InputError("This link has been used. Sign in, or ask the organizer.")
    user = accounts.find(db, place.email)
    is_held = bool(user and holder and holder.id == user.id)
    if user and not is_held and (user.is_organizer or user.is_proven):
        raise InputError(f"Sign in as {user.email}, and then open this link again.")
    return place, user, is_held


def use_link(db: Database, link: str, holder: User | None, name: str, password: str) -> User:
    """Proves the address of a one-time link. Unless `holder` has that address, it sets a new password."""
    ready = password if _behind_link(db, link, holder)[2] else accounts.hashed(password)
    with db.transaction():
        place, user, is_held = _behind_link(db, link, holder)
        if not user:
            user = accounts.add(db, place.email, name, ready)
        elif not is_held:
            accounts.set_password(db, user, ready)
            accounts.set_name(db, user, name)
        return prove(db, user)


def links(db: Database, contest: Contest, site_url: str) -> list[tuple[Place, str]]:
    """The one-time link of each place that is not claimed."""
    unclaimed = (each for each in places.of_contest(db, contest.id) if each.link)
    return [(each, f"{site_url.rstrip('/')}/join/{each.link}") for each in unclaimed]


def links_as_csv(found: list[tuple[Place, str]]) -> str:
    return to_csv(["email", "name", "link"], [(place.email, place.name, link) for place, link in found])
