"""Which account an OpenID Connect identity opens."""

from typing import NamedTuple

from judge.courses import enrolment
from judge.errors import NotAllowed
from judge.people import accounts
from judge.store import Database, places, users
from judge.store.users import User
from judge.text.names import plain_line


class Identity(NamedTuple):
    issuer: str
    subject: str
    email: str
    is_verified: bool  # the provider vouches for the address
    name: str

    @property
    def key(self) -> str:
        return f"{self.issuer} {self.subject}"


def account_for(db: Database, identity: Identity, signed_in: User | None, may_sign_up: bool) -> User:
    """The identity's account, which is linked or added if need be."""
    with db.transaction():
        if not (user := users.credential_holder(db, "sign-on", identity.key)):
            user = _first_time(db, identity, signed_in, may_sign_up)
            users.add_credential(db, user.id, "sign-on", identity.key, identity.issuer)
        if identity.is_verified and accounts.tidy_email(identity.email) == user.email:
            return enrolment.prove(db, user)
        return user


def _first_time(db: Database, identity: Identity, signed_in: User | None, may_sign_up: bool) -> User:
    if not identity.email:
        raise NotAllowed("The sign-on provider gave no e-mail address. Allow it to, or ask the organizer.")
    email = accounts.read_email(identity.email)
    if not (user := accounts.find(db, email)):
        if not (may_sign_up or (identity.is_verified and places.unclaimed(db, email))):
            raise NotAllowed(
                f"Sign-up is off, and {email} is on no class list, or is not verified. Ask the organizer."
            )
        name = plain_line(identity.name[:1000]) or email.partition("@")[0]
        return accounts.add(db, email, name[: accounts.MAX_PERSON_NAME], None)
    if not identity.is_verified:
        raise NotAllowed(
            f"There is an account for {email}, but the provider has not verified that address, so it cannot"
            " open the account. Verify it there, or ask the organizer."
        )
    if not user.is_proven and not (signed_in and signed_in.id == user.id):
        raise NotAllowed(
            f"There is an account for {email} whose address was never confirmed, so anyone may have made it."
            " If it is yours, sign in with its password and connect it on your account page. Otherwise ask"
            " the organizer."
        )
    return user
