"""judge submit"""

import io
import json
import re
import secrets
import time
import urllib.error
import urllib.request
import zipfile
from http.client import HTTPException
from pathlib import Path
from typing import Any

import click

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


def _ask(url: str, token: str, body: bytes | None = None, kind: str = "") -> dict[str, Any]:
    request = urllib.request.Request(url, body, {"Content-Type": kind} if body else {})
    request.add_unredirected_header("Authorization", f"Bearer {token}")  # never to where a redirect points
    try:
        try:
            response = urllib.request.urlopen(request, timeout=120)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            data = response.read(_MAX_ANSWER_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        raise _Unreachable(f"{url} cannot be reached: {getattr(error, 'reason', error)}.") from error
    try:
        answer = dict(json.loads(data))
    except (ValueError, TypeError, RecursionError):
        answer = {}
    if response.status < 300 and {"id", "status", "message"} <= answer.keys():
        return answer
    problem = _Unreachable if response.status >= 500 else InputError
    raise problem(
        printable(str(answer.get("error") or f"{url} answered {response.status}, and not as judge does."))
    )


def _read(path: Path) -> tuple[str, bytes]:
    """A folder is zipped."""
    try:
        if path.is_dir():
            packed = io.BytesIO()
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in archives.read_folder(path).items():
                    archive.writestr(name, content)
            name, data = f"{path.resolve().name}.zip", packed.getvalue()
        else:
            with path.open("rb") as file:
                name, data = path.name, file.read(limits.PACKED_MB * limits.MB + 1)
    except (OSError, Refusal) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from error
    if len(data) > limits.PACKED_MB * limits.MB:
        raise InputError(f"{path} is too large: the limit is {limits.PACKED_MB} MB.")
    return name, data


def _form(file_name: str, data: bytes, fields: dict[str, str | None]) -> tuple[bytes, str]:
    edge, quoted = secrets.token_hex(16), re.sub(r'["\\\r\n]', "_", file_name)
    parts = [(f'name="{name}"', value.encode(errors="replace")) for name, value in fields.items() if value]
    body = b"".join(
        f"--{edge}\r\nContent-Disposition: form-data; {names}\r\n\r\n".encode(errors="replace")
        + value
        + b"\r\n"
        for names, value in [*parts, (f'name="file"; filename="{quoted}"', data)]
    )
    return body + f"--{edge}--\r\n".encode(), f"multipart/form-data; boundary={edge}"


def _follow(site: str, token: str, submission: dict[str, Any]) -> dict[str, Any]:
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
                _ask(f"{site}/api/v1/submissions/{submission['id']}", token),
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
    form = _form(*_read(bot), {**fields, "practice": "1" if practice else None})
    submission = _ask(f"{site}/api/v1/contests/{slug}/submissions", token, *form)
    click.echo(printable(f"Stored: {site}/submissions/{submission['id']}"), err=True)
    submission = _follow(site, token, submission)
    if as_json:
        print_json(submission)
    else:
        verdict = "Rejected" if submission["status"] == "rejected" else "Played" if practice else "Accepted"
        click.echo(printable(f"{verdict}. {submission['message']}"))
    if submission["status"] == "rejected":
        raise SystemExit(1)
