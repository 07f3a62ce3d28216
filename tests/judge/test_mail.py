"""The mailer against real SMTP servers."""

import socket
import ssl
from contextlib import contextmanager

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from judge.people import mail
from judge.people.mail import Mailer
from judge.store import notices
from tests.proxies import make_certificate


class Inbox(list):
    answer = "250 OK"

    refusal = None  # of any address that starts with "gone"
    refused = 0

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone"):
            self.refused += 1
            return self.refusal.format(address)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answer.startswith("250"):
            self.append((envelope.rcpt_tos, bool(session.ssl), session.authenticated))
        return self.answer


@contextmanager
def smtp_server(folder, inbox, **options):
    key, certificate = make_certificate(folder)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]

    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == b"p@ss word", handled=False)

    server = Controller(
        inbox, "127.0.0.1", port, tls_context=context, require_starttls=True, authenticator=check, **options
    )
    server.start()
    try:
        yield port
    finally:
        server.stop()


def send(world, url):
    Mailer.from_url(url, "cup@example.org").send_due(world.db)
    return [each.error for each in notices.outbox(world.db)]


@pytest.mark.parametrize("login", ["", "user:p%40ss%20word@"])
def test_a_local_server_that_requires_starttls_takes_the_letter(quick, tmp_path, login):
    notices.post_letter(quick.db, "ann@example.org", "Hello", "Text")
    with smtp_server(tmp_path, inbox := Inbox(), auth_required=bool(login)) as port:
        assert send(quick, f"smtp://{login}127.0.0.1:{port}") == []
    assert inbox == [(["ann@example.org"], True, True if login else None)]


def test_a_letter_waits_out_a_wrong_password_and_a_server_that_fails(quick, tmp_path):
    notices.post_letter(quick.db, "ann@example.org", "Hello", "Text")
    with smtp_server(tmp_path, inbox := Inbox()) as port:
        assert "535" in send(quick, f"smtp://user:wrong@127.0.0.1:{port}")[0]
        assert "Mail cannot be sent" in quick.stranger.get("/healthz").text
        for inbox.answer, left in (("451 Try later", 1), ("250 OK", 0)):
            quick.now += 3600
            assert len(send(quick, f"smtp://127.0.0.1:{port}")) == left
    assert (len(inbox), "Mail" in quick.stranger.get("/healthz").text) == (1, False)


def test_a_server_that_hangs_is_waited_for_once_and_not_for_each_letter(quick, monkeypatch):
    monkeypatch.setattr(mail, "_TIMEOUT_S", 0.2)
    for number in range(5):
        notices.post_letter(quick.db, f"{number}@example.org", "Hello", "Text")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        errors = send(quick, f"smtp://127.0.0.1:{silent.getsockname()[1]}")
        silent.accept()[0].close()
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()
    assert ["timed out" in each for each in errors] == [True] * 5


def test_a_bounced_address_is_tried_once_and_is_no_problem_of_the_server(quick, tmp_path):
    for address in ("gone@example.org", "ann@example.org"):
        notices.post_letter(quick.db, address, "Hello", "Text")
    with smtp_server(tmp_path, inbox := Inbox()) as port:
        inbox.refusal = "550 5.1.1 <{}>: Recipient address rejected: User unknown"
        for _ in range(3):
            send(quick, f"smtp://127.0.0.1:{port}")
            quick.now += 3600
        assert (len(inbox), inbox.refused) == (1, 1)
        assert "Mail" not in quick.stranger.get("/healthz").text
        desk = quick.organizer.text("/desk")
        assert "A letter to gone@example.org was not delivered. The address was refused" in desk
        assert "550 5.1.1" in desk and "(550, b" not in desk
        quick.now += 86_400
        assert send(quick, f"smtp://127.0.0.1:{port}") == []
    [entry] = quick.db.rows("SELECT facts FROM audit WHERE kind = 'GAVE_UP_LETTER'")
    assert "gone" not in str(entry)


@pytest.mark.parametrize(
    ("refusal", "is_retried", "is_problem"),
    [
        ("550 5.1.1 <{}>: Recipient address rejected: User unknown in relay recipient table", False, False),
        ("550 Unrouteable address", False, False),
        ("450 4.2.0 <{}>: Recipient address rejected: Greylisted", True, False),
        ("452 4.2.2 The email account that you tried to reach is over quota.", True, False),
        ("554 5.7.1 <{}>: Relay access denied", True, True),
        ("554 5.7.1 <{}>: Recipient address rejected: Access denied", True, True),
        ("550 relay not permitted", True, True),
        ("553 5.7.1 <cup@example.org>: Sender address rejected: not owned by user", True, True),
        ("530 5.7.0 Authentication required", True, True),
    ],
)
def test_a_refusal_is_blamed_on_the_address_or_on_the_server(
    quick, tmp_path, refusal, is_retried, is_problem
):
    notices.post_letter(quick.db, "gone.author@example.org", "Hello", "Text")
    with smtp_server(tmp_path, inbox := Inbox()) as port:
        inbox.refusal = refusal
        for _ in range(2):
            [error] = send(quick, f"smtp://127.0.0.1:{port}")
            quick.now += 3600
    assert "gone" not in error
    assert inbox.refused == (2 if is_retried else 1)
    assert ("Mail cannot be sent" in quick.stranger.get("/healthz").text) == is_problem


def test_failed_letters_are_no_problem_once_mail_is_turned_off(quick):
    notices.post_letter(quick.db, "ann@example.org", "Hello", "Text")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        errors = send(quick, f"smtp://127.0.0.1:{deaf.getsockname()[1]}")
    assert errors == ["The mail server cannot be reached: Connection refused."]
    quick.restart(has_mail=False)
    assert quick.stranger.get("/healthz").json["problems"] == []
