"""Arguments that are a file or an address, and the token that goes to an address.

A token goes only to the server that it was given for: a login's to its server, and JUDGE_TOKEN to the server
of JUDGE_CONTEST. So no address in a project, a replay or a message can lead one elsewhere.
"""

import hashlib
import os
import re
from pathlib import Path
from typing import Any

from botjudge.cli.logins import read_logins
from botjudge.cli.output import replacing
from botjudge.client import Client
from botjudge.connection import Connection, read_address, read_contest_address, replay_at
from judge.errors import InputError
from judge.matches import replays
from judge.matches.bots.params import split_params, suffix_of
from judge.workbench.lineup import cache_folder
from submissions import limits


def is_address(argument: str) -> bool:
    return bool(re.match(r"https?://", argument, re.IGNORECASE))


def is_contest_address(argument: str) -> bool:
    """Whether an argument names a whole contest, and not one of its matches."""
    address = read_address(argument)
    return bool(address and address.slug and not address.match)


def token_for(site: str) -> str | None:
    named = read_address(os.environ.get("JUDGE_CONTEST", ""))
    if named and named.site == site and (token := os.environ.get("JUDGE_TOKEN")):
        return token
    login = read_logins().servers.get(site)
    return login.token if login else None


def client_at(contest: str) -> Client:
    """A client for a contest's address, which is signed in if there is a token for that server."""
    return Client(contest, token_for(read_contest_address(contest).site))


def packed_replay(argument: str) -> bytes:
    """The bytes of a replay: from a file, or from the address of a match or of an upload's trial game."""
    if not is_address(argument):
        return replays.read_packed(Path(argument))
    address = read_address(argument)
    if address and address.match:
        route = f"/contests/{address.slug}/matches/{address.match}"
    elif address and address.submission:
        route = f"/submissions/{address.submission}"
    else:
        raise InputError(
            f"{argument!r:.200} is not the address of a replay. Give a match's page, such as"
            " http://SERVER/contests/SLUG/matches/KEY, or an upload's, such as http://SERVER/submissions/7."
        )
    with Connection(address.site, token_for(address.site)) as connection:
        return replay_at(connection, route)


def replay_from(argument: str) -> replays.Replay:
    """Like `packed_replay`, unpacked."""
    packed = packed_replay(argument)
    try:
        return replays.unpack(packed)
    except InputError as error:
        raise InputError(f"{argument:.200}: {error}") from error


def replay_name(argument: str) -> Path:
    """A replay's path or, for an address, the name that its download has."""
    if not (address := read_address(argument)):
        return Path(argument)
    return Path(f"match-{address.match}.replay" if address.match else f"trial-{address.submission}.replay")


def local_bot(argument: str) -> str:
    """A BOT argument in which the address of an upload is replaced by the path of its download."""
    if not is_address(argument):
        return argument
    typed, params = split_params(argument)
    address = read_address(typed)
    if not address or not address.submission:
        raise InputError(
            f"{argument!r:.200} is not the address of a bot."
            " Give the page of one of your uploads, such as http://SERVER/submissions/7."
        )
    route = f"/submissions/{address.submission}"
    with Connection(address.site, token_for(address.site)) as connection:
        name = connection.json(route, {"file"})["file"]
        data = connection.file(f"{route}/original", limits.MAX_PACKED_MB)
    return f"{_kept(name, data)}{suffix_of(params)}"


def game_of_contest(address: str) -> tuple[str, dict[str, Any]]:
    """A contest's game, by its name or as the path of its download, and the contest's settings."""
    with client_at(address) as client:
        kit = client.get("kit")
        return str(_download_game(client, kit) or kit["game"]), kit["settings"]


def local_game_file(argument: str) -> Path | None:
    """The path of a game folder or its zip. A contest's address has none if its game is an installed one."""
    if not is_address(argument):
        return Path(argument)
    with client_at(argument) as client:
        return _download_game(client, client.get("kit"))


def _download_game(client: Client, kit: dict[str, Any]) -> Path | None:
    return _kept(f"{kit['game']}.zip", client.download(kit["game_file"])) if kit["game_file"] else None


def plain_file_name(name: str) -> str:
    """A name from a server, which cannot lead out of a folder, hide in it, or be read as an option."""
    return re.sub(r"[^\w.+-]", "_", name)[-100:].lstrip(".-") or "bot"


def _kept(name: str, data: bytes) -> Path:
    folder = cache_folder() / "downloads" / hashlib.sha256(data).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / plain_file_name(name)
    with replacing(path) as file:
        file.write(data)
    return path
