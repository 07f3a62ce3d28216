"""Makes a form that is sent twice act once: after a double tap, or when its answer was lost on the way.

Every form carries a key that is new for each page. A request with the same key, address and fields as one
that changed something gets that one's answer, with its sign-in and its message. One that changed nothing,
such as a refusal or a preview, is simply handled again. Answers are held in memory only, since they can
contain secrets.
"""

import hashlib
import secrets
import threading
from dataclasses import dataclass, field
from typing import Any

from flask import Flask, Response, abort, g, request, session

from web.site.context import db

FIELD, HEADER = "form_key", "Idempotency-Key"
KEPT_S, KEPT_MB = 86_400, 16
_WAIT_S = 30
_OVERHEAD_BYTES = 2000  # of an answer beside its body


@dataclass
class _Handling:
    """The first request with a digest, and then its answer."""

    at: float
    commits: int
    logins: set[Any]  # who was signed in before it, and after
    is_done: threading.Event = field(default_factory=threading.Event)
    answer: tuple[bytes, int, list[tuple[str, str]]] | None = None
    session: dict[str, Any] = field(default_factory=dict)


def form_key() -> str:
    return str(g.setdefault("form_key", secrets.token_urlsafe(12)))


def _digest() -> bytes:
    given = [request.headers.get(name) for name in (HEADER, "Authorization", "Accept")]
    digest = hashlib.sha256(ascii([request.full_path, given, list(request.form.lists())]).encode())
    for name, file in request.files.items(multi=True):
        digest.update(ascii([name, file.filename]).encode())
        digest.update(hashlib.file_digest(file.stream, "sha256").digest())  # type: ignore[call-overload]
        file.stream.seek(0)
    return digest.digest()


class Repeats:
    def __init__(self, app: Flask) -> None:
        self._lock = threading.Lock()
        self._handled: dict[bytes, _Handling] = {}  # the oldest first
        self._bytes = 0
        app.before_request(self._answer_again)
        app.after_request(self._remember)
        app.teardown_request(self._release)
        app.add_template_global(form_key)

    def _answer_again(self) -> Response | None:
        if request.method != "POST" or not (HEADER in request.headers or FIELD in request.form):
            return None
        digest, login = _digest(), session.get("_user_id")
        own = _Handling(db().now(), db().commits, {login})
        while True:
            with self._lock:
                first = self._handled.setdefault(digest, own)
            if first is own:
                g.handling = digest, own
                return None
            if not first.is_done.wait(_WAIT_S):
                abort(409, "This was sent before, and is still being dealt with. Reload in a moment.")
            if first.answer:
                if login not in first.logins:  # they have signed out since, or in as someone else
                    return None
                session.clear()
                session.update(first.session)
                return Response(*first.answer)

    def _remember(self, response: Response) -> Response:
        own: _Handling | None = g.handling[1] if "handling" in g else None
        is_whole = not (response.is_streamed or response.direct_passthrough)
        if own and is_whole and response.status_code < 400 and db().commits > own.commits:
            own.answer = response.get_data(), response.status_code, list(response.headers)
            own.session = {key: each.copy() if type(each) is list else each for key, each in session.items()}
            own.logins.add(session.get("_user_id"))
        return response

    def _release(self, error: BaseException | None) -> None:
        if "handling" not in g:
            return
        digest, own = g.pop("handling")
        with self._lock:
            if own.answer:
                self._bytes += len(own.answer[0]) + _OVERHEAD_BYTES
            else:
                del self._handled[digest]
            self._forget_oldest(own.at - KEPT_S)
        own.is_done.set()

    def _forget_oldest(self, before: float) -> None:
        while self._handled:
            digest, oldest = next(iter(self._handled.items()))
            is_due = oldest.at < before or self._bytes > KEPT_MB << 20
            if not (oldest.answer and oldest.is_done.is_set() and is_due):
                return
            self._bytes -= len(oldest.answer[0]) + _OVERHEAD_BYTES
            del self._handled[digest]
