"""Accounts, and what belongs to each: credentials, a second factor, assistant roles and recent requests.

A credential opens an account without its password: a browser session, an API token or a sign-on identity.
A request that changed something is recorded, so that it does not act twice if it is sent again.
"""

from typing import Literal, TypeAlias

from msgspec import Struct

from judge.store.database import Database, Listing

MAX_FORMER_NAMES = 100

CredentialKind: TypeAlias = Literal["session", "token", "sign-on"]
_LASTS_BEYOND = "(ends_at IS NULL OR ends_at > ?)"
_CREDENTIAL_KEPT_S = 30 * 86400  # after it expires, to tell it from a revoked credential
REQUEST_KEPT_S = 86_400
REQUESTS_KEPT_PER_PERSON = 1000  # all visitors without an account count as one person


class User(Struct, frozen=True):
    id: int
    email: str
    name: str
    is_organizer: bool
    promotions: int  # how many lie between this organizer and one that the command line made
    is_confirmed: bool  # a link that was mailed to the address has been opened, by anyone
    is_proven: bool  # the address belongs to whoever holds the account
    is_erased: bool
    password_hash: str
    session_stamp: str  # a new one voids the account's reset links
    created_at: float
    is_vouched_for: bool = False  # an organizer has made the account, or confirmed its address
    renamed_at: float | None = None

    def is_senior_to(self, organizer: "User") -> bool:
        return self.is_organizer and self.promotions < organizer.promotions


def by_id(db: Database, id: int) -> User | None:
    return db.one(User, "SELECT * FROM users WHERE id = ?", id)


def by_email(db: Database, email: str) -> User | None:
    return db.one(User, "SELECT * FROM users WHERE email = ?", email)


def everyone(db: Database) -> list[User]:
    return db.all(User, "SELECT * FROM users ORDER BY is_organizer DESC, id")


def listing(db: Database) -> Listing[User]:
    sql = "SELECT * FROM users WHERE NOT is_erased ORDER BY is_organizer DESC, id"
    return Listing(db, User, sql, "name || ' ' || email")


