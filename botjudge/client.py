"""A client for one contest's API."""

import os
import shutil
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import IO, Any, Self

from botjudge.connection import Connection, ServerRefusal, Unreachable, read_contest_address, replay_at
from botjudge.results import MatchReplay
from judge.errors import InputError
from judge.matches import replays
from submissions import Refusal, archives, limits

_OF_A_SUBMISSION = {"id", "status", "message"}
_POLL_S = 0.5
_BOARD_POLL_S = 1.0
_OUTAGE_S = 60  # for how long a server may be away while it is waited for


class Client:
    """A contest on a server. Its methods return the JSON that `/api/v1/openapi.json` describes.

    `contest` is the address of its page, and `token` is from your account page. What is public needs none.
    A refusal raises `InputError`, with the server's words.
    """

    def __init__(self, contest: str, token: str | None = None) -> None:
        address = read_contest_address(contest)
        self.site: str = address.site
        self.address: str = address.contest
        self._contest = f"/contests/{address.slug}"
        self._api = Connection(address.site, token)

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
            return self._api.json(
                f"{self._contest}/submissions", _OF_A_SUBMISSION, data=given, files={"file": file}
            )

    def wait(
        self, submission: dict[str, Any], on_news: Callable[[dict[str, Any]], object] = lambda _: None
    ) -> dict[str, Any]:
        """Returns the submission once it is accepted or rejected. Waits out a minute's outage."""
        while submission["status"] in ("queued", "checking"):
            on_news(submission)
            time.sleep(_POLL_S)
            submission = self._ask_patiently(f"/submissions/{submission['id']}", _OF_A_SUBMISSION)
        return submission

    def wait_for_board(
        self, submission: dict[str, Any], on_news: Callable[[dict[str, Any]], object] = lambda _: None
    ) -> dict[str, Any]:
        """Returns an upload's progress once the board has its matches, or will not have them soon."""
        path = f"/submissions/{submission['id']}/progress"
        while (progress := self._ask_patiently(path, {"state", "message"}))["state"] == "playing":
            on_news(progress)
            time.sleep(_BOARD_POLL_S)
        return progress

    def standings(self) -> list[dict[str, Any]]:
        """The rows of the latest public board."""
        return list(self._api.json(f"{self._contest}/standings", {"standings"})["standings"])

    def versions(self) -> list[dict[str, Any]]:
        """Your bot's versions, the oldest first, each with its record."""
        return list(self._api.json(f"{self._contest}/versions", {"versions"})["versions"])

    def matches(self) -> list[dict[str, Any]]:
        """Every match of the contest that you may watch, in the order of their keys."""
        found: list[dict[str, Any]] = []
        after = "0"
        while after:
            page = self._api.json(f"{self._contest}/matches?after={after}", {"matches", "next"})
            found += page["matches"]
            after = page["next"]
        return found

    def replay(self, key: str | int) -> MatchReplay:
        """A match that you may watch, by its key. Where a game hides information, it is your bot's part."""
        return MatchReplay(replays.unpack(self.packed_replay(key)))

    def packed_replay(self, key: str | int) -> bytes:
        """Like `replay`, as the bytes of its file."""
        return replay_at(self._api, f"{self._contest}/matches/{key}")

    def replays(self) -> Iterator[tuple[str, MatchReplay]]:
        """Downloads each of `matches` in turn, and gives its key and its replay.

        Others' matches of a game that hides information are left out until the contest is over.
        """
        for match in self.matches():
            try:
                yield match["key"], self.replay(match["key"])
            except ServerRefusal as refusal:
                if refusal.status != HTTPStatus.FORBIDDEN:
                    raise

    def get(self, path: str) -> dict[str, Any]:
        """Any other route: of the contest, as `entry`, or after a slash of the API, as `/submissions/7`."""
        return self._api.json(self._route(path))

    def download(self, path: str) -> bytes:
        """Like `get`, for a route that gives a file, such as `cases.zip`."""
        return self._api.file(self._route(path), limits.MAX_PACKED_MB)

    def close(self) -> None:
        self._api.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _route(self, path: str) -> str:
        return path if path.startswith("/") else f"{self._contest}/{path}".rstrip("/")

    def _ask_patiently(self, path: str, keys: set[str]) -> dict[str, Any]:
        """Asks about an upload, and waits out a minute's outage."""
        give_up_at = time.monotonic() + _OUTAGE_S
        while True:
            try:
                return self._api.json(path, keys)
            except Unreachable as error:
                if time.monotonic() > give_up_at:
                    raise InputError(f"{error} The upload is stored, and will be judged.") from error
            time.sleep(_POLL_S)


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
