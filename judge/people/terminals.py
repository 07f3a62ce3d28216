"""Gives a terminal an API token once its owner approves that in a browser, as in RFC 8628.

The terminal gets two codes. It shows the short *user code*, by which its owner finds the request on the site.
With the secret *device code* it then collects the token, once. The token is made only then, so it is never
stored.
"""

import re
import secrets
from typing import NamedTuple

from judge.errors import InputError, TooMany
from judge.people import accounts
from judge.store import Database, users
from judge.store.users import TerminalLogin, User
from judge.text.names import clean_line

LASTS_S = 600
MAX_COMPUTER_NAME = 40
MAX_WAITING = 10_000
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # no vowels, so no words, and nothing that looks like a digit


class LoginCodes(NamedTuple):
    device: str
    user: str


def begin(db: Database, computer: str) -> LoginCodes:
    computer = clean_line(computer, "computer's name", MAX_COMPUTER_NAME)
    device_code = secrets.token_urlsafe(32)
    with db.transaction():
        users.delete_ended_terminal_logins(db)
        if users.count_terminal_logins(db) >= MAX_WAITING:
            raise TooMany("Too many logins are waiting. Try again later, or use a token from your account.")
        while users.terminal_login_by_code(db, user_code := _new_user_code()):
            pass
        users.add_terminal_login(
            db, accounts.hash_token(device_code), user_code, computer, db.now() + LASTS_S
        )
    return LoginCodes(device_code, user_code)


def _new_user_code() -> str:
    return _in_groups("".join(secrets.choice(_LETTERS) for _ in range(8)))


def _in_groups(letters: str) -> str:
    return f"{letters[:4]}-{letters[4:]}"


def waiting_login(db: Database, typed: str) -> TerminalLogin:
    """The login with a user code, which may be typed in small letters, and without its hyphen."""
    login = users.terminal_login_by_code(db, _in_groups(re.sub(r"[^A-Z0-9]", "", typed[:100].upper())))
    if not login or login.state != "waiting":
        raise InputError(
            "That code is wrong, has been used, or has expired. Run `judge login` for a new one."
        )
    return login


def decide(db: Database, user: User, typed: str, is_approved: bool) -> None:
    with db.transaction():
        login = waiting_login(db, typed)
        if is_approved:
            accounts.require_room_for_token(db, user)
        users.decide_terminal_login(db, login.id, "approved" if is_approved else "denied", user.id)


def collect(db: Database, device_code: str) -> str:
    """The token of an approved login. The text of a refusal is one of the RFC's error codes."""
    _approved_login(db, device_code)  # first, so that a terminal which only waits holds up no writer
    with db.transaction():
        login = _approved_login(db, device_code)
        user = users.by_id(db, login.user_id or 0)
        assert user
        users.delete_terminal_login(db, login.id)
        # The code keeps apart the tokens of two computers with one name.
        return accounts.new_token(db, user, f"{login.computer}, login {login.user_code}")


def _approved_login(db: Database, device_code: str) -> TerminalLogin:
    login = users.terminal_login_by_device(db, accounts.hash_token(device_code))
    if not login:
        raise InputError("expired_token")
    if login.state != "approved":
        raise InputError("authorization_pending" if login.state == "waiting" else "access_denied")
    return login
