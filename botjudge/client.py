"""A client for one contest's API."""

import json
import os
import re
import shutil
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, Self

import httpx

from botjudge.results import MatchReplay
from judge.errors import InputError
from judge.matches import replays
from submissions import Refusal, archives, limits

_CONTEST_URL = re.compile(r"(https?://[!-~]+?)/(?:api/v1/)?contests/([\w~-]+)(?:[/?#].*)?", re.ASCII)
_OF_A_SUBMISSION = {"id", "status", "message"}
_POLL_S = 0.5
_OUTAGE_S = 60  # for how long a server may be away while it is waited for
_MAX_ANSWER_BYTES = 32 << 20


class _Unreachable(InputError):
    pass


class Client:
    """A contest on a server. Its methods return the JSON that `/api/v1/openapi.json` describes.

    `contest` is the address of its page, and `token` is from your account page. What is public needs none.
    A refusal raises `InputError`, with the server's words.
    """

    def __init__(self, contest: str, token: str | None = None) -> None:
        if not (address := _CONTEST_URL.fullmatch(contest.strip())):
            raise InputError(
                f"Give a contest's page, such as http://SERVER/contests/SLUG, not {contest!r:.200}."
            )
        if token is not None and not re.fullmatch(r"[!-~]{1,500}", token := token.strip()):
            raise InputError("That is not a token. Make one on your account page.")
        self.site: str = address[1]
        self._contest = f"/contests/{address[2]}"
        self._http = _http_client(token)

    def submit(
        self,
        bot: str | os.PathLike[str],
        *,
        name: str | None = None,
        note: str | None = None,
        invite_code: str | None = None,
        practice: bool = False,
        against: str | None = None,
    ) -> dict[str, Any]:
        """Uploads a file, a zip or a folder. It returns once that is stored, and `wait` gives the verdict."""
        against = against and against.removeprefix("house:")
        fields = {
            "name": name,
            "note": note,
            "invite_code": invite_code,
            "against": against,
            "practice": "1" if practice or against else "",
        }
        given = {key: _sendable(value) for key, value in fields.items() if value}
        with _upload(Path(bot)) as file:
            return self._json(
                f"{self._contest}/submissions", _OF_A_SUBMISSION, data=given, files={"file": file}
            )

    def wait(
        self, submission: dict[str, Any], on_news: Callable[[dict[str, Any]], object] = lambda _: None
    ) -> dict[str, Any]:
        """Returns the submission once it is accepted or rejected. Waits out a minute's outage."""
        heard_at = time.monotonic()
        while submission["status"] in ("queued", "checking"):
            on_news(submission)
            time.sleep(_POLL_S)
            try:
                submission = self._json(f"/submissions/{submission['id']}", _OF_A_SUBMISSION)
                heard_at = time.monotonic()
            except _Unreachable as error:
                if time.monotonic() > heard_at + _OUTAGE_S:
                    raise InputError(f"{error} The upload is stored, and will be judged.") from error
        return submission

    def standings(self) -> list[dict[str, Any]]:
        """The rows of the latest public board."""
        return list(self._json(f"{self._contest}/standings", {"standings"})["standings"])

    def replay(self, key: str | int) -> MatchReplay:
        """A match that you may watch, by its key."""
        return MatchReplay(replays.unpack(self._ask(f"{self._contest}/matches/{key}/replay")[0]))

    def get(self, path: str) -> dict[str, Any]:
        """Any other route: of the contest, as `entry`, or after a slash of the API, as `/submissions/7`."""
        return self._json(path if path.startswith("/") else f"{self._contest}/{path}".rstrip("/"), set())

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _json(self, path: str, keys: set[str], **form: Any) -> dict[str, Any]:
        data, stranger = self._ask(path, **form)
        if not (answer := _as_object(data)) or not keys <= answer.keys():
            raise InputError(stranger)
        return answer

    def _ask(self, path: str, **form: Any) -> tuple[bytes, str]:
        """The body, and what to say if it makes no sense."""
        url = f"{self.site}/api/v1{path}"
        data = bytearray()
        try:
            with self._http.stream("POST" if form else "GET", url, **form) as response:
                for chunk in response.iter_raw():
                    data += chunk
                    if len(data) > _MAX_ANSWER_BYTES:
                        break
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
            raise _Unreachable(f"{url} cannot be reached: {str(error).rstrip('.')}.") from error
        stranger = f"{url} answered {response.status_code}, and not as judge does."
        if response.is_success:
            return bytes(data), stranger
        if response.has_redirect_location:
            target = response.headers["Location"]
            raise InputError(f"{url} redirects to {target:.300}. Give the address that it has there.")
        problem = _Unreachable if response.is_server_error else InputError
        raise problem(str(_as_object(data).get("error") or stranger))


def _as_object(data: bytes | bytearray) -> dict[str, Any]:
    try:
        return dict(json.loads(data))
    except (ValueError, TypeError, RecursionError):
        return {}


def _http_client(token: str | None) -> httpx.Client:
    """An HTTP client that follows no redirect, so the token goes nowhere else.

    It takes no compression, which has no bound.
    """
    trusted = httpx.create_ssl_context(trust_env=False)
    trusted.load_default_certs()  # the system's and SSL_CERT_FILE too, where a school adds its own
    headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {token}"} if token else {})
    try:
        return httpx.Client(headers=headers, timeout=120, verify=trusted, follow_redirects=False)
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise InputError(f"The proxy that the environment names cannot be used: {error}") from error


def _zip_folder(folder: Path, into: IO[bytes]) -> None:
    tree = archives.list_folder(folder)
    with zipfile.ZipFile(into, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in tree.empty_folders:
            archive.mkdir(name)
        for name, member in tree.files.items():
            with member.open() as original, archive.open(name, "w") as packed:
                shutil.copyfileobj(original, packed)


@contextmanager
def _upload(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """A name and an open file. The contest has its own limit, so only what none could take is refused."""
    with ExitStack() as stack:
        try:
            file: IO[bytes]
            if path.is_file():
                name = path.name
                file = stack.enter_context(path.open("rb"))
            else:
                name = path.name
                file = stack.enter_context(tempfile.TemporaryFile())
                if path.is_dir():
                    name = f"{path.resolve().name}.zip"
                    _zip_folder(path, file)
                else:  # a pipe, whose length must be known before it is sent
                    _copy_pipe(path, file)
            size = file.seek(0, os.SEEK_END)
        except (OSError, Refusal) as error:
            raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from error
        if size > limits.MAX_PACKED_MB * limits.MB:
            raise InputError(f"{path} is too large: no contest takes more than {limits.MAX_PACKED_MB} MB.")
        yield _sendable(name), file


def _copy_pipe(path: Path, into: IO[bytes]) -> None:
    with path.open("rb") as pipe:
        while into.tell() <= limits.MAX_PACKED_MB * limits.MB and (chunk := pipe.read(limits.MB)):
            into.write(chunk)


def _sendable(text: str) -> str:
    """A text without the bytes of an argument that were no text."""
    return text.encode(errors="replace").decode()
