"""The mailer against real SMTP servers."""

import socket
import ssl
import subprocess
from contextlib import contextmanager

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from judge.people import mail
from judge.people.mail import Mailer
from judge.store import notices


class Inbox(list):
    answer = "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answer.startswith("250"):
            self.append((envelope.rcpt_tos, bool(session.ssl), session.authenticated))
        return self.answer


@contextmanager
def smtp_server(folder, inbox, **options):
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail"
    subprocess.run(
        ["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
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
    notices.post(quick.db, "ann@example.org", "Hello", "Text")
    with smtp_server(tmp_path, inbox := Inbox(), auth_required=bool(login)) as port:
        assert send(quick, f"smtp://{login}127.0.0.1:{port}") == []
    assert inbox == [(["ann@example.org"], True, True if login else None)]


def test_a_letter_waits_out_a_wrong_password_and_a_server_that_fails(quick, tmp_path):
    notices.post(quick.db, "ann@example.org", "Hello", "Text")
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
        notices.post(quick.db, f"{number}@example.org", "Hello", "Text")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        errors = send(quick, f"smtp://127.0.0.1:{silent.getsockname()[1]}")
        silent.accept()[0].close()
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()
    assert ["timed out" in each for each in errors] == [True] * 5
