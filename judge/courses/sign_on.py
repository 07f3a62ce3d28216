"""Which account an OpenID Connect identity opens."""

from typing import NamedTuple

from judge.contests.contest import Contest, find_by_id
from judge.courses import enrolment
from judge.errors import NotAllowed
from judge.people import accounts
from judge.people.identities import Identity
from judge.store import Database, places, users
from judge.store.places import Place
from judge.store.users import User


class Admission(NamedTuple):
    """What a sign-on has done."""

    user: User
    is_new_account: bool
    is_first_sign_on: bool
    claimed: list[tuple[Contest, Place]]


class _Rehearsed(Exception):
    """Rolls a sign-on back, and carries what it did."""

    def __init__(self, admission: Admission) -> None:
        self.admission = admission


def admit(db: Database, identity: Identity, signed_in: User | None, may_sign_up: bool) -> Admission:
    """Finds, links or adds the identity's account, and gives it the places of all its proven addresses."""
    with db.transaction():
        linked = users.credential_holder(db, "sign-on", identity.key)
        existing = linked or _account_to_link(db, identity, signed_in)
        user = existing or _add_account(db, identity, may_sign_up)
        if not linked:
            users.add_credential(db, user.id, "sign-on", identity.key, identity.issuer)

        listed = _unclaimed_places(db, identity)
        if user.email in identity.proven_emails:
            user = enrolment.prove(db, user)
        if user.is_proven:
            for contest, place in _unclaimed_places(db, identity):
                enrolment.claim(db, contest, place, user)
        held = {place.id for place in places.of_person(db, user.email, user.id) if place.user_id == user.id}
        claimed = [(contest, place) for contest, place in listed if place.id in held]
        return Admission(user, not existing, not linked, claimed)


def rehearse(db: Database, identity: Identity, may_sign_up: bool) -> Admission:
    """Like `admit`, for someone who is not signed in. It is rolled back, so it changes nothing."""
    try:
        with db.transaction():
            raise _Rehearsed(admit(db, identity, None, may_sign_up))
    except _Rehearsed as rehearsed:
        return rehearsed.admission


def _unclaimed_places(db: Database, identity: Identity) -> list[tuple[Contest, Place]]:
    found = (place for email in identity.proven_emails for place in places.unclaimed(db, email))
    return [(contest, place) for place in found if (contest := find_by_id(db, place.contest_id))]


def _account_to_link(db: Database, identity: Identity, signed_in: User | None) -> User | None:
    """The account that already has one of the identity's addresses, if it is safe to open."""
    found = [user for email in identity.proven_emails if (user := accounts.find(db, email))]
    own = [user for user in found if signed_in and user.id == signed_in.id]
    if safe := own or [user for user in found if user.is_proven]:
        return safe[0]
    if found:
        raise NotAllowed(
            f"There is an account for {found[0].email} whose address was never confirmed, so anyone may have"
            " made it. If it is yours, sign in with its password and connect it on your account page."
            " Otherwise ask the organizer."
        )
    return None


def _add_account(db: Database, identity: Identity, may_sign_up: bool) -> User:
    if not identity.addresses:
        raise NotAllowed("The sign-on provider gave no e-mail address. Allow it to, or ask the organizer.")
    listed = [email for email in identity.proven_emails if places.unclaimed(db, email)]
    email = (listed or identity.proven_emails or [identity.addresses[0].email])[0]
    if accounts.find(db, email):
        raise NotAllowed(
            f"There is an account for {email}, but the provider has not verified that address, so it cannot"
            " open the account. Verify it there, or ask the organizer."
        )
    if not (may_sign_up or listed):
        raise NotAllowed(
            f"Sign-up is off, and {email} is on no class list, or is not verified. Ask the organizer."
        )
    return accounts.add(db, email, identity.name or email[: accounts.MAX_PERSON_NAME], None)
