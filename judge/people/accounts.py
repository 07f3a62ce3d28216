"""Accounts, passwords and API tokens. Only hashes are stored."""

import hashlib
import re
import secrets
import unicodedata
from functools import cache

from werkzeug.security import check_password_hash, generate_password_hash

from judge.errors import InputError
from judge.store import Database, users
from judge.store.users import User
from judge.text.names import clean_line

MIN_PASSWORD, MAX_PASSWORD = 8, 1000
MAX_EMAIL, MAX_PERSON_NAME = 254, 100
_EMAIL = re.compile(r'[^\s@<>(),;:"\\\[\]]+@[^\s@<>(),;:"\\\[\]]+')


def _tidy_email(email: str) -> str:
    return email.strip().lower()


def add(db: Database, email: str, name: str, password: str | None, is_organizer: bool = False) -> User:
    """Adds an account. Nobody can sign in to it until it has a password."""
    email, name = _tidy_email(email), clean_line(name, "name", MAX_PERSON_NAME)
    if len(email) > MAX_EMAIL or not _EMAIL.fullmatch(email) or not email.isprintable():
        raise InputError(f"{email!r:.100} is not an e-mail address.")
    password_hash = "" if password is None else _hash_password(password)
    with db.transaction():
        if users.by_email(db, email):
            raise InputError(f"There is already an account for {email}.")
        user = users.by_id(db, users.add(db, email, name, is_organizer, password_hash, secrets.token_hex(16)))
    assert user
    return user


def find(db: Database, email: str) -> User | None:
    return users.by_email(db, _tidy_email(email)) if email.isprintable() else None


def sign_in(db: Database, email: str, password: str) -> User | None:
    user = find(db, email)
    # A hash is checked either way, so that the time taken does not tell who has an account.
    is_right = check_password_hash(user.password_hash if user else _decoy(), _normal(password))
    return user if is_right else None


def set_password(db: Database, user: User, password: str) -> None:
    users.change(db, user.id, password_hash=_hash_password(password), session_stamp=secrets.token_hex(16))


def random_password() -> str:
    """Easy to read out to someone at the desk."""
    letters = "abcdefghjkmnpqrstuvwxyz23456789"
    return "-".join("".join(secrets.choice(letters) for _ in range(4)) for _ in range(4))


def new_token(db: Database, user: User) -> str:
    """A new API token, which replaces the one before."""
    token = f"judge_{secrets.token_urlsafe(32)}"
    users.change(db, user.id, token_hash=_hash_token(token))
    return token


def by_token(db: Database, token: str) -> User | None:
    return users.by_token_hash(db, _hash_token(token))


def _hash_token(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _hash_password(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputError(f"The password must have {MIN_PASSWORD} to {MAX_PASSWORD:,} characters.")
    return generate_password_hash(_normal(password))


def _normal(password: str) -> str:
    """Keyboards differ in how they compose accents and Hangul."""
    return unicodedata.normalize("NFKC", password[:MAX_PASSWORD])


@cache
def _decoy() -> str:
    return generate_password_hash(secrets.token_hex())
