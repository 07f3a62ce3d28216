"""judge submit"""

import json
import os
import re
import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import click
import httpx

from judge.cli.options import json_option
from judge.cli.output import print_json, printable
from judge.errors import InputError
from submissions import Refusal, archives, limits

_CONTEST_URL = re.compile(r"(https?://[!-~]+?)/(?:api/v1/)?contests/([\w~-]+)(?:[/?#].*)?", re.ASCII)
_POLL_S = 0.5
_OUTAGE_S = 60  # for how long a server may be away while it is waited for
_MAX_ANSWER_BYTES = 8 << 20


class _Unreachable(InputError):
    pass


def _client(token: str) -> httpx.Client:
    """It follows no redirect, so the token goes nowhere else. It takes no compression, which has no bound."""
    trusted = httpx.create_ssl_context(trust_env=False)
    trusted.load_default_certs()  # the system's and SSL_CERT_FILE too, where a school adds its own
    headers = {"Authorization": f"Bearer {token}", "Accept-Encoding": "identity"}
    try:
        return httpx.Client(headers=headers, timeout=120, verify=trusted, follow_redirects=False)
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise InputError(f"The proxy that the environment names cannot be used: {error}") from error


def _ask(client: httpx.Client, url: str, **form: Any) -> dict[str, Any]:
    data = bytearray()
    try:
        with client.stream("POST" if form else "GET", url, **form) as response:
            for chunk in response.iter_raw():
                data += chunk
                if len(data) > _MAX_ANSWER_BYTES:
                    break
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        raise _Unreachable(f"{url} cannot be reached: {str(error).rstrip('.')}.") from error
    try:
        answer = dict(json.loads(data))
    except (ValueError, TypeError, RecursionError):
        answer = {}
    if response.is_success and {"id", "status", "message"} <= answer.keys():
        return answer
    if response.has_redirect_location:
        target = response.headers["Location"]
        raise InputError(printable(f"{url} redirects to {target:.300}. Give --to the address it has there."))
    problem = _Unreachable if response.is_server_error else InputError
    status = response.status_code
    raise problem(printable(str(answer.get("error") or f"{url} answered {status}, and not as judge does.")))


def _zip_folder(folder: Path, into: IO[bytes]) -> None:
    tree = archives.list_folder(folder, limits.MAX_PACKED_MB)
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
                name, file = path.name, stack.enter_context(path.open("rb"))
            else:
                name, file = path.name, stack.enter_context(tempfile.TemporaryFile())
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
    """Without the bytes of an argument that were no text."""
    return text.encode(errors="replace").decode()


def _follow(client: httpx.Client, site: str, submission: dict[str, Any]) -> dict[str, Any]:
    told, heard_at = None, time.monotonic()
    while submission["status"] in ("queued", "checking"):
        place = submission.get("place_in_queue") or 0
        if told != (
            told := f"It is number {place} in the queue." if place > 1 else "Its trial is being played."
        ):
            click.echo(told, err=True)
        time.sleep(_POLL_S)
        try:
            submission, heard_at = (
                _ask(client, f"{site}/api/v1/submissions/{submission['id']}"),
                time.monotonic(),
            )
        except _Unreachable as error:
            if time.monotonic() > heard_at + _OUTAGE_S:
                raise InputError(f"{error} The upload is stored, and will be judged.") from error
    return submission


@click.command()
@click.argument("bot", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--to",
    envvar="JUDGE_CONTEST",
    required=True,
    metavar="URL",
    help="The contest's page. Also JUDGE_CONTEST.",
)
@click.option(
    "--token", envvar="JUDGE_TOKEN", required=True, help="From your account page. Also JUDGE_TOKEN."
)
@click.option("--name", help="Name your bot.")
@click.option("--invite-code", help="For your first upload, if the contest has one.")
@click.option("--practice", is_flag=True, help="Only play a house bot, and enter nothing.")
@click.option("--against", metavar="HOUSE_BOT", help="The opponent in practice.")
@json_option
def submit(bot: Path, to: str, token: str, practice: bool, as_json: bool, **fields: str | None) -> None:
    """Upload a file, a zip or a folder, and follow its trial. The exit status is 1 if it is rejected.

    \b
    Example:
      judge submit bot.py --to http://SERVER/contests/spring --token TOKEN
    """
    if not (address := _CONTEST_URL.fullmatch(to.strip())):
        raise InputError(
            f"--to takes a contest's page, such as http://SERVER/contests/SLUG, not {to!r:.200}."
        )
    if not re.fullmatch(r"[!-~]{1,500}", token := token.strip()):
        raise InputError("That is not a token. Make one on your account page.")
    if fields["against"]:
        fields["against"], practice = fields["against"].removeprefix("house:"), True
    site, slug = address.groups()
    fields["practice"] = "1" if practice else None
    given = {name: _sendable(value) for name, value in fields.items() if value}
    with _client(token) as client:
        with _upload(bot) as file:
            url = f"{site}/api/v1/contests/{slug}/submissions"
            submission = _ask(client, url, data=given, files={"file": file})
        click.echo(printable(f"Stored: {site}/submissions/{submission['id']}"), err=True)
        submission = _follow(client, site, submission)
    if as_json:
        print_json(submission)
    else:
        verdict = "Rejected" if submission["status"] == "rejected" else "Played" if practice else "Accepted"
        click.echo(printable(f"{verdict}. {submission['message']}"))
    if submission["status"] == "rejected":
        raise SystemExit(1)
