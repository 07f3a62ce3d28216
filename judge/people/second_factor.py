"""A second factor: the codes of an authenticator app (RFC 6238), and recovery codes for when it is lost.

Every code works once. After a few wrong ones in a row, each further try must wait twice as long as the last.
The count is stored, so neither a restart nor another browser resets it. A recovery code is too long to guess,
so it works during the wait too: someone who has only the password cannot lock the owner out.
"""

import hashlib
import hmac
import re
import unicodedata

import pyotp

from judge.errors import InputError, NotAllowed, TooMany
from judge.people import accounts
from judge.store import Database, audit, facts, users
from judge.store.audit import Act
from judge.store.users import SecondFactor, User
from judge.text.words import duration

RECOVERY_CODES = 10
FREE_GUESSES = 5
_FIRST_WAIT_S = 60
_LONGEST_WAIT_S = 86_400
_STEP_S = 30
_MAX_TYPED = 100
_WRONG = "That code is wrong, or has been used. Type the next one that your app shows."


def new_secret() -> str:
    return pyotp.random_base32()


def address_for_app(db: Database, user: User, secret: str) -> str:
    """What the QR code holds. A colon would end the site's name there."""
    issuer = facts.site_name(db).replace(":", " ")
    return pyotp.TOTP(secret).provisioning_uri(user.email, issuer_name=issuer)


def add(db: Database, user: User, secret: str, code: str) -> list[str]:
    """Turns the second factor on, once a code shows that the app has the secret. Returns the recovery codes.

    All sessions and API tokens end, since they were made without it.
    """
    step = _step_of(db, secret, _tidy(code))
    if step is None:
        raise InputError("That code is wrong. Check that your phone's clock is right, and type the next one.")
    recovery_codes = [accounts.random_password() for _ in range(RECOVERY_CODES)]
    with db.transaction():
        if users.second_factor_of(db, user.id):
            raise NotAllowed("You have a second factor already. Remove it first.")
        users.add_second_factor(db, user.id, secret, step, [_hash(_tidy(each)) for each in recovery_codes])
        users.revoke_credentials(db, user.id, "session", "token")
        audit.record(db, user.email, "", Act.ADDED_SECOND_FACTOR, person=user)
    return recovery_codes


def remove(db: Database, actor: str, user: User) -> None:
    with db.transaction():
        if not users.second_factor_of(db, user.id):
            raise InputError(f"{user.email} has no second factor.")
        users.delete_second_factor(db, user.id)
        audit.record(db, actor, "", Act.REMOVED_SECOND_FACTOR, person=user)


def use_code(db: Database, user: User, typed: str) -> None:
    """Uses up a code of the app or a recovery code, or refuses it. An account without the factor needs none.

    Never call it inside a transaction, which would roll the count of wrong codes back.
    """
    with db.transaction():
        factor = users.second_factor_of(db, user.id)
        is_right = not factor or _try_code(db, factor, _tidy(typed))
    if not is_right:
        raise InputError(_WRONG)


def _try_code(db: Database, factor: SecondFactor, code: str) -> bool:
    if not code:
        raise InputError("Type the code that your app shows, or a recovery code.")
    if _hash(code) in factor.recovery_hashes:
        left = [each for each in factor.recovery_hashes if each != _hash(code)]
        users.change_second_factor(db, factor.id, recovery_hashes=left, wrong_codes=0)
        return True
    if (wait_s := _wait_s(db, factor)) > 0:
        raise TooMany(f"That was too many wrong codes. Wait {duration(wait_s)}, or type a recovery code.")
    step = _step_of(db, factor.secret, code)
    if step is not None and step > factor.last_step:
        users.change_second_factor(db, factor.id, last_step=step, wrong_codes=0)
        return True
    users.change_second_factor(db, factor.id, wrong_codes=factor.wrong_codes + 1, wrong_at=db.now())
    return False


def _wait_s(db: Database, factor: SecondFactor) -> float:
    if factor.wrong_codes < FREE_GUESSES:
        return 0
    whole_s: int = min(_FIRST_WAIT_S * 2 ** (factor.wrong_codes - FREE_GUESSES), _LONGEST_WAIT_S)
    return factor.wrong_at + whole_s - db.now()


def _step_of(db: Database, secret: str, code: str) -> int | None:
    """The number of the half minute whose code this is. A phone's clock may be one of those off."""
    now = int(db.now() // _STEP_S)
    codes = pyotp.TOTP(secret, interval=_STEP_S)
    for step in (now + 1, now, now - 1):
        if hmac.compare_digest(codes.generate_otp(step), code):
            return step
    return None


def _tidy(typed: str) -> str:
    """A code without the spaces and hyphens that it is shown with."""
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKC", typed[:_MAX_TYPED]).lower())


def _hash(recovery_code: str) -> str:
    return hashlib.sha256(recovery_code.encode()).hexdigest()
