"""Sends what is in the outbox. A letter waits there until the mail server has taken it."""

import smtplib
import ssl
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr
from urllib.parse import unquote, urlsplit

from judge.errors import InputError
from judge.people import mail_errors
from judge.store import Database, audit, notices, places, users
from judge.store.audit import Act
from judge.store.notices import Letter

MAX_ATTEMPTS = 100  # which take about a day
_TIMEOUT_S = 20
_FIRST_RETRY_S = 30
_LAST_RETRY_S = 900
_BOUNCE_SHOWN_S = 86_400
_PORTS = {"smtp": 587, "smtps": 465}


@dataclass(frozen=True)
class Mailer:
    host: str
    port: int
    uses_tls: bool  # from the first byte; otherwise STARTTLS is used where the server offers it
    user: str
    password: str = field(repr=False)
    sender: str

    @classmethod
    def from_url(cls, url: str, sender: str) -> "Mailer":
        try:
            parts = urlsplit(url)
            host = parts.hostname or ""
            port = parts.port or _PORTS[parts.scheme]
            if not host or parts.scheme not in _PORTS:
                raise ValueError(url)
        except (ValueError, KeyError):
            raise InputError("--smtp takes smtp://USER:PASSWORD@HOST:PORT, or smtps://...") from None
        if "@" not in parseaddr(sender)[1] or not sender.isprintable():
            raise InputError("With --smtp, give the sender's address in --mail-from.")
        return cls(
            host,
            port,
            parts.scheme == "smtps",
            unquote(parts.username or ""),
            unquote(parts.password or ""),
            sender,
        )

    def send_due(self, db: Database) -> None:
        """Sends the letters that are due. Once the server itself has failed, the rest wait without a try."""
        server_error = ""
        for letter in notices.outbox(db):
            if letter.due_at > db.now():
                continue
            if letter.attempts >= MAX_ATTEMPTS or mail_errors.has_bounced(letter):
                _give_up(db, letter)
            elif server_error:
                _postpone(db, letter, server_error)
            else:
                try:
                    self._send(letter)
                except (OSError, ValueError) as failure:
                    error = mail_errors.in_words(failure, letter.recipient)
                    _postpone(db, letter, error)
                    if not isinstance(failure, mail_errors.OF_ONE_LETTER):
                        server_error = error
                else:
                    notices.discard_letter(db, letter)

    def _send(self, letter: Letter) -> None:
        message = EmailMessage()
        message["From"] = self.sender
        message["To"] = letter.recipient
        message["Subject"] = letter.subject
        message["Date"] = formatdate()
        message["Message-ID"] = make_msgid(domain=parseaddr(self.sender)[1].rpartition("@")[2])
        message.set_content(letter.body, cte="quoted-printable")
        context = ssl.create_default_context()
        is_local = self.host in ("localhost", "127.0.0.1", "::1")
        if is_local:  # nobody can come between, and a local mail server's certificate is seldom for this name
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        server = (
            smtplib.SMTP_SSL(self.host, self.port, timeout=_TIMEOUT_S, context=context)
            if self.uses_tls
            else smtplib.SMTP(self.host, self.port, timeout=_TIMEOUT_S)
        )
        with closing(server):
            server.ehlo()
            # A password never crosses a network in the clear: there, STARTTLS is required.
            if not self.uses_tls and (server.has_extn("starttls") or (self.user and not is_local)):
                server.starttls(context=context)
            if self.user:
                server.login(self.user, self.password)
            server.send_message(message)
            with suppress(OSError):  # the letter has been taken, and must not be sent again
                server.quit()


def _postpone(db: Database, letter: Letter, error: str) -> None:
    """Sets when a letter is next due.

    A letter that has bounced is not tried again. It stays for a day, so that the desk shows it.
    """
    wait_s = min(_FIRST_RETRY_S * 2**letter.attempts, _LAST_RETRY_S)
    if error.startswith(mail_errors.BOUNCED):
        wait_s = _BOUNCE_SHOWN_S
    notices.postpone_letter(db, letter, db.now() + wait_s, error)


def _give_up(db: Database, letter: Letter) -> None:
    """Gives up on a letter.

    The audit log gets neither the address nor the server's answer, which may name the person.
    """
    people = [users.by_email(db, letter.recipient), *places.unclaimed(db, letter.recipient)]
    person = next(filter(None, people), "an address that is no longer in use")
    has_bounced = mail_errors.has_bounced(letter)
    error = "the address was refused." if has_bounced else "it could not be sent for a day."
    with db.transaction():
        audit.record(db, "the mail", "", Act.GAVE_UP_LETTER, person=person, error=error)
        notices.discard_letter(db, letter)
