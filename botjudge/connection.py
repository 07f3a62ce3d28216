"""The way to one server's API: its address, a token that goes nowhere else, and its refusals as errors."""

import json
import re
import time
from collections.abc import Collection
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from judge.errors import InputError

if TYPE_CHECKING:  # it is imported where it is used, so that a command without an address starts sooner
    import httpx

MAX_ANSWER_MB = 32
_ADDRESS = re.compile(
    r"(?P<site>https?://[\w.:\[\]-]+(?:/[\w.~%-]+)*?)(?:/api/v1)?"
    r"(?:/contests/(?P<slug>[\w~-]+)(?:/matches/(?P<match>\d{1,19}))?|/submissions/(?P<submission>\d{1,19}))"
    r"(?:[/?#].*)?",
    re.ASCII | re.IGNORECASE,
)
_MAKING_S = 300  # for how long a file that the server must make first is waited for
_ASK_AGAIN_S = 2
_TO_A_STRANGER = (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)  # refusals that a login may end


class Unreachable(InputError):
    """No answer came, or one that tells of trouble on the server. Asking again later may help."""


class ServerRefusal(InputError):
    """The server's own refusal, in its words."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class PageAddress(NamedTuple):
    """What the address of a page names. The parts that it does not have are empty."""

    site: str  # in one spelling, so that it can be compared
    slug: str
    match: str
    submission: str

    @property
    def contest(self) -> str:
        return f"{self.site}/contests/{self.slug}"


def read_address(typed: str) -> PageAddress | None:
    """The address of a contest, a match or a submission, or of any page or API route under one of those."""
    if len(typed) > 2000 or not (found := _ADDRESS.fullmatch(typed.strip())):
        return None
    import httpx

    try:
        url = httpx.URL(found["site"])
        site = str(url.copy_with(scheme=url.scheme))  # only this drops the default port after `HTTP:`
    except httpx.InvalidURL:
        return None
    return PageAddress(site, found["slug"] or "", found["match"] or "", found["submission"] or "")


def read_contest_address(typed: str) -> PageAddress:
    address = read_address(typed)
    if not address or not address.slug:
        raise InputError(f"Give a contest's page, such as http://SERVER/contests/SLUG, not {typed!r:.200}.")
    return address


class _Answer(NamedTuple):
    data: bytes
    status: int
    url: str

    @property
    def why_strange(self) -> str:
        return f"{self.url} answered {self.status}, and not as judge does."


class Connection:
    def __init__(self, site: str, token: str | None = None) -> None:
        if token is not None and not re.fullmatch(r"[!-~]{1,500}", token := token.strip()):
            raise InputError("That is not a token. Make one on your account page.")
        self.site = site
        self._has_token = bool(token)
        self._http = _http_client(token)

    def json(self, path: str, keys: Collection[str] = (), **form: Any) -> dict[str, Any]:
        """The answer of a route, which must have these keys. With a form, the request is a POST."""
        answer = self._ask(path, MAX_ANSWER_MB, **form)
        if not (fields := _as_object(answer.data)) or not fields.keys() >= set(keys):
            raise InputError(answer.why_strange)
        return fields

    def file(self, path: str, most_mb: int = MAX_ANSWER_MB) -> bytes:
        """The file at a route. One that the server is still making is waited for."""
        give_up_at = time.monotonic() + _MAKING_S
        while (answer := self._ask(path, most_mb)).status == HTTPStatus.ACCEPTED:
            if time.monotonic() > give_up_at:
                raise Unreachable(f"The server is still making {answer.url}. Try again later.")
            time.sleep(_ASK_AGAIN_S)
        return answer.data

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, path: str, most_mb: int, **form: Any) -> _Answer:
        import httpx

        url = f"{self.site}/api/v1{path}"
        data = bytearray()
        try:
            with self._http.stream("POST" if form else "GET", url, **form) as response:
                for chunk in response.iter_raw():
                    data += chunk
                    if len(data) > most_mb << 20:
                        break
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
            raise Unreachable(f"{url} cannot be reached: {str(error).rstrip('.')}.") from error
        answer = _Answer(bytes(data), response.status_code, url)
        if len(data) > most_mb << 20:
            raise InputError(f"{answer.why_strange} The limit on its answer is {most_mb} MB.")
        if response.is_success:
            return answer
        if response.has_redirect_location:
            target = response.headers["Location"]
            raise InputError(f"{url} redirects to {target:.300}. Give the address that it has there.")
        message = str(_as_object(data).get("error") or answer.why_strange)
        if response.is_server_error:
            raise Unreachable(message)
        is_for_strangers = not self._has_token and response.status_code in _TO_A_STRANGER
        if is_for_strangers or response.status_code == HTTPStatus.UNAUTHORIZED:
            message += "\nTo log in from a terminal, run `judge login` with the contest's address."
        raise ServerRefusal(message, response.status_code)


def _as_object(data: bytes | bytearray) -> dict[str, Any]:
    try:
        return dict(json.loads(data))
    except (ValueError, TypeError, RecursionError):
        return {}


def _http_client(token: str | None) -> "httpx.Client":
    """An HTTP client that follows no redirect, so the token goes nowhere else.

    It takes no compression, which has no bound.
    """
    import httpx

    trusted = httpx.create_ssl_context(trust_env=False)
    trusted.load_default_certs()  # the system's and SSL_CERT_FILE too, where a school adds its own
    headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {token}"} if token else {})
    try:
        return httpx.Client(headers=headers, timeout=120, verify=trusted, follow_redirects=False)
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise InputError(f"The proxy that the environment names cannot be used: {error}") from error


def replay_at(connection: Connection, path: str) -> bytes:
    """The replay of the match or the trial at a route.

    Where a game hides information, its owner gets the part that their bot saw.
    """
    try:
        return connection.file(f"{path}/replay")
    except ServerRefusal as refusal:
        if refusal.status != HTTPStatus.FORBIDDEN:
            raise
        try:
            return connection.file(f"{path}/input?format=replay")
        except ServerRefusal:
            raise refusal from None
