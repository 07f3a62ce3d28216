"""Someone who is signed in proves again who they are, before a step that cannot be undone."""

from msgspec import Struct

from judge.errors import InputError
from judge.people import accounts, second_factor
from judge.store import users
from judge.store.users import User
from web.account.ways_in import require_passwords
from web.core.context import db, signed_in, site
from web.core.security import by_account, limiter
from web.core.sessions import session_key

FRESH_S = 600

password_limit = limiter.shared_limit("10 per minute", "password", key_func=by_account)


class ProofFields(Struct):
    current: str = ""  # the present password
    code: str = ""  # of the second factor


def with_password(typed: str) -> User:
    user = signed_in()
    require_passwords()
    if not accounts.sign_in(db(), user.email, typed):
        raise InputError("Your current password is wrong.")
    return user


def with_proof(given: ProofFields) -> User:
    """The visitor, given their password or a fresh sign-on, and a code if they have a second factor."""
    user = signed_in()
    if given.current or not (site().provider and users.credentials_of(db(), user.id, "sign-on")):
        with_password(given.current)
    elif not _is_fresh(user):
        raise InputError(f"Sign in again first. You then have {FRESH_S // 60} minutes for this.")
    second_factor.use_code(db(), user, given.code)
    return user


def _is_fresh(user: User) -> bool:
    sessions = users.credentials_of(db(), user.id, "session")
    return any(each.key == session_key() and each.created_at > db().now() - FRESH_S for each in sessions)