def has_organizer(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM users WHERE is_organizer LIMIT 1"))


def has_place_or_post(db: Database, id: int) -> bool:
    """Whether an account has claimed a place on any class list, or is any contest's assistant."""
    sql = "SELECT 1 FROM places WHERE user_id = ?1 UNION ALL SELECT 1 FROM assistants WHERE user_id = ?1"
    return bool(db.value(f"{sql} LIMIT 1", id))


def add(db: Database, email: str, name: str, is_organizer: bool, password_hash: str, stamp: str) -> int:
    return db.insert(
        "users",
        email=email,
        name=name,
        is_organizer=is_organizer,
        password_hash=password_hash,
        session_stamp=stamp,
        created_at=db.now(),
    )


def change(db: Database, id: int, **values: object) -> None:
    """Changes an account.

    A replaced name or address is remembered, so that an erasure can find it in other texts.
    """
    with db.transaction():
        for column in values.keys() & {"name", "email"}:
            sql = f"""
                INSERT OR IGNORE INTO former_names SELECT id, {column} FROM users
                WHERE id = ?1 AND {column} != ?2
                AND (SELECT count() FROM former_names WHERE user_id = ?1) < ?3"""
            db.write(sql, id, values[column], MAX_FORMER_NAMES)
        db.update("users", id, **values)


def former_names(db: Database, id: int) -> list[str]:
    """An account's earlier names and addresses."""
    return [name for (name,) in db.rows("SELECT name FROM former_names WHERE user_id = ?", id)]


# Credentials


class Credential(Struct, frozen=True):
    id: int
    kind: CredentialKind
    key: str  # what a cookie holds, a token's hash, or a provider's issuer and subject
    name: str
    created_at: float


def add_credential(
    db: Database, user_id: int, kind: CredentialKind, key: str, name: str, ends_at: float | None = None
) -> None:
    db.insert(
        "credentials", user_id=user_id, kind=kind, key=key, name=name, created_at=db.now(), ends_at=ends_at
    )


def credential_holder(db: Database, kind: CredentialKind, key: str) -> User | None:
    sql = f"""
        SELECT users.* FROM credentials JOIN users ON users.id = user_id
        WHERE kind = ? AND key = ? AND {_LASTS_BEYOND}"""
    return db.one(User, sql, kind, key, db.now())


def credentials_of(db: Database, user_id: int, kind: CredentialKind) -> list[Credential]:
    """An account's valid credentials of one kind, the newest first."""
    sql = f"SELECT * FROM credentials WHERE user_id = ? AND kind = ? AND {_LASTS_BEYOND} ORDER BY id DESC"
    return db.all(Credential, sql, user_id, kind, db.now())


def delete_ended_credentials(db: Database, user_id: int) -> None:
    long_ago = db.now() - _CREDENTIAL_KEPT_S
    db.write("DELETE FROM credentials WHERE user_id = ? AND ends_at <= ?", user_id, long_ago)


def is_credential_revoked(db: Database, kind: CredentialKind, key: str) -> bool:
    """Whether a credential was revoked. A credential that has only expired does not count as revoked."""
    return not db.value("SELECT count() FROM credentials WHERE kind = ? AND key = ?", kind, key)


def revoke_credential(db: Database, user_id: int, id: int) -> None:
    db.write("DELETE FROM credentials WHERE user_id = ? AND id = ?", user_id, id)


def revoke_credential_by_key(db: Database, kind: CredentialKind, key: str) -> None:
    db.write("DELETE FROM credentials WHERE kind = ? AND key = ?", kind, key)


def revoke_credentials(db: Database, user_id: int, *kinds: CredentialKind) -> None:
    sql = "DELETE FROM credentials WHERE user_id = ? AND kind IN (SELECT value FROM json_each(?))"
    db.write(sql, user_id, kinds)
    if "token" in kinds:  # an approved login is a token that has not been collected yet
        db.write("DELETE FROM terminal_logins WHERE user_id = ?", user_id)


# Logins of terminals


class TerminalLogin(Struct, frozen=True):
    id: int
    user_code: str
    computer: str
    ends_at: float
    state: Literal["waiting", "approved", "denied"]
    user_id: int | None  # who has approved or denied it


def add_terminal_login(db: Database, device_hash: str, user_code: str, computer: str, ends_at: float) -> None:
    db.insert(
        "terminal_logins", device_hash=device_hash, user_code=user_code, computer=computer, ends_at=ends_at
    )


def terminal_login_by_code(db: Database, user_code: str) -> TerminalLogin | None:
    sql = "SELECT * FROM terminal_logins WHERE user_code = ? AND ends_at > ?"
    return db.one(TerminalLogin, sql, user_code, db.now())


def terminal_login_by_device(db: Database, device_hash: str) -> TerminalLogin | None:
    sql = "SELECT * FROM terminal_logins WHERE device_hash = ? AND ends_at > ?"
    return db.one(TerminalLogin, sql, device_hash, db.now())


def terminal_logins_of(db: Database, user_id: int) -> list[TerminalLogin]:
    return db.all(TerminalLogin, "SELECT * FROM terminal_logins WHERE user_id = ? ORDER BY id", user_id)


def count_terminal_logins(db: Database) -> int:
    return int(db.value("SELECT count() FROM terminal_logins"))


def decide_terminal_login(db: Database, id: int, state: str, user_id: int) -> None:
    db.update("terminal_logins", id, state=state, user_id=user_id)


def delete_terminal_login(db: Database, id: int) -> None:
    db.write("DELETE FROM terminal_logins WHERE id = ?", id)


def delete_ended_terminal_logins(db: Database) -> None:
    db.write("DELETE FROM terminal_logins WHERE ends_at <= ?", db.now())


# Second factors


class SecondFactor(Struct, frozen=True):
    id: int
    secret: str  # which the authenticator app has too
    last_step: int  # the half minute of the last code that was used
    recovery_hashes: list[str]  # of the recovery codes that are left
    wrong_codes: int  # in a row
    wrong_at: float


def second_factor_of(db: Database, user_id: int) -> SecondFactor | None:
    return db.one(SecondFactor, "SELECT * FROM second_factors WHERE user_id = ?", user_id)


def add_second_factor(db: Database, user_id: int, secret: str, step: int, recovery_hashes: list[str]) -> None:
    db.insert(
        "second_factors", user_id=user_id, secret=secret, last_step=step, recovery_hashes=recovery_hashes
    )


def change_second_factor(db: Database, id: int, **values: object) -> None:
    db.update("second_factors", id, **values)


def delete_second_factor(db: Database, user_id: int) -> None:
    db.write("DELETE FROM second_factors WHERE user_id = ?", user_id)


# Assistants


def add_assistant(db: Database, contest_id: int, user_id: int) -> None:
    db.insert("assistants", "IGNORE", contest_id=contest_id, user_id=user_id)


def remove_assistant(db: Database, contest_id: int, user_id: int) -> None:
    db.write("DELETE FROM assistants WHERE contest_id = ? AND user_id = ?", contest_id, user_id)


def is_assistant(db: Database, contest_id: int, user_id: int) -> bool:
    sql = "SELECT 1 FROM assistants WHERE contest_id = ? AND user_id = ?"
    return bool(db.value(sql, contest_id, user_id))


def assistants_of(db: Database, contest_id: int) -> list[User]:
    sql = "SELECT users.* FROM assistants JOIN users ON id = user_id WHERE contest_id = ? ORDER BY name"
    return db.all(User, sql, contest_id)


# Handled requests


class HandledRequest(Struct, frozen=True):
    made: int | None  # the id of the submission that it stored, if any
    answer: bytes | None  # encrypted. None if the request was cut short


def find_request(db: Database, digest: bytes) -> HandledRequest | None:
    sql = "SELECT made, answer FROM repeats WHERE digest = ? AND at > ?"
    return db.one(HandledRequest, sql, digest, db.now() - REQUEST_KEPT_S)


def add_request(db: Database, digest: bytes, user_id: int | None) -> None:
    """Records a request, unless it is recorded already, and forgets the oldest."""
    with db.transaction():
        db.write("DELETE FROM repeats WHERE at <= ?", db.now() - REQUEST_KEPT_S)
        if db.insert("repeats", "IGNORE", digest=digest, user_id=user_id, at=db.now()):
            sql = """
                DELETE FROM repeats WHERE id IN
                (SELECT id FROM repeats WHERE user_id IS ? ORDER BY id DESC LIMIT -1 OFFSET ?)"""
            db.write(sql, user_id, REQUESTS_KEPT_PER_PERSON)


def set_request_made(db: Database, digest: bytes, made: int) -> None:
    db.write("UPDATE repeats SET made = ? WHERE digest = ?", made, digest)


def set_request_answer(db: Database, digest: bytes, user_id: int | None, answer: bytes) -> None:
    db.write("UPDATE repeats SET user_id = ?, answer = ? WHERE digest = ?", user_id, answer, digest)


def forget_request(db: Database, digest: bytes) -> None:
    db.write("DELETE FROM repeats WHERE digest = ?", digest)
