"""`judge submit` against a stand-in for a server. tests/web/studio/test_workbench.py has it against a real one."""

import io
import json
import os
import threading
import tracemalloc
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat

import pytest
from click.testing import CliRunner
from werkzeug.wrappers import Request

from botjudge.cli.remote.submit import submit
from judge.errors import InputError
from submissions.limits import MAX_PACKED_MB, MB

ACCEPTED = json.dumps({"id": 1, "status": "accepted", "message": "Well played."}).encode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        unread, head = int(self.headers.get("Content-Length", 0)), b""
        self.server.sizes.append(unread)
        while unread and (chunk := self.rfile.read(min(unread, MB))):
            unread, head = unread - len(chunk), head or chunk
        self.server.forms.append(
            Request.from_values(method="POST", data=head, content_type=self.headers["Content-Type"])
        )
        status, headers, chunks = self.server.answer
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.writelines(chunks)

    do_GET = do_POST


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.sizes, server.forms, server.answer = [], [], (201, {}, [ACCEPTED])
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def send(site, path, *more):
    options = ["--to", f"http://127.0.0.1:{site.server_port}/contests/cup", "--token", "secret", *more]
    return CliRunner().invoke(submit, [str(path), *options], catch_exceptions=False).stdout


@pytest.fixture
def bot(tmp_path):
    (tmp_path / "bot").mkdir()
    (tmp_path / "bot/main.py").write_text("print(1)")
    return tmp_path / "bot"


def test_a_folder_is_zipped_with_its_empty_folders_and_without_litter(site, bot):
    for name in ("logs", "__pycache__"):
        (bot / name).mkdir()
    assert send(site, bot, "--name", "나의 bot") == "Accepted. Well played.\n"
    (request,) = site.forms
    assert (request.form.to_dict(), request.files["file"].filename) == ({"name": "나의 bot"}, "bot.zip")
    with zipfile.ZipFile(io.BytesIO(request.files["file"].read())) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            "logs/": b"",
            "main.py": b"print(1)",
        }


@pytest.mark.parametrize("name", ["", "model.bin"])
def test_memory_does_not_grow_with_the_upload(site, bot, name):
    (bot / "model.bin").write_bytes(os.urandom(MB) * 40)
    tracemalloc.start()
    try:
        send(site, bot / name)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert site.sizes[0] > 40 * MB > 4 * peak


def test_only_what_no_contest_takes_is_refused_at_home(site, bot):
    os.truncate(bot / "main.py", MAX_PACKED_MB * MB)
    assert "Accepted" in send(site, bot / "main.py")
    os.truncate(bot / "main.py", MAX_PACKED_MB * MB + 1)
    with pytest.raises(InputError, match="200 MB"):
        send(site, bot / "main.py")
    assert len(site.sizes) == 1


@pytest.mark.parametrize("status", [302, 307])
def test_the_token_follows_no_redirect(site, bot, status):
    site.answer = status, {"Location": "/elsewhere"}, []
    with pytest.raises(InputError, match="redirects to /elsewhere"):
        send(site, bot)
    assert len(site.sizes) == 1


def test_a_stale_certificate_variable_does_no_harm(site, bot, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(bot / "missing.pem"))
    assert "Accepted" in send(site, bot)


def test_an_endless_answer_is_cut_short(site, bot):
    site.answer = 200, {}, repeat(b" " * MB)
    with pytest.raises(InputError, match="not as judge does"):
        send(site, bot)
