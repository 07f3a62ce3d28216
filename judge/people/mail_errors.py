"""Why a letter was not sent, in words, and whether its address or the mail server is to blame."""

import re
import smtplib
import ssl

from judge.store.notices import Letter

BOUNCED = "The address was refused, so the letter is not sent again."
_DELAYED = "The address takes no mail at present."

# After one of these, the next letter may still get through.
OF_ONE_LETTER = (
    smtplib.SMTPRecipientsRefused,
    smtplib.SMTPDataError,
    smtplib.SMTPNotSupportedError,
    ValueError,
)

# The codes of RFC 3463 for a recipient's address and mailbox. X.1.7 and X.1.8 are about the sender's.
_ABOUT_RECIPIENT = re.compile(r"[45]\.(1\.([0-6]|10)|2\.[0-4])\b(?!.*sender)", re.IGNORECASE)
# Many servers answer the recipient's address with what they have against us. 5.7.X is a matter of policy.
_ABOUT_US = re.compile(r"^5\.7\.|relay(?! recipient)|auth|sender|client host|helo|starttls", re.IGNORECASE)
_SIGN_IN_FIRST = 530
_SHUTTING_DOWN = 421


def has_bounced(letter: Letter) -> bool:
    return letter.error.startswith(BOUNCED)


def is_held_by_server(letter: Letter) -> bool:
    """Whether a letter's last failure is one that every letter would meet."""
    return bool(letter.error) and not letter.error.startswith((BOUNCED, _DELAYED))


def in_words(failure: OSError | ValueError, recipient: str) -> str:
    if isinstance(failure, smtplib.SMTPRecipientsRefused):
        [(code, reply), *_] = failure.recipients.values()
        text = _plain(reply, recipient)
        is_about_us = code in (_SIGN_IN_FIRST, _SHUTTING_DOWN) or bool(_ABOUT_US.search(text))
        return _refusal(code, text, is_about_us)
    if isinstance(failure, smtplib.SMTPResponseException):
        code = failure.smtp_code
        text = _plain(failure.smtp_error, recipient)
        if isinstance(failure, smtplib.SMTPAuthenticationError):
            return f"The mail server refuses the user or the password in --smtp: {code} {text}"
        if isinstance(failure, smtplib.SMTPSenderRefused):
            return f"The mail server refuses mail from the sender in --mail-from: {code} {text}"
        is_about_recipient = isinstance(failure, smtplib.SMTPDataError) and _ABOUT_RECIPIENT.match(text)
        return _refusal(code, text, is_about_us=not is_about_recipient)
    if isinstance(failure, smtplib.SMTPNotSupportedError):
        if "SMTPUTF8" in str(failure):
            return f"{BOUNCED} The mail server takes only addresses in ASCII."
        return f"The mail server cannot take the password in --smtp safely: {failure}"
    if isinstance(failure, ssl.SSLCertVerificationError):
        return f"The mail server's certificate is not valid: {failure.verify_message}."
    if isinstance(failure, ssl.SSLError):
        return "TLS with the mail server failed. Port 587 usually takes smtp://, and port 465 smtps://."
    if isinstance(failure, OSError):
        return f"The mail server cannot be reached: {failure.strerror or failure}."
    return f"{BOUNCED} A letter cannot be written to it."


def _refusal(code: int, text: str, is_about_us: bool) -> str:
    if is_about_us:
        return f"The mail server answers: {code} {text}"
    return f"{BOUNCED if code >= 500 else _DELAYED} The mail server answers: {code} {text}"


def _plain(reply: bytes | str, recipient: str) -> str:
    """A server's answer on one line, and without the address, since it may go to the log."""
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    text = re.sub(re.escape(recipient), "...", text, flags=re.IGNORECASE)
    return " ".join(text.split())[:300]
