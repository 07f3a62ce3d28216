"""Makes a request that is sent twice act once: after a double tap, or when its answer was lost on the way.

Every form carries a key that is new each time its page is shown, and a program may send one in a header. A
request with the same key, address and content as one that changed something gets that one's answer, with its
sign-in and its message. One that changed nothing, such as a refusal or a preview, is simply handled again.

A request is recorded in the same transaction as its first change, and its answer is added afterwards. An
answer can hold a session's key, a new token or a password, so it is encrypted with a key that comes from the
request itself. The request is not stored, so only someone who sends it again can read the answer.
"""

import base64
import hashlib
import hmac
import secrets
import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

import msgspec
from cryptography.fernet import Fernet
from flask import Flask, Response, abort, g, request, session
from flask.json.tag import TaggedJSONSerializer
from msgspec import Struct

from judge.errors import StoreError
from judge.store import users
from web.core.context import db, visitor, wants_json
from web.core.sessions import holder_of, login_name

FIELD = "form_key"
HEADER = "Idempotency-Key"
_WAIT_S = 30
_CUT_SHORT = (
    "This was sent before, and the server was interrupted after it had made some or all of the change."
    " Reload the page to see what was done."
)

_sessions = TaggedJSONSerializer()


class _Answer(Struct):
    body: bytes
    status: int
    headers: list[tuple[str, str]]
    session: str  # as the request left it
    login_before: str
    login_after: str


@dataclass
class _Handling:
    """A request with a key, while it is being handled."""

    digest: bytes
    cipher: Fernet
    login: str
    user_id: int | None = None
    is_recorded: bool = False
    made: int | None = None

    def record(self) -> None:
        users.add_request(db(), self.digest, self.user_id)
        self.is_recorded = True


def form_key() -> str:
    return str(g.setdefault("form_key", secrets.token_urlsafe(12)))


def note_made(id: int) -> None:
    """A resumable view calls this inside the transaction that stores what the request is for."""
    if own := g.get("handling"):
        own.record()
        users.set_request_made(db(), own.digest, id)


def made_before() -> int | None:
    """What this same request gave to `note_made`, before it was interrupted."""
    own: _Handling | None = g.get("handling")
    return own.made if own else None


def _fingerprint() -> bytes:
    """A hash of all that the request says. It is secret, since the form's key or the API token is."""
    headers = [request.headers.get(name) for name in (HEADER, "Authorization", "X-CSRFToken", "Accept")]
    digest = hashlib.sha256(ascii([request.full_path, headers, list(request.form.lists())]).encode())
    digest.update(request.get_data())  # a body that is not a form, such as JSON
    for name, file in request.files.items(multi=True):
        digest.update(ascii([name, file.filename]).encode())
        digest.update(hashlib.file_digest(file.stream, "sha256").digest())  # type: ignore[call-overload]
        file.stream.seek(0)
    return digest.digest()


def _may_have(answer: _Answer) -> bool:
    """Whether the visitor may get a stored answer again.

    They may not once they have signed out, signed in as someone else, or lost their token.
    """
    if request.blueprint == "api":
        return visitor() is not None
    is_same_browser = login_name() in (answer.login_before, answer.login_after)
    return is_same_browser and (not answer.login_after or holder_of(answer.login_after) is not None)


class Repeats:
    def __init__(self, app: Flask, resumable: Collection[str]) -> None:
        """The `resumable` views use `note_made` and `made_before`, so they may run again after a crash."""
        self._resumable = resumable
        self._site_secret = str(app.secret_key).encode()
        self._under_way: set[bytes] = set()
        self._changed = threading.Condition()
        app.before_request(self._answer_again)
        app.after_request(self._remember)
        app.teardown_request(self._release)
        app.add_template_global(form_key)

    def _begin(self) -> _Handling:
        """Waits until no request that is the same as this one is being handled."""
        secret = hmac.digest(self._site_secret, _fingerprint(), "sha512")
        own = _Handling(secret[:32], Fernet(base64.urlsafe_b64encode(secret[32:])), login_name())
        with self._changed:
            if not self._changed.wait_for(lambda: own.digest not in self._under_way, _WAIT_S):
                abort(409, "This was sent before, and is still being dealt with. Reload in a moment.")
            self._under_way.add(own.digest)
        g.handling = own
        return own

    def _answer_again(self) -> Response | None:
        if request.method != "POST" or not (HEADER in request.headers or FIELD in request.form):
            return None
        own = self._begin()
        first = users.find_request(db(), own.digest)
        if first and first.answer:
            answer = msgspec.msgpack.decode(own.cipher.decrypt(first.answer), type=_Answer)
            if _may_have(answer):
                if request.blueprint != "api":
                    session.clear()
                    session.update(_sessions.loads(answer.session))
                return Response(answer.body, answer.status, answer.headers)
        elif first and request.endpoint in self._resumable:
            own.made = first.made
        elif first:
            abort(409, _CUT_SHORT)
        user = visitor()
        own.user_id = user.id if user else None
        db().before_commit(own.record)
        return None

    def _remember(self, response: Response) -> Response:
        db().before_commit(None)
        own: _Handling | None = g.get("handling")
        if not own or not own.is_recorded or response.status_code >= 500:
            return response
        is_download = response.is_streamed or "Content-Disposition" in response.headers
        with suppress(StoreError):  # the change is stored, so its answer must go out all the same
            if response.status_code >= 400 or is_download:
                users.forget_request(db(), own.digest)
            else:
                _renew_cached_pages(response)
                _store_answer(own, response)
        return response

    def _release(self, error: BaseException | None) -> None:
        if own := g.pop("handling", None):
            db().before_commit(None)
            with self._changed:
                self._under_way.remove(own.digest)
                self._changed.notify_all()


def _renew_cached_pages(response: Response) -> None:
    """Makes Back load a page again, with a new key, even without JavaScript.

    Chromium keeps a page that must not be stored all the same, until one of the site's cookies changes.
    """
    if not wants_json():
        response.set_cookie("judge-change", secrets.token_hex(4), httponly=True, samesite="Lax")


def _store_answer(own: _Handling, response: Response) -> None:
    answer = _Answer(
        body=response.get_data(),
        status=response.status_code,
        headers=list(response.headers),
        session=_sessions.dumps(dict(session)),
        login_before=own.login,
        login_after=login_name(),
    )
    newcomer = holder_of(answer.login_after) if answer.login_after != own.login else None
    user_id = newcomer.id if newcomer else own.user_id
    users.set_request_answer(db(), own.digest, user_id, own.cipher.encrypt(msgspec.msgpack.encode(answer)))
