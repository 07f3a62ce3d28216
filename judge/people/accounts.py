"""Accounts, with their passwords, sessions and API tokens. Passwords and tokens are stored as hashes."""

import hashlib
import re
import secrets
import unicodedata
from functools import cache
from typing import NamedTuple

from werkzeug.security import check_password_hash, generate_password_hash

from judge.errors import InputError, NotAllowed
from judge.store import Database, users
from judge.store.users import User
from judge.text.names import clean_line

MIN_PASSWORD = 8
MAX_PASSWORD = 1000
MAX_EMAIL = 254
MAX_PERSON_NAME = 100
MAX_TOKENS = 20
MAX_SESSIONS = 100
_EMAIL = re.compile(r'[^\s@<>(),;:"\\\[\]]+@(localhost|([\w-]+\.)+[\w-]{2,})')


class HashedPassword(NamedTuple):
    """A password's hash.

    Hashing takes a tenth of a second, so a caller with a transaction of its own hashes first.
    """

    text: str


def tidy_email(email: str) -> str:
    return email.strip().lower()


def read_email(typed: str) -> str:
    email = tidy_email(typed)
    if len(email) > MAX_EMAIL or not _EMAIL.fullmatch(email) or not email.isprintable():
        raise InputError(f"{email!r:.100} is not an e-mail address such as name@example.org.")
    return email


def add(
    db: Database, email: str, name: str, password: str | HashedPassword | None, is_organizer: bool = False
) -> User:
    """Adds an account. Nobody can sign in to it until it has a password or a sign-on identity."""
    email = read_email(email)
    name = clean_line(name, "name", MAX_PERSON_NAME)
    password_hash = "" if password is None else hashed(password).text
    with db.transaction():
        _require_unused(db, email)
        user = users.by_id(db, users.add(db, email, name, is_organizer, password_hash, secrets.token_hex(16)))
    assert user
    return user


def _require_unused(db: Database, email: str) -> None:
    if users.by_email(db, email):
        raise InputError(f"There is already an account for {email}.")


def find(db: Database, email: str) -> User | None:
    return users.by_email(db, tidy_email(email)) if email.isprintable() else None


def named(db: Database, email: str) -> User:
    if not (user := find(db, email)) or user.is_erased:
        raise InputError(f"There is no account for {email!r:.100}.")
    return user


def reloaded(db: Database, user: User) -> User:
    latest = users.by_id(db, user.id)
    assert latest
    return latest


def require_seniority(actor: User, user: User) -> None:
    """Refuses a change to the account of a more senior organizer: one who is nearer to the server's owner
    than the actor is.
    """
    if user.is_senior_to(actor):
        raise NotAllowed(f"{user.email} is a more senior organizer, so you cannot change their account.")


def sign_in(db: Database, email: str, password: str) -> User | None:
    user = find(db, email)
    # A hash is checked either way, so that the time taken does not tell who has an account.
    is_right = check_password_hash((user and user.password_hash) or _decoy(), _normal(password))
    return user if is_right else None


def set_password(db: Database, user: User, password: str | HashedPassword) -> None:
    """Sets a password, and ends every session and token."""
    password_hash = hashed(password).text
    with db.transaction():
        users.change(db, user.id, password_hash=password_hash, session_stamp=secrets.token_hex(16))
        users.revoke_credentials(db, user.id, "session", "token")
        if not user.is_proven:  # the address's true owner may be taking the account from someone else
            users.revoke_credentials(db, user.id, "sign-on")


def set_name(db: Database, user: User, name: str) -> None:
    if (name := clean_line(name, "name", MAX_PERSON_NAME)) != user.name:
        users.change(db, user.id, name=name, renamed_at=db.now())


def vouch_for(db: Database, user: User) -> User:
    """Records that an organizer knows who holds an account, which lets it into a private site."""
    users.change(db, user.id, is_vouched_for=True)
    return reloaded(db, user)


def set_email(db: Database, user: User, typed: str) -> User:
    """Changes an address. The new one is not proven."""
    with db.transaction():
        if (email := read_email(typed)) != user.email:
            _require_unused(db, email)
            stamp = secrets.token_hex(16)
            users.change(db, user.id, email=email, is_confirmed=False, is_proven=False, session_stamp=stamp)
        return reloaded(db, user)


def random_password() -> str:
    """A password that is easy to read out to someone at the desk."""
    letters = "abcdefghjkmnpqrstuvwxyz23456789"
    return "-".join("".join(secrets.choice(letters) for _ in range(4)) for _ in range(4))


def new_session(db: Database, user: User, browser: str, lasts_s: float | None = None) -> str:
    """The key of a new session. Without `lasts_s`, it lasts as long as its cookie."""
    key = secrets.token_hex(16)
    ends_at = None if lasts_s is None else db.now() + lasts_s
    with db.transaction():
        users.delete_ended_credentials(db, user.id)
        for each in users.credentials_of(db, user.id, "session")[MAX_SESSIONS - 1 :]:
            users.revoke_credential(db, user.id, each.id)
        users.add_credential(db, user.id, "session", key, browser, ends_at)
    return key


def new_token(db: Database, user: User, name: str | None = None) -> str:
    """A new API token. It replaces any of the same name, or without a name all others."""
    token = f"judge_{secrets.token_urlsafe(32)}"
    name = name and clean_line(name, "token's name")
    with db.transaction():
        for each in users.credentials_of(db, user.id, "token"):
            if name in (None, each.name):
                users.revoke_credential(db, user.id, each.id)
        require_room_for_token(db, user)
        users.add_credential(db, user.id, "token", hash_token(token), name or "")
    return token


def require_room_for_token(db: Database, user: User) -> None:
    if len(users.credentials_of(db, user.id, "token")) >= MAX_TOKENS:
        raise InputError(f"The limit is {MAX_TOKENS} tokens. Revoke one on your account page first.")


def revoke_token(db: Database, token: str) -> None:
    users.revoke_credential_by_key(db, "token", hash_token(token))


def by_token(db: Database, token: str) -> User | None:
    return users.credential_holder(db, "token", hash_token(token))


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def hashed(password: str | HashedPassword) -> HashedPassword:
    if isinstance(password, HashedPassword):
        return password
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputError(f"The password must have {MIN_PASSWORD} to {MAX_PASSWORD:,} characters.")
    return HashedPassword(generate_password_hash(_normal(password)))


def _normal(password: str) -> str:
    """A password in one Unicode form. Keyboards differ in how they compose accents and Hangul."""
    return unicodedata.normalize("NFKC", password[:MAX_PASSWORD])


@cache
def _decoy() -> str:
    return generate_password_hash(secrets.token_hex())
